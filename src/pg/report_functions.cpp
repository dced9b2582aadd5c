// The two Markdown reports, the runbook, and the trace of one table.
#include <optional>
#include <set>
#include <string>

#include "audit/audit.h"
#include "audit/trace.h"
#include "base/text.h"
#include "output/formats.h"
// PostgreSQL's headers come last.
#include "pg/arguments.h"
#include "pg/rows.h"

namespace route_router::pg {
namespace {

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

// The arguments that route_migration_report and route_migration_runbook share.
struct MigrationArguments : TwoPipelines {
  explicit MigrationArguments(Call& call)
      : TwoPipelines(call),
        job{call.pipeline(new_rules), &tables, call.pipeline(old_rules)},
        options{.ignored = ignored_codes(call, 8),
                .existing = existing.size() > 0 ? &existing : nullptr} {}

  audit::Job job;
  audit::Options options;
};

}  // namespace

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
