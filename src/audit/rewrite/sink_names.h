// Names the tables that one sink database is to have.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace route_router::rewrite {

// The ids of one table, or of shards of one family that are to merge.
using Shards = std::vector<std::string_view>;

// A name for each, no two alike in any letter case. A table keeps its name, and shards lose their
// numbers. Where that gives one name twice, the names of the databases go before it.
std::vector<std::string> name_sinks(std::span<const Shards> sinks);

}  // namespace route_router::rewrite
