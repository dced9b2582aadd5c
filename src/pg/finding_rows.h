// Findings as the rows of route_lint, route_audit and their like.
#pragma once

#include <optional>
#include <string_view>

#include "checks/all.h"
// PostgreSQL's headers come last.
#include "pg/rows.h"

namespace route_router::pg {

inline Report finding_rows(Rows& rows, const pipeline::Document& document) {
  return [&rows, &document](const Finding& finding) {
    rows.add(name_of(finding.severity), finding.code.name(),
             finding.rule ? std::optional(*finding.rule + 1) : std::nullopt,
             checks::line_of(finding, document), finding.table_id, finding.sink_table,
             finding.message,
             finding.hint.empty() ? std::nullopt : std::optional<std::string_view>(finding.hint),
             finding.details);
  };
}

}  // namespace route_router::pg
