// One spelling for a column's type and for its default, whether a dump, an export or a live catalog
// gives them. Without that, equal tables from two sources would seem to differ.
//
// A type is spelled as the server's catalog has it: MySQL's COLUMN_TYPE, or PostgreSQL's
// format_type.
#pragma once

#include <string>
#include <string_view>

#include "flink/schema/definition.h"
#include "tables/inventory/ddl_cursor.h"
#include "tables/inventory/ddl_session.h"

namespace route_router::inventory {

struct WrittenType {
  std::string spelling;  // a user's type has its bare name
  bool is_serial = false;
  bool may_be_domain = false;  // it is no built-in alias and no array
  std::string schema = {};     // of such a type, if that was given
};

// Takes a type, in the cursor's dialect. Throws NotUnderstood.
WrittenType read_type(Cursor& cursor);

// The default of every column that draws on a sequence.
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
