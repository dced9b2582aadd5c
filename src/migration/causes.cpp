#include "migration/causes.h"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace route_router::migration {
namespace {

using routing::Expansion;
using routing::Version;

constexpr std::string_view kNames[] = {"suffix_leak",   "letter_case", "pattern_dialect",
                                       "sink_template", "mode",        "selection",
                                       "rule_change"};
constexpr unsigned kLeak = 1;
constexpr unsigned kCase = 2;
constexpr unsigned kDialect = 4;
constexpr unsigned kTemplate = 8;
constexpr unsigned kMode = 16;
constexpr unsigned kSelection = 32;  // also the id that the source emits
constexpr unsigned kRules = 64;

constexpr unsigned kOld = 0;
constexpr unsigned kNew = 127;

bool leaks(const Version& version) { return version.expansion == Expansion::kReplaceAll; }
bool expands(const Version& version) { return version.expansion != Expansion::kPlainText; }
// 0 for the whole id, 1 for parts, 2 for parts that collapse.
int dialect_age(const Version& version) {
  return (version.dialect == routing::Dialect::kParts ? 1 : 0) +
         (version.collapses_equal_parts ? 1 : 0);
}

bool routes_alike(const routing::RuleSpec& a, const routing::RuleSpec& b) {
  return std::tie(a.source_table, a.sink_table, a.replace_symbol) ==
         std::tie(b.source_table, b.sink_table, b.replace_symbol);
}

unsigned end_where(bool old_side) { return old_side ? kOld : kNew; }

}  // namespace

CauseFinder::CauseFinder(const Change& change) : change_(change), differing_(kSelection) {
  const Version& a = change.before.version();
  const Version& b = change.after.version();
  if (leaks(a) != leaks(b)) differing_ |= kLeak;
  if (a.ignores_case != b.ignores_case) differing_ |= kCase;
  if (dialect_age(a) != dialect_age(b)) differing_ |= kDialect;
  if (expands(a) != expands(b) || a.has_replace_symbol != b.has_replace_symbol) {
    differing_ |= kTemplate;
  }
  if (change.before.mode != change.after.mode) differing_ |= kMode;
  if (!std::ranges::equal(change.before.rules.document().rules, change.after.rules.document().rules,
                          routes_alike)) {
    differing_ |= kRules;
  }
}

std::vector<std::string_view> CauseFinder::causes_of(const TableChange& fate) {
  results_.clear();
  const Factors found = find(fate);
  std::vector<std::string_view> names;
  for (std::size_t bit = 0; bit < std::size(kNames); ++bit) {
    if ((found >> bit & 1) != 0) names.push_back(kNames[bit]);
  }
  return names;
}

CauseFinder::Factors CauseFinder::find(const TableChange& fate) {
  // On one side the table never reaches the router.
  if (fate.before.emitted().empty() || fate.after.emitted().empty()) return kSelection;
  const Factors candidates =
      fate.before.emitted() == fate.after.emitted() ? differing_ & ~kSelection : differing_;
  if ((candidates & (candidates - 1)) == 0) return candidates;

  Factors found = 0;
  const auto test = [&](Factors factor, Factors end) {
    if ((candidates & ~found & factor) != 0 && matters(fate, end, factor)) found |= factor;
  };
  // A trait is tested on the side that has it. The other side would blame it for what it might
  // have done to rules that never ran under it.
  const Version& old = change_.before.version();
  test(kLeak, end_where(leaks(old)));
  test(kCase, end_where(!old.ignores_case));
  test(kDialect, end_where(dialect_age(old) > dialect_age(change_.after.version())));
  test(kMode, end_where(change_.before.mode == routing::Mode::kAllMatch));
  for (Factors end : {kOld, kNew}) {
    test(kSelection, end);
    test(kRules, end);
  }
  if ((candidates & kTemplate) != 0 && template_matters(fate, kOld) &&
      template_matters(fate, kNew)) {
    found |= kTemplate;
  }
  if (found != 0) return found;

  // The factors act only together. On a way from one side to the other, some step changes the
  // sinks.
  Factors setting = kOld;
  for (Factors factor : {kSelection, kRules, kDialect, kCase, kMode, kTemplate, kLeak}) {
    test(factor, setting);
    setting |= factor;
  }
  return found;
}

// Groups exist only in the whole-id dialect, and the leak is a factor of its own.
bool CauseFinder::template_matters(const TableChange& fate, Factors end) {
  if ((end == kOld ? fate.before : fate.after).status() == pipeline::Status::kUnrouted)
    return false;
  const Version& old = change_.before.version();
  const auto take = [&](Factors factor, Factors from) { end = (end & ~factor) | (from & factor); };
  take(kLeak, end_where(!leaks(old)));
  if (expands(old) != expands(change_.after.version())) take(kDialect, end_where(expands(old)));
  return matters(fate, end, kTemplate);
}

bool CauseFinder::matters(const TableChange& fate, Factors setting, Factors factor) {
  return sinks(fate, setting) != sinks(fate, setting ^ factor);
}

const CauseFinder::Sinks& CauseFinder::sinks(const TableChange& fate, Factors setting) {
  const auto [entry, added] = results_.try_emplace(setting & differing_);
  if (!added) return entry->second;
  const routing::TableId id(((setting & kSelection) != 0 ? fate.after : fate.before).emitted());
  const routing::Router& mixed = router(setting);
  try {
    std::ranges::sort(entry->second.emplace(mixed.resolve(id, side(setting, kMode).mode)));
  } catch (const routing::RuleError&) {
    entry->second.reset();
  }
  return entry->second;
}

// A rule that the mixture refuses matches nothing.
const routing::Router& CauseFinder::router(Factors setting) {
  const Factors relevant = differing_ & ~(kMode | kSelection);
  setting &= relevant;
  if (setting == 0) return change_.before.rules.router();
  if (setting == relevant) return change_.after.rules.router();

  const auto from = [&](Factors factor) -> const Version& {
    return side(setting, factor).version();
  };
  Version mixture = from(kDialect);
  mixture.ignores_case = from(kCase).ignores_case;
  mixture.has_replace_symbol = from(kTemplate).has_replace_symbol;
  mixture.expansion = leaks(from(kLeak)) ? Expansion::kReplaceAll : Expansion::kFullMatch;
  if (!expands(from(kTemplate))) mixture.expansion = Expansion::kPlainText;
  mixture.checks_sink_at_start = false;
  mixture.refuses_unknown_keys = false;
  return routers_.try_emplace(setting, side(setting, kRules).rules.document().rules, mixture)
      .first->second;
}

const Side& CauseFinder::side(Factors setting, Factors factor) const {
  return (setting & factor) != 0 ? change_.after : change_.before;
}

}  // namespace route_router::migration
