// Where one pipeline sends each table of an inventory. Routing is done once, here, and kept as
// numbers; every check, plan and report reads this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/groups.h"
#include "base/text_pool.h"
#include "flink/pipeline/rule_set.h"
#include "tables/inventory/inventory.h"

namespace route_router::inventory {

struct Delivery {
  std::uint32_t table = 0;
  std::uint32_t sink = 0;             // a number for RoutedTables::sink()
  std::optional<std::uint32_t> rule;  // from 0; none for an unrouted table
};

struct Failure {
  std::uint32_t table;
  std::optional<std::uint32_t> rule;  // if one is to blame
  Error error;
};

class RoutedTables {
 public:
  // `tables` and `rules` must outlive this. A refused rule routes nothing, and a table of a kind
  // that no source captures is excluded.
  RoutedTables(const Inventory& tables, const pipeline::RuleSet& rules, routing::Mode mode);

  std::size_t size() const { return tables.size(); }
  pipeline::Status status(std::size_t table) const { return statuses_[table]; }
  // The id that transforms and rules see; empty for an excluded table or an invalid id.
  std::string_view emitted(std::size_t table) const {
    return emitted_[table] == kOwnId ? tables.id(table) : other_ids_[emitted_[table]];
  }
  // In rule order. An unrouted table has one, to its emitted id; an excluded or failed one, none.
  std::span<const Delivery> deliveries(std::size_t table) const {
    return std::span(deliveries_).subspan(starts_[table], starts_[table + 1] - starts_[table]);
  }
  // Null unless the status is kError.
  const Failure* failure(std::size_t table) const;

  // The distinct sink ids, numbered in the order in which tables first reach them.
  const TextPool& sinks() const { return sinks_; }
  std::string_view sink(std::size_t number) const { return sinks_[number]; }

  // For each table downstream, what reaches it, in the order of the tables. Several sink ids can be
  // one table there (connectors::downstream_key). A table that reaches one sink id twice is listed
  // once. Built on first use.
  const Groups<Delivery>& arrivals() const;

  const Inventory& tables;
  const pipeline::RuleSet& rules;
  const routing::Mode mode;

 private:
  static constexpr std::uint32_t kOwnId = UINT32_MAX;

  std::vector<pipeline::Status> statuses_;
  std::vector<std::uint32_t> emitted_;  // kOwnId, or an index of `other_ids_`
  std::vector<std::string_view> other_ids_ = {""};
  TextArena other_texts_;
  std::vector<std::uint32_t> starts_;
  std::vector<Delivery> deliveries_;
  std::deque<Failure> failures_;
  TextPool sinks_;
  mutable std::optional<Groups<Delivery>> arrivals_;
};

// A row of route_plan.
struct PlanRow {
  std::string_view source_table;
  std::string_view status;
  std::optional<std::size_t> rule_no = {};  // from 1
  std::optional<std::string_view> sink_table = {};
  std::optional<std::string_view> description = {};
  std::optional<std::string_view> error = {};
};

// A row for each delivery, and one for each table that has none.
void for_each_plan_row(const RoutedTables& routed,
                       const std::function<void(const PlanRow&)>& visit);

}  // namespace route_router::inventory
