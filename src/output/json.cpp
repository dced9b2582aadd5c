// The command's JSON. Its rows have the columns of the SQL functions.

#include <algorithm>

#include "audit/estate/reconciliation.h"
#include "audit/known.h"
#include "output/formats.h"
#include "output/json_object.h"
#include "output/remarks.h"
#include "output/visible.h"
#include "tables/inventory/inventory.h"
#include "tables/inventory/routed_tables.h"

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
  return list == nullptr ? Value()
                         : object({{"count", count_tables(*list)}, {"sha256", list->sha256()}});
}

Value job_inputs_json(const audit::JobResult& result) {
  const audit::Job& job = result.job;
  Value inputs = object(
      {{"pipeline", pipeline_json(job.pipeline)},
       {"old_pipeline", result.is_migration() && job.old ? pipeline_json(*job.old) : Value()},
       {"tables", list_json(job.tables)}});
  if (job.history.empty()) return inputs;
  Value history = Value::array();
  for (const audit::Pipeline& past : job.history) history.items.push_back(pipeline_json(past));
  return inputs.add("history", history);
}

// Several jobs have no one pipeline or list of tables.
Value inputs_json(const audit::Result& result) {
  Value inputs =
      result.jobs.size() == 1
          ? job_inputs_json(result.jobs.front())
          : object({{"pipeline", Value()}, {"old_pipeline", Value()}, {"tables", Value()}});
  inputs.add("existing_sinks", list_json(result.options.existing));
  if (!result.is_estate()) return inputs;
  Value jobs = Value::array();
  for (const audit::JobResult& own : result.jobs) {
    jobs.items.push_back(job_inputs_json(own)
                             .add("job", Value::of(own.job.name))
                             .add("file", Value::of(own.job.file)));
  }
  return inputs.add("jobs", jobs);
}

const char* kind_of(const audit::Result& result) {
  if (result.is_migration()) return "migration";
  const auto has_tables = [](const audit::JobResult& own) { return own.job.tables != nullptr; };
  return std::ranges::any_of(result.jobs, has_tables) ? "audit" : "lint";
}

Value span_json(const ListedFinding& finding, const Location& location) {
  if (location.file == nullptr && !finding.statement) return {};
  return object({{"line", location.begin.line},
                 {"column", location.begin.column},
                 {"end_line", location.end.line},
                 {"end_column", location.end.column}});
}

Value finding_json(const ListedFinding& finding, const audit::Job& job, const Location& location,
                   std::string_view identity) {
  const Advice& advice = *finding.advice;
  return object({{"severity", name_of(finding.severity)},
                 {"code", finding.code.name()},
                 {"rule_no", finding.rule ? rule_number(*finding.rule) : Value()},
                 {"line", finding.line},
                 {"table_id", finding.table_id},
                 {"sink_table", finding.sink_table},
                 {"message", finding.message},
                 {"hint", text_or_null(advice.hint)},
                 {"details", advice.details},
                 {"job", text_or_null(job.name)},
                 {"file", text_or_null(visible(location.path))},
                 {"span", span_json(finding, location)},
                 {"fingerprint", fingerprint_of(identity)}});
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
                {"final_sink", plan.final_sink(step)},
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
  job.for_each_sink(1, [&](const merge::SinkRow& row) { add(to_value(row)); });
}

void add_keys(std::span<const live::KeyOutcome> outcomes, const Add& add) {
  for (const live::KeyOutcome& keys : outcomes) {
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

void add_reconciliation(const audit::Result& result, const Add& add) {
  if (result.reconciliation() == nullptr) return;
  for (const estate::ReconciledSink& sink : *result.reconciliation()) {
    add(object({{"sink_table", sink.sink_table},
                {"state", name_of(sink.state)},
                {"frozen_sources", sink.frozen_sources},
                {"gap_sources", sink.gap_sources},
                {"writers", sink.jobs},
                {"advice", text_or_null(estate::advice_for(sink))}}));
  }
}

// In an estate each row gains its job, which is null for a row on several.
Add with_job(const audit::Result& result, const std::string& name, const Add& add) {
  if (!result.is_estate()) return add;
  return [job = text_or_null(name), &add](Value row) { add(row.add("job", job)); };
}

}  // namespace

void write_json(const audit::Result& result, const Write& write) {
  const audit::Counts& counts = result.counts;
  JsonObject json(write);
  const auto array_of_jobs = [&](const char* name,
                                 void (*add_rows)(const audit::JobResult&, const Add&)) {
    json.array(name, [&](const Add& add) {
      for (const audit::JobResult& job : result.jobs) {
        add_rows(job, with_job(result, job.job.name, add));
      }
    });
  };
  json.member({"kind", kind_of(result)});
  json.member({"verdict", name_of(result.verdict)});
  json.member({"exit_status", result.exit_status});
  json.member({"inputs", inputs_json(result)});
  json.member({"counts", object({{"errors", counts.errors},
                                 {"warnings", counts.warnings},
                                 {"infos", counts.infos},
                                 {"ignored", counts.ignored},
                                 {"moves", counts.moves}})});
  json.array("findings", [&](const Add& add) {
    Locations locations(result);
    audit::ListedIdentities identities(result);
    for (const ListedFinding& finding : result.findings) {
      add(finding_json(finding, result.jobs[finding.job].job, locations.of(finding),
                       identities.next(finding)));
    }
  });
  if (result.options.baseline != nullptr || result.options.new_only) {
    json.member({"baseline", object({{"known", result.known.findings + result.known.moves},
                                     {"gone", result.known.gone}})});
  }
  array_of_jobs("moves", add_moves);
  array_of_jobs("steps", add_steps);
  array_of_jobs("tables", add_tables);
  array_of_jobs("sinks", add_sinks);
  json.array("keys", [&](const Add& add) {
    for (const audit::JobResult& job : result.jobs) {
      if (job.keys) add_keys(*job.keys, with_job(result, job.job.name, add));
    }
    if (result.across) add_keys(result.across->keys, with_job(result, "", add));
  });
  json.array("reconciliation", [&](const Add& add) { add_reconciliation(result, add); });
  json.close();
}

}  // namespace route_router::output
