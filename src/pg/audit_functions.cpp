// The functions that return findings, all from the one audit. None raises over bad rules.
#include <optional>
#include <string_view>

#include "audit/audit.h"
#include "audit/checks/all.h"
// PostgreSQL's headers come last.
#include "pg/arguments.h"
#include "pg/rows.h"

namespace route_router::pg {
namespace {

// With `relids`, the rows have a last column for them.
Datum finding_rows(Call& call, const audit::Job& job, const std::optional<Relids>& relids = {},
                   decltype(audit::for_each_finding) find = audit::for_each_finding) {
  Rows rows(call.fcinfo);
  find(job, [&](const Finding& finding) {
    const auto add = [&](const auto&... relid) {
      rows.add(name_of(finding.severity), finding.code.name(),
               finding.rule ? std::optional(*finding.rule + 1) : std::nullopt,
               checks::line_of(finding, job.pipeline.document()), finding.table_id,
               finding.sink_table, finding.message,
               finding.hint.empty() ? std::nullopt : std::optional<std::string_view>(finding.hint),
               finding.details, relid...);
    };
    relids ? add(relids->find(finding.table_id)) : add();
  });
  return Rows::kDone;
}

}  // namespace

SQL_FUNCTION(route_lint) { return finding_rows(call, {call.pipeline({0, 1, 2})}); }

SQL_FUNCTION(route_audit) {
  const OnePipeline given(call);
  return finding_rows(call, {call.pipeline(given.rules), &given.tables}, given.relids());
}

SQL_FUNCTION(route_check) {
  const OnePipeline given(call, read_definitions);
  return finding_rows(call, {call.pipeline(given.rules), &given.tables});
}

SQL_FUNCTION(route_merge_check) {
  const inventory::Inventory tables = read_this_catalog();
  return finding_rows(call, {call.pipeline({0, 1, 2}), &tables}, {}, audit::for_each_merge_finding);
}

SQL_FUNCTION(route_registry) {
  Rows rows(call.fcinfo);
  for (const Code code : Code::all()) {
    rows.add(code.name(), code.severities(), code.summary(), code.help());
  }
  return Rows::kDone;
}

}  // namespace route_router::pg
