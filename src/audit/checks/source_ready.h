// source_not_ready: the settings of a live server, and the privileges of the account, that would
// stop the pipeline's source. The list follows Flink CDC's MySqlValidator and Debezium's validator
// for PostgreSQL, and adds what the sources go on to need when they start.
#pragma once

#include "audit/findings/finding.h"
#include "tables/inventory/routed_tables.h"
#include "tables/live/connection.h"
#include "tables/live/server_state.h"

namespace route_router::checks {

// Each finding's details have the "requirement" that is not met, and the "statement" that cures it.

// What the definitions show of the tables of a postgres source, with no server to ask.
void check_tables_ready(const inventory::RoutedTables& routed, const Report& report);

// The rest. What the server would not tell is a not_checked error.
void check_source_ready(live::Connection& connection, const inventory::RoutedTables& routed,
                        const Report& report);

void check_source_ready(const live::MySqlState& server, const inventory::RoutedTables& routed,
                        const Report& report);
void check_source_ready(const live::PostgresState& server, const inventory::RoutedTables& routed,
                        const Report& report);

}  // namespace route_router::checks
