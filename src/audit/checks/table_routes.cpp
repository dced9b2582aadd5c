// What the rules do with each selected table, and which rules route none.
#include <iterator>

#include "audit/checks/near_rules.h"
#include "audit/checks/pattern_set.h"
#include "audit/checks/support.h"
#include "flink/connectors/sinks.h"
#include "flink/schema/definition.h"

namespace route_router::checks {
namespace {

std::string_view typed_pattern(const RoutedTables& routed, std::size_t rule) {
  const std::optional<std::string>& typed = routed.rules.document().rules[rule].source_table;
  return typed ? *typed : std::string_view();
}

// The patterns of the rules that are not refused, as `version` reads them. Built on first use.
PatternSet& rule_patterns(std::optional<PatternSet>& cache, const RoutedTables& routed,
                          const Version& version) {
  if (cache) return *cache;
  PatternSet& patterns = cache.emplace(version);
  for (std::size_t rule = 0; rule < routed.rules.document().rules.size(); ++rule) {
    if (routed.rules.router().rule(rule) != nullptr)
      patterns.add(rule, std::string(typed_pattern(routed, rule)));
  }
  return patterns;
}

// What became of each rule over an inventory, and so why one routes nothing.
class RuleUse {
 public:
  explicit RuleUse(const RoutedTables& routed)
      : routed_(routed), rules_(routed.rules), uses_(rules_.document().rules.size()) {}

  void note(std::size_t table) {
    const inventory::Failure* failure = routed_.failure(table);
    std::optional<std::uint32_t> winner;
    if (failure != nullptr) winner = failure->rule;
    for (const Delivery& delivery : routed_.deliveries(table)) {
      winner = delivery.rule;
      if (winner) uses_[*winner].used = true;
    }
    const bool excluded = routed_.status(table) == Status::kExcluded;
    const bool first_match = routed_.mode == routing::Mode::kFirstMatch;
    if (!excluded && (!winner || (!first_match && failure == nullptr))) return;

    // Other rules may match too, which routing did not get to.
    std::optional<TableId> id;
    if (error_from(
            [&] { id.emplace(excluded ? routed_.tables.id(table) : routed_.emitted(table)); }))
      return;
    if (winner) uses_[*winner].used = true;
    const Reason reason = !is_captured(routed_.tables.kind(table)) ? kNoTable
                          : excluded                               ? kExcluded
                                                                   : kOutranked;
    for (const PatternSet::Member* member :
         rule_patterns(own_patterns_, routed_, rules_.version()).match(*id).members) {
      Use& use = uses_[member->rule];
      use.used |= !excluded && !first_match;
      if (use.reason < reason) use = {use.used, reason, table, winner.value_or(0)};
    }
  }

  // The rule would route this unrouted table if it were repaired.
  void note_repair(std::size_t table, const PatternSet::Member& repair) {
    Use& use = uses_[repair.rule];
    if (use.reason < kRepair) use = {use.used, kRepair, table, 0, &repair};
  }

  bool any_used() const { return std::ranges::any_of(uses_, &Use::used); }

  // The unused_rule finding, if the rule routes nothing.
  std::optional<Finding> unused(std::size_t rule) const {
    const Use& use = uses_[rule];
    if (use.used || rules_.router().rule(rule) == nullptr) return std::nullopt;
    Finding finding{.severity = Severity::kWarning,
                    .code = "unused_rule",
                    .rule = rule,
                    .message = fmt::format("source-table {} routes no selected table",
                                           quote(typed_pattern(routed_, rule))),
                    .place = pattern_place(rule)};
    if (use.reason == kNone) {
      finding.hint = "Correct the pattern, or remove the rule unless its tables are yet to come.";
      return finding;
    }
    const std::string_view example = routed_.tables.id(use.table);
    finding.hint = fmt::format("It matches {}, which ", quote(example));
    if (use.reason == kRepair) {
      finding.hint = fmt::format(R"({} To route {}, write "{}".)", use.repair->cause,
                                 quote(example), use.repair->typed);
      suggest_value(finding, finding.place, use.repair->typed);
    } else if (use.reason == kNoTable) {
      finding.hint += fmt::format("is a {} and is not read. Route the tables behind it instead.",
                                  schema::name_of(routed_.tables.kind(use.table)));
    } else if (use.reason == kExcluded) {
      finding.hint +=
          "the source does not select. Change tables or tables.exclude, or remove the rule.";
    } else {
      finding.hint += fmt::format("rule {} takes first. Move it above that rule, or remove it.",
                                  use.winner + 1);
      finding.with("other_rule", use.winner + 1);
    }
    return finding.with("example", example);
  }

