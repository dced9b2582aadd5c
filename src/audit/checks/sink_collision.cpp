// Tables and sinks that meet downstream though their names say that they should not.
#include <iterator>
#include <tuple>

#include "audit/checks/support.h"
#include "flink/connectors/sinks.h"
#include "tables/inventory/family.h"
#include "tables/inventory/namesakes.h"

namespace route_router::checks {
namespace {

using inventory::own_name;

// A delivery that should not meet another.
struct Clash {
  enum Kind : std::uint8_t {
    kOtherName,           // `lead_source` beside `lead`
    kStray,               // `orders_1_20240101` beside `orders_1` to `orders_8`
    kDatedCopy,           // `orders_20240101` beside them
    kUnrelatedDatabases,  // `billing.users` beside `crm.users`, and little else in common
    kSameName,            // two sink ids that are one table downstream
    kUnroutedInSink,
  };

  Kind kind;
  const Delivery* own;
  const Delivery* other;
  std::size_t tables = 0;  // how many meet there
};

using Deliveries = std::span<const Delivery* const>;

constexpr std::size_t kDateDigits = 6;  // as in 202401 or 240101
constexpr std::size_t kMaxComparedStems = 256;

bool is_year(std::string_view number) {
  return number.size() == 4 && (number.starts_with("19") || number.starts_with("20"));
}

// Whether a table with more numbers in its name than the `usual` count looks like a copy.
bool is_stray(const inventory::Inventory& tables, std::string_view id, std::size_t usual,
              bool is_rare) {
  const std::vector<std::string_view> numbers = inventory::numbers_in(own_name(id));
  std::string_view original(id.data(), numbers[usual].data());
  if (original.ends_with('_') || original.ends_with('-')) original.remove_suffix(1);
  const bool has_original = tables.find(original).has_value();
  const bool is_dated = numbers.back().size() >= kDateDigits;
  // Every shard may have its copy. But one table with many dated ones is a table and its archive.
  if (!is_rare) return usual > 0 && is_dated && has_original;
  const bool has_year = std::ranges::any_of(numbers, is_year);
  // A table may overflow into `orders_2`, and yearly shards may give way to monthly ones.
  if (usual == 0) return is_dated || (has_year && has_original);
  return is_dated || has_original || !has_year;
}

// Whether the tables that rules send to one sink look like shards of one table. Only their names,
// and the names of the tables beside them, are known here.
class UnlikeTables {
 public:
  explicit UnlikeTables(const RoutedTables& routed) : routed_(routed) {}

  // The first sign that the deliveries to one sink do not belong together.
  std::optional<Clash> find(Deliveries deliveries) {
    if (deliveries.size() < 2) return std::nullopt;
    if (!namesakes_) namesakes_ = std::make_unique<inventory::Namesakes>(routed_.tables);
    std::optional<Clash> clash = find_other_name(deliveries);
    if (!clash) clash = find_stray(deliveries);
    if (!clash) clash = find_dated_copy(deliveries);
    if (!clash) clash = find_unrelated(deliveries);
    if (clash) clash->tables = deliveries.size();
    return clash;
  }

 private:
  std::string_view id_of(const Delivery* each) const { return namesakes_->of(each->table); }

  std::optional<Clash> find_other_name(Deliveries deliveries) const {
    const auto stem_of = [&](const Delivery* each) {
      poll_interrupt();
      return inventory::stem_of(id_of(each));
    };
    const std::string stem = stem_of(deliveries.front());
    for (const Delivery* each : deliveries) {
      if (stem_of(each) != stem) {
        return Clash{Clash::kOtherName, each, deliveries.front()};
      }
    }
    return std::nullopt;
  }

  std::optional<Clash> find_stray(Deliveries deliveries) const {
    struct Alike {
      const Delivery* first;
      std::size_t tables = 0;
    };
    const auto count_of = [&](const Delivery* each) {
      poll_interrupt();
      return inventory::count_numbers(own_name(id_of(each)));
    };
    std::map<std::size_t, Alike> by_count;
    for (const Delivery* each : deliveries) {
      ++by_count.try_emplace(count_of(each), Alike{each}).first->second.tables;
    }
    if (by_count.size() == 1) return std::nullopt;
    for (const Delivery* each : deliveries) {
      // Its siblings are the nearest shards with fewer numbers.
      const auto own = by_count.find(count_of(each));
      for (auto fewer = std::make_reverse_iterator(own); fewer != by_count.rend(); ++fewer) {
        const auto& [count, siblings] = *fewer;
        if (siblings.tables < 2) continue;
        const bool is_rare = own->second.tables < siblings.tables;
        if (!is_stray(routed_.tables, id_of(each), count, is_rare)) break;
        return Clash{Clash::kStray, each, siblings.first};
      }
    }
    return std::nullopt;
  }

