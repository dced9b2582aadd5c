#include "audit/migration/existing_tables.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/sinks.h"
#include "flink/sinks/kafka.h"

namespace route_router::migration {
namespace {

using Naming = connectors::SinkTraits::Naming;

// Topics and indices are in no database: a dot is just a character of their names.
bool has_databases(const connectors::SinkTraits& traits) {
  return traits.naming != Naming::kTopic &&
         (traits.naming != Naming::kWholeId || traits.product.empty());
}

Error ambiguous_name(std::string_view name, std::string_view one_sink, std::string_view another) {
  return {ErrorKind::kInvalidValue,
          fmt::format("the list of existing tables has {} without a database, and the sinks are in "
                      "several, as {} and {} are",
                      quote(name), quote(one_sink), quote(another)),
          "List each table as database.table, or export table_schema and table_name from the "
          "sink's information_schema.tables."};
}

}  // namespace

ExistingTables::ExistingTables(const std::optional<connectors::Connector>& sink,
                               std::span<const std::string_view> ids, Extent extent,
                               std::span<const inventory::RoutedTables* const> routings)
    : sink_(&sink), has_databases_(has_databases(connectors::traits_of(sink))) {
  std::vector<std::string_view> bare_names;
  for (const std::string_view written : ids) {
    poll_interrupt();
    const std::string_view id = trim(written);
    if (has_databases_ && !contains(id, ".")) {
      bare_names.push_back(id);
    } else {
      add(id, extent);
    }
  }
  if (!bare_names.empty()) add_bare_names(bare_names, extent, routings);
}

void ExistingTables::add(std::string_view id, Extent extent) {
  poll_interrupt();
  ids_.push_back(id);
  keys_.add(connectors::downstream_key(*sink_, id));
  if (extent == Extent::kComplete) complete_databases_.add(database_key(id));
}

void ExistingTables::add_bare_names(const std::vector<std::string_view>& names, Extent extent,
                                    std::span<const inventory::RoutedTables* const> routings) {
  const auto for_each_sink = [&](const auto& visit) {
    for (const inventory::RoutedTables* routing : routings) {
      for (std::size_t sink = 0; sink < routing->sinks().size(); ++sink) {
        poll_interrupt();
        visit(routing->sink(sink));
      }
    }
  };
  const auto add_beside = [&](std::string_view sink_id, std::string_view name) {
    add(filled_in_.keep(beside(sink_id, name)), extent);
  };
  std::string_view first;
  std::string_view elsewhere;
  for_each_sink([&](std::string_view id) {
    if (first.empty()) first = id;
    if (elsewhere.empty() && database_key(id) != database_key(first)) elsewhere = id;
  });
  if (elsewhere.empty()) {
    for (const std::string_view name : names) add_beside(first, name);
    return;
  }
  if (extent == Extent::kComplete) throw ambiguous_name(names.front(), first, elsewhere);

  std::vector<std::string_view> spellings;
  for (const std::string_view name : names) {
    poll_interrupt();
    if (in_any_database_.add(fold_case(name)) == spellings.size()) spellings.push_back(name);
  }
  for_each_sink([&](std::string_view id) {
    const auto number = in_any_database_.find(fold_case(bare_name_of(id)));
    if (number) add_beside(id, spellings[*number]);
  });
}

std::string ExistingTables::database_key(std::string_view id) const {
  if (!has_databases_) return fold_case(qualifier_of(id));
  return std::string(qualifier_of(connectors::downstream_key(*sink_, id)));
}

bool ExistingTables::lists(std::string_view sink_id) const {
  if (sink_ == nullptr || keys_.size() + in_any_database_.size() == 0) return false;
  const auto has = [&](std::string_view id) {
    return keys_.find(connectors::downstream_key(*sink_, id)).has_value();
  };
  if (has(sink_id) || in_any_database_.find(fold_case(bare_name_of(sink_id)))) return true;
  // A list from Kafka has topics, which the options may name otherwise than the ids.
  const std::optional<connectors::Connector>& sink = *sink_;
  if (!sink || connectors::traits_of(sink).naming != Naming::kTopic) return false;
  const std::optional<std::string> topic = connectors::kafka_topic(*sink, sink_id).given;
  return topic && has(*topic);
}

bool ExistingTables::is_complete_for(std::string_view sink_id) const {
  return complete_databases_.size() > 0 && complete_databases_.find(database_key(sink_id));
}

}  // namespace route_router::migration
