// The arguments that several functions share. Each such function has two forms: one is given an
// inventory, and the other takes only rules, and reads this database's tables.
#pragma once

#include <optional>

#include "tables/inventory/inventory.h"
// PostgreSQL's headers come last.
#include "pg/call.h"
#include "pg/this_database.h"

namespace route_router::pg {

using ReadTables = inventory::Inventory (*)(Datum array);

// (tables, rules, mode, version, ...), or (rules).
struct OnePipeline {
  explicit OnePipeline(const Call& call, ReadTables read = read_tables)
      : is_this_database(call.fcinfo->nargs == 1),
        rules(is_this_database ? RuleArguments{0} : RuleArguments{1, 2, 3}),
        tables(is_this_database ? read_this_catalog(&relids.emplace()) : read(call.datum(0))) {}

  bool is_this_database;
  RuleArguments rules;
  std::optional<Relids> relids;  // only for this database
  inventory::Inventory tables;
};

// (tables, old_rules, new_rules, old_version, new_version, old_mode, new_mode, existing_sinks,
// ...), or (old_rules, new_rules).
struct TwoPipelines {
  explicit TwoPipelines(const Call& call)
      : is_this_database(call.fcinfo->nargs == 2),
        old_rules(is_this_database ? RuleArguments{0} : RuleArguments{1, 5, 3}),
        new_rules(is_this_database ? RuleArguments{1} : RuleArguments{2, 6, 4}),
        tables(is_this_database ? read_this_catalog() : call.tables(0)),
        existing(call.fcinfo->nargs > 7 ? call.tables(7) : inventory::Inventory()) {}

  bool is_this_database;
  RuleArguments old_rules;
  RuleArguments new_rules;
  inventory::Inventory tables;
  inventory::Inventory existing;
};

}  // namespace route_router::pg
