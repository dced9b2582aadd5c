#include "audit/checks/proof_unproven.h"

#include <string>
#include <utility>
#include "audit/checks/places.h"

namespace route_router::checks {

Finding unproven(Question question, std::size_t rule, std::string_view reason,
                 std::optional<std::size_t> other_rule) {
  Finding finding{
      .severity = Severity::kInfo, .code = "unproven", .rule = rule, .place = pattern_place(rule)};
  std::string other = other_rule ? "rule " + std::to_string(*other_rule + 1) : "an earlier rule";
  std::string code;
  switch (question) {
    case Question::kLeak:
      code = "suffix_leak";
      finding.message = "could not decide whether the rule leaks on 3.6";
      finding.hint = "Compare 3.6 and 3.7 on your tables with route_diff.";
      break;
    case Question::kOverlap:
      code = "overlap";
      finding.message = "could not decide whether the rule overlaps " + other;
      finding.hint = "route_audit shows which of your tables match several rules.";
      break;
    case Question::kShadowed:
      code = "shadowed";
      finding.message = "could not decide whether earlier rules leave this one any table";
      finding.hint = "route_audit shows whether the rule routes any of your tables.";
      break;
  }
  if (reason == kOverBudget) {
    finding.message += ": the proof exceeds its budget of steps";
  } else if (reason == kNoWitness) {
    finding.message += ": there is no proof against it, and no example was found";
  } else {
    finding.message += ", because of " + std::string(reason);
    if (reason.starts_with('a')) reason.remove_prefix(reason.find(' ') + 1);
  }
  finding.details.add("question", Value::string(std::move(code)))
      .add("reason", Value::string(std::string(reason)));
  if (other_rule) finding.details.add("other_rule", Value::number(*other_rule + 1));
  return finding;
}

}  // namespace route_router::checks
