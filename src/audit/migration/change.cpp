#include "audit/migration/change.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

#include "audit/migration/sink_changes.h"
#include "flink/routing/router.h"

namespace route_router::migration {

std::optional<std::vector<std::string_view>> sinks_of(const inventory::RoutedTables& side,
                                                      std::size_t table) {
  if (side.failure(table) != nullptr) return std::nullopt;
  std::vector<std::string_view> sinks;
  for (const inventory::Delivery& delivery : side.deliveries(table)) {
    sinks.push_back(side.sink(delivery.sink));
  }
  return sinks;
}

bool Change::moves(std::size_t table) const {
  poll_interrupt();
  if (before.deliveries(table).size() == 1 && after.deliveries(table).size() == 1) {
    return before.sink(before.deliveries(table).front().sink) !=
           after.sink(after.deliveries(table).front().sink);
  }
  auto old_sinks = sinks_of(before, table);
  auto new_sinks = sinks_of(after, table);
  if (old_sinks && new_sinks) {
    std::ranges::sort(*old_sinks);
    std::ranges::sort(*new_sinks);
  }
  return old_sinks != new_sinks;
}

std::optional<std::string> Change::error(std::size_t table) const {
  if (const auto* failure = after.failure(table)) return "new rules: " + failure->error.message;
  if (const auto* failure = before.failure(table)) return "old rules: " + failure->error.message;
  return std::nullopt;
}

const std::optional<connectors::Connector>& Change::sink() const {
  const std::optional<connectors::Connector>& own = after.rules.document().sink;
  return own && !own->type.empty() ? own : before.rules.document().sink;
}

ExistingTables Change::existing(const inventory::Inventory* list, Extent extent) const {
  if (list == nullptr) return {};
  // A statement of a dump that was not understood may have made a table.
  if (!list->unread.empty()) extent = Extent::kPartial;
  const inventory::RoutedTables* const routings[] = {&after, &before};
  return {sink(), list->ids(), extent, std::span(routings).first(changes_sink_type() ? 1 : 2)};
}

bool Change::changes_sink_type() const { return sink_change_of(*this).of_type(); }

namespace {

using routing::Expansion;

constexpr Cause kCauses[] = {
    {"suffix_leak", "3.6 copies a part of the table's id into the sink's name"},
    {"letter_case", "letter case matters only on 3.6"},
    {"pattern_dialect", "the two versions read the pattern differently"},
    {"sink_template", "the two versions read the sink differently"},
    {"mode", "one side stops at the first matching rule"},
    {"selection", "the source reads other tables, or names them otherwise"},
    {"rule_change", "the rules were edited"},
};
// A bit for each of kCauses.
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
// How old a version's way to read patterns is: 0 on the whole id, 1 part by part, and 2 if it also
// drops a part that equals an earlier one.
int dialect_age(const Version& version) {
  return (version.dialect == routing::Dialect::kParts ? 1 : 0) +
         (version.collapses_equal_parts ? 1 : 0);
}

bool routes_alike(const routing::RuleSpec& a, const routing::RuleSpec& b) {
  return std::tie(a.source_table, a.sink_table, a.replace_symbol) ==
         std::tie(b.source_table, b.sink_table, b.replace_symbol);
}

// The setting that takes every factor from one side.
unsigned whole_side(bool old_side) { return old_side ? kOld : kNew; }

class CauseFinder {
 public:
  explicit CauseFinder(const Change& change);

  Causes find(std::size_t table);

 private:
  // A set of factors, which are the possible causes. As a setting, it holds those that are taken
  // from the new side.
  using Factors = Causes;
  // Sorted. Nothing if routing fails.
  using Sinks = std::optional<std::vector<std::string>>;

  bool template_matters(Factors end);
  bool matters(Factors setting, Factors factor);
  const Sinks& sinks(Factors setting);
  const routing::Router& router(Factors setting);
  const inventory::RoutedTables& side(Factors setting, Factors factor) const;

