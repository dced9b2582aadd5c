// Tables whose columns, key or rows differ after a migration.
#include <cstdint>
#include <string>
#include <utility>

#include "audit/checks/all.h"
#include "audit/checks/transforms.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::checks {
namespace {

using merge::Output;
using merge::TransformedTables;

Value transform_numbers(const Output& output) {
  Value numbers = Value::array();
  for (const std::uint32_t rule : output.rules.for_rows) numbers.items.push_back(rule_number(rule));
  return numbers;
}

// Its message is what follows the table's name.
Finding finding_for(const migration::TransformChange& change, const TransformedTables& before,
                    const TransformedTables& after) {
  const Output& old_output = before.output(change.tables.front());
  const Output& output = after.output(change.tables.front());
  Finding finding{
      .severity = Severity::kWarning,
      .code = "transform_changes",
      .message = " is transformed otherwise, with a change to its " + join(change.aspects, " and "),
      .hint =
          "The rows that its sink already holds stay as they are, and so does the sink's key. "
          "Load the sink again, as the plan says, or keep the transform as it was."};
  if (change.part) {
    finding.message += fmt::format(", as {} reads {} otherwise than {}", after.version().name,
                                   *change.part, before.version().name);
    finding.details.add("part", Value::of(*change.part));
  }
  finding.details.add("changes", Value::of(change.aspects))
      .add("old_transforms", transform_numbers(old_output))
      .add("new_transforms", transform_numbers(output))
      .add("old_key", Value::of(old_output.key))
      .add("new_key", Value::of(output.key));
  if (output.rules.matching.empty()) return finding;
  return about_transform(std::move(finding), after.transforms, output.rules.matching.front(), "");
}

}  // namespace

void check_transform_changes(const migration::TransformChanges& changes,
                             const TransformedTables& before, const TransformedTables& after,
                             const Report& report) {
  for (const migration::TransformChange& change : changes.all()) {
    Finding finding = finding_for(change, before, after);
    const std::string how = finding.message;
    for (const std::uint32_t table : change.tables) {
      poll_interrupt();
      finding.table_id = after.routed.tables.id(table);
      finding.message = "table " + quote(after.routed.tables.id(table)) + how;
      report(finding);
    }
  }
}

}  // namespace route_router::checks
