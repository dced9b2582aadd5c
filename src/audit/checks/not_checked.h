// The checks that the input does not allow. These findings make the verdict "Partly checked", and
// each hint says what to give next. What no input could settle is not among them.
#pragma once

#include <string>

#include "audit/findings/finding.h"
#include "flink/pipeline/rule_set.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::checks {

// `check` names what was not checked, for programs.
Finding not_checked(std::string check, std::string message, std::string hint, Place place = {});

// `routed` is null if no tables were given.
void check_input_suffices(const pipeline::RuleSet& rules, const inventory::RoutedTables* routed,
                          const Report& report);

}  // namespace route_router::checks
