// A column's default, in one spelling whether a dump, an export or a catalog tells it.
#pragma once

#include <string>
#include <string_view>

#include "flink/schema/definition.h"
#include "tables/inventory/ddl_cursor.h"
#include "tables/inventory/ddl_session.h"

namespace route_router::inventory {

inline constexpr char kSequenceDefault[] = "nextval()";

// These set the column's `default_value` and `sequence`, and need its type.
//
// Keywords are in lower case, and outer brackets and the schemas of names are left out. Whatever
// draws on a sequence is kSequenceDefault. So shards that differ only in such names keep one shape.
void set_default(schema::Column& column, Cursor expression, const Session& names);

// From information_schema's column_default, or from pg_get_expr. `extra` is MySQL's column of that
// name.
void set_listed_default(schema::Column& column, std::string_view listed, std::string_view extra,
                        const Session& names);

// The id of a PostgreSQL sequence that is named as in SQL. Throws NotUnderstood.
std::string sequence_id(std::string_view name, const Session& names);

}  // namespace route_router::inventory
