#include "audit/checks/letter_case.h"

#include <algorithm>
#include <cstdint>
#include <span>

#include "audit/checks/places.h"
#include "base/text.h"

namespace route_router::checks {
namespace {

using inventory::Delivery;

constexpr std::size_t kMaxSuggestedBytes = 1000;
constexpr std::string_view kIgnoreCase = "(?i)";

bool has_upper_case(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return c >= 'A' && c <= 'Z'; });
}

bool surely_misses(const PatternSet::Matches& found, std::size_t rule) {
  return found.complete &&
         !std::ranges::binary_search(found.members, rule, {}, &PatternSet::Member::rule);
}

}  // namespace

std::string ignoring_case(std::string_view typed) {
  // Part by part, empty entries and parts are dropped; the flag must not become one of its own.
  const std::size_t first = std::min(typed.find_first_not_of(" \t\r\n,"), typed.size());
  return std::string(kIgnoreCase).append(trim(typed.substr(first)));
}

CaseCheck::CaseCheck(const inventory::RoutedTables& routed, const Report& report)
    : routed_(routed),
      report_(report),
      rules_have_upper_case_(
          std::ranges::any_of(routed.rules.document().rules, [](const routing::RuleSpec& spec) {
            return spec.source_table && has_upper_case(*spec.source_table);
          })) {}

std::string_view CaseCheck::pattern_of(std::size_t rule) const {
  const std::optional<std::string>& typed = routed_.rules.document().rules[rule].source_table;
  return typed ? *typed : std::string_view();
}

PatternSet& CaseCheck::patterns(std::optional<PatternSet>& cache, routing::Dialect dialect) const {
  if (cache) return *cache;
  Version other = routed_.rules.version();
  other.ignores_case = !other.ignores_case;
  other.dialect = dialect;
  PatternSet& set = cache.emplace(other);
  for (std::size_t rule = 0; rule < routed_.rules.document().rules.size(); ++rule) {
    if (routed_.rules.router().rule(rule) != nullptr) set.add(rule, std::string(pattern_of(rule)));
  }
  return set;
}

void CaseCheck::check(std::size_t table, const routing::TableId& id) {
  if (!rules_have_upper_case_ && !has_upper_case(id.printed())) return;
  const Version& version = routed_.rules.version();
  const PatternSet::Matches& other = patterns(in_own_dialect_, version.dialect).match(id);
  const std::span<const Delivery> applied = routed_.deliveries(table);
  if (!version.ignores_case) {
    for (const PatternSet::Member* member : other.members) {
      const std::optional<std::uint32_t> rule = member->rule;
      if (!std::ranges::binary_search(applied, rule, {}, &Delivery::rule)) {
        report(table, member->rule, "which this version alone does not do");
      }
      if (routed_.mode == routing::Mode::kFirstMatch) break;
    }
    return;
  }
  for (const Delivery& delivery : applied) {
    if (!delivery.rule || !surely_misses(other, *delivery.rule)) continue;
    // Part by part, "(?i)" covers one part. On 3.6, where it matters, it covers all that follows.
    const bool is_covered =
        version.dialect == routing::Dialect::kParts &&
        contains(pattern_of(*delivery.rule), "(?i") &&
        (trim(pattern_of(*delivery.rule)).starts_with(kIgnoreCase) ||
         !surely_misses(patterns(over_whole_id_, routing::Dialect::kWholeId).match(id),
                        *delivery.rule));
    if (!is_covered) report(table, *delivery.rule, "so 3.6 would not apply it");
  }
}

void CaseCheck::report(std::size_t table, std::size_t rule, std::string_view consequence) const {
  const std::string_view id = routed_.tables.id(table);
  Finding finding{
      .severity = Severity::kWarning,
      .code = "case_mismatch",
      .rule = rule,
      .table_id = std::string(id),
      .message = fmt::format("table {} matches rule {} only if letter case is ignored, {}",
                             quote(id), rule + 1, consequence),
      .hint = "Spell the name in the table's letter case, or ",
      .place = pattern_place(rule)};
  if (pattern_of(rule).size() <= kMaxSuggestedBytes) {
    const std::string pattern = ignoring_case(pattern_of(rule));
    finding.hint += fmt::format(R"(write "{}".)", pattern);
    suggest_value(finding, finding.place, pattern);
  } else {
    finding.hint += "start the pattern with \"(?i)\".";
  }
  report_(finding);
}

}  // namespace route_router::checks
