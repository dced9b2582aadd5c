#include "audit/trace.h"

#include <algorithm>
#include <utility>

#include "audit/checks/support.h"
#include "base/keys.h"
#include "base/text.h"
#include "flink/connectors/sinks.h"
#include "flink/pipeline/transforms.h"
#include "flink/routing/explain.h"
#include "flink/schema/definition.h"
#include "flink/sinks/kafka.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::audit {
namespace {

using connectors::Connector;
using connectors::kExcludeKey;
using connectors::kTablesKey;

// The row, as decided by that option.
TraceRow by_option(TraceRow row, const std::optional<Connector>& connector, std::string_view key) {
  if (!connector || !connector->options.contains(key)) return row;
  row.option = key;
  row.line = checks::line_of_key(connector->keys, key, connector->line);
  return row;
}

// What a sink id is called in the sink's own system, and the option that says so, if one does.
std::pair<std::string, std::string_view> name_and_option_downstream(
    const std::optional<Connector>& sink, std::string_view id) {
  if (!sink || connectors::traits_of(sink).naming != connectors::SinkTraits::Naming::kTopic) {
    return {connectors::downstream_name(sink, id), {}};
  }
  const std::optional<std::string> topic = connectors::kafka_topic(*sink, id).given;
  if (!topic) return {std::string(id), {}};
  return {*topic, sink->option(connectors::kTopicKey).empty() ? connectors::kTopicMappingKey
                                                              : connectors::kTopicKey};
}

// The id that was typed with a typo, in backquotes or without its database.
std::optional<std::string_view> nearest_id(std::string_view typed, Keys ids) {
  const std::string bare = replace_all(trim(typed), "`", "");
  const std::string ending = "." + bare;
  for (const std::string_view id : ids) {
    poll_interrupt();
    if (id == bare || id.ends_with(ending)) return id;
  }
  return nearest_name(bare, ids);
}

// A text in an expression may be the key of a cipher, so the expression is cut before its first
// quote.
std::string shown_expression(const std::optional<std::string>& expression) {
  const std::string_view typed = expression ? trim(*expression) : "";
  const std::size_t text = typed.find_first_of("'\"");
  return quote(text == std::string_view::npos ? std::string(typed)
                                              : std::string(typed.substr(0, text)) + "...");
}

class Tracer {
 public:
  Tracer(const Pipeline& pipeline, const inventory::Inventory& table, routing::Mode mode)
      : rules_(pipeline.rules),
        document_(pipeline.document()),
        id_(table.id(0)),
        routed_(table, rules_, mode) {}

  std::vector<TraceRow> run() {
    const std::string_view emitted = routed_.emitted(0);
    if (emitted.empty()) return {not_read()};
    rows_.push_back(
        by_option({.stage = "selection", .outcome = "read", .result = std::string(emitted)},
                  document_.source, kTablesKey));
    if (const std::optional<std::string> altered = rules_.selection().id_of_rows(emitted)) {
      rows_.back().reason =
          fmt::format("its rows come under the id {}, which the rules may miss", quote(*altered));
    }
    add_transforms(emitted);
    add_routes();
    for (const inventory::Delivery& delivery : routed_.deliveries(0))
      add_downstream(routed_.sink(delivery.sink));
    return std::move(rows_);
  }

