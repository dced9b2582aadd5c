#include "migration/change.h"

#include <algorithm>

namespace route_router::migration {

std::optional<std::vector<std::string_view>> sinks_of(const pipeline::Placement& placement) {
  if (fails(placement)) return std::nullopt;
  std::vector<std::string_view> sinks;
  for (const pipeline::Delivery& delivery : placement.deliveries()) {
    sinks.emplace_back(delivery.sink);
  }
  return sinks;
}

bool TableChange::moves() const {
  if (before.deliveries().size() == 1 && after.deliveries().size() == 1) {
    return before.deliveries().front().sink != after.deliveries().front().sink;
  }
  auto old_sinks = sinks_of(before);
  auto new_sinks = sinks_of(after);
  if (old_sinks && new_sinks) {
    std::ranges::sort(*old_sinks);
    std::ranges::sort(*new_sinks);
  }
  return old_sinks != new_sinks;
}

std::optional<std::string> TableChange::error() const {
  if (fails(after)) return "new rules: " + after.error().message;
  if (fails(before)) return "old rules: " + before.error().message;
  return std::nullopt;
}

const std::optional<connectors::Connector>& sink_of(const pipeline::Document& before,
                                                    const pipeline::Document& after) {
  return after.sink && !after.sink->type.empty() ? after.sink : before.sink;
}

}  // namespace route_router::migration
