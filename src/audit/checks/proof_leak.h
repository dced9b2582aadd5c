// Whether a rule gives some table different sinks on 3.6 and 3.7, letter case aside.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "audit/findings/finding.h"
#include "flink/automaton/budget.h"
#include "flink/routing/router.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::checks {

// Appends suffix_leak, unproven, or nothing. Throws OutOfBudget.
void prove_leak(const routing::Router& router, std::size_t rule, automaton::Budget& budget,
                std::vector<Finding>& findings);

// For a rule that was proved to leak: those of `tables` that it leaks, or may.
std::vector<std::uint32_t> leaking_tables(const inventory::RoutedTables& routed, std::size_t rule,
                                          std::span<const std::uint32_t> tables);

}  // namespace route_router::checks
