// The functions that give findings and reports, all from the one audit.
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "audit/audit.h"
#include "audit/checks/all.h"
#include "audit/estate/reconciliation.h"
#include "audit/job.h"
#include "audit/trace.h"
#include "base/text.h"
#include "output/formats.h"
// PostgreSQL's headers come last.
#include "pg/arguments.h"
#include "pg/call.h"
#include "pg/datum.h"
#include "pg/rows.h"
#include "pg/stored_pipelines.h"

extern "C" {
#include <utils/acl.h>
#include <utils/snapmgr.h>
}

namespace route_router::pg {
namespace {

std::optional<std::string_view> null_if_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional<std::string_view>(text);
}

// The columns of a finding, after `first` if a function has more. With `relids` there is a last
// one.
template <typename... First>
void add_finding(Rows& rows, const audit::Job& job, const Finding& finding,
                 const std::optional<Relids>& relids, const First&... first) {
  const auto add = [&](const auto&... relid) {
    rows.add(first..., name_of(finding.severity), finding.code.name(),
             finding.rule ? std::optional(*finding.rule + 1) : std::nullopt,
             checks::line_of(finding, job.pipeline.document()), finding.table_id,
             finding.sink_table, finding.message, null_if_empty(finding.hint), finding.details,
             relid...);
  };
  relids ? add(relids->find(finding.table_id)) : add();
}

Datum finding_rows(Call& call, const audit::Job& job, const std::optional<Relids>& relids = {}) {
  Rows rows(call.fcinfo);
  audit::for_each_finding(job,
                          [&](const Finding& finding) { add_finding(rows, job, finding, relids); });
  return Rows::kDone;
}

inventory::Inventory ids_and_definitions(const Call& call) {
  const inventory::Inventory defined = read_definitions(call.datum(4));
  if (defined.size() == 0) return call.tables(0);
  inventory::InventoryBuilder builder;
  const inventory::Inventory named = call.tables(0);
  for (const std::string_view id : named.ids()) builder.add({std::string(id)});
  for (std::size_t table = 0; table < defined.size(); ++table) {
    builder.add(defined.definition(table));
  }
  return std::move(builder).finish();
}

// These rules are not cached, but may take as much memory as those that are.
Value jobs_argument(const Call& call) {
  check_document_size(call.datum(1), "jobs are");
  meter_ceiling = cache.limit() + kMaxCompiledBytes;
  return read_json(call.datum(1));
}

// Both functions have the same.
struct EstateArguments {
  explicit EstateArguments(const Call& call)
      : tables(ids_and_definitions(call)),
        existing(call.tables(3)),
        json(jobs_argument(call)),
        given(json, tables, call.text(2)),
        options{.existing = existing.size() > 0 ? &existing : nullptr,
                .existing_extent = migration::Extent::kComplete} {}

  inventory::Inventory tables;
  inventory::Inventory existing;
  Value json;
  audit::JobsFromJson given;
  audit::Options options;
};

constexpr std::size_t kMaxRunbookBytes = std::size_t{256} << 20;

// The forms on this database lack that argument.
std::set<Code> ignored_codes(const Call& call, int argument) {
  std::set<Code> codes;
  if (argument >= call.fcinfo->nargs) return codes;
  for (std::string_view name : read_text_array(call.datum(argument))) {
    poll_interrupt();
    if (const std::optional<Code> code = Code::find(name)) {
      codes.insert(*code);
    } else if (!trim(name).empty()) {
      tell_client(WARNING, ERRCODE_INVALID_PARAMETER_VALUE,
                  fmt::format("unknown code {} in ignored_codes", quote(name)),
                  "The view route_finding_codes lists the codes.");
    }
  }
  return codes;
}

Datum report_datum(const audit::Job& job, const audit::Options& options) {
  return text_datum(output::markdown_report(audit::run({&job, 1}, options)));
}

// The arguments that route_migration_report and route_migration_runbook share.
struct MigrationArguments : TwoPipelines {
  explicit MigrationArguments(Call& call)
      : TwoPipelines(call),
        job{call.pipeline(new_rules), &tables, call.pipeline(old_rules)},
        options{.ignored = ignored_codes(call, 8),
                .existing = existing.size() > 0 ? &existing : nullptr} {
    if (is_this_database) job.source = &database;
  }

  ThisDatabase database;
  audit::Job job;
  audit::Options options;
};

}  // namespace

SQL_FUNCTION(route_lint) { return finding_rows(call, {call.pipeline({0, 1, 2})}); }

SQL_FUNCTION(route_audit) {
  const OnePipeline given(call);
  return finding_rows(call, {call.pipeline(given.rules), &given.tables}, given.relids);
}