 private:
  TraceRow not_read() const {
    if (const inventory::Failure* failure = routed_.failure(0)) {
      return {.stage = "selection", .outcome = "error", .reason = failure->error.message};
    }
    TraceRow row = {.stage = "selection", .outcome = "not read"};
    if (const schema::Kind kind = routed_.tables.kind(0); !is_captured(kind)) {
      row.reason = fmt::format("it is a {}, which no source captures", name_of(kind));
      return row;
    }
    const connectors::Selection& selection = rules_.selection();
    std::string buffer;
    const std::optional<routing::TableId> listed = selection.listed(id_, buffer);
    if (!listed || !document_.source) {
      row.reason = selection.database().empty()
                       ? "the source never reads this database"
                       : "the source reads only the database " + quote(selection.database());
      return selection.database().empty() ? row : by_option(row, document_.source, kTablesKey);
    }
    const bool missed =
        selection.has_list(kTablesKey) && !selection.list_matches(kTablesKey, *listed);
    const std::string_view key = missed ? kTablesKey : kExcludeKey;
    row.reason =
        quote(document_.source->option(key)) + (missed ? " does not match it" : " matches it");
    if (missed) {
      const std::string typed = selection.as_pattern(key, document_.source->option(key));
      const Version reading = selection.reading_of(key);
      if (const auto why = routing::near_miss(typed, {typed, reading}, reading, *listed))
        *row.reason += "; " + *why;
    }
    return by_option(row, document_.source, key);
  }

  void add_transforms(std::string_view emitted) {
    const pipeline::Transforms transforms(document_, rules_.version());
    const auto add = [&](std::uint32_t rule, std::string_view outcome, std::string reason) {
      rows_.push_back({.stage = "transform",
                       .outcome = outcome,
                       .rule_no = rule + 1,
                       .line = document_.transforms[rule].line,
                       .reason = std::move(reason)});
    };
    if (const std::optional<std::uint32_t> refused = transforms.first_refused()) {
      return add(*refused, "error",
                 "this version refuses the transform, so the job does not start");
    }
    pipeline::AppliedRules applied;
    try {
      applied = transforms.apply(transforms.matching(emitted));
    } catch (const pipeline::TransformMatchError& error) {
      return add(error.rule, "error", error.cause);
    }
    for (std::uint32_t rule : applied.matching) {
      const pipeline::Transform& transform = transforms.rules()[rule];
      const bool takes_rows = std::ranges::binary_search(applied.for_rows, rule);
      std::vector<std::string> effects;
      if (transform.projection &&
          (takes_rows || std::ranges::binary_search(applied.for_columns, rule))) {
        effects.push_back("projection " + shown_expression(transform.spec->projection));
      }
      if (transform.filter && takes_rows)
        effects.push_back("filter " + shown_expression(transform.spec->filter));
      if (applied.for_key == rule)
        effects.push_back("key " + quote(join(transform.primary_keys, ", ")));
      if (takes_rows || !effects.empty()) {
        add(rule, "applied", effects.empty() ? "columns, rows and key stay" : join(effects, ", "));
      } else {
        add(rule, "skipped", "it matches, but sets nothing that counts on this version");
      }
    }
    if (!applied.matching.empty()) return;
    rows_.push_back({.stage = "transform", .outcome = "none"});
    if (!document_.is_routing_only) return;
    rows_.back().outcome = "unknown";
    rows_.back().reason = "this rules value was stored without its transforms";
  }

  TraceRow route_row(std::string_view outcome, std::optional<std::uint32_t> rule) const {
    TraceRow row = {.stage = "route", .outcome = outcome};
    if (!rule) return row;
    row.rule_no = *rule + 1;
    row.line = document_.rules[*rule].line;
    row.reason = quote(document_.rules[*rule].source_table.value_or("")) + " matches it";
    return row;
  }

  void add_routes() {
    if (const inventory::Failure* failure = routed_.failure(0)) {
      rows_.emplace_back(route_row("error", failure->rule)).reason = failure->error.message;
    }
    for (const inventory::Delivery& delivery : routed_.deliveries(0)) {
      TraceRow& row =
          rows_.emplace_back(route_row(delivery.rule ? "routed" : "unrouted", delivery.rule));
      row.result = routed_.sink(delivery.sink);
      if (delivery.rule) continue;
      checks::check_inventory(routed_, [&](const Finding& finding) {
        if (finding.code == "unrouted") row.reason = "no rule matches it. " + finding.hint;
      });
    }
  }

