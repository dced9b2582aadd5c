// A column's type as people write it, to the one spelling that the server's catalog has for it:
// MySQL's COLUMN_TYPE, and PostgreSQL's format_type.
#pragma once

#include <string>

#include "tables/inventory/ddl_cursor.h"

namespace route_router::inventory {

struct WrittenType {
  std::string spelling;  // a user's type has its bare name
  bool is_serial = false;
  // A user's type that is no array may be a domain. This is its schema, if that was given.
  bool may_be_domain = false;
  std::string schema = {};
};

// Takes a type, in the cursor's dialect. Throws NotUnderstood.
WrittenType read_type(Cursor& cursor);

}  // namespace route_router::inventory
