// Tables that go elsewhere than the user has said they must, or than they did before a change.
#include <deque>

#include "audit/checks/near_rules.h"
#include "audit/checks/support.h"

namespace route_router::checks {
namespace {

// Finds the rule or option that is most likely at fault.
class WrongSinks {
 public:
  struct Wanted {
    std::string_view sink;
    std::string_view written = {};  // as the `sink-table` of the rule that should lead there
  };

  // With `old`, what was edited since is the first suspect.
  explicit WrongSinks(const RoutedTables& routed, const Document* old = nullptr)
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

  // Sets the finding's `rule` and `place`.
  void blame(Finding& finding, std::size_t table, std::span<const Wanted> wanted) {
    finding.place = place_of(table, wanted);
    finding.rule = finding.place.item;
  }

 private:
  Place place_of(std::size_t table, std::span<const Wanted> wanted) {
    if (const inventory::Failure* failure = routed_.failure(table)) {
      return failure->rule ? pattern_place(*failure->rule) : source_place(kTablesKey);
    }
    const std::span<const Delivery> deliveries = routed_.deliveries(table);
    if (deliveries.empty() || wanted.empty()) return selection_place(table);

    // One delivery too many, and one too few. Either may be absent.
    std::multimap<std::string_view, std::string_view> missing;
    for (const Wanted& each : wanted) missing.emplace(each.sink, each.written);
    std::optional<std::size_t> stray_rule;
    for (const Delivery& delivery : deliveries) {
      if (const auto found = missing.find(routed_.sink(delivery.sink)); found != missing.end()) {
        missing.erase(found);
      } else if (!stray_rule) {
        stray_rule = delivery.rule;
      }
    }
    if (missing.empty()) return stray_rule ? pattern_place(*stray_rule) : source_place(kTablesKey);

    const std::string_view written = missing.begin()->second;
    const std::vector<routing::RuleSpec>& specs = routed_.rules.document().rules;
    if (stray_rule && specs[*stray_rule].sink_table == written) return pattern_place(*stray_rule);
    if (!near_) near_.emplace(routed_.rules);
    const std::optional<std::size_t> nearest = near_->most_alike(routed_.emitted(table));
    const auto named = rule_by_sink_.find(written);
    if (named == rule_by_sink_.end()) {
      if (stray_rule) return sink_table_place(*stray_rule);
      return nearest ? pattern_place(*nearest) : source_place(kTablesKey);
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
  Place selection_place(std::size_t table) const {
    const auto option = [](const Document& document, std::string_view key) {
      return document.source ? document.source->option(key) : std::string_view();
    };
    const Document& document = routed_.rules.document();
    bool blames_exclude = !option(document, kExcludeKey).empty();
    if (blames_exclude && old_ != nullptr) {
      blames_exclude = option(*old_, kTablesKey) == option(document, kTablesKey);
    } else if (blames_exclude) {
      const connectors::Selection& selection = routed_.rules.selection();
      blames_exclude = selection.has_list(kExcludeKey) &&
                       lists(selection, kExcludeKey, routed_.tables.id(table)) == true;
    }
    return source_place(blames_exclude ? kExcludeKey : kTablesKey);
  }

  bool matches(std::size_t rule, std::size_t table) const {
    bool matched = false;
    try {
      routed_.rules.router().route(
          TableId(routed_.emitted(table)), routing::Mode::kAllMatch,
          [&](std::size_t each, std::string_view /*sink*/) { matched = matched || each == rule; });
    } catch (const routing::RuleError& error) {
      matched = matched || error.index == rule;
    }
    return matched;
  }

  const RoutedTables& routed_;
  const Document* old_;
  std::map<std::string_view, std::size_t> rule_by_sink_;
  std::vector<bool> is_edited_;
  std::optional<NearRules> near_;
};

using SinkNames = std::span<const std::string_view>;

// What the jobs do with one table.
struct Outcome {
  std::vector<std::string_view> sinks;  // sorted and distinct
  // The job that is most to blame if they are wrong, and its number for the table.
  std::size_t job = 0;
  std::optional<std::size_t> table;
};

Outcome outcome_of(std::string_view id, SinkNames wanted,
                   std::span<const RoutedTables* const> jobs) {
  enum Suspicion : std::uint8_t { kNone, kHasTable, kReadsTable, kSendsAstray };
  Outcome outcome;
  Suspicion worst = kNone;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    const RoutedTables& routed = *jobs[job];
    const std::optional<std::size_t> table = routed.tables.find(id);
    if (!table) continue;
    Suspicion suspicion = routed.status(*table) == Status::kExcluded ? kHasTable : kReadsTable;
    for (const Delivery& delivery : routed.deliveries(*table)) {
      outcome.sinks.push_back(routed.sink(delivery.sink));
      if (!std::ranges::binary_search(wanted, outcome.sinks.back())) suspicion = kSendsAstray;
    }
    if (suspicion <= worst) continue;
    worst = suspicion;
    outcome.job = job;
    outcome.table = table;
  }
  sort_distinct(outcome.sinks);
  return outcome;
}

Finding describe_outcome(std::string_view id, SinkNames wanted, const Outcome& outcome,
                         const RoutedTables& routed) {
  std::string happens = "goes to " + sinks_in_words(outcome.sinks);
  std::string cure = wanted.empty() ? "Keep the source from selecting it" : "Mend the rule";
  if (!outcome.table) {
    happens = "is not among the source's tables";
    cure = "Check its name and the table list";
  } else if (routed.status(*outcome.table) == Status::kExcluded) {
    happens = "is not read";
    cure = "Let the source select it";
  } else if (routed.status(*outcome.table) == Status::kError) {
    happens = "cannot be routed";
  } else if (routed.status(*outcome.table) == Status::kUnrouted && !wanted.empty()) {
    happens = "matches no rule and " + happens;
    cure = "Widen a rule or add one";
  }
  Finding finding{.code = "unexpected_sink",
                  .table_id = std::string(id),
                  .message = fmt::format(
                      "table {} {}, but is expected {}", quote(id), happens,
                      wanted.empty() ? "not to be read" : "to go to " + sinks_in_words(wanted)),
                  .hint = cure + ". If this is meant, change the file of expected sinks.",
                  .place = source_place(kTablesKey)};
  const auto stray = std::ranges::find_if(outcome.sinks, [&](std::string_view sink) {
    return !std::ranges::binary_search(wanted, sink);
  });
  if (stray != outcome.sinks.end()) finding.sink_table = *stray;
  return finding.with("expected", wanted).with("sinks", outcome.sinks);
}

Finding describe_move(const migration::Change& change, const migration::Move& move,
                      WrongSinks& suspects) {
  const std::string_view id = change.after.tables.id(move.table);
  const std::vector<std::string_view> before = sorted_sinks(change.before, move.table);
  const std::vector<std::string_view> after = sorted_sinks(change.after, move.table);
  std::vector<std::string> causes;
  for (const migration::Cause& cause : migration::list_causes(move.causes)) {
    causes.emplace_back(cause.meaning);
  }
  Finding finding{
      .severity = Severity::kWarning,
      .code = "table_moves",
      .table_id = std::string(id),
      .message = fmt::format("table {} moves from {} to {}: {}", quote(id), sinks_in_words(before),
                             sinks_in_words(after), join(causes, "; ")),
      .hint = "If this is meant, follow the steps of the Markdown report."};
  finding.with("old_sinks", before).with("sinks", after);
  // With a sink, its identity does not depend on the rule that is blamed.
  if (!after.empty() || !before.empty()) finding.sink_table = (after.empty() ? before : after)[0];

  std::vector<WrongSinks::Wanted> wanted;
  for (const Delivery& delivery : change.before.deliveries(move.table)) {
    WrongSinks::Wanted& sink =
        wanted.emplace_back(WrongSinks::Wanted{change.before.sink(delivery.sink)});
    if (!delivery.rule) continue;
    const routing::RuleSpec& rule = change.before.rules.document().rules[*delivery.rule];
    if (rule.sink_table) sink.written = *rule.sink_table;
  }
  suspects.blame(finding, move.table, wanted);
  return finding;
}

}  // namespace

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

std::vector<std::string_view> sorted_sinks(const RoutedTables& side, std::size_t table) {
  auto sinks = migration::sinks_of(side, table).value_or(std::vector<std::string_view>());
  std::ranges::sort(sinks);
  return sinks;
}

void check_expectations(const inventory::ExpectedSinks& expected,
                        std::span<const RoutedTables* const> jobs, const JobReport& report) {
  std::deque<WrongSinks> suspects;
  for (const RoutedTables* routed : jobs) suspects.emplace_back(*routed);
  for (std::size_t listed = 0; listed < expected.tables.size(); ++listed) {
    poll_interrupt();
    const std::string_view id = expected.tables.id(listed);
    const SinkNames wanted = expected.sinks[listed];
    const Outcome outcome = outcome_of(id, wanted, jobs);
    const RoutedTables& routed = *jobs[outcome.job];
    const bool fails = outcome.table && routed.failure(*outcome.table) != nullptr;
    if (!fails && std::ranges::equal(outcome.sinks, wanted)) continue;
    Finding finding = describe_outcome(id, wanted, outcome, routed);
    if (outcome.table) {
      std::vector<WrongSinks::Wanted> sinks;
      for (const std::string_view sink : wanted) sinks.push_back({sink, sink});
      suspects[outcome.job].blame(finding, *outcome.table, sinks);
    }
    report(outcome.job, finding);
  }
}

void check_moves(const migration::Change& change, std::span<const migration::Move> moves,
                 const Report& report) {
  WrongSinks suspects(change.after, &change.before.rules.document());
  for (const migration::Move& move : moves) {
    poll_interrupt();
    report(describe_move(change, move, suspects));
  }
}

}  // namespace route_router::checks
