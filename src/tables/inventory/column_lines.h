// A shortcut through MySQL's dumps, which have a line for each column, and mostly the same lines in
// table after table. Each distinct line is parsed once, and known by its bytes from then on.
//
// That is done only for a line that means the same wherever it stands: one whole column and its
// comma, without a key, a sequence, a comment or an escape. Any other is read token by token.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "base/sqltext/tokenizer.h"
#include "base/text_pool.h"
#include "flink/schema/definition.h"

namespace route_router::inventory {

class ColumnLines {
 public:
  // Takes such lines for as long as they come, but leaves the last one's comma. The input stands
  // after the bracket that opens a table's columns. The result lasts until the next call.
  std::vector<const schema::Column*> take(sqltext::Input& input);

 private:
  const std::optional<schema::Column>& column_of(std::string_view line);

  TextPool lines_;
  std::deque<std::optional<schema::Column>> columns_;  // in step with `lines_`
};

}  // namespace route_router::inventory
