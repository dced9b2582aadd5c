#include "audit/checks/wrong_sinks.h"

#include <algorithm>
#include <set>
#include <utility>

#include "audit/checks/places.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::checks {

WrongSinks::WrongSinks(const inventory::RoutedTables& routed, const pipeline::Document* old)
    : routed_(routed), old_(old) {
  const auto texts_of = [](const routing::RuleSpec& spec) {
    poll_interrupt();
    return std::pair(spec.source_table, spec.sink_table);
  };
  std::set<decltype(texts_of({}))> old_rules;
  for (std::size_t rule = 0; old != nullptr && rule < old->rules.size(); ++rule) {
    old_rules.insert(texts_of(old->rules[rule]));
  }
  const std::vector<routing::RuleSpec>& specs = routed.rules.document().rules;
  for (std::size_t rule = 0; rule < specs.size(); ++rule) {
    is_edited_.push_back(old != nullptr && !old_rules.contains(texts_of(specs[rule])));
    if (!specs[rule].sink_table) continue;
    std::size_t& first = rule_by_sink_.try_emplace(*specs[rule].sink_table, rule).first->second;
    if (is_edited_[rule] && !is_edited_[first]) first = rule;
  }
}

void WrongSinks::blame(Finding& finding, std::size_t table, std::span<const Wanted> wanted) {
  finding.place = place_of(table, wanted);
  finding.rule = finding.place.item;
}

Place WrongSinks::place_of(std::size_t table, std::span<const Wanted> wanted) {
  if (const inventory::Failure* failure = routed_.failure(table)) {
    return failure->rule ? pattern_place(*failure->rule) : source_place(connectors::kTablesKey);
  }
  const std::span<const inventory::Delivery> deliveries = routed_.deliveries(table);
  if (deliveries.empty() || wanted.empty()) return selection_place(table);

  // One delivery too many, and one too few. Either may be absent.
  std::multimap<std::string_view, std::string_view> missing;
  for (const Wanted& each : wanted) missing.emplace(each.sink, each.written);
  std::optional<std::size_t> stray_rule;
  for (const inventory::Delivery& delivery : deliveries) {
    if (const auto found = missing.find(routed_.sink(delivery.sink)); found != missing.end()) {
      missing.erase(found);
    } else if (!stray_rule) {
      stray_rule = delivery.rule;
    }
  }
  if (missing.empty())
    return stray_rule ? pattern_place(*stray_rule) : source_place(connectors::kTablesKey);

  const std::string_view written = missing.begin()->second;
  const std::vector<routing::RuleSpec>& specs = routed_.rules.document().rules;
  if (stray_rule && specs[*stray_rule].sink_table == written) return pattern_place(*stray_rule);
  if (!near_) near_.emplace(routed_.rules);
  const std::optional<std::size_t> nearest = near_->most_alike(routed_.emitted(table));
  const auto named = rule_by_sink_.find(written);
  if (named == rule_by_sink_.end()) {
    if (stray_rule) return sink_table_place(*stray_rule);
    return nearest ? pattern_place(*nearest) : source_place(connectors::kTablesKey);
  }
  std::size_t meant = named->second;
  if (!is_edited_[meant] && nearest && specs[*nearest].sink_table == written) meant = *nearest;
  // The rule that was meant misses the table, unless another takes it first.
  if (!stray_rule) return pattern_place(meant);
  if (matches(meant, table)) return pattern_place(*stray_rule);
  const bool was_retargeted = old_ != nullptr ? !is_edited_[meant] : stray_rule == nearest;
  return was_retargeted ? sink_table_place(*stray_rule) : pattern_place(meant);
}

// For a table that is not read and should be, or the other way round.
Place WrongSinks::selection_place(std::size_t table) const {
  const auto option = [](const pipeline::Document& document, std::string_view key) {
    return document.source ? document.source->option(key) : std::string_view();
  };
  const pipeline::Document& document = routed_.rules.document();
  bool blames_exclude = !option(document, connectors::kExcludeKey).empty();
  if (blames_exclude && old_ != nullptr) {
    blames_exclude =
        option(*old_, connectors::kTablesKey) == option(document, connectors::kTablesKey);
  } else if (blames_exclude) {
    const connectors::Selection& selection = routed_.rules.selection();
    std::string buffer;
    try {
      const auto id = selection.listed(routed_.tables.id(table), buffer);
      blames_exclude = id && selection.has_list(connectors::kExcludeKey) &&
                       selection.list_matches(connectors::kExcludeKey, *id);
    } catch (const Error&) {
      blames_exclude = false;
    }
  }
  return source_place(blames_exclude ? connectors::kExcludeKey : connectors::kTablesKey);
}

bool WrongSinks::matches(std::size_t rule, std::size_t table) const {
  bool matched = false;
  try {
    routed_.rules.router().route(
        routing::TableId(routed_.emitted(table)), routing::Mode::kAllMatch,
        [&](std::size_t each, std::string_view /*sink*/) { matched = matched || each == rule; });
  } catch (const routing::RuleError& error) {
    matched = matched || error.index == rule;
  }
  return matched;
}

std::string sinks_in_words(std::span<const std::string_view> sinks) {
  constexpr std::size_t kShown = 5;
  if (sinks.empty()) return "no sink";
  std::vector<std::string> names;
  for (const std::string_view sink : sinks.first(std::min(sinks.size(), kShown))) {
    names.push_back(quote(sink));
  }
  if (sinks.size() > kShown) names.push_back(std::to_string(sinks.size() - kShown) + " more");
  return join(names, " and ");
}

}  // namespace route_router::checks
