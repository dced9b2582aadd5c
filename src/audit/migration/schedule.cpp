#include "audit/migration/schedule.h"

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "flink/connectors/sinks.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace route_router::migration {
namespace {

// From tables to sinks. A table that moves links each sink that it loses to each that it has
// afterwards. The links between the same two sinks are a pair, and what else feeds those sinks
// decides whether the pair is a rename, a merge or a split.

struct Pair {
  // Numbers of the SinkIndex. A gain without a loss, a loss without a gain and a failure have
  // kNone.
  std::uint32_t from;
  std::uint32_t to;
  // None if all its tables reached `to` before. kRename means one to one: the schedule decides
  // whether it can be done.
  std::optional<Action> action = {};
  bool fails = false;
  bool in_state = false;  // the old job knows one of its tables, under the id that it still has
  bool is_transformed = false;  // one of its tables is transformed otherwise
  bool changes_table = false;   // and so that the sink needs other columns or another key
  std::optional<std::uint32_t> failing_table = {};
};

struct Pairs {
  std::vector<Pair> pairs;       // in the order of their first tables
  Groups<std::uint32_t> tables;  // for each pair, those that need its step
};

// The same number for the same two, counted from 0. Most firsts come with only one second, and then
// need no hash table, whose every use misses the processor's cache among a million sinks.
class PairNumbers {
 public:
  std::uint32_t of(std::uint32_t first, std::uint32_t second) {
    if (first != kNone) {
      if (first >= usual_.size()) usual_.resize(first + 1, {0, kNone});
      auto& [usual_second, number] = usual_[first];
      if (number == kNone) usual_[first] = {second, count_++};
      if (usual_second == second) return number;
    }
    const std::array key = {first, second};
    const std::uint32_t other =
        others_.add({reinterpret_cast<const char*>(key.data()), sizeof key});
    if (other == other_numbers_.size()) other_numbers_.push_back(count_++);
    return other_numbers_[other];
  }

 private:
  std::uint32_t count_ = 0;
  std::vector<std::pair<std::uint32_t, std::uint32_t>>
      usual_;  // by first: a second, and its number
  TextPool others_;
  std::vector<std::uint32_t> other_numbers_;
};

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
      if (before_.has(to.sink) && transform_change() != nullptr) link(to.sink, to.sink, true);
    }
    if (before_.ends().empty() && after_.ends().empty() && change_.error(table_)) {
      link(kNone, kNone, true);
    }
  }

  const TransformChange* transform_change() const {
    return change_.transforms == nullptr ? nullptr : change_.transforms->of(table_);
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
    // A table that fails has no new sink.
    const std::uint32_t number = pair_numbers_.of(from, fails ? kNone - 1 : to);
    if (number == pairs_.size()) pairs_.push_back({.from = from, .to = to, .fails = fails});
    Pair& pair = pairs_[number];
    if ((failed || fails) && !pair.failing_table) pair.failing_table = table_;
    if (!needs_step) return;
    needs_.emplace_back(number, table_);
    pair.in_state |= !failed && change_.before.emitted(table_) == change_.after.emitted(table_);
    if (const TransformChange* change = transform_change()) {
      pair.is_transformed = true;
      pair.changes_table |= change->changes_table;
    }
  }

  // How many tables leave the name of `from`, and have the name of `to` afterwards.
  std::uint32_t& followers(std::uint32_t from, std::uint32_t to) {
    const std::uint32_t number = name_pairs_.of(sinks_[from].name, sinks_[to].name);
    if (number == followers_.size()) followers_.push_back(0);
    return followers_[number];
  }

  Action action_of(const Pair& pair) {
    if (pair.fails) return Action::kFix;
    if (pair.to == kNone) return Action::kRetire;
    if (pair.from == kNone) return Action::kCreate;
    // The schedule turns this rename into a reload.
    if (sinks_[pair.from].name == sinks_[pair.to].name)
      return pair.is_transformed ? Action::kRename : Action::kKeep;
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
  PairNumbers pair_numbers_;
  std::vector<Pair> pairs_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> needs_;  // a pair, and a table
  PairNumbers name_pairs_;
  std::vector<std::uint32_t> followers_;
};

// From pairs to steps: which renames are safe, and in what order all steps are taken.

constexpr std::size_t kManyPairs = 200000;

// The names under which one side knows a slot.
struct SeenNames {
  bool any() const { return is_seen; }
  void see(std::uint32_t name) {
    if (!is_seen) first = name;
    is_seen = true;
    several |= first != name;
  }