  void add_downstream(std::string_view sink) {
    const auto [name, option] = name_and_option_downstream(document_.sink, sink);
    TraceRow row = {.stage = "downstream", .outcome = "written", .result = name};
    if (const auto problem = check_sink_name(document_.sink, sink, rules_.version())) {
      if (problem->certain) row.outcome = "error";
      row.reason = problem->message;
    }
    rows_.push_back(by_option(std::move(row), document_.sink, option));
  }

  const pipeline::RuleSet& rules_;
  const pipeline::Document& document_;
  std::string_view id_;
  inventory::RoutedTables routed_;
  std::vector<TraceRow> rows_;
};

}  // namespace

std::vector<TraceRow> trace(const Job& job, std::string_view table_id) {
  const Pipeline& pipeline = job.pipeline;
  if (pipeline.refusal || !pipeline.mode) {
    return {{.stage = pipeline.rules.selection().faults().empty() ? "route" : "selection",
             .outcome = "error",
             .reason =
                 "the job does not start: " + (pipeline.refusal ? pipeline.refusal->message : "")}};
  }
  if (trim(table_id).empty()) throw Error(ErrorKind::kInvalidValue, "the table id is blank");
  const std::optional<std::size_t> known =
      job.tables != nullptr ? job.tables->find(table_id) : std::nullopt;
  inventory::InventoryBuilder builder;
  builder.add({std::string(table_id), known ? job.tables->kind(*known) : schema::Kind::kTable});
  const inventory::Inventory table = std::move(builder).finish();
  std::vector<TraceRow> rows = Tracer(pipeline, table, *pipeline.mode).run();
  const auto remark = [&reason = rows.front().reason](const std::string& text) {
    reason = (reason ? *reason + "; " : "") + text;
  };
  if (!known && !contains(table_id, ".")) remark("the id lacks a database, as in shop.orders");
  if (job.tables != nullptr && !known) {
    const std::optional<std::string_view> meant = nearest_id(table_id, job.tables->ids());
    remark("the inventory has no such table" + (meant ? ", but has " + quote(*meant) : ""));
  }
  return rows;
}

std::vector<Writer> who_writes(const Job& job, std::string_view sink) {
  const Pipeline& pipeline = job.pipeline;
  if (pipeline.refusal) throw Error(*pipeline.refusal);
  if (job.tables == nullptr || !pipeline.mode) {
    throw Error(ErrorKind::kInvalidValue,
                "who writes a sink depends on the tables, and none were given");
  }
  const pipeline::Document& document = pipeline.document();
  const inventory::RoutedTables routed(*job.tables, pipeline.rules, *pipeline.mode);
  const std::string key = connectors::downstream_key(document.sink, sink);
  std::vector<bool> is_asked(routed.sinks().size());
  for (std::size_t number = 0; number < is_asked.size(); ++number) {
    poll_interrupt();
    is_asked[number] = connectors::downstream_key(document.sink, routed.sink(number)) == key ||
                       name_and_option_downstream(document.sink, routed.sink(number)).first == sink;
  }
  std::vector<Writer> writers;
  for (std::size_t table = 0; table < routed.size(); ++table) {
    for (const auto& [own, number, rule] : routed.deliveries(table)) {
      if (!is_asked[number]) continue;
      writers.push_back(
          {job.tables->id(table), rule ? std::optional<std::size_t>(*rule + 1) : std::nullopt,
           rule ? document.rules[*rule].line : std::nullopt, std::string(routed.sink(number))});
    }
  }
  return writers;
}

std::optional<std::string> nearest_sink(const Job& job, std::string_view sink) {
  if (job.tables == nullptr || !job.pipeline.mode) return std::nullopt;
  const inventory::RoutedTables routed(*job.tables, job.pipeline.rules, *job.pipeline.mode);
  std::vector<std::string_view> sinks(routed.sinks().size());
  for (std::size_t number = 0; number < sinks.size(); ++number) sinks[number] = routed.sink(number);
  return std::optional<std::string>(nearest_id(sink, sinks));
}

}  // namespace route_router::audit
