// Reads the tables that a SQL script leaves behind: a dump, or DDL written by hand.
//
// dump_script.h splits the script into statements, and ddl_statements.h carries them out in order
// on a model of the server, ddl_session.h. A statement that would change a table and is not
// understood goes into Inventory::unread, and that table is then a name without columns.
#pragma once

#include <string_view>

#include "base/sqltext/tokenizer.h"
#include "tables/inventory/inventory.h"

namespace route_router::inventory {

// Throws Error for a file that is cut short, a name that is not UTF-8, and past a limit.
Inventory read_dump(sqltext::Input& input, sqltext::Syntax syntax,
                    std::string_view default_database);

}  // namespace route_router::inventory
