#include "audit/result.h"

#include <deque>
#include <utility>

#include "audit/algorithms.h"
#include "audit/checks/all.h"
#include "base/interrupt.h"
#include "base/text_pool.h"
#include "tables/inventory/family.h"
#include "tables/inventory/inventory.h"
#include "tables/merge/variants.h"

namespace route_router::audit {
namespace {

using inventory::Delivery;
using inventory::RoutedTables;

constexpr std::size_t kPlanDestinations = 30;
constexpr std::size_t kMoveDestinations = 15;
constexpr std::string_view kOwnNames = "Their own names";

// One table on its way to one sink, or to none.
struct Flow {
  std::uint32_t table;
  std::optional<std::uint32_t> rule;
  std::optional<std::uint32_t> sink;
  migration::Causes causes;
  std::uint32_t destination;
};

// The families of some of one side's sinks, each of which counts once.
class SinkTally {
 public:
  void add(const RoutedTables& side, std::uint32_t sink, bool are_named = true) {
    seen_.resize(side.sinks().size());
    if (seen_[sink]) return;
    seen_[sink] = true;
    if (are_named) families.add(side.sink(sink));
    numbers.push_back(sink);
  }

  inventory::FamilyTally families;
  std::vector<std::uint32_t> numbers;

 private:
  std::vector<bool> seen_;
};

// Sorted and distinct.
std::vector<std::string_view> sink_set(const RoutedTables& side, std::size_t table) {
  std::vector<std::string_view> sinks = checks::sorted_sinks(side, table);
  sort_distinct(sinks);
  return sinks;
}

class DestinationTally {
 public:
  // `before` is null outside a migration.
  DestinationTally(const RoutedTables* before, const RoutedTables& after)
      : before_(before), after_(after) {}

  void add(const Flow& flow) {
    last_rule_ = destination.rules.insert(last_rule_, flow.rule);
    if (flow.sink) sinks_.add(after_, *flow.sink, !destination.is_rest);
    if (std::exchange(last_table_, flow.table) == flow.table) return;
    ++destination.tables;
    destination.causes |= flow.causes;
    sources_.add(after_.tables.id(flow.table));
    examples_.offer(after_.tables.id(flow.table));
    if (before_ != nullptr) add_past(flow.table);
  }

  Destination finish() && {
    destination.sources = sources_.largest(3);
    destination.sinks = sinks_.families.largest(1);
    if (destination.is_rest) destination.sinks = {{std::nullopt, sinks_.numbers.size()}};
    destination.sink_numbers = std::move(sinks_.numbers);
    destination.old_sinks = old_sinks_.families.largest(3);
    for (const inventory::Ranking::Entry& example : examples_.entries()) {
      destination.examples.push_back(after_.tables.find(example.name).value_or(0));
    }
    return std::move(destination);
  }

  Destination destination;

 private:
  void add_past(std::size_t table) {
    if (before_->deliveries(table).empty()) {
      const inventory::Failure* failure = before_->failure(table);
      destination.old_rules.insert(failure != nullptr ? failure->rule : std::nullopt);
    }
    const std::vector<std::string_view> kept = sink_set(after_, table);
    for (const Delivery& delivery : before_->deliveries(table)) {
      destination.old_rules.insert(delivery.rule);
      if (!std::ranges::binary_search(kept, before_->sink(delivery.sink))) {
        old_sinks_.add(*before_, delivery.sink);
      }
    }
  }

  const RoutedTables* before_;
  const RoutedTables& after_;
  std::uint32_t last_table_ = UINT32_MAX;
  RuleNumbers::const_iterator last_rule_ = destination.rules.end();
  inventory::FamilyTally sources_;
  SinkTally sinks_;
  SinkTally old_sinks_;
  inventory::Ranking examples_{3};
};

class Flows {
 public:
  Flows(const RoutedTables* before, const RoutedTables& after)
      : before_(before), after_(after), destination_of_sink_(after.sinks().size(), UINT32_MAX) {}

