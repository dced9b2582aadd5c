// Where a source does less than its options seem to say.

#include "audit/checks/support.h"
#include "tables/inventory/family.h"

namespace route_router::checks {
namespace {

using connectors::kBinlogTablesKey;

bool would_select_new(const RoutedTables& routed, std::string_view id) {
  return !routed.tables.find(id) &&
         answer_or(false, [&] { return routed.rules.selection().selects(id); });
}

// The name of a family of selected shards whose next member the source's options match.
std::optional<std::string> find_open_family(const RoutedTables& routed) {
  TextPool families;
  std::vector<std::string_view> first_members;
  for (std::size_t table = 0; table < routed.size(); ++table) {
    poll_interrupt();
    const std::string_view id = routed.tables.id(table);
    if (routed.deliveries(table).empty() || std::ranges::none_of(id, is_digit)) continue;
    const std::uint32_t family = families.add(inventory::family_key(id));
    if (family == first_members.size()) {
      first_members.push_back(id);
    } else if (would_select_new(routed, inventory::next_shard(id, first_members[family]))) {
      return inventory::widen_family(first_members[family], id);
    }
  }
  return std::nullopt;
}

}  // namespace

void check_binlog_exclusion(const RuleSet& rules, const Report& report) {
  const std::optional<Connector>& source = rules.document().source;
  if (!source || !rules.selection().exclusion_misses_binlog()) return;
  report({.severity = Severity::kWarning,
          .code = "ignored_setting",
          .line = source->line,
          .message = fmt::format("beside {}, this version still processes the binlog "
                                 "events of the tables in tables.exclude",
                                 kBinlogTablesKey),
          .hint = "Narrow tables so that it leaves them out, or run 3.4 or later.",
          .details = about_key(kExcludeKey),
          .place = source_place(kExcludeKey)});
}

void check_altered_ids(const RoutedTables& routed, const Report& report) {
  const std::optional<Connector>& source = routed.rules.document().source;
  if (!source || !routed.rules.is_readable()) return;
  TextPool row_ids;
  std::vector<std::size_t> first_tables;  // in step with `row_ids`
  for (std::size_t table = 0; table < routed.size(); ++table) {
    poll_interrupt();
    const std::optional<std::string> row_id =
        routed.rules.selection().id_of_rows(routed.emitted(table));
    if (!row_id) continue;
    const std::string_view id = routed.tables.id(table);
    Finding finding{
        .severity = Severity::kWarning,
        .code = "altered_id",
        .line = source->line,
        .table_id = std::string(id),
        .message = fmt::format("the source gives the rows of {} under the id {}", quote(id),
                               quote(*row_id)),
        .hint = R"(It turns each character but ASCII letters, digits, "_" and "-" into "_". The )"
                "table is announced under its own name, so rules miss its rows, and they stop the "
                "job or pass for another table's. Rename it, or keep the source from selecting it.",
        .place = source_place(kTablesKey)};
    finding.with("emitted_id", *row_id);
    const std::uint32_t number = row_ids.add(*row_id);
    if (number == first_tables.size()) {
      // The inventory's ids may have a database that the emitted ones lack.
      const std::size_t emitted_size = std::min(routed.emitted(table).size(), id.size());
      const auto namesake =
          routed.tables.find(std::string(id.substr(0, id.size() - emitted_size)) + *row_id);
      const bool is_read = namesake && !routed.emitted(*namesake).empty();
      first_tables.push_back(is_read ? *namesake : table);
    }
    if (first_tables[number] != table) {
      const std::string_view other = routed.tables.id(first_tables[number]);
      finding.message += ", as it does those of " + quote(other);
      finding.with("other_table", other);
    }
    report(finding);
  }
}

void check_later_tables(const RoutedTables& routed, const Report& report) {
  const std::optional<Connector>& source = routed.rules.document().source;
  const connectors::Selection& selection = routed.rules.selection();
  if (!source || !selection.lists_tables_once() || !selection.has_list(kTablesKey) ||
      reads_only_snapshot(routed.rules.document())) {
    return;
  }
  const std::optional<std::string> family = find_open_family(routed);
  if (!family) return;
  Finding finding{
      .severity = Severity::kInfo,
      .code = "later_tables",
      .line = source->line,
      .message = fmt::format(
          "a shard of {} that is created later will not be read until the job is restarted",
          quote(*family)),
      .hint = "The source lists its tables once, when the job starts.",
      .place = source_place(kTablesKey)};
  if (selection.could_follow_new_tables()) {
    const bool has_other_option =
        equal_ignoring_case(source->option("scan.newly-added-table.enabled"), "true");
    finding.hint += fmt::format(
        " To follow new ones, set {} to true{}, and audit again, since tables is then read as one "
        "regex.",
        kBinlogTablesKey, has_other_option ? " in place of scan.newly-added-table.enabled" : "");
  }
  report(finding.with("family", *family));
}

}  // namespace route_router::checks
