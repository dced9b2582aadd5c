// The two Markdown reports, and the trace of one table.
#include <optional>
#include <set>
#include <string>

#include "audit/audit.h"
#include "audit/trace.h"
#include "base/text.h"
#include "output/formats.h"
// PostgreSQL's headers come last.
#include "pg/call.h"
#include "pg/rows.h"

namespace route_router::pg {
namespace {

audit::Pipeline pipeline_argument(Call& call, RuleArguments arguments) {
  const pipeline::RuleSet& rules = call.lenient_rules(arguments);
  return {rules, routing::parse_mode_argument(call.text(arguments.mode)),
          call.text(arguments.version)};
}

std::set<Code> ignored_codes(Datum array) {
  std::set<Code> codes;
  for (std::string_view name : read_text_array(array)) {
    poll_interrupt();
    if (const std::optional<Code> code = Code::find(name)) {
      codes.insert(*code);
    } else if (!trim(name).empty()) {
      const std::string shown(from_utf8(quote(name)));
      pg_call([&] {
        ereport(WARNING, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("unknown code %s in ignored_codes", shown.c_str()),
                errhint("The view route_finding_codes lists the codes."));
      });
    }
  }
  return codes;
}

Datum report_datum(const audit::Job& job, const audit::Options& options) {
  return text_datum(output::markdown_report(audit::run({&job, 1}, options)));
}

}  // namespace

SQL_FUNCTION(route_report) {
  const inventory::Inventory tables = call.tables(0);
  return report_datum({pipeline_argument(call, {.rules = 1, .mode = 2, .version = 3}), &tables},
                      {.ignored = ignored_codes(call.datum(4))});
}

SQL_FUNCTION(route_migration_report) {
  const inventory::Inventory tables = call.tables(0);
  const inventory::Inventory existing = call.tables(7);
  return report_datum({pipeline_argument(call, {.rules = 2, .mode = 6, .version = 4}), &tables,
                       pipeline_argument(call, {.rules = 1, .mode = 5, .version = 3})},
                      {.ignored = ignored_codes(call.datum(8)),
                       .existing = existing.size() > 0 ? &existing : nullptr});
}

SQL_FUNCTION(route_trace) {
  const audit::Job job = {pipeline_argument(call, {.rules = 1, .mode = 2, .version = 3})};
  Rows rows(call.fcinfo);
  for (const audit::TraceRow& row : audit::trace(job, call.text(0))) {
    rows.add(row.stage, row.outcome, row.option, row.rule_no, row.line, row.result, row.reason);
  }
  return Rows::kDone;
}

}  // namespace route_router::pg
