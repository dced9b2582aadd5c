// Some findings stand for many tables and name only one, as an example. A baseline lists all of
// them, so that such a finding is new again when a further table has its fault.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/result.h"
#include "base/groups.h"
#include "base/text_pool.h"

namespace route_router::audit {

class FindingMembers {
 public:
  explicit FindingMembers(const Result& result) : result_(result) {}

  // Mostly table ids. None for a finding whose identity says all that it is about.
  std::vector<std::string> of(const ListedFinding& finding);

 private:
  using Tables = std::span<const std::uint32_t>;
  using Names = std::vector<std::string>;

  // The tables of one job, by what they meet.
  struct Index {
    explicit Index(const JobResult& own);

    TextPool downstream_names;  // in step with RoutedTables::arrivals()
    Groups<std::uint32_t> by_sink;
    Groups<std::uint32_t> by_rule;
    Groups<std::uint32_t> by_transform;
  };

  const Index& index_of(std::size_t job);
  Names ids_of(std::size_t job, Tables tables) const;
  Tables sent_to(std::size_t job, std::string_view sink);
  Names landing_in(std::size_t job, std::string_view sink);
  Names landing_from_all_jobs(std::string_view sink);
  Names stale_sources(const ListedFinding& finding) const;

  const Result& result_;
  std::map<std::size_t, Index> indexes_;  // by job, when first needed
};

}  // namespace route_router::audit
