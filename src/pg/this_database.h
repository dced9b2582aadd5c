// The database that the extension runs in, as a live source. Queries go through SPI, with the
// caller's privileges and the calling statement's snapshot.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_pool.h"
#include "tables/inventory/inventory.h"
#include "tables/live/connection.h"

namespace route_router::pg {

class ThisDatabase final : public live::Connection {
 public:
  schema::Dialect dialect() const override { return schema::Dialect::kPostgres; }
  std::string description() const override;
  void in_snapshot(const std::function<void()>& read) override;
  // Only a query with a deadline can be Refused: that takes a subtransaction, which a PARALLEL SAFE
  // function may not begin.
  void query(const std::string& sql, const live::RowHandler& on_row,
             live::Clock::time_point deadline) override;
};

// The OIDs of tables, by their ids.
class Relids {
 public:
  void add(std::string_view table_id, std::uint32_t oid) {
    if (ids_.add(table_id) == oids_.size()) oids_.push_back(oid);
  }
  std::optional<std::uint32_t> find(std::optional<std::string_view> table_id) const;

 private:
  TextPool ids_;
  std::vector<std::uint32_t> oids_;  // in step with `ids_`
};

// The tables of route_catalog, with their definitions. For STABLE functions, PARALLEL SAFE or not.
inventory::Inventory read_this_catalog(Relids* relids = nullptr);

}  // namespace route_router::pg
