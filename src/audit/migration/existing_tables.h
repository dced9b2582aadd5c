// What a user's list says about the tables that the sink already has. Ids are compared by their
// name downstream, and two names that differ only in letter case may be one table.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_pool.h"
#include "flink/connectors/connector.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::migration {

// "ods." of "ods.orders"; empty for an id of one part.
inline std::string_view qualifier_of(std::string_view id) {
  return id.substr(0, id.rfind('.') + 1);
}
// "orders" of "ods.orders".
inline std::string_view bare_name_of(std::string_view id) { return id.substr(id.rfind('.') + 1); }
// The id of the table `name` in the database of `id`.
inline std::string beside(std::string_view id, std::string_view name) {
  return std::string(qualifier_of(id)).append(name);
}

// A partial list shows only that a table is there. A complete one also shows that a table is not,
// in each database that it names.
enum class Extent : std::uint8_t { kPartial, kComplete };

class ExistingTables {
 public:
  // No list.
  ExistingTables() = default;
  // `routings` are all that write or wrote to this sink. Names without a database, as SHOW TABLES
  // gives them, are in the database of their sinks. If those are in several, a partial list's name
  // may be in any of them, and a complete list is refused with an Error. `sink` and the texts of
  // `ids` must outlive this.
  ExistingTables(const std::optional<connectors::Connector>& sink,
                 std::span<const std::string_view> ids, Extent extent,
                 std::span<const inventory::RoutedTables* const> routings);

  // The listed ids, with their databases filled in.
  std::span<const std::string_view> ids() const { return ids_; }

  // The names that may be in any database, in one letter case.
  const TextPool& bare_names() const { return in_any_database_; }

  bool lists(std::string_view sink_id) const;
  bool is_complete_for(std::string_view sink_id) const;
  bool lacks(std::string_view sink_id) const { return is_complete_for(sink_id) && !lists(sink_id); }

 private:
  void add(std::string_view id, Extent extent);
  void add_bare_names(const std::vector<std::string_view>& names, Extent extent,
                      std::span<const inventory::RoutedTables* const> routings);
  std::string database_key(std::string_view id) const;

  const std::optional<connectors::Connector>* sink_ = nullptr;
  bool has_databases_ = true;
  std::vector<std::string_view> ids_;
  TextArena filled_in_;
  TextPool keys_;
  TextPool complete_databases_;
  TextPool in_any_database_;
};

}  // namespace route_router::migration
