#include "audit/migration/change.h"

#include <algorithm>

#include "audit/migration/sink_changes.h"

namespace route_router::migration {

std::optional<std::vector<std::string_view>> sinks_of(const inventory::RoutedTables& side,
                                                      std::size_t table) {
  if (side.failure(table) != nullptr) return std::nullopt;
  std::vector<std::string_view> sinks;
  for (const inventory::Delivery& delivery : side.deliveries(table)) {
    sinks.push_back(side.sink(delivery.sink));
  }
  return sinks;
}

bool Change::moves(std::size_t table) const {
  poll_interrupt();
  if (before.deliveries(table).size() == 1 && after.deliveries(table).size() == 1) {
    return before.sink(before.deliveries(table).front().sink) !=
           after.sink(after.deliveries(table).front().sink);
  }
  auto old_sinks = sinks_of(before, table);
  auto new_sinks = sinks_of(after, table);
  if (old_sinks && new_sinks) {
    std::ranges::sort(*old_sinks);
    std::ranges::sort(*new_sinks);
  }
  return old_sinks != new_sinks;
}

std::optional<std::string> Change::error(std::size_t table) const {
  if (const auto* failure = after.failure(table)) return "new rules: " + failure->error.message;
  if (const auto* failure = before.failure(table)) return "old rules: " + failure->error.message;
  return std::nullopt;
}

const std::optional<connectors::Connector>& Change::sink() const {
  const std::optional<connectors::Connector>& own = after.rules.document().sink;
  return own && !own->type.empty() ? own : before.rules.document().sink;
}

ExistingTables Change::existing(const inventory::Inventory* list, Extent extent) const {
  if (list == nullptr) return {};
  // A statement of a dump that was not understood may have made a table.
  if (!list->unread.empty()) extent = Extent::kPartial;
  const inventory::RoutedTables* const routings[] = {&after, &before};
  return {sink(), list->ids(), extent, std::span(routings).first(changes_sink_type() ? 1 : 2)};
}

bool Change::changes_sink_type() const { return sink_change_of(*this).of_type(); }

}  // namespace route_router::migration
