// The lists that select tables: the source's `tables` and `tables.exclude`, and a Kafka sink's
// topic mapping.

#include "audit/checks/list_entries.h"
#include "audit/checks/near_rules.h"
#include "audit/checks/pattern_set.h"
#include "audit/checks/support.h"
#include "flink/schema/definition.h"
#include "flink/sinks/kafka.h"

namespace route_router::checks {
namespace {

constexpr std::size_t kMaxListedSinks = 50;

// A pattern for just this id, with nothing in it at which a mapping is split.
std::string pattern_for_id(std::string_view id) {
  std::string pattern;
  for (char c : id) {
    pattern += is_name_byte(c) || c == '.' ? std::string(1, c) : fmt::format("\\x{:02x}", int{c});
  }
  return pattern;
}

// For each unused entry, the sinks of the source tables that it is the first to match, unless the
// mapping has those sinks already.
std::vector<std::vector<std::uint32_t>> sinks_behind(const RoutedTables& routed,
                                                     const TableList& mapping,
                                                     const std::vector<UnusedEntry>& unused) {
  PatternSet patterns(mapping.syntax.version);
  for (std::size_t number = 0; number < unused.size(); ++number) {
    patterns.add(number, std::string(mapping.entries[unused[number].entry]));
  }
  std::vector<std::vector<std::uint32_t>> sinks(unused.size());
  std::vector<bool> taken(routed.sinks().size());
  for (std::size_t table = 0; table < routed.size(); ++table) {
    poll_interrupt();
    if (routed.status(table) != Status::kRouted) continue;
    const auto& found = patterns.match(TableId(routed.emitted(table))).members;
    if (found.empty()) continue;
    for (const Delivery& delivery : routed.deliveries(table)) {
      if (taken[delivery.sink]) continue;
      taken[delivery.sink] = true;
      const auto is_mapped = [&] { return mapping.matches(TableId(routed.sink(delivery.sink))); };
      if (!answer_or(true, is_mapped)) sinks[found.front()->rule].push_back(delivery.sink);
    }
  }
  return sinks;
}

// The usual mistake in a topic mapping is to name source tables, while Kafka's sink sees the ids
// that routing gives them. Explains each such entry, and guesses at patterns for its sinks.
void guess_sink_ids(const RoutedTables& routed, const TableList& mapping,
                    std::vector<UnusedEntry>& unused) {
  if (unused.empty()) return;
  const auto behind = sinks_behind(routed, mapping, unused);
  for (std::size_t number = 0; number < unused.size(); ++number) {
    poll_interrupt();
    const std::vector<std::uint32_t>& sinks = behind[number];
    if (sinks.empty()) continue;
    UnusedEntry& each = unused[number];
    each.cause = "The mapping is matched against the ids that routing gives, not the source's.";
    each.example = sinks.front();

    // Where tables keep their names, the entry needs only the sink's database.
    const std::string_view first = routed.sink(sinks.front());
    const std::string_view entry = trim(mapping.entries[each.entry]);
    std::size_t own_name = entry.size();
    while (own_name > 0 &&
           (entry[own_name - 1] != '.' || entry.substr(0, own_name).ends_with("\\."))) {
      --own_name;
    }
    const std::string qualifier = pattern_for_id(first.substr(0, first.rfind('.') + 1));
    each.guesses.push_back(
        {{qualifier + std::string(entry.substr(own_name)), each.cause}, sinks.size()});

    if (sinks.size() > kMaxListedSinks) continue;
    std::vector<std::string> patterns;
    patterns.reserve(sinks.size());
    for (std::uint32_t sink : sinks) patterns.push_back(pattern_for_id(routed.sink(sink)));
    each.guesses.push_back({{join(patterns, ","), each.cause}});
  }
}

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
void explain_kinds(const RoutedTables& routed, Diagnosis& diagnosis) {
  const auto is_harmless = [&](const UnusedEntry& each) {
    return each.is_partly_used && each.unreadable && reads_partition_of(routed, *each.unreadable);
  };
  std::erase_if(diagnosis.unused, is_harmless);
  const bool others_stay = diagnosis.unused.size() < diagnosis.list.entries.size();
  for (UnusedEntry& each : diagnosis.unused) {
    if (!each.unreadable) continue;
    each.example = each.unreadable;
    const bool is_parent = routed.tables.kind(*each.unreadable) == schema::Kind::kPartitionedTable;
    each.cause = is_parent ? "The source reads a partitioned table only through its partitions."
                           : "The source reads only tables that hold their own rows.";
    if (each.is_partly_used) continue;
    if (is_parent && !reads_partition_of(routed, *each.unreadable)) {
      const std::string entry(trim(diagnosis.list.entries[each.entry]));
      each.guesses.push_back({{entry + "_\\.*", each.cause}});
    } else if (others_stay) {
      each.cure = "";
    }
  }
}

Diagnosis diagnose_source(const RoutedTables& routed, const Connector& source,
                          std::string_view key) {
  const connectors::Selection& selection = routed.rules.selection();
  const bool is_exclusion = key == kExcludeKey;
  Diagnosis diagnosis{
      source_place(key),
      source.line,
      {.text = source.option(key),
       .syntax = {selection.reading_of(key), selection.parts_of(key), selection.separator_of(key),
                  selection.database()},
       .as_pattern = [&, key](std::string_view entry) { return selection.as_pattern(key, entry); },
       .matches = [&, key](const TableId& id) { return selection.list_matches(key, id); },
       .is_exclusion = is_exclusion}};
  if (!selection.has_list(key)) return diagnosis;
  diagnosis.list.add_entries(diagnosis.list.text);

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
  diagnosis.unused = find_unused_entries(diagnosis.list, tables);
  explain_kinds(routed, diagnosis);
  explain_unused_entries(diagnosis.list, tables, diagnosis.unused);
  // An exclusion that matches nothing is usually a precaution.
  if (is_exclusion)
    std::erase_if(diagnosis.unused, [](const UnusedEntry& each) { return !each.cure; });
  return diagnosis;
}

Diagnosis diagnose_mapping(const RoutedTables& routed, const Connector& sink,
                           const connectors::TopicMapping& mapping) {
  const std::size_t parts = std::ranges::count(routed.sink(0), '.') + 1;
  Diagnosis diagnosis{sink_place(connectors::kTopicMappingKey),
                      sink.line,
                      {.text = mapping.text(),
                       .syntax = {connectors::TopicMapping::reading(), parts},
                       .as_pattern = [](std::string_view entry) { return std::string(entry); },
                       .matches = [&](const TableId& id) { return mapping.find(id) != nullptr; }}};
  for (const auto& entry : mapping.entries()) diagnosis.list.add_entries(entry.tables);
  const auto any = [](std::size_t /*sink*/) { return true; };
  const Subjects sinks{.count = routed.sinks().size(),
                       .id = [&](std::size_t number) { return TableId(routed.sink(number)); },
                       .is_readable = any,
                       .may_be_meant = any};
  diagnosis.unused = find_unused_entries(diagnosis.list, sinks);
  guess_sink_ids(routed, diagnosis.list, diagnosis.unused);
  explain_unused_entries(diagnosis.list, sinks, diagnosis.unused);
  return diagnosis;
}

std::string describe_kind(const RoutedTables& routed, std::size_t table) {
  return fmt::format("{} is a {}", quote(routed.tables.id(table)),
                     schema::name_of(routed.tables.kind(table)));
}

// The hint for one entry, and the details that go with it.
void explain_entry(const RoutedTables& routed, const Diagnosis& diagnosis, const UnusedEntry& each,
                   Finding& finding) {
  const std::string_view entry = trim(diagnosis.list.entries[each.entry]);
  finding.with("key", diagnosis.place.key).with("entry", entry);
  if (each.unreadable) {
    finding.with("kind", schema::name_of(routed.tables.kind(*each.unreadable)));
  }
  if (!each.example) {
    finding.hint = "Correct the entry, or remove it unless its tables are yet to come.";
    return;
  }
  const std::string_view example = diagnosis.place.block == "sink"
                                       ? routed.sink(*each.example)
                                       : routed.tables.id(*each.example);
  finding.with("example", example);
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

void report_unused(const RoutedTables& routed, const Diagnosis& diagnosis, const Report& report) {
  if (diagnosis.unused.empty()) return;
  const std::string mended = mended_list(diagnosis.list, diagnosis.unused);
  std::size_t repeated_bytes = 0;
  for (const UnusedEntry& each : diagnosis.unused) {
    poll_interrupt();
    Finding finding{.severity = Severity::kWarning,
                    .code = "unused_selector",
                    .line = diagnosis.line,
                    .message = fmt::format("the entry {} of {}",
                                           quote(trim(diagnosis.list.entries[each.entry])),
                                           diagnosis.place.key),
                    .place = diagnosis.place};
    if (each.unreadable) {
      finding.message += " names what is not read: " + describe_kind(routed, *each.unreadable);
    } else {
      finding.message +=
          diagnosis.place.block == "sink" ? " matches no sink id" : " matches no table";
    }
    explain_entry(routed, diagnosis, each, finding);
    if (each.cure && repeated_bytes < kMaxRepeatedListBytes) {
      repeated_bytes += mended.size();
      suggest_value(finding, diagnosis.place, mended);
    }
    report(finding);
  }
}

}  // namespace

Finding nothing_selected(const RoutedTables& routed) {
  const connectors::Selection& selection = routed.rules.selection();
  Finding finding{
      .severity = selection.may_select_nothing() ? Severity::kWarning : Severity::kError,
      .code = "nothing_selected",
      .message = "the inventory is empty",
      .hint = "List the source's tables, one id in each element, such as \"db.orders\".",
      .place = source_place(kTablesKey)};
  finding.with("tables", routed.size());
  if (routed.size() == 0) return finding;
  finding.message =
      fmt::format("the source selects no table from an inventory of {}", routed.size());
  const std::optional<Connector>& source = routed.rules.document().source;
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

  const Diagnosis diagnosis = diagnose_source(routed, *source, kTablesKey);
  if (diagnosis.unused.size() < diagnosis.list.entries.size() && selection.has_list(kExcludeKey)) {
    finding.place = source_place(kExcludeKey);
  }
  const auto explained = std::ranges::find_if(
      diagnosis.unused, [](const UnusedEntry& each) { return each.example.has_value(); });
  if (explained == diagnosis.unused.end()) return finding;
  if (const auto table = explained->unreadable)
    finding.message += ": " + describe_kind(routed, *table);
  explain_entry(routed, diagnosis, *explained, finding);
  if (explained->cure && !explained->cure->empty()) {
    // Here the detail `tables` is the inventory's size.
    const std::string mended = mended_list(diagnosis.list, diagnosis.unused);
    finding.with("suggested", mended);
    finding.fix.push_back({diagnosis.place, Edit::Kind::kSet, mended});
  }
  return finding;
}

void check_selectors(const RoutedTables& routed, const Report& report) {
  if (!routed.rules.is_readable()) return;
  const Document& document = routed.rules.document();
  if (const std::optional<Connector>& source = document.source) {
    report_unused(routed, diagnose_source(routed, *source, kTablesKey), report);
    report_unused(routed, diagnose_source(routed, *source, kExcludeKey), report);
  }
  // Where a rule is refused, some sink ids are unknown.
  const std::optional<Connector>& sink = document.sink;
  if (!sink || !routed.rules.router().faults().empty() || routed.sinks().size() == 0) return;
  if (const connectors::TopicMapping* mapping = connectors::topic_mapping_of(*sink)) {
    report_unused(routed, diagnose_mapping(routed, *sink, *mapping), report);
  }
}

}  // namespace route_router::checks
