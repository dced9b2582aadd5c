#include "audit/destinations.h"

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "findings/finding.h"
#include "inventory/family.h"
#include "inventory/tally.h"
#include "migration/causes.h"

namespace route_router::audit {
namespace {

using pipeline::Delivery;
using pipeline::Placement;
using pipeline::Status;
using Rule = std::optional<std::size_t>;

constexpr std::string_view kOwnNames = "Their own names";

// One table on its way to one sink, or to none.
struct Flow {
  std::string_view table;
  std::string_view fate;  // if set, it stands in place of the sink's family
  Rule rule;
  const std::string* sink = nullptr;
  const migration::TableChange* move = nullptr;

  std::string key() const {
    return fate.empty() ? "." + inventory::family_key(*sink) : std::string(fate);
  }
};

// In order, and null last for the tables without a rule.
Value rule_numbers(const std::set<Rule>& rules) {
  Value numbers = Value::array();
  for (const Rule& rule : rules) {
    if (rule) numbers.items.push_back(rule_number(*rule));
  }
  if (rules.contains(std::nullopt)) numbers.items.emplace_back();
  return numbers;
}

std::set<std::string_view> sink_set(const Placement& placement) {
  std::set<std::string_view> sinks;
  for (const Delivery& delivery : placement.deliveries()) sinks.insert(delivery.sink);
  return sinks;
}

class Destination {
 public:
  explicit Destination(bool is_rest) : is_rest_(is_rest) {}

  void add(const Flow& flow, migration::CauseFinder* finder) {
    fate_ = flow.fate;
    rules_.insert(flow.rule);
    if (flow.sink != nullptr) sinks_.add(*flow.sink);
    if (flow.table == last_table_) return;
    last_table_ = flow.table;
    ++tables_;
    sources_.add(flow.table);
    examples_.offer(flow.table);
    if (flow.move == nullptr) return;
    const Placement& before = flow.move->before;
    if (before.deliveries().empty()) old_rules_.insert(before.failed_rule());
    const std::set<std::string_view> kept = sink_set(flow.move->after);
    for (const Delivery& delivery : before.deliveries()) {
      old_rules_.insert(delivery.rule);
      if (!kept.contains(delivery.sink)) old_sinks_.add(delivery.sink);
    }
    for (std::string_view cause : finder->causes_of(*flow.move)) causes_.insert(cause);
  }

  std::size_t tables() const { return tables_; }

  Value summary() const {
    Value causes = Value::array();
    for (std::string_view cause : causes_)
      causes.items.push_back(Value::string(std::string(cause)));
    Value examples = Value::array();
    for (const inventory::Ranking::Entry& each : examples_.entries()) {
      examples.items.push_back(Value::string(each.name));
    }
    return Value::object()
        .add("fate", is_rest_ || fate_.empty() ? Value() : Value::string(std::string(fate_)))
        .add("is_rest", Value::boolean(is_rest_))
        .add("tables", Value::number(static_cast<std::int64_t>(tables_)))
        .add("sources", sources_.largest(3))
        .add("sinks", sinks_.largest(1))
        .add("old_sinks", old_sinks_.largest(3))
        .add("rules", rule_numbers(rules_))
        .add("old_rules", rule_numbers(old_rules_))
        .add("causes", std::move(causes))
        .add("examples", std::move(examples));
  }

 private:
  bool is_rest_;
  std::string_view fate_;
  std::string_view last_table_;
  std::size_t tables_ = 0;
  inventory::FamilyTally sources_;
  inventory::FamilyTally sinks_;
  inventory::FamilyTally old_sinks_;
  std::set<Rule> rules_;
  std::set<Rule> old_rules_;
  std::set<std::string_view> causes_;
  inventory::Ranking examples_{3};
};

template <typename ForEachFlow>
inventory::Ranking largest_keys(const ForEachFlow& for_each_flow, std::size_t most) {
  std::unordered_map<std::string, std::size_t> flows;
  for_each_flow([&](const Flow& flow) { ++flows[flow.key()]; });
  inventory::Ranking largest(most);
  for (const auto& [key, count] : flows) {
    poll_interrupt();
    largest.offer(key, count);
  }
  return largest;
}

// The tables are routed twice, to choose the destinations and to fill them, so no flow is stored.
template <typename ForEachFlow>
Value sum_up(const ForEachFlow& for_each_flow, std::size_t most, migration::CauseFinder* finder) {
  const inventory::Ranking largest = largest_keys(for_each_flow, most);
  std::deque<Destination> chosen;
  std::map<std::string_view, Destination*> by_key;
  std::vector<const Destination*> shown;
  for (const inventory::Ranking::Entry& key : largest.entries()) {
    shown.push_back(by_key[key.name] = &chosen.emplace_back(false));
  }
  Destination rest(true);
  for_each_flow([&](const Flow& flow) {
    const auto found = by_key.find(flow.key());
    (found == by_key.end() ? rest : *found->second).add(flow, finder);
  });
  std::ranges::stable_sort(shown, std::greater(), &Destination::tables);
  if (rest.tables() > 0) shown.push_back(&rest);
  Value summaries = Value::array();
  for (const Destination* each : shown) summaries.items.push_back(each->summary());
  return summaries;
}

template <typename Visit>
void flows_of_move(const migration::TableChange& move, const Visit& visit) {
  const Placement& after = move.after;
  if (after.deliveries().empty()) {
    const char* fate = migration::fails(after) ? "Cannot be routed" : "No longer read";
    return visit(Flow{move.table, fate, after.failed_rule(), nullptr, &move});
  }
  const std::set<std::string_view> old_sinks = sink_set(move.before);
  const auto is_old = [&](const Delivery& delivery) { return old_sinks.contains(delivery.sink); };
  const bool gains_none = std::ranges::all_of(after.deliveries(), is_old);
  std::string_view fate = after.status() == Status::kUnrouted ? kOwnNames : "";
  if (gains_none) {
    fate = sink_set(after) == old_sinks ? "The same sinks, more or less often" : "Fewer sinks";
  }
  for (const Delivery& delivery : after.deliveries()) {
    poll_interrupt();
    if (gains_none || !is_old(delivery)) {
      visit(Flow{move.table, fate, delivery.rule, &delivery.sink, &move});
    }
  }
}

}  // namespace

Value plan_destinations(std::span<const std::string_view> tables, const migration::Side& side,
                        std::size_t most) {
  const auto for_each_flow = [&](const auto& visit) {
    Placement placement;
    for (std::string_view table : tables) {
      poll_interrupt();
      placement.place(table, side.rules, side.mode);
      for (const Delivery& delivery : placement.deliveries()) {
        visit(Flow{table, delivery.rule ? "" : kOwnNames, delivery.rule, &delivery.sink});
      }
    }
  };
  return sum_up(for_each_flow, most, nullptr);
}

Value move_destinations(std::span<const std::string_view> tables, const migration::Change& change,
                        std::size_t most) {
  const auto for_each_flow = [&](const auto& visit) {
    for_each_table_change(change, tables, [&](const migration::TableChange& fate) {
      if (fate.moves()) flows_of_move(fate, visit);
    });
  };
  migration::CauseFinder finder(change);
  return sum_up(for_each_flow, most, &finder);
}

}  // namespace route_router::audit
