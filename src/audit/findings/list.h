// The findings of an audit, packed. There can be one for each of a million tables, and those then
// repeat a few hints and details, which are kept once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/findings/finding.h"
#include "base/groups.h"
#include "base/text_pool.h"

namespace route_router {

struct Advice {
  bool operator==(const Advice&) const = default;

  std::string hint;
  Value details;
  Place place;
  std::vector<Edit> fix;
};

// A Finding, as views into its list.
struct ListedFinding {
  Code code;
  Severity severity;
  std::uint32_t job;
  std::optional<std::uint32_t> rule;  // from 0
  std::optional<int> line;
  std::optional<std::string_view> table_id;
  std::optional<std::string_view> sink_table;
  std::string_view message;
  const Advice* advice;
};

class FindingList {
 public:
  void add(const Finding& finding, std::size_t job, std::optional<int> line);
  // Asks about each finding once, in order. Returns how many were removed.
  std::size_t remove_if(const std::function<bool(const ListedFinding&)>& removes);

  std::size_t size() const { return findings_.size(); }
  const ListedFinding& operator[](std::size_t index) const { return findings_[index]; }
  auto begin() const { return findings_.begin(); }
  auto end() const { return findings_.end(); }

  // The findings that differ only in numbers, by their indexes, in the order of each group's first.
  Groups<std::uint32_t> group_alike() const;

 private:
  const Advice* keep_advice(const Finding& finding);

  std::deque<ListedFinding> findings_;
  TextArena texts_;
  std::deque<Advice> advice_;
  TextPool hints_;
  std::vector<const Advice*> last_with_hint_;  // in step with `hints_`
};

}  // namespace route_router
