// The findings on migration files, each at the statement that causes it.
#include <algorithm>
#include <string>
#include <vector>

#include "audit/checks/all.h"
#include "audit/worsening.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::audit {
namespace {

using inventory::TableHistory;
using inventory::TableStep;

// A statement that was not read is only an info if its table has nothing to do with the job.
Finding finding_of_doubt(const inventory::StatementDoubt& doubt, const Pipeline& pipeline) {
  Finding finding = checks::not_checked("statement", doubt.message, doubt.hint);
  if (doubt.is_unread && (!doubt.table_id || may_concern(pipeline, *doubt.table_id))) {
    finding.severity = Severity::kWarning;
    finding.code = "unread_statement";
    finding.details = Value::object();
  }
  finding.table_id = doubt.table_id;
  finding.statement = doubt.statement;
  return finding;
}

bool changes_column(const TableStep& step, std::string_view name) {
  const auto in = [&](const schema::Shape& shape) -> std::optional<schema::Column> {
    const auto found = std::ranges::find(shape.columns, name, &schema::Column::name);
    return found == shape.columns.end() ? std::nullopt : std::optional(*found);
  };
  return in(*step.old_shape) != in(*step.shape);
}

// Whether the step alters the part of the table that the finding is about.
bool bears_on(const TableStep& step, const Finding& finding) {
  if (step.old_shape == nullptr || step.shape == nullptr) return false;
  const auto is_changed = [&](std::string_view name) { return changes_column(step, name); };
  if (const Value* column = finding.details.find("column")) return is_changed(column->text);
  if (const Value* columns = finding.details.find("columns");
      columns != nullptr && columns->is_object()) {
    return std::ranges::any_of(columns->keys, is_changed);
  }
  if (finding.code == "source_not_ready" && step.old_shape->logging != step.shape->logging)
    return true;
  const bool is_on_key = finding.code == "no_primary_key" || finding.code == "merge_key" ||
                         finding.code == "key_collision" || finding.code == "source_not_ready";
  return is_on_key && (step.old_shape->primary_key != step.shape->primary_key ||
                       step.old_shape->unique_key != step.shape->unique_key ||
                       step.old_shape->other_keys != step.shape->other_keys);
}

// The last step that bears on the finding; or else the last that names the table, or alters it.
const TableStep& step_to_blame(const TableHistory& table, const Finding& finding) {
  const TableStep* named = nullptr;
  const TableStep* altered = nullptr;
  for (auto at = table.steps.rbegin(); at != table.steps.rend(); ++at) {
    const TableStep* step = *at;
    poll_interrupt();
    if (bears_on(*step, finding)) return *step;
    if (named == nullptr && step->old_id != step->id) named = step;
    if (altered == nullptr && step->old_shape != step->shape) altered = step;
  }
  return named != nullptr ? *named : altered != nullptr ? *altered : *table.steps.back();
}

}  // namespace

void check_change(const Pipeline& pipeline, const inventory::AppliedChange& change,
                  const Report& report) {
  const Report at_statement = [&](Finding finding) {
    finding.line = change.statements[finding.statement.value()].line;
    if (finding.code == "unread_statement") finding.with("line", finding.line);
    report(finding);
  };
  if (const auto& unread = change.before->unread; !unread.empty()) {
    report(checks::not_checked("tables", "in the file of tables, " + describe(unread.front()),
                               "Correct the file of tables, or dump the database again."));
  }
  for (const inventory::StatementDoubt& doubt : change.doubts) {
    poll_interrupt();
    at_statement(finding_of_doubt(doubt, pipeline));
  }
  checks::check_schema_changes(pipeline.rules, pipeline.mode.value(), change, at_statement);

  std::vector<ChangedTable> tables;
  tables.reserve(change.tables.size());
  for (const TableHistory& table : change.tables)
    tables.push_back({table.first_id(), table.last_id()});
  for_each_worsening(pipeline, {*change.before, change.after, tables}, {},
                     [&](Finding finding, std::size_t cause) {
                       finding.statement = step_to_blame(change.tables[cause], finding).statement;
                       at_statement(finding);
                     });
}

}  // namespace route_router::audit
