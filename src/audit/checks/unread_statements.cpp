#include "audit/checks/unread_statements.h"

#include <string>

#include "base/interrupt.h"

namespace route_router::checks {

void check_unread_statements(const inventory::Inventory& tables, const Report& report) {
  for (const inventory::UnreadStatement& statement : tables.unread) {
    poll_interrupt();
    Finding finding = {
        .severity = Severity::kWarning,
        .code = "unread_statement",
        .line = statement.line,
        .table_id = statement.table_id,
        .message = "in the file of tables, " + inventory::describe(statement),
        .hint = std::string(statement.table_id ? "That table's columns and key are not checked."
                                               : "Tables may be missing, or differ.") +
                " Correct the file, or dump the database again."};
    finding.details.add("line", Value::number(statement.line));
    report(finding);
  }
}

void check_unread_sinks(const inventory::Inventory& existing, const Report& report) {
  for (const inventory::UnreadStatement& statement : existing.unread) {
    poll_interrupt();
    if (statement.table_id) continue;
    Finding finding = {
        .severity = Severity::kWarning,
        .code = "unread_statement",
        .line = statement.line,
        .message = "in the file of existing tables, " + inventory::describe(statement),
        .hint =
            "The sink may have tables that the file seems to lack, and a plan may take their names "
            "for free. Correct the file, or list the sink's tables instead."};
    finding.details.add("line", Value::number(statement.line));
    report(finding);
  }
}

}  // namespace route_router::checks