  std::uint32_t first : 30 = 0;
  bool is_seen : 1 = false;
  bool several : 1 = false;
};

// One table of the sink.
struct Slot {
  // Before the first step: the old pipeline writes it, another job does, or the user lists it. An
  // old sink does not count if a complete list of the sink's tables lacks it.
  bool is_taken() const { return (written.any() && !missing) || listed.any() || of_other_job; }
  // A table in another letter case would stay behind.
  bool has_twin() const {
    return listed.several || (listed.any() && (!written.any() || listed.first != written.first));
  }
  bool vacated() const { return exits > 0 && !has_twin(); }

  SeenNames written;  // by the old pipeline
  SeenNames wanted;   // by the new one
  SeenNames listed;
  std::uint32_t exits = 0;          // open renames that lead away
  std::uint32_t filled_by = kNone;  // the pair that is renamed to here
  std::uint32_t departures = 0;     // other steps that lead away, and have no wave yet
  bool missing = false;
  bool of_other_job = false;
  bool loses_tables = false;
  bool emptied = false;
};

class Scheduler {
 public:
  Scheduler(const Change& change, const Pairs& pairs, const SinkIndex& sinks,
            SpareNames& spare_names)
      : connector_(change.sink()),
        old_release_(version_of(change.before).release),
        new_release_(version_of(change.after).release),
        pairs_(pairs.pairs),
        tables_(pairs.tables),
        sinks_(sinks),
        spare_names_(spare_names),
        changes_sink_type_(change.changes_sink_type()),
        to_new_sink_(version_of(change.after).restore.to_new_sink),
        slots_(sinks.slot_count()),
        obstacles_(pairs_.size()),
        renamed_(pairs_.size()) {
    for (const SinkIndex::Sink& sink : sinks.all()) {
      poll_interrupt();
      if (sink.is_old) slots_[sink.slot].written.see(sink.name);
      if (sink.is_new) slots_[sink.slot].wanted.see(sink.name);
      if (sink.is_listed) slots_[sink.slot].listed.see(sink.name);
      slots_[sink.slot].missing |= sink.is_missing;
      slots_[sink.slot].of_other_job |= sink.of_other_job;
    }
  }

  std::vector<Step> run() {
    steps_.reserve(pairs_.size() + pairs_.size() / 2);  // a cycle has a step more than it has pairs
    for_each_pair([&](std::uint32_t pair) {
      if (from(pair) != nullptr && from(pair) != to(pair)) from(pair)->loses_tables = true;
      if (pairs_[pair].action == Action::kRename) find_obstacle(pair);
    });
    const Groups<std::uint32_t> entrances = by_target([&](auto pair) { return is_open(pair); });
    close_blocked(entrances);
    choose_among_rivals();
    close_blocked(entrances);

    for_each_pair([&](std::uint32_t pair) {
      if (pairs_[pair].action == Action::kFix) steps_.push_back(step_for(pair));
    });
    add_renames();
    add_others();
    return std::move(steps_);
  }

 private:
  // Those that have an action.
  template <typename Visit>
  void for_each_pair(const Visit& visit) const {
    for (std::uint32_t pair = 0; pair < pairs_.size(); ++pair) {
      poll_interrupt();
      if (pairs_[pair].action) visit(pair);
    }
  }

  // For each slot, the pairs that lead there and pass the test.
  template <typename Test>
  Groups<std::uint32_t> by_target(const Test& test) const {
    return {slots_.size(), [&](const auto& put) {
              for_each_pair([&](std::uint32_t pair) {
                if (test(pair)) put(sinks_[pairs_[pair].to].slot, pair);
              });
            }};
  }

  Slot* slot_of(std::uint32_t sink) { return sink == kNone ? nullptr : &slots_[sinks_[sink].slot]; }
  Slot* from(std::uint32_t pair) { return slot_of(pairs_[pair].from); }
  Slot* to(std::uint32_t pair) { return slot_of(pairs_[pair].to); }
  std::string_view from_id(std::uint32_t pair) const { return sinks_[pairs_[pair].from].id; }
  std::string_view to_id(std::uint32_t pair) const { return sinks_[pairs_[pair].to].id; }

  // A rename that nothing has ruled out yet.
  bool is_open(std::uint32_t pair) const {
    return pair != kNone && pairs_[pair].action == Action::kRename &&
           obstacles_[pair] == Obstacle::kNone;
  }

