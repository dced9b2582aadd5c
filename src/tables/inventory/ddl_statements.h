// Carries out CREATE, ALTER, DROP and RENAME, for each kind of object that bears on tables.
#pragma once

#include "tables/inventory/ddl_session.h"
#include "tables/inventory/dump_script.h"

namespace route_router::inventory {

// Takes a whole statement, and does nothing for other kinds of object. Throws NotUnderstood.
void run_definition(Session& session, const Statement& statement);

// The statements that change an existing table are in ddl_alter.cpp. Each takes the cursor after
// the statement's first words.
void alter_table(Session& session, Cursor cursor);
void create_unique_index(Session& session, Cursor cursor);
void drop_index(Session& session, Cursor cursor);

}  // namespace route_router::inventory
