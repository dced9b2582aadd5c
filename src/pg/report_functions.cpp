// What the reports are made of: safe text, table families, and the facts about a pipeline.
#include <optional>
#include <string>
#include <vector>

#include "audit/destinations.h"
#include "connectors/sink_facts.h"
#include "inventory/family.h"
#include "inventory/tally.h"
#include "output/markdown_text.h"
#include "pipeline/canonical_text.h"
// PostgreSQL's headers come last.
#include "pg/call.h"
#include "pg/rows.h"

namespace route_router::pg {
namespace {

std::optional<std::string> type_of(const std::optional<connectors::Connector>& connector) {
  if (!connector || connector->type.empty()) return std::nullopt;
  return connector->type;
}

}  // namespace

SQL_FUNCTION(route_md_code) { return text_datum(output::code_span(call.text(0))); }

SQL_FUNCTION(route_md_prose) { return text_datum(output::prose(call.text(0))); }

SQL_FUNCTION(route_md_block) { return text_datum(output::code_block(call.text(0), call.text(1))); }

SQL_FUNCTION(route_mermaid_label) { return text_datum(output::mermaid_label(call.text(0))); }

SQL_FUNCTION(route_family_key) { return text_datum(inventory::family_key(call.text(0))); }

SQL_FUNCTION(route_widen_family) {
  const std::string_view so_far = call.text(0);
  const std::string name = inventory::widen_family(so_far, call.text(1));
  return name == so_far ? call.datum(0) : text_datum(name);
}

SQL_FUNCTION(route_largest_families) {
  inventory::FamilyTally tally;
  for (std::string_view name : read_text_array(call.datum(0))) {
    poll_interrupt();
    if (name.data() != nullptr) tally.add(name);
  }
  return json_datum(tally.largest(DatumGetUInt32(call.datum(1))));
}

SQL_FUNCTION(route_plan_destinations) {
  auto [rules, mode] = call.routing({.rules = 1, .mode = 2, .version = 3});
  rules.check_selection();
  return json_datum(audit::plan_destinations(read_table_ids(call.datum(0)), {rules, mode},
                                             DatumGetUInt32(call.datum(4))));
}

SQL_FUNCTION(route_inventory_facts) {
  const auto ids = read_table_ids(call.datum(0));
  std::string listing;
  for (std::string_view id : ids) listing.append(id) += '\n';
  Rows rows(call.fcinfo);
  rows.add(ids.size(), listing);
  return Rows::kDone;
}

SQL_FUNCTION(route_pipeline_facts) {
  const pipeline::RuleSet& rules = call.lenient_rules({.rules = 0, .mode = -1, .version = 2});
  const pipeline::Document& document = rules.document();
  const std::optional<routing::Mode> argument = routing::parse_mode_argument(call.text(1));
  std::optional<std::string_view> mode;
  std::optional<std::string> refusal;
  try {
    mode = name_of(effective_mode(argument, document.route_mode, rules.router().version()));
    rules.check();
    rules.check_selection();
  } catch (const Error& error) {
    refusal = error.message;
  }
  Value lines = Value::array();
  for (const routing::RuleSpec& rule : document.rules) {
    lines.items.push_back(rule.line ? Value::number(*rule.line) : Value());
  }
  Rows rows(call.fcinfo);
  rows.add(mode, type_of(document.source), type_of(document.sink), lines, refusal,
           connectors::unchecked_for(document.sink), pipeline::canonical_text(document));
  return Rows::kDone;
}

}  // namespace route_router::pg
