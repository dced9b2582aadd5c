#include "flink/schema/definition.h"

#include "base/error.h"
#include "base/text.h"

namespace route_router::schema {

void throw_too_many_columns(std::string_view table) {
  throw Error(ErrorKind::kLimit, fmt::format("table {} has more than {}", quote(table),
                                             amount(kMaxColumns, "column")));
}

}  // namespace route_router::schema
