#include "audit/estate/listing.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "flink/connectors/sink_traits.h"

namespace route_router::estate {
namespace {

// Of the jobs' latest periods. A job that copies the warehouse's tables to Kafka has the same ids,
// so a system of tables comes before one of topics.
const Period* best_described(const Estate& estate, const inventory::Inventory& list) {
  TextPool listed;
  for (const std::string_view id : list.ids()) {
    poll_interrupt();
    listed.add(fold_case(id));
  }
  const Period* best = nullptr;
  std::pair<bool, std::size_t> best_score;
  for (const Period& period : estate.periods()) {
    if (period.routed != estate.jobs()[period.job].routed) continue;
    std::size_t found = 0;
    for (std::size_t sink = 0; sink < period.routed->sinks().size(); ++sink) {
      poll_interrupt();
      const std::string id = fold_case(period.routed->sink(sink));
      found += listed.find(id) || listed.find(id.substr(id.rfind('.') + 1)) ? 1 : 0;
    }
    const bool has_topics =
        connectors::traits_of(period.sink()).naming == connectors::SinkTraits::Naming::kTopic;
    const std::pair score(found > 0 && !has_topics, found);
    if (best != nullptr && score <= best_score) continue;
    best = &period;
    best_score = score;
  }
  return best;
}

}  // namespace

Listing::Listing(const Estate& estate, const inventory::Inventory* list, migration::Extent extent)
    : estate_(estate), system_(list == nullptr ? nullptr : best_described(estate, *list)) {
  if (list == nullptr || system_ == nullptr) return;
  std::vector<const inventory::RoutedTables*> routings;
  for (const Period& period : estate.periods()) {
    if (describes(period)) routings.push_back(period.routed);
  }
  tables_ = migration::ExistingTables(system_->sink(), list->ids(), extent, routings);
}

bool Listing::describes_job(std::size_t job) const {
  const std::span<const Period> periods = estate_.periods_of(job);
  return !periods.empty() && describes(periods.back());
}

}  // namespace route_router::estate
