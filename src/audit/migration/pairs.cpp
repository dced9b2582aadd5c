#include "audit/migration/pairs.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/text_pool.h"

namespace route_router::migration {
namespace {

// The same number for the same values, counted from 0.
template <typename... Numbers>
std::uint32_t number_for(TextPool& pool, Numbers... values) {
  const std::array<std::uint32_t, sizeof...(values)> key = {values...};
  return pool.add({reinterpret_cast<const char*>(key.data()), sizeof key});
}

// One side's distinct sinks for one table after another.
class TableSinks {
 public:
  struct End {
    std::uint32_t sink;
    bool first_of_name;
  };

  explicit TableSinks(const SinkIndex& sinks)
      : sinks_(sinks),
        sink_seen_(sinks.all().size(), kNone),
        name_seen_(sinks.name_count(), kNone),
        sources_(sinks.name_count()) {}

  void turn_to(std::uint32_t table) {
    table_ = table;
    ends_.clear();
  }

  void add(std::uint32_t sink) {
    if (std::exchange(sink_seen_[sink], table_) == table_) return;
    const bool first = std::exchange(name_seen_[sinks_[sink].name], table_) != table_;
    if (first) ++sources_[sinks_[sink].name];
    ends_.push_back({sink, first});
  }

  const std::vector<End>& ends() const { return ends_; }
  bool has(std::uint32_t sink) const { return sink_seen_[sink] == table_; }
  bool has_name_of(std::uint32_t sink) const { return name_seen_[sinks_[sink].name] == table_; }
  bool within(const TableSinks& other) const {
    return std::ranges::all_of(ends_, [&](const End& end) { return other.has(end.sink); });
  }
  // How many of the tables so far reach the sink's name.
  std::uint32_t sources(std::uint32_t sink) const { return sources_[sinks_[sink].name]; }

 private:
  const SinkIndex& sinks_;
  std::uint32_t table_ = kNone;
  std::vector<End> ends_;
  std::vector<std::uint32_t> sink_seen_;  // by which table last
  std::vector<std::uint32_t> name_seen_;
  std::vector<std::uint32_t> sources_;
};

class PairFinder {
 public:
  PairFinder(const Change& change, const SinkIndex& sinks)
      : change_(change), sinks_(sinks), before_(sinks), after_(sinks) {}

  Pairs run() {
    for (table_ = 0; table_ < change_.after.size(); ++table_) link_table();
    Groups<std::uint32_t> tables(pairs_.size(), [&](const auto& put) {
      for (const auto& [pair, table] : needs_) put(pair, table);
    });
    for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
      poll_interrupt();
      if (!tables[pair].empty()) pairs_[pair].action = action_of(pairs_[pair]);
    }
    return {std::move(pairs_), std::move(tables)};
  }

 private:
  void link_table() {
    poll_interrupt();
    before_.turn_to(table_);
    after_.turn_to(table_);
    for (const auto& each : change_.before.deliveries(table_))
      before_.add(sinks_.of_old(each.sink));
    for (const auto& each : change_.after.deliveries(table_))
      after_.add(SinkIndex::of_new(each.sink));

    const bool gains = !after_.within(before_);
    const bool loses = !before_.within(after_);
    for (const TableSinks::End& from : before_.ends()) {
      if (after_.has(from.sink)) continue;
      const bool leaves_name = from.first_of_name && !after_.has_name_of(from.sink);
      for (const TableSinks::End& to : after_.ends()) {
        link(from.sink, to.sink, !before_.has(to.sink));
        if (leaves_name && to.first_of_name) ++followers(from.sink, to.sink);
      }
      if (!gains) link(from.sink, kNone, true);
    }
    for (const TableSinks::End& to : after_.ends()) {
      if (!loses && !before_.has(to.sink)) link(kNone, to.sink, true);
    }
    if (before_.ends().empty() && after_.ends().empty() && change_.error(table_)) {
      link(kNone, kNone, true);
    }
  }

  void link(std::uint32_t from, std::uint32_t to, bool needs_step) {
    poll_interrupt();
    if (++links_ > kMaxDeliveries) {
      throw Error(
          ErrorKind::kLimit,
          fmt::format("the plan links old sinks to new ones more than {} times", kMaxDeliveries));
    }
    const bool failed = change_.before.failure(table_) != nullptr;
    const bool fails = change_.after.failure(table_) != nullptr;
    const std::uint32_t number = number_for(pair_numbers_, from, to, fails);
    if (number == pairs_.size()) pairs_.push_back({.from = from, .to = to, .fails = fails});
    Pair& pair = pairs_[number];
    if ((failed || fails) && !pair.failing_table) pair.failing_table = table_;
    if (!needs_step) return;
    needs_.emplace_back(number, table_);
    pair.in_state |= !failed && change_.before.emitted(table_) == change_.after.emitted(table_);
  }

  // How many tables leave the name of `from`, and have the name of `to` afterwards.
  std::uint32_t& followers(std::uint32_t from, std::uint32_t to) {
    const std::uint32_t number = number_for(name_pairs_, sinks_[from].name, sinks_[to].name);
    if (number == followers_.size()) followers_.push_back(0);
    return followers_[number];
  }

  Action action_of(const Pair& pair) {
    if (pair.fails) return Action::kFix;
    if (pair.to == kNone) return Action::kRetire;
    if (pair.from == kNone) return Action::kCreate;
    if (sinks_[pair.from].name == sinks_[pair.to].name) return Action::kKeep;
    const std::uint32_t shared = followers(pair.from, pair.to);
    if (shared < before_.sources(pair.from)) return Action::kSplit;
    return shared < after_.sources(pair.to) ? Action::kMerge : Action::kRename;
  }

  const Change& change_;
  const SinkIndex& sinks_;
  TableSinks before_;
  TableSinks after_;
  std::uint32_t table_ = 0;
  std::size_t links_ = 0;
  TextPool pair_numbers_;
  std::vector<Pair> pairs_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> needs_;  // a pair, and a table
  TextPool name_pairs_;
  std::vector<std::uint32_t> followers_;
};

}  // namespace

Pairs pair_sinks(const Change& change, const SinkIndex& sinks) {
  return PairFinder(change, sinks).run();
}

}  // namespace route_router::migration
