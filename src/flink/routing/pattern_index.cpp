#include "flink/routing/pattern_index.h"

#include <utility>

#include "regex/skeleton.h"

namespace route_router::routing {
namespace {

// Trying this many is quicker than asking an index.
constexpr std::size_t kFewCandidates = 2;

}  // namespace

PatternIndex::PatternIndex(std::vector<const TablePattern*> patterns)
    : patterns_(std::move(patterns)) {
  for (std::uint32_t number = 0; number < patterns_.size(); ++number) {
    const TablePattern* pattern = patterns_[number];
    if (pattern == nullptr) continue;
    if (pattern->whole() != nullptr) all_.push_back(number);
    for (std::uint32_t selector = 0; selector < pattern->selectors().size(); ++selector) {
      all_.push_back(selectors_.size());
      selectors_.push_back({number, selector});
    }
  }
  footprint_.add(patterns_);
  footprint_.add(selectors_);
  footprint_.add(all_);
}

const std::vector<std::uint32_t>& PatternIndex::find(const TableId& id) const {
  if (all_.size() <= kFewCandidates) return all_;
  std::unique_ptr<regex::LiteralIndex>& index =
      by_part_count_[selectors_.empty() ? 0 : id.part_count()];
  if (index == nullptr) index = build(id.part_count());
  index->find(id.printed(), found_);
  return found_;
}

std::unique_ptr<regex::LiteralIndex> PatternIndex::build(std::size_t part_count) const {
  std::vector<regex::LiteralIndex::Entry> entries;
  for (std::uint32_t number : all_) {
    auto [pattern, selector] = candidate(number);
    const regex::Pattern* whole = patterns_[pattern]->whole();
    regex::LiteralIndex::add(whole != nullptr
                                 ? regex::skeletons_of(whole->tree().root)
                                 : patterns_[pattern]->selector_skeletons(selector, part_count),
                             number, entries);
  }
  return std::make_unique<regex::LiteralIndex>(entries);
}

}  // namespace route_router::routing