  // `label` is a constant, or empty for the sink's own family. A family's key starts with a dot, so
  // that it never equals a label.
  void add(const Delivery& delivery, std::string_view label, migration::Causes causes = 0) {
    std::uint32_t& family = destination_of_sink_[delivery.sink];
    if (label.empty() && family == UINT32_MAX) {
      family = destination_for("." + inventory::family_key(after_.sink(delivery.sink)), "");
    }
    add({delivery.table, delivery.rule, delivery.sink, causes,
         label.empty() ? family : destination_for(label, label)});
  }

  void add_without_sink(const migration::Move& move) {
    const inventory::Failure* failure = after_.failure(move.table);
    const std::string_view label = failure != nullptr ? "Cannot be routed" : "No longer read";
    add({move.table, failure != nullptr ? failure->rule : std::nullopt, std::nullopt, move.causes,
         destination_for(label, label)});
  }

  std::vector<Destination> sum_up(std::size_t most) {
    inventory::Ranking largest(most);
    for (std::size_t key = 0; key < keys_.size(); ++key)
      largest.offer(keys_[key], sizes_[key].flows);
    std::deque<DestinationTally> tallies;
    std::vector<std::uint8_t> tally_of(keys_.size(), largest.entries().size());
    for (const inventory::Ranking::Entry& entry : largest.entries()) {
      const std::uint32_t key = keys_.add(entry.name);
      tally_of[key] = tallies.size();
      tallies.emplace_back(before_, after_).destination.label = sizes_[key].label;
    }
    tallies.emplace_back(before_, after_).destination.is_rest = true;
    for (const Flow& flow : flows_) {
      poll_interrupt();
      tallies[tally_of[flow.destination]].add(flow);
    }
    std::vector<Destination> destinations;
    for (DestinationTally& tally : tallies) {
      if (tally.destination.tables > 0) destinations.push_back(std::move(tally).finish());
    }
    std::ranges::stable_sort(destinations, std::greater(), [](const Destination& each) {
      return each.is_rest ? 0 : each.tables;
    });
    return destinations;
  }

 private:
  struct Size {
    std::string_view label;
    std::size_t flows = 0;
  };

  std::uint32_t destination_for(std::string_view key, std::string_view label) {
    const std::uint32_t number = keys_.add(key);
    if (number == sizes_.size()) sizes_.push_back({label});
    return number;
  }

  void add(const Flow& flow) {
    poll_interrupt();
    ++sizes_[flow.destination].flows;
    flows_.push_back(flow);
  }

