#include "tables/inventory/reader.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/keys.h"
#include "base/sqltext/input.h"
#include "base/text.h"
#include "tables/inventory/dump_reader.h"
#include "tables/inventory/export_reader.h"
#include "tables/inventory/export_row.h"
#include "tables/inventory/file_errors.h"
#include "tables/inventory/form.h"
#include "tables/inventory/json_reader.h"
#include "tables/inventory/list_reader.h"

namespace route_router::inventory {
namespace {

// As much of a file as tells its form.
constexpr std::size_t kHeadBytes = std::size_t{256} << 10;

std::string read_whole_list(sqltext::Input& input) {
  std::string text;
  for (; !input.at_end(); input.skip(input.ahead().size())) {
    if (text.size() + input.ahead().size() > kMaxListBytes) {
      throw Error(ErrorKind::kLimit,
                  fmt::format("the table list is larger than {} MB", kMaxListBytes >> 20));
    }
    text += input.ahead();
  }
  check_utf8(text, 1);
  return text;
}

Inventory read_list(sqltext::Input& input, std::string_view default_database) {
  const TableList list = read_list_with_kinds(read_whole_list(input), default_database);
  if (list.kinds.empty()) {
    return Inventory(std::vector<std::string_view>(list.ids.begin(), list.ids.end()));
  }
  InventoryBuilder builder;
  for (std::size_t i = 0; i < list.ids.size(); ++i) builder.add({list.ids[i], list.kinds[i]});
  return std::move(builder).finish();
}

// Unset, with nothing read, if the input is a list.
std::optional<Inventory> read_defined(sqltext::Input& input, std::string_view default_database) {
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

  if (head.size() == kHeadBytes) head = head.substr(0, head.find_last_of("\r\n") + 1);
  check_utf8(head, 1);
  refuse_pipeline(head);
  if (contains(loose_key(head), "columnname")) {
    const InventoryLayout layout = detect_layout(head, !default_database.empty());
    if (layout.header && is_export_header(*layout.header)) {
      return read_export(input, layout, *layout.header, default_database);
    }
  }
  return std::nullopt;
}

Inventory read_input(sqltext::Input& input, std::string_view default_database) {
  std::optional<Inventory> defined = read_defined(input, default_database);
  return defined ? std::move(*defined) : read_list(input, default_database);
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
  const std::optional<Inventory> defined = read_defined(input, "");
  if (!defined) return {read_table_list(content)};
  TableIds tables = {.unread = defined->unread};
  for (std::size_t table = 0; table < defined->size(); ++table) {
    poll_interrupt();
    if (schema::is_captured(defined->kind(table))) tables.ids.emplace_back(defined->id(table));
  }
  return tables;
}

}  // namespace route_router::inventory
