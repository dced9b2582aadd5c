#include "audit/fix/differences.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <tuple>

#include "audit/checks/all.h"
#include "base/interrupt.h"
#include "base/keys.h"
#include "flink/automaton/leak.h"
#include "flink/automaton/search.h"
#include "flink/connectors/sinks.h"
#include "flink/pipeline/transforms.h"

namespace route_router::fix {
namespace {

using connectors::Connector;
using pipeline::Document;

constexpr std::size_t kProofSteps = 1'000'000;
constexpr std::string_view kSelectingKeys[] = {connectors::kTablesKey, connectors::kExcludeKey};
// The options whose whole effect is on the routing, which is compared table by table.
constexpr std::string_view kRoutingKeys[] = {connectors::kTablesKey, connectors::kExcludeKey,
                                             connectors::kTopicMappingKey, "route-mode"};

template <typename Options>
Options without_routing_keys(Options options) {
  std::erase_if(options, [](const auto& option) { return is_one_of(option.first, kRoutingKeys); });
  return options;
}

bool same_keys(const connectors::GivenKeys& a, const connectors::GivenKeys& b) {
  const auto name = [](const auto& key) -> const std::string& { return key.first; };
  return std::ranges::equal(without_routing_keys(a), without_routing_keys(b), {}, name, name);
}

bool same_options(const std::optional<Connector>& a, const std::optional<Connector>& b) {
  if (!a || !b) return !a && !b;
  return a->written_type == b->written_type && same_keys(a->keys, b->keys) &&
         without_routing_keys(a->options) == without_routing_keys(b->options);
}

bool same_but_for_pattern(const pipeline::TransformSpec& a, const pipeline::TransformSpec& b) {
  return std::tie(a.projection, a.filter, a.primary_keys, a.partition_keys, a.converter,
                  a.unknown_keys) == std::tie(b.projection, b.filter, b.primary_keys,
                                              b.partition_keys, b.converter, b.unknown_keys);
}

Differences unexplained_difference() { return {std::set<Item>()}; }

// Whether the two agree in everything but their rules, transforms and routing options.
bool same_frame(const pipeline::RuleSet& before, const pipeline::RuleSet& after) {
  const Document& a = before.document();
  const Document& b = after.document();
  return before.is_readable() && after.is_readable() && same_options(a.source, b.source) &&
         same_options(a.sink, b.sink) &&
         without_routing_keys(a.settings) == without_routing_keys(b.settings) &&
         same_keys(a.setting_keys.value_or(connectors::GivenKeys()),
                   b.setting_keys.value_or(connectors::GivenKeys())) &&
         a.transforms.size() == b.transforms.size();
}

// Whether two patterns match the same ids.
bool same_language(const std::optional<std::string>& a, const std::optional<std::string>& b,
                   const Version& reading) {
  if (a == b) return true;
  if (!a || !b) return false;
  try {
    automaton::Budget budget(kProofSteps);
    automaton::Language one({*a, reading}, budget);
    automaton::Language other({*b, reading}, budget);
    const auto covers = [&](automaton::Language& wide, automaton::Language& narrow) {
      automaton::Product rest({&narrow}, {&wide}, budget);
      return find_id(rest, reading.dialect, budget, [](const std::string&) {
               return true;
             }).outcome == automaton::Search::Outcome::kNone;
    };
    return one.relaxed().empty() && other.relaxed().empty() && covers(one, other) &&
           covers(other, one);
  } catch (const automaton::OutOfBudget&) {
    return false;
  } catch (const Error&) {
    return false;
  }
}

bool same_rule(const routing::Router& before, const routing::Router& after, std::size_t index) {
  const routing::RuleSpec& a = before.specs()[index];
  const routing::RuleSpec& b = after.specs()[index];
  const routing::Rule* old_rule = before.rule(index);
  const routing::Rule* new_rule = after.rule(index);
  if (std::tie(a.source_table, a.sink_table, a.replace_symbol) ==
      std::tie(b.source_table, b.sink_table, b.replace_symbol)) {
    return (old_rule == nullptr) == (new_rule == nullptr);
  }
  if (old_rule == nullptr || new_rule == nullptr) return false;
  const auto same_segment = [](const auto& x, const auto& y) {
    return x.text == y.text && x.insert == y.insert;
  };
  if (old_rule->sink().fault() != nullptr || new_rule->sink().fault() != nullptr ||
      !std::ranges::equal(old_rule->sink().segments(), new_rule->sink().segments(), same_segment)) {
    return false;
  }
  // Where the sink is made by searching the id, more than the set of matches counts.
  const Version& version = before.version();
  if (version.expansion == routing::Expansion::kReplaceAll &&
      (!a.replace_symbol || !b.replace_symbol))
    return false;
  if (a.source_table == b.source_table) return true;
  if (version.expansion == routing::Expansion::kFullMatch &&
      automaton::anchored_pattern(a.source_table.value_or("")) == b.source_table) {
    return true;
  }
  return !old_rule->sink().uses_groups() && same_language(a.source_table, b.source_table, version);
}

std::optional<std::string> selecting_pattern(const pipeline::RuleSet& rules, std::string_view key) {
  const std::optional<Connector>& source = rules.document().source;
  if (!source || !rules.selection().has_list(key)) return std::nullopt;
  return rules.selection().as_pattern(key, source->option(key));
}

// None only if that is proved for every table that there could be. The frames are the same.
Differences on_any_table(const pipeline::RuleSet& before, const pipeline::RuleSet& after) {
  const Document& a = before.document();
  const Document& b = after.document();
  const auto mapping = [](const Document& document) {
    return document.sink ? document.sink->option(connectors::kTopicMappingKey) : "";
  };
  const auto selects_alike = [&](std::string_view key) {
    return same_language(selecting_pattern(before, key), selecting_pattern(after, key),
                         before.selection().reading_of(key));
  };
  if (mapping(a) != mapping(b) || a.rules.size() != b.rules.size() ||
      before.selection().database() != after.selection().database() ||
      checks::lenient_mode(before, std::nullopt) != checks::lenient_mode(after, std::nullopt) ||
      !std::ranges::all_of(kSelectingKeys, selects_alike)) {
    return unexplained_difference();
  }
  Differences differences;
  const Version reading = pipeline::transform_reading(before.version());
  for (std::size_t item = 0; item < a.transforms.size(); ++item) {
    if (!same_language(a.transforms[item].source_table, b.transforms[item].source_table, reading))
      differences.insert({Item("transform", item)});
  }
  for (std::size_t item = 0; item < a.rules.size(); ++item) {
    if (!same_rule(before.router(), after.router(), item))
      differences.insert({Item("route", item)});
  }
  return differences;
}

std::set<Item> rules_of(const migration::Change& change, std::size_t table) {
  std::set<Item> rules;
  for (const inventory::RoutedTables* side : {&change.before, &change.after}) {
    for (const inventory::Delivery& delivery : side->deliveries(table)) {
      if (delivery.rule) rules.emplace("route", *delivery.rule);
    }
    const inventory::Failure* failure = side->failure(table);
    if (failure != nullptr && failure->rule) rules.emplace("route", *failure->rule);
  }
  return rules;
}

void compare_matches(const pipeline::Transforms& before, const pipeline::Transforms& after,
                     std::string_view id, Differences& differences) {
  try {
    pipeline::RuleList on_one_side;
    std::ranges::set_symmetric_difference(before.matching(id), after.matching(id),
                                          std::back_inserter(on_one_side));
    for (const std::size_t item : on_one_side) differences.insert({Item("transform", item)});
  } catch (const pipeline::TransformMatchError&) {
    differences.emplace();
  }
}

// On the tables of one inventory; on any table, if a rule fails on one of them.
Differences on_tables(const migration::Change& change) {
  const inventory::RoutedTables& before = change.before;
  const inventory::RoutedTables& after = change.after;
  const pipeline::Transforms old_transforms(before.rules.document(), migration::version_of(before));
  const pipeline::Transforms new_transforms(after.rules.document(), migration::version_of(after));
  Differences differences;
  bool hides_sinks = false;
  for (std::size_t table = 0; table < after.size(); ++table) {
    poll_interrupt();
    const inventory::Failure* failure = before.failure(table);
    hides_sinks = hides_sinks || (failure != nullptr && failure->rule);
    const std::string_view id = after.emitted(table);
    if (before.emitted(table) != id) return unexplained_difference();
    if (change.moves(table)) differences.insert(rules_of(change, table));
    if (!id.empty()) compare_matches(old_transforms, new_transforms, id, differences);
  }
  for (std::size_t sink = 0; sink < after.sinks().size(); ++sink) {
    poll_interrupt();
    if (downstream_name(before.rules.document().sink, after.sink(sink)) !=
        downstream_name(after.rules.document().sink, after.sink(sink))) {
      return unexplained_difference();
    }
  }
  // A table that a rule fails on, as over an unfilled ${VAR}, shows none of its other sinks.
  if (hides_sinks) differences.merge(on_any_table(before.rules, after.rules));
  return differences;
}

}  // namespace

Differences differences_of(const pipeline::RuleSet& before, const pipeline::RuleSet& after,
                           const migration::Change* routed) {
  if (!same_frame(before, after)) return unexplained_difference();
  Differences differences = routed != nullptr ? on_tables(*routed) : on_any_table(before, after);
  const auto& transforms = before.document().transforms;
  for (std::size_t item = 0; item < transforms.size(); ++item) {
    if (!same_but_for_pattern(transforms[item], after.document().transforms[item]))
      differences.insert({Item("transform", item)});
  }
  return differences;
}

}  // namespace route_router::fix
