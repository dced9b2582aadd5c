// The findings of several jobs, and the state of their sinks.
#include <optional>
#include <string>
#include <utility>

#include "audit/audit.h"
#include "audit/estate/stale_sinks.h"
#include "audit/jobs_json.h"
// PostgreSQL's headers come last.
#include "pg/call.h"
#include "pg/definitions.h"
#include "pg/rows.h"

namespace route_router::pg {
namespace {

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

std::optional<std::string_view> null_if_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional<std::string_view>(text);
}

}  // namespace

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

}  // namespace route_router::pg
