// How a finding is recognized in another run. Its identity is built from the names of the
// finding's objects, and from no line or rule number, so it outlives moved lines and added rules:
//
//   case_mismatch table="shop.Orders" rule=["shop.orders","ods.orders"]
//
// A baseline lists identities, and a fingerprint is the hash of one. Users store both, so a change
// here makes their known findings new again.
//
// A baseline holds the findings that a team knows of and does not fail on. As text, it has a line
// for each: its severity and its identity. The lines are sorted, and nothing else in the file
// depends on them, so git can merge two people's changes.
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

#include "audit/findings/finding.h"
#include "base/text_pool.h"
#include "flink/pipeline/document.h"

namespace route_router {

// `job` is empty unless there are several.
std::string identity_of(const ListedFinding& finding, std::string_view job,
                        const pipeline::Document& document);

// The identity of one of the tables that a finding stands for, and the way back.
std::string with_member(std::string identity, std::string_view member);
std::string_view without_member(std::string_view identity);

// Whether it is a sink_collision of two sink ids, and not of an unrouted table.
bool is_about_two_sinks(const ListedFinding& finding);

// 32 hexadecimal digits.
std::string fingerprint_of(std::string_view identity);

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