  // Among the tables that have equally many numbers.
  std::optional<Clash> find_dated_copy(Deliveries deliveries) const {
    std::map<std::size_t, std::pair<std::vector<std::string_view>, std::vector<const Delivery*>>>
        by_count;
    for (const Delivery* each : deliveries) {
      poll_interrupt();
      const std::string_view id = id_of(each);
      auto& [ids, alike] = by_count[inventory::count_numbers(id)];
      ids.push_back(id);
      alike.push_back(each);
    }
    for (const auto& [count, group] : by_count) {
      const std::vector<std::size_t> dated = inventory::dated_copies(group.first);
      if (dated.empty()) continue;
      std::size_t shard = 0;
      while (std::ranges::binary_search(dated, shard)) ++shard;
      return Clash{Clash::kDatedCopy, group.second[dated.front()], group.second[shard]};
    }
    return std::nullopt;
  }

  std::optional<Clash> find_unrelated(Deliveries deliveries) {
    if (database_of_.empty()) {
      // Most sinks draw on one database or its shards, and need no list of the others.
      const std::string stem = inventory::database_stem_of(id_of(deliveries.front()));
      std::string_view last;
      const auto is_same = [&](const Delivery* each) {
        poll_interrupt();
        const std::string_view database = inventory::database_of(id_of(each));
        return std::exchange(last, database) == database ||
               inventory::database_stem_of(id_of(each)) == stem;
      };
      if (std::ranges::all_of(deliveries, is_same)) return std::nullopt;
      list_databases();
    }
    const Delivery* largest = *std::ranges::max_element(deliveries, {}, [&](const Delivery* each) {
      return stems_in_[database_of_[each->table]].size();
    });
    for (const Delivery* each : deliveries) {
      poll_interrupt();
      if (!are_related(database_of_[largest->table], database_of_[each->table])) {
        return Clash{Clash::kUnrelatedDatabases, each, largest};
      }
    }
    return std::nullopt;
  }

  void list_databases() {
    TextPool databases;
    TextPool stems;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
    for (std::size_t table = 0; table < routed_.size(); ++table) {
      poll_interrupt();
      const std::string_view id = namesakes_->of(table);
      const bool as_before = table > 0 && inventory::database_of(id) ==
                                              inventory::database_of(namesakes_->of(table - 1));
      database_of_.push_back(as_before ? database_of_.back()
                                       : databases.add(inventory::database_stem_of(id)));
      if (!is_captured(routed_.tables.kind(table))) continue;
      const std::pair pair(database_of_.back(), stems.add(inventory::stem_of(id)));
      if (pairs.empty() || pairs.back() != pair) pairs.push_back(pair);
    }
    sort_distinct(pairs);
    stems_in_ = groups_of(databases.size(), pairs);
  }

  // Tenants and regions repeat one set of tables, give or take a few.
  bool are_related(std::uint32_t larger, std::uint32_t smaller) {
    if (larger == smaller) return true;
    const std::size_t pair = compared_.add(fmt::format("{} {}", larger, smaller));
    if (pair < related_.size()) return related_[pair];
    const std::span<const std::uint32_t> stems = stems_in_[smaller];
    std::size_t tried = 0;
    std::size_t shared = 0;
    for (std::size_t at = 0; at < stems.size(); at += stems.size() / kMaxComparedStems + 1) {
      ++tried;
      shared += std::ranges::binary_search(stems_in_[larger], stems[at]) ? 1 : 0;
    }
    related_.push_back(2 * shared > tried);
    return related_.back();
  }

