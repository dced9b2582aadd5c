#include "tables/inventory/ids.h"

#include <algorithm>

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

std::vector<std::string> split_id(std::string_view id) {
  std::vector<std::string> names;
  for (std::size_t start = 0; start <= id.size();) {
    std::size_t end = std::min(id.find('.', start), id.size());
    std::size_t close =
        id.substr(start).starts_with('"') ? id.find('"', start + 1) : std::string_view::npos;
    while (close != std::string_view::npos && id.substr(close).starts_with("\"\""))
      close = id.find('"', close + 2);
    if (close != std::string_view::npos && close > end &&
        (close + 1 == id.size() || id[close + 1] == '.')) {
      names.push_back(replace_all(id.substr(start + 1, close - start - 1), "\"\"", "\""));
      end = close + 1;
    } else {
      names.emplace_back(id.substr(start, end - start));
    }
    start = end + 1;
  }
  return names;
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
