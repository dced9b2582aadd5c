#include "audit/fix/safety.h"

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>

#include "audit/checks/lint.h"
#include "audit/migration/change.h"
#include "base/keys.h"
#include "flink/automaton/anchoring.h"
#include "flink/automaton/search.h"
#include "flink/connectors/sink_facts.h"
#include "flink/pipeline/transform_match_error.h"
#include "flink/pipeline/transforms.h"

namespace route_router::fix {
namespace {

using connectors::Connector;
using pipeline::Document;

constexpr std::size_t kProofSteps = 1'000'000;
constexpr std::string_view kSelectingKeys[] = {connectors::kTablesKey, connectors::kExcludeKey};
// What these do shows in the routing.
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

// All that routing a table does not show.
bool same_surroundings(const pipeline::RuleSet& before, const pipeline::RuleSet& after) {
  const Document& a = before.document();
  const Document& b = after.document();
  return before.is_readable() && after.is_readable() && same_options(a.source, b.source) &&
         same_options(a.sink, b.sink) &&
         without_routing_keys(a.settings) == without_routing_keys(b.settings) &&
         same_keys(a.setting_keys.value_or(connectors::GivenKeys()),
                   b.setting_keys.value_or(connectors::GivenKeys())) &&
         std::ranges::equal(a.transforms, b.transforms, same_but_for_pattern);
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

bool surely_match_alike(const pipeline::Transforms& before, const pipeline::Transforms& after,
                        std::string_view id) {
  try {
    return before.matching(id) == after.matching(id);
  } catch (const pipeline::TransformMatchError&) {
    return false;
  }
}

}  // namespace

bool does_the_same(const inventory::RoutedTables& before, const inventory::RoutedTables& after) {
  if (!same_surroundings(before.rules, after.rules)) return false;
  const pipeline::Transforms old_transforms(before.rules.document(), migration::version_of(before));
  const pipeline::Transforms new_transforms(after.rules.document(), migration::version_of(after));
  bool hides_sinks = false;
  for (std::size_t table = 0; table < after.size(); ++table) {
    const inventory::Failure* failure = before.failure(table);
    hides_sinks = hides_sinks || (failure != nullptr && failure->rule);
    const std::string_view id = after.emitted(table);
    if (migration::Change{before, after}.moves(table) || before.emitted(table) != id ||
        (!id.empty() && !surely_match_alike(old_transforms, new_transforms, id))) {
      return false;
    }
  }
  for (std::size_t sink = 0; sink < after.sinks().size(); ++sink) {
    poll_interrupt();
    if (downstream_name(before.rules.document().sink, after.sink(sink)) !=
        downstream_name(after.rules.document().sink, after.sink(sink))) {
      return false;
    }
  }
  // A table that a rule fails on, as over an unfilled ${VAR}, shows none of its other sinks.
  return !hides_sinks || provably_does_the_same(before.rules, after.rules);
}

bool provably_does_the_same(const pipeline::RuleSet& before, const pipeline::RuleSet& after) {
  const Document& a = before.document();
  const Document& b = after.document();
  const auto mapping = [](const Document& document) {
    return document.sink ? document.sink->option(connectors::kTopicMappingKey) : "";
  };
  const Version reading = pipeline::transform_reading(before.version());
  if (!same_surroundings(before, after) || mapping(a) != mapping(b) ||
      a.rules.size() != b.rules.size() ||
      before.selection().database() != after.selection().database() ||
      checks::lenient_mode(before, std::nullopt) != checks::lenient_mode(after, std::nullopt) ||
      !std::ranges::equal(a.transforms, b.transforms, [&](const auto& x, const auto& y) {
        return same_language(x.source_table, y.source_table, reading);
      })) {
    return false;
  }
  for (std::size_t rule = 0; rule < a.rules.size(); ++rule) {
    if (!same_rule(before.router(), after.router(), rule)) return false;
  }
  return std::ranges::all_of(kSelectingKeys, [&](std::string_view key) {
    return same_language(selecting_pattern(before, key), selecting_pattern(after, key),
                         before.selection().reading_of(key));
  });
}

}  // namespace route_router::fix