  void find_obstacle(std::uint32_t pair) {
    const auto problem = connectors::check_sink_name(connector_, to_id(pair), new_release_);
    if (from(pair)->missing) {
      obstacles_[pair] = Obstacle::kOldMissing;
    } else if (changes_sink_type_) {
      obstacles_[pair] = Obstacle::kSinkType;
    } else if (pairs_[pair].is_transformed) {
      obstacles_[pair] = Obstacle::kTransform;
    } else if (from(pair)->of_other_job || to(pair)->of_other_job) {
      obstacles_[pair] = Obstacle::kOtherJob;
    } else if (problem && problem->certain) {
      obstacles_[pair] = Obstacle::kRefusedName;
    } else if (!connectors::rename_statement(connector_, from_id(pair), to_id(pair))) {
      obstacles_[pair] = Obstacle::kUnsupported;
    } else if (from(pair) == to(pair) || from(pair)->written.several || to(pair)->wanted.several) {
      obstacles_[pair] = Obstacle::kLetterCase;
    } else {
      ++from(pair)->exits;
    }
  }

  // Closes the renames onto a name that stays taken. Their old names then stay taken in turn.
  void close_blocked(const Groups<std::uint32_t>& entrances) {
    std::vector<std::uint32_t> pending;
    for_each_pair([&](std::uint32_t pair) {
      if (is_open(pair) && to(pair)->is_taken() && !to(pair)->vacated()) pending.push_back(pair);
    });
    while (!pending.empty()) {
      poll_interrupt();
      const std::uint32_t pair = pending.back();
      pending.pop_back();
      if (!is_open(pair)) continue;
      obstacles_[pair] = Obstacle::kNameTaken;
      if (--from(pair)->exits > 0) continue;
      const std::span<const std::uint32_t> blocked = entrances[sinks_[pairs_[pair].from].slot];
      pending.insert(pending.end(), blocked.begin(), blocked.end());
    }
  }

  // With fan-out, several renames can want one table or one name. Free names are given out first.
  void choose_among_rivals() {
    for (bool onto_taken : {false, true}) {
      for_each_pair([&](std::uint32_t pair) {
        if (!is_open(pair) || to(pair)->is_taken() != onto_taken) return;
        const bool filled = to(pair)->filled_by != kNone;
        if (filled || from(pair)->emptied) {
          obstacles_[pair] = filled ? Obstacle::kNameTaken : Obstacle::kRenamedAway;
          --from(pair)->exits;
        } else {
          from(pair)->emptied = true;
          to(pair)->filled_by = pair;
        }
      });
    }
  }

  // What is open now is disjoint chains and cycles.
  void add_renames() {
    for_each_pair([&](std::uint32_t pair) {
      if (is_open(pair) && !to(pair)->is_taken()) add_chain(pair);
    });
    for_each_pair([&](std::uint32_t pair) {
      if (!is_open(pair) || renamed_[pair]) return;
      const std::string_view spare = spare_names_.for_cycle(from_id(pair));
      const std::size_t first = steps_.size();
      add_chain(pair);
      steps_[first].new_sink = spare;
      steps_[first].leads_to_spare = true;
      Step& last = steps_.emplace_back(step_for(pair));
      last.old_sink = spare;
      last.leaves_spare = true;
    });
  }

  // Renames the pair, then fills the name that this frees, and so on.
  void add_chain(std::uint32_t pair) {
    for (; is_open(pair) && !renamed_[pair]; pair = from(pair)->filled_by) {
      poll_interrupt();
      renamed_[pair] = true;
      steps_.push_back(step_for(pair));
    }
  }

  // Steps that leave a name come in an earlier wave than those that fill it. Those that wait for
  // each other in a cycle go last.
  std::vector<std::uint32_t> find_waves() {
    const auto is_other = [&](std::uint32_t pair) {
      return !renamed_[pair] && from(pair) != to(pair);
    };
    const auto departs = [&](std::uint32_t pair) {
      return from(pair) != nullptr && !from(pair)->vacated();
    };
    const auto waits = [&](std::uint32_t pair) {
      return is_other(pair) && to(pair) != nullptr && to(pair)->departures > 0;
    };
    for_each_pair([&](std::uint32_t pair) {
      if (is_other(pair) && departs(pair)) ++from(pair)->departures;
    });
    const Groups<std::uint32_t> waiting = by_target(waits);
    std::vector<std::uint32_t> waves(pairs_.size());
    std::vector<std::uint32_t> ready;
    for_each_pair([&](std::uint32_t pair) {
      if (waits(pair)) {
        waves[pair] = kNone;
      } else if (is_other(pair)) {
        ready.push_back(pair);
      }
    });
    for (std::size_t next = 0; next < ready.size(); ++next) {
      poll_interrupt();
      const std::uint32_t done = ready[next];
      if (!departs(done) || --from(done)->departures > 0) continue;
      for (std::uint32_t pair : waiting[sinks_[pairs_[done].from].slot]) {
        waves[pair] = waves[done] + 1;
        ready.push_back(pair);
      }
    }
    return waves;
  }

