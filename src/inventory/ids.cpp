#include "inventory/ids.h"

#include "base/text.h"

namespace route_router::inventory {

void append_part(std::string& id, std::string_view name) {
  if (name.empty()) return;
  if (!id.empty()) id += '.';
  if (contains(name, ".")) {
    id.append("\"").append(replace_all(name, "\"", "\"\"")).append("\"");
  } else {
    id.append(name);
  }
}

std::string join_id(std::initializer_list<std::string_view> names) {
  std::string id;
  for (std::string_view name : names) append_part(id, name);
  return id;
}

std::string with_database(std::string_view id, std::string_view database, std::size_t own_parts) {
  if (database.empty()) return std::string(id);
  std::size_t parts = 1;
  bool in_quotes = false;
  for (const char c : id) {
    if (c == '"') in_quotes = !in_quotes;
    if (c == '.' && !in_quotes) ++parts;
  }
  return parts > own_parts ? std::string(id) : join_id({database}).append(".").append(id);
}

}  // namespace route_router::inventory
