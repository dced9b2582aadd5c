#include "inventory/tally.h"

#include <cstdint>
#include <iterator>
#include <utility>

#include "base/interrupt.h"
#include "base/sort.h"
#include "inventory/family.h"

namespace route_router::inventory {
namespace {

constexpr char kSeparator = '\xff';  // in no UTF-8 text

// With the separator.
std::string_view key_in(std::string_view entry) {
  return entry.substr(0, entry.find(kSeparator) + 1);
}

std::string_view name_in(std::string_view entry) { return entry.substr(key_in(entry).size()); }

Value family_value(Value name, std::size_t members) {
  return Value::object()
      .add("name", std::move(name))
      .add("members", Value::number(static_cast<std::int64_t>(members)));
}

}  // namespace

void Ranking::offer(std::string_view name, std::size_t count) {
  Entry entry{count, sort_key(name), {}};
  if (entries_.size() == most_) {
    if (most_ == 0 || !(entry < *entries_.rbegin())) return;
    entries_.erase(std::prev(entries_.end()));
  }
  entry.name = name;
  entries_.insert(std::move(entry));
}

void FamilyTally::add(std::string_view name) {
  if (!entries_.empty() && name_in(entries_.back()) == name) return;
  const std::string entry = family_key(name).append(1, kSeparator).append(name);
  auto* kept = static_cast<char*>(memory_.allocate(entry.size(), 1));
  entries_.emplace_back(kept, entry.copy(kept, entry.size()));
}

Value FamilyTally::largest(std::size_t most) const {
  const std::vector<std::string_view> sorted = sorted_distinct(entries_);
  if (sorted.empty()) return {};
  Ranking ranking(most);
  for (auto first = sorted.begin(), last = first; first != sorted.end(); first = last) {
    const std::string_view key = key_in(*first);
    std::string name(name_in(*first));
    for (; last != sorted.end() && last->starts_with(key); ++last) {
      poll_interrupt();
      name = widen_family(name, last->substr(key.size()));
    }
    ranking.offer(name, last - first);
  }
  Value families = Value::array();
  std::size_t rest = sorted.size();
  for (const Ranking::Entry& family : ranking.entries()) {
    families.items.push_back(family_value(Value::string(family.name), family.count));
    rest -= family.count;
  }
  if (rest > 0) families.items.push_back(family_value({}, rest));
  return families;
}

}  // namespace route_router::inventory
