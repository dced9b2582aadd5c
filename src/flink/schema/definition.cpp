#include "flink/schema/definition.h"

#include "base/error.h"
#include "base/text.h"

namespace route_router::schema {

void throw_too_many_columns(std::string_view table) {
  throw Error(ErrorKind::kLimit,
              "table " + quote(table) + " has more than " + counted(kMaxColumns, "column"));
}

}  // namespace route_router::schema
