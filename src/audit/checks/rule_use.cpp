#include "audit/checks/rule_use.h"

#include "audit/checks/places.h"
#include "base/text.h"
#include "flink/schema/definition_json.h"

namespace route_router::checks {

using pipeline::Status;

RuleUse::RuleUse(const inventory::RoutedTables& routed)
    : routed_(routed), rules_(routed.rules), uses_(rules_.document().rules.size()) {}

PatternSet& RuleUse::own_patterns() {
  if (own_patterns_) return *own_patterns_;
  PatternSet& patterns = own_patterns_.emplace(rules_.version());
  for (std::size_t rule = 0; rule < uses_.size(); ++rule) {
    if (rules_.router().rule(rule) == nullptr) continue;
    patterns.add(rule, rules_.document().rules[rule].source_table.value_or(""));
  }
  return patterns;
}

void RuleUse::note(std::size_t table) {
  const inventory::Failure* failure = routed_.failure(table);
  std::optional<std::uint32_t> winner;
  if (failure != nullptr) winner = failure->rule;
  for (const inventory::Delivery& delivery : routed_.deliveries(table)) {
    winner = delivery.rule;
    if (winner) uses_[*winner].used = true;
  }
  const bool excluded = routed_.status(table) == Status::kExcluded;
  const bool first_match = routed_.mode == routing::Mode::kFirstMatch;
  if (!excluded && (!winner || (!first_match && failure == nullptr))) return;

  // Other rules may match too, which routing did not get to.
  std::optional<routing::TableId> id;
  try {
    id.emplace(excluded ? routed_.tables.id(table) : routed_.emitted(table));
  } catch (const Error&) {
    return;
  }
  if (winner) uses_[*winner].used = true;
  const schema::Kind kind = routed_.tables.kind(table);
  Use::Reason reason = excluded ? Use::Reason::kExcluded : Use::Reason::kOutranked;
  if (!is_captured(kind)) reason = Use::Reason::kNoTable;
  for (const PatternSet::Member* member : own_patterns().match(*id).members) {
    Use& use = uses_[member->rule];
    use.used |= !excluded && !first_match;
    if (use.reason < reason)
      use = {use.used, reason, routed_.tables.id(table), winner.value_or(0), nullptr, kind};
  }
}

void RuleUse::note_repair(std::string_view table, const PatternSet::Member& repair) {
  Use& use = uses_[repair.rule];
  if (use.reason < Use::Reason::kRepair) use = {use.used, Use::Reason::kRepair, table, 0, &repair};
}

std::optional<Finding> RuleUse::unused(std::size_t rule) const {
  const Use& use = uses_[rule];
  if (use.used || rules_.router().rule(rule) == nullptr) return std::nullopt;
  const std::string typed = rules_.document().rules[rule].source_table.value_or("");
  Finding finding{.severity = Severity::kWarning,
                  .code = "unused_rule",
                  .rule = rule,
                  .message = fmt::format("source-table {} routes no selected table", quote(typed)),
                  .place = pattern_place(rule)};
  switch (use.reason) {
    case Use::Reason::kNone:
      finding.hint = "Correct the pattern, or remove the rule unless its tables are yet to come.";
      return finding;
    case Use::Reason::kRepair:
      finding.hint = fmt::format(R"({} To route {}, write "{}".)", use.repair->cause,
                                 quote(use.table), use.repair->typed);
      suggest_value(finding, finding.place, use.repair->typed);
      break;
    case Use::Reason::kNoTable:
      finding.hint = fmt::format(
          "It matches {}, which is a {} and is not read. Route the tables behind it instead.",
          quote(use.table), schema::name_of(use.kind));
      break;
    case Use::Reason::kExcluded:
      finding.hint = fmt::format(
          "It matches {}, which the source does not select. Change tables or tables.exclude, or "
          "remove the rule.",
          quote(use.table));
      break;
    case Use::Reason::kOutranked:
      finding.hint = fmt::format(
          "It matches {}, which rule {} takes first. Move it above that rule, or remove it.",
          quote(use.table), use.winner + 1);
      finding.details.add("other_rule", rule_number(use.winner));
      break;
  }
  finding.details.add("example", Value::string(std::string(use.table)));
  return finding;
}

}  // namespace route_router::checks
