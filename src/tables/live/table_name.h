// A table as its server names it, and the way between that and an inventory's ids.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/sqltext/quoting.h"
#include "tables/inventory/ids.h"
#include "tables/inventory/inventory.h"

namespace route_router::live {

struct TableName {
  // The reverse of id(). The database of an id of three parts is left out.
  static TableName of_id(std::string_view id) {
    std::vector<std::string> names = inventory::split_id(id);
    return {names.size() > 1 ? names[names.size() - 2] : "", names.back()};
  }

  std::string id() const { return inventory::join_id({schema, name}); }

  // A list of PostgreSQL's tables may have the database in its ids.
  std::optional<std::size_t> find_in(const inventory::Inventory& tables) const {
    const auto found = tables.find(id());
    return found ? found : tables.find(inventory::join_id({database, schema, name}));
  }

  std::string in_sql(sqltext::Syntax syntax) const {
    return (schema.empty() ? "" : sqltext::quote_name(schema, syntax) + ".") +
           sqltext::quote_name(name, syntax);
  }

  std::string schema;  // in MySQL, the database
  std::string name;
  std::string database = {};  // only in PostgreSQL
};

}  // namespace route_router::live
