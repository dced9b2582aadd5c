#include "tables/inventory/json_reader.h"

#include <string>
#include <utility>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "flink/schema/definition_json.h"
#include "tables/inventory/file_errors.h"
#include "tables/inventory/form.h"
#include "tables/inventory/ids.h"

namespace route_router::inventory {
namespace {

// The text of the object that comes next. Only its braces and strings are looked at here.
std::string_view next_object(sqltext::Input& input) {
  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < kMaxEntryBytes; ++at) {
    if (input.ahead().size() <= at && input.ahead(2 * at + 1).size() <= at) {
      throw cut_short(input.line(), "the definition never ends");
    }
    const char c = input.peek(at);
    if (c == '"') in_string = !in_string;
    if (in_string && c == '\\') ++at;
    if (!in_string && c == '{') ++depth;
    if (!in_string && c == '}' && --depth == 0) return input.ahead().substr(0, at + 1);
  }
  throw entry_too_large("definition", input.line());
}

schema::Definition read_one_definition(std::string_view text, int line) {
  check_utf8(text, line);
  try {
    return schema::read_definition(parse_json(text));
  } catch (Error& error) {
    error.message.insert(0, fmt::format("line {}: ", line));
    throw;
  }
}

}  // namespace

Inventory read_json_definitions(sqltext::Input& input, std::string_view default_database) {
  InventoryBuilder builder;
  int open_array_line = 0;
  for (std::size_t count = 0; !input.at_end();) {
    const char c = input.peek();
    if (c == '{') {
      const std::string_view text = next_object(input);
      schema::Definition definition = read_one_definition(text, input.line());
      const bool has_schema =
          definition.shape && definition.shape->dialect == schema::Dialect::kPostgres;
      definition.id = with_database(definition.id, default_database, has_schema ? 2 : 1);
      check_definition_limits(++count, 0);
      builder.add(definition);
      input.skip(text.size());
    } else if (c == (open_array_line == 0 ? '[' : ']')) {
      open_array_line = c == '[' ? input.line() : 0;
      input.skip(1);
    } else if (std::string_view(" \t\r\n,").find(c) != std::string_view::npos) {
      input.skip(1);
    } else if (input.starts_with("\uFEFF")) {
      input.skip(3);
    } else if (is_json_remark(input.ahead(3))) {
      input.take_line(0);
    } else {
      throw Error(ErrorKind::kInvalidValue,
                  fmt::format("line {} is not a definition", input.line()),
                  R"(Give one JSON object a line, such as {"id": "shop.orders"}.)");
    }
  }
  if (open_array_line != 0) throw cut_short(open_array_line, "the array never ends");
  return std::move(builder).finish();
}

}  // namespace route_router::inventory
