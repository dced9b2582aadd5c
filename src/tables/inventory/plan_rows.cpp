#include "tables/inventory/plan_rows.h"

#include <string>
#include <vector>

#include "tables/inventory/counted.h"

namespace route_router::inventory {

void for_each_plan_row(const RoutedTables& routed,
                       const std::function<void(const PlanRow&)>& visit) {
  const std::vector<routing::RuleSpec>& specs = routed.rules.document().rules;
  std::vector<std::string> descriptions(specs.size());
  for (std::size_t table = 0; table < routed.size(); ++table) {
    poll_interrupt();
    if (!is_counted(routed.tables, table)) continue;
    PlanRow row = {routed.tables.id(table), name_of(routed.status(table))};
    const auto visit_for = [&](std::optional<std::uint32_t> rule) {
      if (rule) {
        if (descriptions[*rule].empty()) descriptions[*rule] = describe(specs[*rule]);
        row.rule_no = *rule + 1;
        row.description = descriptions[*rule];
      }
      visit(row);
    };
    if (const Failure* failure = routed.failure(table)) {
      row.error = failure->error.message;
      visit_for(failure->rule);
    } else if (routed.deliveries(table).empty()) {
      visit(row);
    }
    for (const Delivery& delivery : routed.deliveries(table)) {
      row.sink_table = routed.sink(delivery.sink);
      visit_for(delivery.rule);
    }
  }
}

}  // namespace route_router::inventory
