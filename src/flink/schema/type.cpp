#include "flink/schema/type.h"

#include <string_view>

#include "base/text.h"

namespace route_router::schema {

std::string name_of(const Type& type) {
  constexpr std::string_view kNames[] = {
      "",          "BOOLEAN", "TINYINT", "SMALLINT",  "INT",           "BIGINT",
      "DECIMAL",   "FLOAT",   "DOUBLE",  "CHAR",      "VARCHAR",       "BINARY",
      "VARBINARY", "DATE",    "TIME",    "TIMESTAMP", "TIMESTAMP_LTZ", "TIMESTAMP"};
  if (type.root == Root::kNested) return type.nested;
  if (equal_but_for_null(type, string_type())) return "STRING";
  if (equal_but_for_null(type, bytes_type())) return "BYTES";
  std::string name(kNames[static_cast<int>(type.root)]);
  if (type.root == Root::kDecimal) {
    name += fmt::format("({}, {})", type.size, type.scale);
  } else if (type.is_text() || type.is_binary() || type.is_timestamp() ||
             type.root == Root::kTime) {
    name += fmt::format("({})", type.size);
  }
  return type.root == Root::kTimestampTz ? name + " WITH TIME ZONE" : name;
}

}  // namespace route_router::schema
