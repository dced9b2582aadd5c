// The command's CSV: a row for each finding, and then one for each table that moves.

#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "output/formats.h"
#include "output/remarks.h"

namespace route_router::output {
namespace {

// Whether a spreadsheet would read a formula, a number or a date, or drop the first character.
bool needs_apostrophe(std::string_view cell) {
  if (cell.find_first_of("\t\r'") == 0) return true;
  cell.remove_prefix(std::min(cell.find_first_not_of(" \t\n\v\f\r"), cell.size()));
  if (cell.find_first_of("-=+@") == 0) return true;
  if (cell.find_first_of(".(") == 0) cell.remove_prefix(1);
  return !cell.empty() && is_digit(cell.front()) &&
         cell.find_first_not_of("-+0123456789.,:/%eE )") == std::string_view::npos;
}

std::string text_cell(std::optional<std::string_view> text) {
  if (!text) return "";
  return (needs_apostrophe(*text) ? "\"'" : "\"") + replace_all(*text, "\"", "\"\"") + "\"";
}

std::string list_cell(const std::optional<std::vector<std::string_view>>& items) {
  return items ? text_cell(join({items->begin(), items->end()}, ", ")) : "";
}

}  // namespace

void write_csv(const audit::Result& result, const Write& write) {
  // An estate has two more columns, and a change one. The heading has no job.
  const auto row = [&](const audit::Job* job, std::string_view file,
                       std::vector<std::string> cells) {
    if (result.is_estate()) cells.push_back(job == nullptr ? "job" : text_cell(job->name));
    if (result.is_estate() || result.jobs.front().job.change != nullptr) {
      cells.push_back(job == nullptr ? "file" : text_cell(file));
    }
    write(join(cells, ",") + "\n");
  };
  row(nullptr, "",
      {"severity", "code", "rule_no", "line", "table_id", "sink_table", "message", "hint",
       "old_sinks", "new_sinks", "causes"});
  for (const ListedFinding& finding : result.findings) {
    const std::string& hint = finding.advice->hint;
    row(&result.jobs[finding.job].job, file_of(finding, result),
        {std::string(name_of(finding.severity)), std::string(finding.code.name()),
         finding.rule ? std::to_string(*finding.rule + 1) : "",
         finding.line ? std::to_string(*finding.line) : "", text_cell(finding.table_id),
         text_cell(finding.sink_table), text_cell(finding.message),
         hint.empty() ? "" : text_cell(hint), "", "", ""});
  }
  for (const audit::JobResult& job : result.jobs) {
    if (!job.migration || !result.warns_of_moves()) continue;
    const migration::Change& change = job.migration->change;
    for (const auto& [table, causes] : job.migration->moves) {
      row(&job.job, job.job.file,
          {"warning", "table_moves", "", "", text_cell(change.after.tables.id(table)), "",
           text_cell(change.error(table).value_or("the table changes its sinks")), "",
           list_cell(migration::sinks_of(change.before, table)),
           list_cell(migration::sinks_of(change.after, table)),
           list_cell(migration::names_of(causes))});
    }
  }
}

}  // namespace route_router::output
