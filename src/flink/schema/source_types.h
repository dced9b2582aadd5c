// From a type as MySQL or PostgreSQL spells it to the one that Flink CDC's source gives the column
// (MySqlTypeUtils, PostgresTypeUtils).
#pragma once

#include <string>
#include <string_view>

#include "flink/schema/definition.h"
#include "flink/schema/type.h"
#include "flink/version.h"

namespace route_router::schema {

// What the version and the source's options change.
struct TypeOptions {
  explicit TypeOptions(const Version& version);

  // MySQL
  bool can_keep_tinyint;  // whether the version lets `tinyint_is_boolean` be turned off
  bool tinyint_is_boolean = true;
  bool sized_float_is_double;

  // PostgreSQL, as Debezium's handling modes say
  Root timestamptz;
  Root decimal = Root::kDecimal;  // or kDouble, or kVarChar
  bool binary_is_text = false;
  bool interval_is_text = false;
  bool hstore_is_map = false;
};

// Unknown where the source has no type for it. A PostgreSQL type that is not built in is taken for
// an enum, since definitions give a domain's base type.
Type flink_type(std::string_view spelled, Dialect dialect, const TypeOptions& options);

}  // namespace route_router::schema
