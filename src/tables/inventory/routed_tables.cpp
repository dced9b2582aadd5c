#include "tables/inventory/routed_tables.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "flink/connectors/sinks.h"

namespace route_router::inventory {

RoutedTables::RoutedTables(const Inventory& tables, const pipeline::RuleSet& rules,
                           routing::Mode mode)
    : tables(tables),
      rules(rules),
      mode(mode),
      statuses_(tables.size(), pipeline::Status::kExcluded),
      emitted_(tables.size()),
      starts_(tables.size() + 1) {
  deliveries_.reserve(tables.size());
  pipeline::Placement placement;
  for (std::uint32_t table = 0; table < tables.size(); starts_[++table] = deliveries_.size()) {
    poll_interrupt();
    if (!is_captured(tables.kind(table))) continue;
    const std::string_view id = tables.id(table);
    placement.place(id, rules, mode);
    statuses_[table] = placement.status();
    if (placement.emitted() == id) {
      emitted_[table] = kOwnId;
    } else if (!placement.emitted().empty()) {
      emitted_[table] = other_ids_.size();
      other_ids_.push_back(other_texts_.keep(placement.emitted()));
    }
    if (placement.status() == pipeline::Status::kError) {
      failures_.push_back({table, placement.failed_rule(), placement.error()});
    }
    for (const pipeline::Delivery& delivery : placement.deliveries()) {
      deliveries_.push_back({table, sinks_.add(delivery.sink), delivery.rule});
    }
    if (deliveries_.size() > kMaxDeliveries) {
      throw Error(ErrorKind::kLimit,
                  fmt::format("the tables reach sinks more than {} times", kMaxDeliveries),
                  "Audit a part of the tables at a time, or narrow the rules that overlap.");
    }
  }
}

const Failure* RoutedTables::failure(std::size_t table) const {
  if (status(table) != pipeline::Status::kError) return nullptr;
  return &*std::ranges::lower_bound(failures_, table, {}, &Failure::table);
}

const Groups<Delivery>& RoutedTables::arrivals() const {
  if (arrivals_) return *arrivals_;
  // Sinks are grouped by their downstream key. That is mostly the sink's own id, and the id's
  // number then stands for the key without a lookup.
  TextPool other_keys;
  std::vector<std::uint32_t> key_of(sinks_.size());
  std::vector<std::uint32_t> group_of(2 * sinks_.size(), UINT32_MAX);
  std::uint32_t groups = 0;
  for (std::uint32_t sink = 0; sink < sinks_.size(); ++sink) {
    poll_interrupt();
    const std::string key = connectors::downstream_key(rules.document().sink, sinks_[sink]);
    const std::optional<std::uint32_t> as_id =
        key == sinks_[sink] ? std::optional(sink) : sinks_.find(key);
    std::uint32_t& group = group_of[as_id ? *as_id : sinks_.size() + other_keys.add(key)];
    if (group == UINT32_MAX) group = groups++;
    key_of[sink] = group;
  }
  return arrivals_.emplace(groups, [&](const auto& put) {
    std::vector<std::uint32_t> last_table(sinks_.size(), UINT32_MAX);
    for (const Delivery& delivery : deliveries_) {
      if (last_table[delivery.sink] != delivery.table) put(key_of[delivery.sink], delivery);
      last_table[delivery.sink] = delivery.table;
    }
  });
}

void for_each_plan_row(const RoutedTables& routed,
                       const std::function<void(const PlanRow&)>& visit) {
  const std::vector<routing::RuleSpec>& specs = routed.rules.document().rules;
  std::vector<std::string> descriptions(specs.size());
  for (std::size_t table = 0; table < routed.size(); ++table) {
    poll_interrupt();
    if (!is_counted(routed.tables, table)) continue;
    PlanRow row = {routed.tables.id(table), name_of(routed.status(table))};
    const auto visit_for = [&](std::optional<std::uint32_t> rule) {
      if (rule) {
        if (descriptions[*rule].empty()) descriptions[*rule] = describe(specs[*rule]);
        row.rule_no = *rule + 1;
        row.description = descriptions[*rule];
      }
      visit(row);
    };
    if (const Failure* failure = routed.failure(table)) {
      row.error = failure->error.message;
      visit_for(failure->rule);
    } else if (routed.deliveries(table).empty()) {
      visit(row);
    }
    for (const Delivery& delivery : routed.deliveries(table)) {
      row.sink_table = routed.sink(delivery.sink);
      visit_for(delivery.rule);
    }
  }
}

}  // namespace route_router::inventory
