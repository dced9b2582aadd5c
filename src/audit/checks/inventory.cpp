#include "audit/checks/inventory.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "audit/checks/letter_case.h"
#include "audit/checks/missed_shards.h"
#include "audit/checks/near_rules.h"
#include "audit/checks/places.h"
#include "audit/checks/rule_use.h"
#include "audit/checks/selectors.h"
#include "audit/checks/source_limits.h"
#include "base/text.h"
#include "flink/connectors/sink_facts.h"
#include "flink/pipeline/placement.h"

namespace route_router::checks {
namespace {

using inventory::Delivery;
using pipeline::Status;
using routing::TableId;

constexpr std::size_t kUsualTextBytes = 200;

class InventoryCheck {
 public:
  InventoryCheck(const inventory::RoutedTables& routed, const Report& report)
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
    if (selected == 0) return report_(nothing_selected(routed_));
    for (std::size_t rule = 0; rule < specs_.size(); ++rule) {
      poll_interrupt();
      if (const std::optional<Finding> finding = uses_.unused(rule)) report_(*finding);
    }
    check_any_routed(selected);
    check_selectors(routed_, report_);
    check_missed_shards(routed_, report_);
    check_altered_ids(routed_, report_);
    check_later_tables(routed_, report_);
  }

 private:
  // The rule's `key`; for a table that no rule routes, the option that selects it.
  static Place place_for(std::optional<std::size_t> rule, std::string_view key) {
    return rule ? rule_place(*rule, key) : source_place(connectors::kTablesKey);
  }

  Finding about_table(Severity severity, Code code, std::string_view what) const {
    Finding finding{.severity = severity, .code = code, .table_id = std::string(table_)};
    finding.message.reserve(kUsualTextBytes);
    finding.hint.reserve(kUsualTextBytes);
    finding.message.append("table ").append(quote(table_)).append(" ").append(what);
    return finding;
  }

  std::string_view pattern_of(std::size_t rule) const {
    const std::optional<std::string>& typed = specs_[rule].source_table;
    return typed ? *typed : std::string_view();
  }

  void check_table(std::size_t table) {
    const Status status = routed_.status(table);
    if (status == Status::kExcluded) return;
    if (status == Status::kError) return report_error(*routed_.failure(table));
    const TableId id(routed_.emitted(table));
    // Where the routes or the selection are unknown, any table may seem unrouted.
    if (status == Status::kUnrouted && (!readable_ || !check_unrouted(id))) return;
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
  bool check_unrouted(const TableId& id) {
    Finding finding =
        about_table(Severity::kWarning, "unrouted", "matches no rule, and keeps its id");
    if (id.printed() != table_) {
      finding.message.append(" ").append(quote(id.printed()));
      finding.details.add("emitted_id", Value::string(std::string(id.printed())));
    }
    if (specs_.empty()) {
      finding.severity = Severity::kInfo;
      finding.place = source_place(connectors::kTablesKey);
      finding.hint = "Add a route block if tables should have other names downstream.";
      report_(finding);
      return true;
    }
    NearRules& near = near_ ? *near_ : near_.emplace(rules_);
    const std::vector<const PatternSet::Member*>& repairs = near.repairs(id);
    for (const PatternSet::Member* repair : repairs) {
      if (rules_.router().rule(repair->rule) == nullptr) return false;
      uses_.note_repair(table_, *repair);
    }
    const auto name_nearest = [&](std::size_t rule) -> std::string& {
      finding.details.add("nearest_rule", rule_number(rule));
      finding.place = pattern_place(rule);
      return finding.hint.append("The nearest is rule ")
          .append(std::to_string(rule + 1))
          .append(", ")
          .append(quote(pattern_of(rule)))
          .append(". ");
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
    if (specs_.empty() || !readable_ || !rules_.router().faults().empty() || uses_.any_used())
      return;
    Finding finding{
        .code = "nothing_routed",
        .message =
            fmt::format("the source selects {}, and no rule routes any", amount(selected, "table")),
        .hint = "Correct the patterns, or remove the route block if every table is to keep its id.",
        .place = {.block = "route", .blames_key = true}};
    finding.details.add("tables", Value::of(selected));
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
    Value sinks = Value::array();
    Value rules = Value::array();
    for (const Delivery& delivery : deliveries_) {
      poll_interrupt();
      rules_by_sink[routed_.sink(delivery.sink)].push_back(delivery.rule.value_or(0));
      sinks.items.push_back(Value::of(routed_.sink(delivery.sink)));
      rules.items.push_back(rule_number(delivery.rule.value_or(0)));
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
    finding.details.add("rules", std::move(rules)).add("sinks", std::move(sinks));
    report_(finding);
  }

  std::string one_rule_hint() const {
    return std::string("narrow or remove a rule") +
           (rules_.version().fixed_mode ? "." : ", or set route-mode to FIRST_MATCH.");
  }

  void report_duplicate(std::string_view sink, const std::vector<std::size_t>& senders) {
    Finding finding = about_table(Severity::kWarning, "duplicate_delivery",
                                  fmt::format("reaches {} by rule {} and again by rule {}",
                                              quote(sink), senders[0] + 1, senders[1] + 1));
    finding.rule = senders[1];
    finding.place = pattern_place(senders[1]);
    finding.sink_table = sink;
    finding.hint = "To deliver each change once, " + one_rule_hint();
    Value rules = Value::array();
    for (std::size_t rule : senders) rules.items.push_back(rule_number(rule));
    finding.details.add("rules", std::move(rules));
    report_(finding);
  }

  // Once for each sink, with the first table that reaches it.
  void check_sink_name(const Delivery& delivery) {
    if (checked_sinks_[delivery.sink]) return;
    checked_sinks_[delivery.sink] = true;
    const std::optional<connectors::Connector>& sink = rules_.document().sink;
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

  const inventory::RoutedTables& routed_;
  const pipeline::RuleSet& rules_;
  const std::vector<routing::RuleSpec>& specs_;
  const Report& report_;
  RuleUse uses_;
  bool readable_;
  CaseCheck letter_case_;
  std::optional<NearRules> near_;
  const PatternSet::Member* first_repair_ = nullptr;
  std::vector<bool> checked_sinks_;
  // The table at hand.
  std::string_view table_;
  std::span<const Delivery> deliveries_;
};

}  // namespace

void check_inventory(const inventory::RoutedTables& routed, const Report& report) {
  InventoryCheck(routed, report).run();
}

}  // namespace route_router::checks
