#include "tables/inventory/tally.h"

#include <iterator>
#include <utility>

#include "base/interrupt.h"
#include "tables/inventory/family.h"

namespace route_router::inventory {

void Ranking::offer(std::string_view name, std::size_t count) {
  poll_interrupt();
  const bool full = entries_.size() == most_;
  if (full && (most_ == 0 || count < entries_.rbegin()->count)) return;
  Entry entry{count, sort_key(name), name};
  if (full) {
    if (!(entry < *entries_.rbegin())) return;
    entries_.erase(std::prev(entries_.end()));
  }
  entries_.insert(std::move(entry));
}

void FamilyTally::add(std::string_view name) {
  poll_interrupt();
  ++total_;
  const std::size_t family = keys_.add(family_key(name));
  if (family == counts_.size()) return counts_.push_back({name, 1});
  Count& count = counts_[family];
  ++count.members;
  const std::string wider = widen_family(count.name, name);
  if (wider != count.name) count.name = widened_.keep(wider);
}

std::vector<Family> FamilyTally::largest(std::size_t most) const {
  Ranking ranking(most);
  for (const Count& count : counts_) ranking.offer(count.name, count.members);
  std::vector<Family> families;
  std::size_t rest = total_;
  for (const Ranking::Entry& family : ranking.entries()) {
    families.push_back({std::string(family.name), family.count});
    rest -= family.count;
  }
  if (rest > 0) families.push_back({std::nullopt, rest});
  return families;
}

}  // namespace route_router::inventory