 private:
  // The best explanation comes last. kNoTable is for a view or the like.
  enum Reason : std::uint8_t { kNone, kNoTable, kRepair, kExcluded, kOutranked };

  struct Use {
    bool used = false;
    Reason reason = kNone;  // the best so far
    std::size_t table = 0;  // which shows it
    std::size_t winner = 0;
    const PatternSet::Member* repair = nullptr;
  };

  const RoutedTables& routed_;
  const RuleSet& rules_;
  std::vector<Use> uses_;
  std::optional<PatternSet> own_patterns_;
};

constexpr std::size_t kMaxSuggestedBytes = 1000;

bool has_upper_case(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return c >= 'A' && c <= 'Z'; });
}

bool surely_misses(const PatternSet::Matches& found, std::size_t rule) {
  return found.complete &&
         !std::ranges::binary_search(found.members, rule, {}, &PatternSet::Member::rule);
}

// case_mismatch: a rule and a table that match on some versions only, since all but 3.6 ignore
// letter case.
class CaseCheck {
 public:
  CaseCheck(const RoutedTables& routed, const Report& report)
      : routed_(routed),
        report_(report),
        rules_have_upper_case_(
            std::ranges::any_of(routed.rules.document().rules, [](const routing::RuleSpec& spec) {
              return spec.source_table && has_upper_case(*spec.source_table);
            })) {}

  // Compares the rules that applied with those that would if letter case were treated otherwise.
  void check(std::size_t table, const TableId& id) {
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
          contains(typed_pattern(routed_, *delivery.rule), "(?i") &&
          (trim(typed_pattern(routed_, *delivery.rule)).starts_with("(?i)") ||
           !surely_misses(patterns(over_whole_id_, routing::Dialect::kWholeId).match(id),
                          *delivery.rule));
      if (!is_covered) report(table, *delivery.rule, "so 3.6 would not apply it");
    }
  }

 private:
  // The rules' patterns in that dialect, and with letter case treated otherwise.
  PatternSet& patterns(std::optional<PatternSet>& cache, routing::Dialect dialect) const {
    if (cache) return *cache;
    Version other = routed_.rules.version();
    other.ignores_case = !other.ignores_case;
    other.dialect = dialect;
    return rule_patterns(cache, routed_, other);
  }

  void report(std::size_t table, std::size_t rule, std::string_view consequence) const {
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
    if (typed_pattern(routed_, rule).size() <= kMaxSuggestedBytes) {
      const std::string pattern = ignoring_case(typed_pattern(routed_, rule));
      finding.hint += fmt::format(R"(write "{}".)", pattern);
      suggest_value(finding, finding.place, pattern);
    } else {
      finding.hint += "start the pattern with \"(?i)\".";
    }
    report_(finding);
  }

  const RoutedTables& routed_;
  const Report& report_;
  bool rules_have_upper_case_;
  std::optional<PatternSet> in_own_dialect_;
  std::optional<PatternSet> over_whole_id_;
};

constexpr std::size_t kUsualTextBytes = 200;

class RouteCheck {
 public:
  RouteCheck(const RoutedTables& routed, const Report& report)
      : routed_(routed),
        rules_(routed.rules),
        specs_(rules_.document().rules),
        report_(report),
        uses_(routed),
        readable_(rules_.is_readable()),
        letter_case_(routed, report),
        checked_sinks_(routed.sinks().size()) {}

