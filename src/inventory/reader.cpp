#include "inventory/reader.h"

#include <algorithm>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "inventory/ids.h"
#include "inventory/list_reader.h"
#include "sqltext/input.h"

namespace route_router::inventory {
namespace {

constexpr std::size_t kMaxListBytes = std::size_t{240} << 20;

Inventory read_input(sqltext::Input& input, std::string_view default_database) {
  std::string text;
  while (!input.at_end()) {
    text += input.ahead();
    input.skip(input.ahead().size());
    if (text.size() > kMaxListBytes) {
      throw Error(ErrorKind::kLimit, "the table list is larger than 240 MB");
    }
  }
  if (const std::size_t valid = valid_utf8_prefix(text); valid < text.size()) {
    const auto line = std::count(text.data(), text.data() + valid, '\n') + 1;
    throw Error(ErrorKind::kInvalidValue, "line " + std::to_string(line) + " is not UTF-8 text",
                "Save the file as UTF-8; in a spreadsheet, as \"CSV UTF-8\".");
  }
  InventoryBuilder builder;
  for (const std::string& id : read_table_list(text)) {
    builder.add({with_database(id, default_database)});
  }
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

}  // namespace route_router::inventory
