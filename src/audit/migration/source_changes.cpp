#include "audit/migration/source_changes.h"

#include "base/text.h"
#include "flink/connectors/option_values.h"
#include "flink/connectors/sources.h"
#include "flink/connectors/systems.h"

namespace route_router::migration {
namespace {

std::optional<SourceChange> compare_names(std::string_view key, std::string_view noun,
                                          std::string_view was, std::string_view is) {
  const auto is_known = [](std::string_view name) {
    return !name.empty() && !connectors::is_unfilled(name);
  };
  if (was == is || !is_known(was) || !is_known(is)) return std::nullopt;
  return SourceChange{key,
                      fmt::format("the {} changes from {} to {}", noun, quote(was), quote(is))};
}

// Debezium's own option overrides the source's.
std::string_view slot_key(const connectors::Connector& source) {
  return source.keys.contains("debezium.slot.name") ? "debezium.slot.name" : "slot.name";
}

}  // namespace

std::optional<SourceChange> find_source_change(const pipeline::RuleSet& before,
                                               const pipeline::RuleSet& after) {
  const std::optional<connectors::Connector>& was = before.document().source;
  const std::optional<connectors::Connector>& is = after.document().source;
  if (!was || !is) return std::nullopt;
  std::optional<SourceChange> change = compare_names("type", "source", was->type, is->type);
  if (!change) {
    change = compare_names(connectors::kTablesKey, "database", before.selection().database(),
                           after.selection().database());
  }
  if (!change && connectors::source_traits_of(is).has_slot) {
    change = compare_names(slot_key(*is), "slot", was->option(slot_key(*was)),
                           is->option(slot_key(*is)));
  }
  const std::optional<std::string> old_server = connectors::source_server(was, "");
  const std::optional<std::string> server = connectors::source_server(is, "");
  if (change || was->type != is->type || !old_server || !server || old_server == server)
    return change;
  return SourceChange{"hostname", "the source has another address", false};
}

}  // namespace route_router::migration
