#include "tables/inventory/reader.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/sqltext/tokenizer.h"
#include "base/text.h"
#include "base/value.h"
#include "flink/schema/definition.h"
#include "tables/inventory/file_errors.h"
#include "tables/inventory/list_reader.h"
#include "tables/inventory/script_runner.h"

namespace route_router::inventory {
namespace {

// How much of a file is looked at to tell its format.
constexpr std::size_t kHeadBytes = std::size_t{256} << 10;

// Throws Error for a compressed file or an archive, and says how to make text of it.
void refuse_archive(std::string_view head) {
  if (head.starts_with("PGDMP") || head.starts_with({"toc.dat\0", 8})) {
    throw Error(ErrorKind::kInvalidValue, "the file is an archive of pg_dump, not SQL",
                "Make SQL of it with pg_restore --schema-only --file=-.");
  }
  for (std::string_view magic : {"\x1F\x8B", "\x28\xB5\x2F\xFD", "\xFD\x37zXZ", "PK\x03\x04"}) {
    if (!head.starts_with(magic)) continue;
    throw Error(ErrorKind::kInvalidValue, "line 1 is not UTF-8 text: the file is compressed",
                "Unpack it, as with gzip -dc, or save a spreadsheet as \"CSV UTF-8\".");
  }
}

// A comment or a code fence, which may stand between definitions.
bool is_json_remark(std::string_view line) {
  return line.starts_with('#') || line.starts_with("//") || line.starts_with("```");
}

bool is_json(std::string_view head) {
  if (head.starts_with("\uFEFF")) head.remove_prefix(3);
  head = trim(head);
  while (is_json_remark(head)) head = trim(head.substr(std::min(head.find('\n'), head.size())));
  if (head.starts_with('[')) head = trim(head.substr(1));
  return head.starts_with('{') && (trim(head.substr(1)).starts_with('"') || head.starts_with("{}"));
}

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

// One definition a line. They may also be spread over lines, or be the items of an array.
Inventory read_json_definitions(sqltext::Input& input, std::string_view default_database) {
  InventoryBuilder builder;
  int open_array_line = 0;
  while (!input.at_end()) {
    const char c = input.peek();
    if (c == '{') {
      const std::string_view text = next_object(input);
      schema::Definition definition = read_one_definition(text, input.line());
      const bool has_schema =
          definition.shape && definition.shape->dialect == schema::Dialect::kPostgres;
      definition.id = with_database(definition.id, default_database, has_schema ? 2 : 1);
      builder.add(definition);
      check_definition_limits(builder.size(), 0);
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

// Unset, with nothing read, if the input is a list.
std::optional<Inventory> read_if_definitions(sqltext::Input& input,
                                             std::string_view default_database) {
  if (valid_utf8_prefix(default_database) < default_database.size()) {
    throw Error(ErrorKind::kInvalidValue, "the default database is not UTF-8 text");
  }
  std::string_view head = input.ahead(kHeadBytes).substr(0, kHeadBytes);
  refuse_utf16(head);
  refuse_archive(head);
  if (is_json(head)) {
    refuse_pipeline(head.substr(0, head.find('\n', head.find('"'))));
    return read_json_definitions(input, default_database);
  }
  if (const auto syntax = script_syntax(head)) return read_dump(input, *syntax, default_database);

  head = lines_ahead(input, kHeadBytes);
  refuse_pipeline(head);
  return read_if_export(input, head, default_database);
}

Inventory read_input(sqltext::Input& input, std::string_view default_database) {
  if (auto defined = read_if_definitions(input, default_database)) return std::move(*defined);
  InventoryBuilder builder;
  read_list(input, default_database, [&](std::string id, schema::Kind kind) {
    builder.add({std::move(id), kind});
  });
  return std::move(builder).finish();
}

}  // namespace

Inventory read_inventory(std::istream& file, std::string_view default_database) {
  sqltext::Input input(file);
  return read_input(input, default_database);
}

Inventory read_inventory(std::string_view content, std::string_view default_database) {
  sqltext::Input input(content);
  return read_input(input, default_database);
}

TableIds read_table_ids(std::string_view content) {
  sqltext::Input input(content);
  const std::optional<Inventory> defined = read_if_definitions(input, "");
  TableIds tables;
  if (!defined) {
    read_list(input, "",
              [&](std::string id, schema::Kind) { tables.ids.push_back(std::move(id)); });
    return tables;
  }
  tables.unread = defined->unread;
  for (std::size_t table = 0; table < defined->size(); ++table) {
    poll_interrupt();
    if (schema::is_captured(defined->kind(table))) tables.ids.emplace_back(defined->id(table));
  }
  return tables;
}

}  // namespace route_router::inventory
