// What a file of tables gives, in a line for each table that a test can spell out.
#pragma once

#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "flink/schema/definition.h"
#include "tables/inventory/reader.h"

namespace route_router::inventory {

// "shop.t (id int!+, note text) key(id)": "!" is NOT NULL, and "+" is generated.
inline std::string sketch_of(const schema::Definition& table) {
  std::string text = table.id;
  if (table.kind != schema::Kind::kTable) text.append(" ").append(schema::name_of(table.kind));
  if (!table.shape) return text;
  std::vector<std::string> columns;
  for (const schema::Column& column : table.shape->columns) {
    columns.push_back(column.name + " " + column.type + (column.nullable ? "" : "!") +
                      (column.generated ? "+" : ""));
  }
  text += " (" + join(columns, ", ") + ")";
  const auto& key = table.shape->primary_key;
  if (!key || !key->empty()) text += " key(" + (key ? join(*key, ", ") : "?") + ")";
  if (!table.shape->unique_key.empty())
    text += " unique(" + join(table.shape->unique_key, ", ") + ")";
  return text;
}

// The tables, then "unread N" for each such line, joined by " / "; or the error's message.
inline std::string sketch(const std::string& content, std::string_view default_database = "") {
  try {
    std::istringstream file(content);
    const Inventory tables = read_inventory(file, default_database);
    std::vector<std::string> parts;
    parts.reserve(tables.size() + tables.unread.size());
    for (std::size_t i = 0; i < tables.size(); ++i)
      parts.push_back(sketch_of(tables.definition(i)));
    for (const UnreadStatement& statement : tables.unread) {
      parts.push_back("unread " + std::to_string(statement.line));
    }
    return join(parts, " / ");
  } catch (const Error& error) {
    return error.message;
  }
}

struct Sketched {
  std::string content;
  std::string expected;
};

}  // namespace route_router::inventory