  void add_others() {
    const std::vector<std::uint32_t> waves = find_waves();
    std::vector<std::tuple<std::uint32_t, Action, std::uint32_t>> order;
    for_each_pair([&](std::uint32_t pair) {
      if (action_of(pair) > Action::kRename) order.emplace_back(waves[pair], action_of(pair), pair);
    });
    std::ranges::sort(order, [](const auto& a, const auto& b) {
      poll_interrupt();
      return a < b;
    });
    for (const auto& [wave, action, pair] : order) steps_.push_back(step_for(pair));
  }

  Action action_of(std::uint32_t pair) const {
    if (obstacles_[pair] == Obstacle::kOldMissing) return Action::kCreate;
    return obstacles_[pair] == Obstacle::kNone ? pairs_[pair].action.value_or(Action::kKeep)
                                               : Action::kReload;
  }

  Step step_for(std::uint32_t number) {
    poll_interrupt();
    const Pair& pair = pairs_[number];
    Step step;
    step.tables = tables_[number];
    step.failing_table = pair.failing_table;
    step.from = pair.from;
    step.to = pair.to;
    step.action = action_of(number);
    step.obstacle = obstacles_[number];
    if (const Slot* slot = from(number)) {
      step.old_sink = from_id(number);
      step.old_stays = slot->wanted.any();
      step.old_missing = slot->missing;
      step.old_shared = slot->of_other_job;
      step.old_refused = !changes_sink_type_ && !slot->missing && !slot->listed.any() &&
                         connectors::check_sink_name(connector_, from_id(number), old_release_);
    }
    if (step.action != Action::kFix) step.savepoint_ok = true;
    const Slot* slot = to(number);
    if (slot == nullptr) return step;
    step.new_sink = to_id(number);
    step.new_shared = slot->of_other_job;
    if (slot->is_taken() && !slot->vacated()) {
      step.target = Target::kOccupied;
      step.stale_data = step.action != Action::kKeep && (slot->listed.any() || slot->loses_tables);
    } else if (is_open(slot->filled_by) && !is_open(number)) {
      step.target = Target::kFilledByRename;
    }
    step.restore = restore_of(pair, *slot);
    step.savepoint_ok = can_restore(step.restore);
    return step;
  }

  Restore restore_of(const Pair& pair, const Slot& target) const {
    if (!pair.in_state) return Restore::kUnaffected;
    if (changes_sink_type_) return Restore::kWrongTable;
    if (!sinks_[pair.to].is_old) return to_new_sink_;
    if (target.exits > 0 || target.missing || pair.changes_table) return Restore::kWrongTable;
    const bool stays = pair.from != kNone && sinks_[pair.from].name == sinks_[pair.to].name;
    return stays ? Restore::kUnaffected : Restore::kSwitchesSilently;
  }

  const std::optional<connectors::Connector>& connector_;
  Release old_release_;
  Release new_release_;
  const std::vector<Pair>& pairs_;
  const Groups<std::uint32_t>& tables_;
  const SinkIndex& sinks_;
  SpareNames& spare_names_;
  bool changes_sink_type_;
  Restore to_new_sink_;
  std::vector<Slot> slots_;
  std::vector<Obstacle> obstacles_;
  std::vector<bool> renamed_;
  std::vector<Step> steps_;
};

}  // namespace

Schedule schedule(const Change& change, const SinkIndex& sinks, SpareNames& spare_names) {
  Pairs pairs = PairFinder(change, sinks).run();
#ifdef __GLIBC__
  // Pairing the sinks has freed much, which malloc would keep and not use for the arrays below.
  if (pairs.pairs.size() > kManyPairs) malloc_trim(0);
#endif
  std::vector<Step> steps = Scheduler(change, pairs, sinks, spare_names).run();
  return {std::move(steps), std::move(pairs.tables)};
}

}  // namespace route_router::migration
