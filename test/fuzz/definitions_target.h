// The fuzz target for files of tables, which may hold any bytes.
#pragma once

#include <cstdlib>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text.h"
#include "base/value.h"
#include "flink/schema/definition.h"
#include "tables/inventory/reader.h"

namespace route_router::fuzz {

// All that comes out is UTF-8, and each definition can be read back from its JSON.
inline void definitions_target(std::string_view bytes) {
  const auto require_text = [](const std::string& text) {
    if (text.empty() || valid_utf8_prefix(text) < text.size()) std::abort();
  };
  inventory::Inventory tables;
  try {
    tables = inventory::read_inventory(bytes, bytes.size() % 2 == 0 ? "" : "db");
  } catch (const Error& error) {
    require_text(error.message + error.detail);
  }
  for (const inventory::UnreadStatement& unread : tables.unread) require_text(describe(unread));
  for (std::size_t table = 0; table < tables.size(); ++table) {
    const schema::Definition definition = tables.definition(table);
    const schema::Definition again =
        schema::read_definition(parse_json(to_json(schema::to_value(definition))));
    if (again.id != definition.id || again.shape != definition.shape) std::abort();
  }
}

}  // namespace route_router::fuzz
