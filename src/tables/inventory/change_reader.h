// Carries migration files out on top of an inventory, in memory, as a dump is on an empty server.
// What a statement did to each table is kept, and so is each doubt about one.
#pragma once

#include <functional>
#include <string_view>

#include "flink/pipeline/rule_set.h"
#include "tables/inventory/applied_change.h"

namespace route_router::inventory {

// Carries out one file, which starts in the default database and schema. Throws Error for one that
// is cut short, and past a limit.
using CarryOut = std::function<void(std::string_view text)>;

// `for_each_file` hands over the files in order. `before` must outlive the result. Throws Error if
// its tables, or the pipeline's source, are neither MySQL's nor PostgreSQL's.
AppliedChange read_change(const Inventory& before, const pipeline::RuleSet& rules,
                          std::string_view default_database,
                          const std::function<void(const CarryOut&)>& for_each_file);

}  // namespace route_router::inventory