  Change change_;
  Factors differing_ = 0;
  std::map<Factors, routing::Router> routers_;  // compiled when first needed
  std::size_t table_ = 0;
  std::map<Factors, Sinks> results_;  // for that table
};

CauseFinder::CauseFinder(const Change& change) : change_(change), differing_(kSelection) {
  const Version& a = version_of(change.before);
  const Version& b = version_of(change.after);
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

Causes CauseFinder::find(std::size_t table) {
  table_ = table;
  results_.clear();
  const std::string_view old_id = change_.before.emitted(table);
  const std::string_view new_id = change_.after.emitted(table);
  // On one side the table never reaches the router.
  if (old_id.empty() || new_id.empty()) return kSelection;
  const Factors candidates = old_id == new_id ? differing_ & ~kSelection : differing_;
  if ((candidates & (candidates - 1)) == 0) return candidates;

  Factors found = 0;
  const auto test = [&](Factors factor, Factors end) {
    if ((candidates & ~found & factor) != 0 && matters(end, factor)) found |= factor;
  };
  // A trait is tested on the side that has it. The other side would blame it for what it might
  // have done to rules that never ran under it.
  const Version& old = version_of(change_.before);
  test(kLeak, whole_side(leaks(old)));
  test(kCase, whole_side(!old.ignores_case));
  test(kDialect, whole_side(dialect_age(old) > dialect_age(version_of(change_.after))));
  test(kMode, whole_side(change_.before.mode == routing::Mode::kAllMatch));
  for (Factors end : {kOld, kNew}) {
    test(kSelection, end);
    test(kRules, end);
  }
  if ((candidates & kTemplate) != 0 && template_matters(kOld) && template_matters(kNew)) {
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
bool CauseFinder::template_matters(Factors end) {
  if (side(end, kTemplate).status(table_) == pipeline::Status::kUnrouted) return false;
  const Version& old = version_of(change_.before);
  const auto take = [&](Factors factor, Factors from) { end = (end & ~factor) | (from & factor); };
  take(kLeak, whole_side(!leaks(old)));
  if (expands(old) != expands(version_of(change_.after))) take(kDialect, whole_side(expands(old)));
  return matters(end, kTemplate);
}

bool CauseFinder::matters(Factors setting, Factors factor) {
  return sinks(setting) != sinks(setting ^ factor);
}

const CauseFinder::Sinks& CauseFinder::sinks(Factors setting) {
  const auto [entry, added] = results_.try_emplace(setting & differing_);
  if (!added) return entry->second;
  const routing::TableId id(side(setting, kSelection).emitted(table_));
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
    return version_of(side(setting, factor));
  };
  Version mixture = from(kDialect);
  mixture.ignores_case = from(kCase).ignores_case;
  mixture.has_replace_symbol = from(kTemplate).has_replace_symbol;
  mixture.expansion = leaks(from(kLeak)) ? Expansion::kReplaceAll : Expansion::kFullMatch;
  if (!expands(from(kTemplate))) mixture.expansion = Expansion::kPlainText;
  mixture.checks_sink_at_start = false;
  mixture.parser.is_strict = false;
  return routers_.try_emplace(setting, side(setting, kRules).rules.document().rules, mixture)
      .first->second;
}

const inventory::RoutedTables& CauseFinder::side(Factors setting, Factors factor) const {
  return (setting & factor) != 0 ? change_.after : change_.before;
}

}  // namespace

std::vector<Cause> list_causes(Causes causes) {
  std::vector<Cause> listed;
  for (std::size_t bit = 0; bit < std::size(kCauses); ++bit) {
    if ((causes >> bit & 1) != 0) listed.push_back(kCauses[bit]);
  }
  return listed;
}

std::vector<std::string_view> names_of(Causes causes) {
  std::vector<std::string_view> names;
  for (const Cause& cause : list_causes(causes)) names.push_back(cause.name);
  return names;
}

Causes faults_of(const Version& version) {
  return (leaks(version) ? kLeak : 0) | (version.ignores_case ? 0 : kCase);
}

std::vector<Move> find_moves(const Change& change) {
  CauseFinder finder(change);
  std::vector<Move> moves;
  for (std::uint32_t table = 0; table < change.after.size(); ++table) {
    if (change.moves(table)) moves.push_back({table, finder.find(table)});
  }
  return moves;
}

}  // namespace route_router::migration
