// A pipeline before and after an upgrade, a change of rules, or both.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "pipeline/placement.h"
#include "pipeline/rule_set.h"

namespace route_router::migration {

// Rules that have passed their checks, and the mode in force.
struct Side {
  const pipeline::RuleSet& rules;
  routing::Mode mode;

  const routing::Version& version() const { return rules.router().version(); }
};

struct Change {
  Side before;
  Side after;
};

// What both sides do with one table.
struct TableChange {
  // Whether the sinks differ, order aside and repeats counted. All failures are alike.
  bool moves() const;
  // Why the table fails, and on which side.
  std::optional<std::string> error() const;

  std::string_view table;
  pipeline::Placement before;
  pipeline::Placement after;
};

inline bool fails(const pipeline::Placement& placement) {
  return placement.status() == pipeline::Status::kError;
}

// In rule order, as views into the placement. Nothing if the table fails.
std::optional<std::vector<std::string_view>> sinks_of(const pipeline::Placement& placement);

// Calls `visit(fate)` for each table of a clean inventory.
template <typename Visit>
void for_each_table_change(const Change& change, std::span<const std::string_view> tables,
                           Visit visit) {
  TableChange fate;
  for (std::string_view table : tables) {
    poll_interrupt();
    fate.table = table;
    fate.before.place(table, change.before.rules, change.before.mode);
    fate.after.place(table, change.after.rules, change.after.mode);
    visit(std::as_const(fate));
  }
}

// The sink that holds the tables: the new pipeline's, or the old one's if the new names no type.
const std::optional<connectors::Connector>& sink_of(const pipeline::Document& before,
                                                    const pipeline::Document& after);

}  // namespace route_router::migration