  void run() {
    std::size_t selected = 0;
    for (std::size_t table = 0; table < routed_.size(); ++table) {
      poll_interrupt();
      table_ = routed_.tables.id(table);
      deliveries_ = routed_.deliveries(table);
      uses_.note(table);
      selected += routed_.status(table) != Status::kExcluded ? 1 : 0;
      check_table(table);
    }
    for (std::size_t rule = 0; rule < specs_.size(); ++rule) {
      poll_interrupt();
      if (const std::optional<Finding> finding = uses_.unused(rule)) report_(*finding);
    }
    check_any_routed(selected);
  }

 private:
  // The rule's `key`; for a table that no rule routes, the option that selects it.
  static Place place_for(std::optional<std::size_t> rule, std::string_view key) {
    return rule ? rule_place(*rule, key) : source_place(kTablesKey);
  }

  // There may be a million of these, so each text is allocated once.
  Finding about_table(Severity severity, Code code, std::string_view what) const {
    Finding finding{.severity = severity, .code = code, .table_id = std::string(table_)};
    finding.message.reserve(kUsualTextBytes);
    finding.hint.reserve(kUsualTextBytes);
    finding.message.append("table ").append(quote(table_)).append(" ").append(what);
    return finding;
  }

  void check_table(std::size_t table) {
    const Status status = routed_.status(table);
    if (status == Status::kExcluded) return;
    if (status == Status::kError) return report_error(*routed_.failure(table));
    const TableId id(routed_.emitted(table));
    // Where the routes or the selection are unknown, any table may seem unrouted.
    if (status == Status::kUnrouted && (!readable_ || !check_unrouted(table, id))) return;
    letter_case_.check(table, id);
    if (deliveries_.size() > 1) check_deliveries();
    for (const Delivery& delivery : deliveries_) check_sink_name(delivery);
  }

  void report_error(const inventory::Failure& failure) {
    Finding finding = finding_of("route_error", failure.error);
    finding.rule = failure.rule;
    finding.table_id = table_;
    finding.place =
        place_for(failure.rule,
                  failure.error.kind == ErrorKind::kInvalidValue ? "sink-table" : "source-table");
    report_(finding);
  }

  // False if the table is unrouted only because its rule is refused.
  bool check_unrouted(std::size_t table, const TableId& id) {
    Finding finding =
        about_table(Severity::kWarning, "unrouted", "matches no rule, and keeps its id");
    if (id.printed() != table_) {
      finding.message.append(" ").append(quote(id.printed()));
      finding.with("emitted_id", id.printed());
    }
    if (specs_.empty()) {
      finding.severity = Severity::kInfo;
      finding.place = source_place(kTablesKey);
      finding.hint = "Add a route block if tables should have other names downstream.";
      report_(finding);
      return true;
    }
    NearRules& near = near_ ? *near_ : near_.emplace(rules_);
    const std::vector<const PatternSet::Member*>& repairs = near.repairs(id);
    for (const PatternSet::Member* repair : repairs) {
      if (rules_.router().rule(repair->rule) == nullptr) return false;
      uses_.note_repair(table, *repair);
    }
    const auto name_nearest = [&](std::size_t rule) -> std::string& {
      finding.with("nearest_rule", rule + 1);
      finding.place = pattern_place(rule);
      finding.hint += fmt::format("The nearest is rule {}, {}. ", rule + 1,
                                  quote(typed_pattern(routed_, rule)));
      return finding.hint;
    };
    const std::optional<std::size_t> unreadable = near.unreadable(id.printed());
    if (!repairs.empty()) {
      const PatternSet::Member& repair = *repairs.front();
      name_nearest(repair.rule)
          .append(fmt::format(R"({} Write "{}".)", repair.cause, repair.typed));
      suggest_value(finding, finding.place, repair.typed);
      if (first_repair_ == nullptr) first_repair_ = &repair;
    } else if (unreadable) {
      finding.severity = Severity::kInfo;
      name_nearest(*unreadable).append("It is refused, so mend it first.");
    } else {
      name_nearest(near.most_alike(id.printed()).value_or(0))
          .append("Widen it, add a rule, or keep the source from selecting the table.");
    }
    report_(finding);
    return !unreadable;
  }