  const RoutedTables& routed_;
  std::unique_ptr<inventory::Namesakes> namesakes_;  // built on first use
  // Built on first use. Databases of one stem count as one.
  std::vector<std::uint32_t> database_of_;  // by table
  Groups<std::uint32_t> stems_in_;          // by database: the stems of its tables, sorted
  TextPool compared_;                       // pairs of databases
  std::vector<bool> related_;               // in step with `compared_`
};

// Appends the clashes among the deliveries to one sink id.
void find_in_sink(UnlikeTables& unlike, Deliveries deliveries, std::vector<Clash>& clashes) {
  if (deliveries.size() < 2) return;
  std::vector<const Delivery*> by_rule;
  std::ranges::copy_if(deliveries, std::back_inserter(by_rule),
                       [](const Delivery* each) { return each->rule.has_value(); });
  if (const std::optional<Clash> clash = unlike.find(by_rule)) clashes.push_back(*clash);
  const Delivery* owner = by_rule.empty() ? deliveries.front() : by_rule.front();
  for (const Delivery* each : deliveries) {
    if (each->rule || each == owner) continue;
    clashes.push_back({Clash::kUnroutedInSink, each, owner, deliveries.size()});
  }
}

std::vector<Clash> find_clashes(const RoutedTables& routed) {
  const bool trusts_unrouted = are_routes_known(routed.rules);
  std::vector<Clash> clashes;
  UnlikeTables unlike(routed);
  std::vector<const Delivery*> met;
  for (std::size_t name = 0; name < routed.arrivals().size(); ++name) {
    poll_interrupt();
    met.clear();
    for (const Delivery& each : routed.arrivals()[name]) {
      if (each.rule || trusts_unrouted) met.push_back(&each);
    }
    if (met.size() < 2) continue;
    const Delivery* earliest = met.front();
    const auto sink_of = &Delivery::sink;
    if (!std::ranges::is_sorted(met, {}, sink_of))
      std::ranges::stable_sort(met, kPolledLess, sink_of);
    for (auto first = met.begin(), last = first; first != met.end(); first = last) {
      last = std::ranges::upper_bound(first, met.end(), (*first)->sink, {}, sink_of);
      if (*first != earliest) clashes.push_back({Clash::kSameName, *first, earliest, met.size()});
      find_in_sink(unlike, {first, last}, clashes);
    }
  }
  std::ranges::sort(clashes, kPolledLess, [](const Clash& clash) {
    return std::tuple(clash.own->table, clash.own->rule, clash.kind);
  });
  return clashes;
}

Finding describe_clash(const RoutedTables& routed, const Clash& clash) {
  const Delivery& own = *clash.own;
  const Delivery& other = *clash.other;
  const std::string_view table = routed.tables.id(own.table);
  const std::string_view other_table = routed.tables.id(other.table);
  const std::string_view sink = routed.sink(own.sink);
  const std::string_view other_sink = routed.sink(other.sink);
  Finding finding{
      .severity = Severity::kWarning,
      .code = clash.kind < Clash::kSameName ? Code("mixed_merge") : Code("sink_collision"),
      .rule = own.rule ? own.rule : other.rule,
      .table_id = std::string(table),
      .sink_table = std::string(sink)};
  finding.with("other_table", other_table)
      .with("other_sink", other_sink)
      .with("other_rule", other.rule ? rule_number(*other.rule) : Value())
      .with("tables", clash.tables);
  finding.place = finding.rule ? sink_table_place(*finding.rule) : source_place(kTablesKey);
  const std::string merges = fmt::format("sink {} merges ", quote(sink));
  switch (clash.kind) {
    case Clash::kOtherName:
      finding.message = fmt::format("{}unlike tables, such as {} and {}", merges,
                                    quote(other_table), quote(table));
      finding.hint = "Narrow the pattern, or give each kind of table a sink of its own.";
      finding.place.key = "source-table";
      break;
    case Clash::kStray:
    case Clash::kDatedCopy:
      finding.message = fmt::format(
          "{}{}, which has {} in its name, with shards such as {}", merges, quote(table),
          clash.kind == Clash::kStray ? "more numbers" : "a date", quote(other_table));
      finding.hint =
          "If it is a copy, its rows overwrite theirs. Narrow the pattern, or keep the source "
          "from selecting it.";
      finding.place.key = "source-table";
      break;
    case Clash::kUnrelatedDatabases:
      finding.message = fmt::format("{}{} and {}, whose databases have few tables in common",
                                    merges, quote(other_table), quote(table));
      finding.hint =
          "Unless they hold the same kind of rows, put the database's name in each sink's.";
      break;
    case Clash::kSameName: {
      const auto& connector = routed.rules.document().sink;
      const bool equal = downstream_name(connector, sink) == downstream_name(connector, other_sink);
      finding.message = fmt::format(
          "sinks {} and {}{}", quote(other_sink), quote(sink),
          equal ? " are one name downstream" : " differ only in letter case downstream");
      finding.hint =
          "Route the tables to one sink id if they belong together, or else to distinct names.";
      break;
    }
    case Clash::kUnroutedInSink:
      finding.message = fmt::format("unrouted table {} lands in {}, the sink of {}", quote(table),
                                    quote(sink), quote(other_table));
      finding.hint = "Route the table to another sink, or keep the source from selecting it.";
      break;
  }
  return finding;
}

}  // namespace

void check_sink_clashes(const RoutedTables& routed, const Report& report) {
  for (const Clash& clash : find_clashes(routed)) {
    poll_interrupt();
    report(describe_clash(routed, clash));
  }
}

}  // namespace route_router::checks
