// The findings that a team knows of, and does not want to fail on. As text, a baseline has a line
// for each: its severity and its identity (identity.h). The lines are sorted, and nothing else in
// the file depends on them, so git can merge two people's changes.
//
// A finding that stands for many tables has a further line for each, and a count of lost rows ends
// the line of a finding that has one:
//
//   error key_collision sink="ods.t" key=["id"] lost_rows=12
//   error key_collision sink="ods.t" key=["id"] with="db.t_1"
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/findings/registry.h"
#include "base/text_pool.h"

namespace route_router {

class Baseline {
 public:
  void add(Severity severity, std::string_view identity, std::uint64_t lost_rows = 0);

  // Entries are numbered from 0.
  std::size_t size() const { return severities_.size(); }
  std::optional<std::size_t> find(std::string_view identity) const {
    return identities_.find(identity);
  }
  // Whether the finding is listed, and has not become worse since.
  bool covers(Severity severity, std::string_view identity, std::uint64_t lost_rows = 0) const;
  // The entry itself or, for a member's, that of its finding if it has one.
  std::size_t finding_of(std::size_t entry) const;
  std::size_t count_findings() const;
  // Nothing if this release has no such code.
  std::optional<Code> code(std::size_t entry) const;
  std::string line(std::size_t entry) const;

  std::string text() const;

 private:
  TextPool identities_;
  std::vector<Severity> severities_;
  std::vector<std::uint64_t> lost_rows_;
};

// Throws Error, which names the line and does not quote it: the file may be a pipeline by mistake.
Baseline read_baseline(std::string_view text);

}  // namespace route_router