  void check_any_routed(std::size_t selected) {
    if (specs_.empty() || !are_routes_known(rules_) || uses_.any_used()) return;
    Finding finding{
        .code = "nothing_routed",
        .message =
            fmt::format("the source selects {}, and no rule routes any", amount(selected, "table")),
        .hint = "Correct the patterns, or remove the route block if every table is to keep its id.",
        .place = {.block = "route", .blames_key = true}};
    finding.with("tables", selected);
    if (first_repair_ != nullptr) {
      finding.rule = first_repair_->rule;
      finding.place = pattern_place(first_repair_->rule);
      finding.hint = fmt::format(R"({} Write "{}".)", first_repair_->cause, first_repair_->typed);
      suggest_value(finding, finding.place, first_repair_->typed);
    }
    report_(finding);
  }

  void check_deliveries() {
    std::map<std::string_view, std::vector<std::size_t>> rules_by_sink;
    std::vector<std::string_view> sinks;
    std::vector<std::size_t> rules;  // from 1
    for (const Delivery& delivery : deliveries_) {
      poll_interrupt();
      sinks.push_back(routed_.sink(delivery.sink));
      rules.push_back(delivery.rule.value_or(0) + 1);
      rules_by_sink[sinks.back()].push_back(rules.back());
    }
    for (const auto& [sink, senders] : rules_by_sink) {
      if (senders.size() > 1) report_duplicate(sink, senders);
    }
    if (rules_by_sink.size() == 1) return;
    Finding finding =
        about_table(Severity::kInfo, "fan_out", "reaches " + amount(rules_by_sink.size(), "sink"));
    finding.rule = deliveries_[1].rule;
    finding.place = place_for(finding.rule, "source-table");
    finding.hint = "If one is enough, " + one_rule_hint();
    report_(finding.with("rules", rules).with("sinks", sinks));
  }

  std::string one_rule_hint() const {
    return std::string("narrow or remove a rule") +
           (rules_.version().fixed_mode ? "." : ", or set route-mode to FIRST_MATCH.");
  }

  // `senders` count from 1.
  void report_duplicate(std::string_view sink, const std::vector<std::size_t>& senders) {
    Finding finding = about_table(Severity::kWarning, "duplicate_delivery",
                                  fmt::format("reaches {} by rule {} and again by rule {}",
                                              quote(sink), senders[0], senders[1]));
    finding.rule = senders[1] - 1;
    finding.place = pattern_place(senders[1] - 1);
    finding.sink_table = sink;
    finding.hint = "To deliver each change once, " + one_rule_hint();
    report_(finding.with("rules", senders));
  }

  // Once for each sink, with the first table that reaches it.
  void check_sink_name(const Delivery& delivery) {
    if (checked_sinks_[delivery.sink]) return;
    checked_sinks_[delivery.sink] = true;
    const std::optional<Connector>& sink = rules_.document().sink;
    const auto problem =
        connectors::check_sink_name(sink, routed_.sink(delivery.sink), rules_.version());
    if (!problem) return;
    report_({.severity = problem->certain ? Severity::kError : Severity::kWarning,
             .code = "sink_name",
             .rule = delivery.rule,
             .table_id = std::string(table_),
             .sink_table = std::string(routed_.sink(delivery.sink)),
             .message = problem->message,
             .hint = problem->hint,
             .details = Value::object().add("sink_type", Value::string(sink ? sink->type : "")),
             .place = problem->key.empty() ? place_for(delivery.rule, "sink-table")
                                           : sink_place(problem->key)});
  }

  const RoutedTables& routed_;
  const RuleSet& rules_;
  const std::vector<routing::RuleSpec>& specs_;
  const Report& report_;
  RuleUse uses_;
  bool readable_;
  CaseCheck letter_case_;
  std::optional<NearRules> near_;
  const PatternSet::Member* first_repair_ = nullptr;
  std::vector<bool> checked_sinks_;
  // The table that is being checked.
  std::string_view table_;
  std::span<const Delivery> deliveries_;
};

}  // namespace

void check_table_routes(const RoutedTables& routed, const Report& report) {
  RouteCheck(routed, report).run();
}

}  // namespace route_router::checks