  const RoutedTables* before_;
  const RoutedTables& after_;
  TextPool keys_;
  std::vector<Size> sizes_;  // in step with `keys_`
  std::vector<std::uint32_t> destination_of_sink_;
  std::deque<Flow> flows_;
};

void add_flows(const migration::Change& change, const migration::Move& move, Flows& flows) {
  const std::span<const Delivery> deliveries = change.after.deliveries(move.table);
  if (deliveries.empty()) return flows.add_without_sink(move);
  const std::vector<std::string_view> old_sinks = sink_set(change.before, move.table);
  const auto is_old = [&](const Delivery& delivery) {
    return std::ranges::binary_search(old_sinks, change.after.sink(delivery.sink));
  };
  const bool gains_none = std::ranges::all_of(deliveries, is_old);
  std::string_view label = deliveries.front().rule ? "" : kOwnNames;
  if (gains_none) {
    label = sink_set(change.after, move.table) == old_sinks ? "The same sinks, more or less often"
                                                            : "Fewer sinks";
  }
  for (const Delivery& delivery : deliveries) {
    if (gains_none || !is_old(delivery)) flows.add(delivery, label, move.causes);
  }
}

}  // namespace

std::vector<Destination> plan_destinations(const RoutedTables& routed) {
  Flows flows(nullptr, routed);
  for (std::size_t table = 0; table < routed.size(); ++table) {
    for (const Delivery& delivery : routed.deliveries(table)) {
      flows.add(delivery, delivery.rule ? "" : kOwnNames);
    }
  }
  return flows.sum_up(kPlanDestinations);
}

std::vector<Destination> move_destinations(const migration::Change& change,
                                           std::span<const migration::Move> moves) {
  Flows flows(&change.before, change.after);
  for (const migration::Move& move : moves) add_flows(change, move, flows);
  return flows.sum_up(kMoveDestinations);
}

namespace {

Transition transition_of(const migration::Change& change, std::size_t table, bool moves) {
  using enum pipeline::Status;
  const pipeline::Status before = change.before.status(table);
  const pipeline::Status after = change.after.status(table);
  if (after == kError) return moves ? Transition::kStartsToFail : Transition::kAlwaysFails;
  if (after == kExcluded) return moves ? Transition::kNoLongerRead : Transition::kNeverRead;
  if (before == kError) return Transition::kNoLongerFails;
  if (before == kExcluded) return Transition::kNewlyRead;
  return moves ? Transition::kChangesSinks : Transition::kKeepsSinks;
}

}  // namespace

Migration::Migration(const migration::Change& change, const migration::ExistingTables& existing,
                     std::span<const std::string_view> of_other_jobs, std::size_t job_number)
    : change(change),
      moves(migration::find_moves(change)),
      destinations(move_destinations(change, moves)),
      plan(change, existing, of_other_jobs, job_number),
      loaded_tables(plan.loaded_tables()) {
  auto next = moves.begin();
  for (std::size_t table = 0; table < change.after.size(); ++table) {
    poll_interrupt();
    if (!is_counted(change.after.tables, table)) continue;
    const bool moved = next != moves.end() && next->table == table;
    ++transitions[{transition_of(change, table, moved), moved ? next++->causes : 0}];
  }
}

const migration::Alternatives& Migration::alternatives() const {
  if (!found_alternatives) found_alternatives = migration::find_alternatives(change, moves);
  return *found_alternatives;
}

std::optional<live::Size> Migration::size_of(std::span<const std::uint32_t> tables) const {
  if (sizes.empty()) return std::nullopt;
  live::Size sum;
  for (const std::uint32_t table : tables) sum += sizes[table];
  return sum;
}

const connectors::SourceTraits& JobResult::source_traits() const {
  const std::optional<connectors::Connector>& source = job.pipeline.document().source;
  if (source && !source->type.empty()) return connectors::source_traits_of(source);
  return connectors::source_traits_of(job.source != nullptr ? job.source->dialect()
                                                            : schema::Dialect::kPostgres);
}

FindingList list_moves(const Result& result) {
  FindingList list;
  const std::vector<bool>& is_known = result.known.is_known_move;
  std::size_t number = 0;
  for (std::size_t job = 0; result.warns_of_moves() && job < result.jobs.size(); ++job) {
    const std::optional<Migration>& migration = result.jobs[job].migration;
    if (!migration) continue;
    std::vector<migration::Move> moves;
    for (const migration::Move& move : migration->moves) {
      poll_interrupt();
      if (is_known.empty() || !is_known[number++]) moves.push_back(move);
    }
    const pipeline::Document& document = migration->change.after.rules.document();
    checks::check_moves(migration->change, moves, [&](const Finding& finding) {
      list.add(finding, job, checks::line_of(finding, document));
    });
  }
  return list;
}

const FindingList& Result::move_findings() const {
  if (!built_move_findings) built_move_findings = list_moves(*this);
  return *built_move_findings;
}

void JobResult::for_each_sink(std::size_t least_tables,
                              const std::function<void(const merge::SinkRow&)>& visit) const {
  if (routing() == nullptr || !job.tables->has_definitions()) return;
  merge::for_each_sink(*transformed, least_tables, visit);
}

std::vector<Shape> shapes_of(const merge::SinkRow& sink) {
  const std::vector<merge::Variant> variants = merge::variants_of(sink.tables);
  const merge::Variant* usual = merge::usual_columns(variants);
  const std::vector<const merge::Variant*> keys = merge::by_commonest_key(variants);
  std::vector<Shape> shapes;
  for (const merge::Variant& variant : variants) {
    poll_interrupt();
    const merge::Output& output = variant.output();
    Shape& shape = shapes.emplace_back();
    for (const merge::Contribution& table : variant.tables)
      shape.tables.push_back(table.table_id());
    if (!keys.empty() && output.key && sorted_key(output) != sorted_key(keys.front()->output())) {
      shape.other_key = output.key;
    }
    if (usual == nullptr || !output.is_complete()) continue;
    for (const auto& difference : compare_columns(output, usual->output())) {
      shape.other_columns.push_back(difference.describe());
    }
  }
  return shapes;
}

}  // namespace route_router::audit
