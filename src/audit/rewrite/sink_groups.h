// Which tables of a source can share a sink, and what that sink is called.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "audit/rewrite/sink_names.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::rewrite {

struct SinkGroup {
  Shards tables;
  std::string name;  // without a database
};

// Each family of shards merges as far as its definitions allow, and `notes` get a sentence for what
// does not. `job` has no transforms.
std::vector<SinkGroup> group_tables(const merge::TransformedTables& job,
                                    std::span<const std::uint32_t> tables,
                                    std::vector<std::string>& notes);

// Why tables with this output cannot share a sink with those of `usual`, which may be the same.
std::optional<std::string> obstacle(const merge::Output& own, const merge::Output& usual);

// `"a.b" and 2 more tables`
std::string name_some(const Shards& ids);

}  // namespace route_router::rewrite
