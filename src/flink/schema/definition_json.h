// A definition as one JSON object, the form in which SQL and files of JSON lines hold it:
//
//   {"id": "shop.orders_1", "dialect": "mysql", "kind": "table", "primary_key": ["id"],
//    "columns": [{"name": "id", "type": "bigint", "nullable": false, "generated": true}]}
//
// A "primary_key" that is absent or null is not known; [] says that there is none. A foreign table
// that stands for the table behind it has "remote": true.
#pragma once

#include <string_view>

#include "base/value.h"
#include "flink/schema/definition.h"

namespace route_router::schema {

// Throws Error, which names the member at fault.
Definition read_definition(const Value& json);

Value to_value(const Definition& definition);

// As in the JSON form: "partitioned table", "postgres".
std::string_view name_of(Kind kind);
std::string_view name_of(Dialect dialect);

}  // namespace route_router::schema
