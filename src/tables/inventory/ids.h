// The names of a database, a schema and a table, as one table id.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace route_router::inventory {

// Adds a dot and the name. A name that holds a dot goes in double quotes, as in db."a.b", and an
// empty one is left out.
void append_part(std::string& id, std::string_view name);

std::string join_id(std::initializer_list<std::string_view> names);

// The names that join_id was given.
std::vector<std::string> split_id(std::string_view id);

// The id, with `database` before it unless it has more parts than a name within a database has: one
// in MySQL, and two in PostgreSQL.
std::string with_database(std::string_view id, std::string_view database, std::size_t own_parts);

}  // namespace route_router::inventory
