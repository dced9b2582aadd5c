// The command's JSON. Its rows have the columns of the SQL functions.
#include "inventory/plan_rows.h"
#include "merge/sink.h"
#include "output/formats.h"
#include "output/json_object.h"

namespace route_router::output {
namespace {

using Add = std::function<void(const Value&)>;

Value pipeline_json(const audit::Pipeline& pipeline) {
  return object({{"version", pipeline.version},
                 {"mode", pipeline.mode ? Value::of(name_of(*pipeline.mode)) : Value()},
                 {"rules", pipeline.document().rules.size()},
                 {"sha256", pipeline.sha256}});
}

Value list_json(const inventory::Inventory* list) {
  return list == nullptr ? Value() : object({{"count", list->size()}, {"sha256", list->sha256()}});
}

Value inputs_json(const audit::JobResult& result, const audit::Options& options) {
  const audit::Job& job = result.job;
  return object(
      {{"pipeline", pipeline_json(job.pipeline)},
       {"old_pipeline", result.is_migration() && job.old ? pipeline_json(*job.old) : Value()},
       {"tables", list_json(job.tables)},
       {"existing_sinks", list_json(options.existing)}});
}

Value finding_json(const ListedFinding& finding) {
  const Advice& advice = *finding.advice;
  return object({{"severity", name_of(finding.severity)},
                 {"code", finding.code.name()},
                 {"rule_no", finding.rule ? rule_number(*finding.rule) : Value()},
                 {"line", finding.line},
                 {"table_id", finding.table_id},
                 {"sink_table", finding.sink_table},
                 {"message", finding.message},
                 {"hint", advice.hint.empty() ? Value() : Value::of(advice.hint)},
                 {"details", advice.details}});
}

void add_moves(const audit::JobResult& job, const Add& add) {
  if (!job.migration) return;
  const migration::Change& change = job.migration->change;
  for (const auto& [table, causes] : job.migration->moves) {
    add(object({{"source_table", change.after.tables.id(table)},
                {"old_sinks", migration::sinks_of(change.before, table)},
                {"new_sinks", migration::sinks_of(change.after, table)},
                {"causes", migration::names_of(causes)},
                {"error", change.error(table)}}));
  }
}

void add_steps(const audit::JobResult& job, const Add& add) {
  if (!job.migration) return;
  const migration::Plan& plan = job.migration->plan;
  std::size_t step_number = 0;
  for (const migration::Step& step : plan.steps()) {
    add(object({{"step", ++step_number},
                {"action", name_of(step.action)},
                {"old_sink", step.old_sink},
                {"new_sink", step.new_sink},
                {"source_tables", plan.source_tables(step)},
                {"statement", plan.statement(step)},
                {"undo", plan.undo(step)},
                {"note", plan.note(step)},
                {"final_sink", step.final_sink},
                {"stale_data", step.stale_data},
                {"savepoint_ok", step.savepoint_ok}}));
  }
}

void add_tables(const audit::JobResult& job, const Add& add) {
  if (job.routing() == nullptr) return;
  for_each_plan_row(*job.routing(), [&](const inventory::PlanRow& row) {
    add(object({{"source_table", row.source_table},
                {"status", row.status},
                {"rule_no", row.rule_no},
                {"sink_table", row.sink_table},
                {"description", row.description},
                {"error", row.error}}));
  });
}

void add_sinks(const audit::JobResult& job, const Add& add) {
  if (!job.has_sinks()) return;
  for_each_sink(*job.transformed, 1, [&](const merge::SinkRow& row) { add(to_value(row)); });
}

void add_keys(const audit::JobResult& job, const Add& add) {
  if (!job.keys) return;
  for (const live::KeyOutcome& keys : *job.keys) {
    add(object({{"sink_table", keys.sink_table},
                {"result", name_of(keys.result)},
                {"lost_rows", keys.lost_rows},
                {"compared_rows", keys.compared_rows},
                {"key", keys.key.empty() ? Value() : Value::of(keys.key)},
                {"table_id", keys.table_id},
                {"other_table", keys.other_table},
                {"example_key", keys.example_key},
                {"reason", keys.reason}}));
  }
}

}  // namespace

void write_json(const audit::Result& result, const Write& write) {
  const audit::JobResult& first = result.jobs.front();
  const audit::Counts& counts = result.counts;
  JsonObject json(write);
  const auto array_of_jobs = [&](const char* name,
                                 void (*add_rows)(const audit::JobResult&, const Add&)) {
    json.array(name, [&](const Add& add) {
      for (const audit::JobResult& job : result.jobs) add_rows(job, add);
    });
  };
  json.member({"kind", first.job.tables == nullptr ? "lint"
                       : first.is_migration()      ? "migration"
                                                   : "audit"});
  json.member({"exit_status", result.exit_status});
  json.member({"inputs", inputs_json(first, result.options)});
  json.member({"counts", object({{"errors", counts.errors},
                                 {"warnings", counts.warnings},
                                 {"infos", counts.infos},
                                 {"ignored", counts.ignored},
                                 {"moves", counts.moves}})});
  json.array("findings", [&](const Add& add) {
    for (const ListedFinding& finding : result.findings) add(finding_json(finding));
  });
  array_of_jobs("moves", add_moves);
  array_of_jobs("steps", add_steps);
  array_of_jobs("tables", add_tables);
  array_of_jobs("sinks", add_sinks);
  array_of_jobs("keys", add_keys);
  json.close();
}

}  // namespace route_router::output
