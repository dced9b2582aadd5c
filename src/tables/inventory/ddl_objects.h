// CREATE, ALTER, DROP and RENAME of each kind of object that bears on tables.
#pragma once

#include "tables/inventory/ddl_cursor.h"
#include "tables/inventory/ddl_session.h"

namespace route_router::inventory {

// Takes a whole statement, and does nothing for other kinds of object. Throws NotUnderstood.
void run_definition(Session& session, Cursor statement);

}  // namespace route_router::inventory
