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

std::string with_database(std::string_view id, std::string_view database) {
  if (database.empty()) return std::string(id);
  bool in_quotes = false;
  for (const char c : id) {
    if (c == '"' && id.front() == '"') in_quotes = !in_quotes;
    if (c == '.' && !in_quotes) return std::string(id);
  }
  return join_id({database}).append(".").append(id);
}

}  // namespace route_router::inventory
