#include "audit/checks/selectors.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "audit/checks/list_entries.h"
#include "audit/checks/mapping_guesses.h"
#include "audit/checks/places.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/kafka_topic.h"
#include "flink/schema/definition_json.h"

namespace route_router::checks {
namespace {

using connectors::kExcludeKey;
using connectors::kTablesKey;
using inventory::RoutedTables;
using pipeline::Status;
using routing::TableId;

// Each finding with a cure carries the whole mended list, until they add up to this.
constexpr std::size_t kMaxRepeatedListBytes = std::size_t{4} << 20;
constexpr std::size_t kMaxPartitionsSought = 1000;

// One list, and what is known of its entries that match nothing.
struct Diagnosis {
  Place place;
  std::optional<int> line;
  TableList list;
  std::vector<UnusedEntry> unused = {};
};

// Partitions are taken to be named after their parent: an inventory does not link them.
bool reads_partition_of(const RoutedTables& routed, std::size_t parent) {
  const std::size_t end = std::min(routed.size(), parent + kMaxPartitionsSought);
  for (std::size_t table = parent + 1;
       table < end && routed.tables.id(table).starts_with(routed.tables.id(parent)); ++table) {
    if (routed.tables.kind(table) == schema::Kind::kPartition &&
        routed.status(table) != Status::kExcluded) {
      return true;
    }
  }
  return false;
}

// Explains the entries that name a view, a foreign table or a partitioned parent.
void explain_kinds(const RoutedTables& routed, Diagnosis& found) {
  const auto is_harmless = [&](const UnusedEntry& each) {
    return each.is_partly_used && each.unreadable && reads_partition_of(routed, *each.unreadable);
  };
  std::erase_if(found.unused, is_harmless);
  const bool others_stay = found.unused.size() < found.list.entries.size();
  for (UnusedEntry& each : found.unused) {
    if (!each.unreadable) continue;
    each.example = each.unreadable;
    const bool is_parent = routed.tables.kind(*each.unreadable) == schema::Kind::kPartitionedTable;
    each.cause = is_parent ? "The source reads a partitioned table only through its partitions."
                           : "The source reads only tables that hold their own rows.";
    if (each.is_partly_used) continue;
    if (is_parent && !reads_partition_of(routed, *each.unreadable)) {
      const std::string entry(trim(found.list.entries[each.entry]));
      each.guesses.push_back({{entry + "_\\.*", each.cause}});
    } else if (others_stay) {
      each.cure = "";
    }
  }
}

Diagnosis diagnose_source(const RoutedTables& routed, const connectors::Connector& source,
                          std::string_view key) {
  const connectors::Selection& selection = routed.rules.selection();
  const bool is_exclusion = key == kExcludeKey;
  Diagnosis found{
      source_place(key),
      source.line,
      {.text = source.option(key),
       .syntax = {selection.reading_of(key), selection.parts_of(key), selection.separator_of(key),
                  selection.database()},
       .as_pattern = [&, key](std::string_view entry) { return selection.as_pattern(key, entry); },
       .matches = [&, key](const TableId& id) { return selection.list_matches(key, id); },
       .is_exclusion = is_exclusion}};
  if (!selection.has_list(key)) return found;
  found.list.add_entries(found.list.text);

  std::string buffer;
  const auto is_table = [&](std::size_t table) { return is_captured(routed.tables.kind(table)); };
  const Subjects tables{
      .count = routed.size(),
      .id = [&](std::size_t table) { return selection.listed(routed.tables.id(table), buffer); },
      .is_readable = [&](std::size_t table) { return is_exclusion || is_table(table); },
      .may_be_meant =
          [&](std::size_t table) {
            const bool is_selected = routed.status(table) != Status::kExcluded;
            return is_table(table) && is_selected == is_exclusion;
          }};
  found.unused = find_unused_entries(found.list, tables);
  explain_kinds(routed, found);
  explain_unused_entries(found.list, tables, found.unused);
  // An exclusion that matches nothing is usually a precaution.
  if (is_exclusion) std::erase_if(found.unused, [](const UnusedEntry& each) { return !each.cure; });
  return found;
}

Diagnosis diagnose_mapping(const RoutedTables& routed, const connectors::Connector& sink,
                           const connectors::TopicMapping& mapping) {
  const std::size_t parts = std::ranges::count(routed.sink(0), '.') + 1;
  Diagnosis found{sink_place(connectors::kTopicMappingKey),
                  sink.line,
                  {.text = mapping.text(),
                   .syntax = {connectors::TopicMapping::reading(), parts},
                   .as_pattern = [](std::string_view entry) { return std::string(entry); },
                   .matches = [&](const TableId& id) { return mapping.find(id) != nullptr; }}};
  for (const auto& entry : mapping.entries()) found.list.add_entries(entry.tables);
  const auto any = [](std::size_t /*sink*/) { return true; };
  const Subjects sinks{.count = routed.sinks().size(),
                       .id = [&](std::size_t number) { return TableId(routed.sink(number)); },
                       .is_readable = any,
                       .may_be_meant = any};
  found.unused = find_unused_entries(found.list, sinks);
  guess_sink_ids(routed, found.list, found.unused);
  explain_unused_entries(found.list, sinks, found.unused);
  return found;
}

std::string describe_kind(const RoutedTables& routed, std::size_t table) {
  return fmt::format("{} is a {}", quote(routed.tables.id(table)),
                     schema::name_of(routed.tables.kind(table)));
}

// The hint for one entry, and the details that go with it.
void explain_entry(const RoutedTables& routed, const Diagnosis& found, const UnusedEntry& each,
                   Finding& finding) {
  const std::string_view entry = trim(found.list.entries[each.entry]);
  finding.details.add("key", Value::string(found.place.key)).add("entry", Value::of(entry));
  if (each.unreadable) {
    finding.details.add("kind", Value::of(schema::name_of(routed.tables.kind(*each.unreadable))));
  }
  if (!each.example) {
    finding.hint = "Correct the entry, or remove it unless its tables are yet to come.";
    return;
  }
  const std::string_view example =
      found.place.block == "sink" ? routed.sink(*each.example) : routed.tables.id(*each.example);
  finding.details.add("example", Value::of(example));
  finding.hint = each.cause;
  if (each.cure && !each.cure->empty()) {
    finding.hint += fmt::format(
        R"( To match {}, write "{}"{})", quote(example), *each.cure,
        *each.cure == entry ? " as an entry of its own, with no space beside it." : ".");
  } else if (each.unreadable) {
    finding.hint += " Select the tables behind it instead.";
  } else {
    finding.hint += fmt::format(" Name ids such as {}.", quote(example));
  }
}

void report_unused(const RoutedTables& routed, const Diagnosis& found, const Report& report) {
  if (found.unused.empty()) return;
  const std::string mended = mended_list(found.list, found.unused);
  std::size_t repeated_bytes = 0;
  for (const UnusedEntry& each : found.unused) {
    poll_interrupt();
    Finding finding{
        .severity = Severity::kWarning,
        .code = "unused_selector",
        .line = found.line,
        .message = fmt::format("the entry {} of {}", quote(trim(found.list.entries[each.entry])),
                               found.place.key),
        .place = found.place};
    if (each.unreadable) {
      finding.message += " names what is not read: " + describe_kind(routed, *each.unreadable);
    } else {
      finding.message += found.place.block == "sink" ? " matches no sink id" : " matches no table";
    }
    explain_entry(routed, found, each, finding);
    if (each.cure && repeated_bytes < kMaxRepeatedListBytes) {
      repeated_bytes += mended.size();
      suggest_value(finding, found.place, mended);
    }
    report(finding);
  }
}

}  // namespace

void check_selectors(const RoutedTables& routed, const Report& report) {
  if (!routed.rules.is_readable()) return;
  const pipeline::Document& document = routed.rules.document();
  if (const std::optional<connectors::Connector>& source = document.source) {
    report_unused(routed, diagnose_source(routed, *source, kTablesKey), report);
    report_unused(routed, diagnose_source(routed, *source, kExcludeKey), report);
  }
  // Where a rule is refused, some sink ids are unknown.
  const std::optional<connectors::Connector>& sink = document.sink;
  if (!sink || !routed.rules.router().faults().empty() || routed.sinks().size() == 0) return;
  if (const connectors::TopicMapping* mapping = connectors::topic_mapping_of(*sink)) {
    report_unused(routed, diagnose_mapping(routed, *sink, *mapping), report);
  }
}

Finding nothing_selected(const RoutedTables& routed) {
  const connectors::Selection& selection = routed.rules.selection();
  Finding finding{
      .severity = selection.may_select_nothing() ? Severity::kWarning : Severity::kError,
      .code = "nothing_selected",
      .message = "the inventory is empty",
      .hint = "List the source's tables, one id in each element, such as \"db.orders\".",
      .place = source_place(kTablesKey)};
  finding.details.add("tables", Value::of(routed.size()));
  if (routed.size() == 0) return finding;
  finding.message =
      "the source selects no table from an inventory of " + std::to_string(routed.size());
  const std::optional<connectors::Connector>& source = routed.rules.document().source;
  if (!source || !selection.has_list(kTablesKey)) {
    if (!is_captured(routed.tables.kind(0))) finding.message += ": " + describe_kind(routed, 0);
  }
  if (!source) return finding;
  finding.line = source->line;
  finding.hint =
      fmt::format(R"(Compare tables and tables.exclude with ids such as {}: "db.\.*" is )"
                  "every table of db.",
                  quote(routed.tables.id(0)));
  if (!selection.database().empty()) {
    finding.hint +=
        fmt::format(" The source reads only the database {}.", quote(selection.database()));
  }

  const Diagnosis found = diagnose_source(routed, *source, kTablesKey);
  if (found.unused.size() < found.list.entries.size() && selection.has_list(kExcludeKey)) {
    finding.place = source_place(kExcludeKey);
  }
  const auto explained = std::ranges::find_if(
      found.unused, [](const UnusedEntry& each) { return each.example.has_value(); });
  if (explained == found.unused.end()) return finding;
  if (const auto table = explained->unreadable)
    finding.message += ": " + describe_kind(routed, *table);
  explain_entry(routed, found, *explained, finding);
  if (explained->cure && !explained->cure->empty()) {
    // Here the detail `tables` is the inventory's size.
    const std::string mended = mended_list(found.list, found.unused);
    finding.details.add("suggested", Value::string(mended));
    finding.fix.push_back({found.place, Edit::Kind::kSet, mended});
  }
  return finding;
}

}  // namespace route_router::checks