SQL_FUNCTION(route_check) {
  const OnePipeline given(call, read_definitions);
  return finding_rows(call, {call.pipeline(given.rules), &given.tables});
}

SQL_FUNCTION(route_merge_check) {
  const inventory::Inventory tables = read_this_catalog();
  const audit::Job job = {call.pipeline({0, 1, 2}), &tables};
  Rows rows(call.fcinfo);
  audit::for_each_merge_finding(
      job, [&](const Finding& finding) { add_finding(rows, job, finding, {}); });
  return Rows::kDone;
}

SQL_FUNCTION(route_findings) {
  Rows rows(call.fcinfo);
  const Oid table = pipelines_table();
  if (table == InvalidOid) return Rows::kDone;
  if (!may_read_pipelines(table)) {
    pg_call([] { aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_TABLE, "pipelines"); });
  }
  std::optional<Relids> relids;
  const inventory::Inventory tables = read_this_catalog(&relids.emplace());
  for (const StoredPipeline& stored : read_pipelines(table, GetActiveSnapshot())) {
    const CompiledPipeline compiled(stored.rules);
    const audit::Job job = {compiled.pipeline, &tables};
    if (stored.level != StoredPipeline::Level::kOff && !is_guard_on()) {
      const Finding finding = checks::not_checked(
          "guard", "changes of schema are not guarded, as the event trigger is missing or disabled",
          "As a superuser, call route_guard again, or enable the event trigger "
          "route_router_guard.",
          {}, Severity::kWarning);
      add_finding(rows, job, finding, relids, stored.name);
    }
    audit::for_each_finding(job, [&](const Finding& finding) {
      if (stored.ignored.contains(finding.code) && job.pipeline.can_leave_out(finding.severity))
        return;
      add_finding(rows, job, finding, relids, stored.name);
    });
  }
  return Rows::kDone;
}

SQL_FUNCTION(route_registry) {
  Rows rows(call.fcinfo);
  for (const Code code : Code::all()) {
    rows.add(code.name(), code.severities(), code.summary(), code.help());
  }
  return Rows::kDone;
}

SQL_FUNCTION(route_jobs_audit) {
  const EstateArguments arguments(call);
  const audit::Result result = audit::run(arguments.given.jobs(), arguments.options);
  Rows rows(call.fcinfo);
  for (const ListedFinding& finding : result.findings) {
    rows.add(result.jobs[finding.job].job.name, name_of(finding.severity), finding.code.name(),
             finding.rule ? std::optional(*finding.rule + 1) : std::nullopt, finding.line,
             finding.table_id, finding.sink_table, finding.message,
             null_if_empty(finding.advice->hint), finding.advice->details);
  }
  return Rows::kDone;
}

SQL_FUNCTION(route_reconcile) {
  const EstateArguments arguments(call);
  const audit::Result result = audit::reconcile(arguments.given.jobs(), arguments.options);
  Rows rows(call.fcinfo);
  for (const estate::ReconciledSink& sink : *result.reconciliation()) {
    rows.add(sink.sink_table, name_of(sink.state), sink.frozen_sources, sink.gap_sources, sink.jobs,
             null_if_empty(estate::advice_for(sink)));
  }
  return Rows::kDone;
}

SQL_FUNCTION(route_report) {
  const OnePipeline given(call);
  return report_datum({call.pipeline(given.rules), &given.tables},
                      {.ignored = ignored_codes(call, 4)});
}

SQL_FUNCTION(route_migration_report) {
  const MigrationArguments arguments(call);
  return report_datum(arguments.job, arguments.options);
}

SQL_FUNCTION(route_migration_runbook) {
  MigrationArguments arguments(call);
  if (!arguments.is_this_database && DatumGetBool(call.datum(9))) {
    arguments.options.existing_extent = migration::Extent::kComplete;
  }
  std::string text;
  output::write_runbook(audit::run({&arguments.job, 1}, arguments.options),
                        [&](std::string_view piece) {
                          text += piece;
                          if (text.size() <= kMaxRunbookBytes) return;
                          throw Error(ErrorKind::kLimit, "the runbook is larger than 256 MB",
                                      "Use route-audit --format runbook, which has no limit.");
                        });
  return text_datum(text);
}

SQL_FUNCTION(route_trace) {
  const audit::Job job = {call.pipeline({.rules = 1, .mode = 2, .version = 3})};
  Rows rows(call.fcinfo);
  for (const audit::TraceRow& row : audit::trace(job, call.text(0))) {
    rows.add(row.stage, row.outcome, row.option, row.rule_no, row.line, row.result, row.reason);
  }
  return Rows::kDone;
}

}  // namespace route_router::pg
