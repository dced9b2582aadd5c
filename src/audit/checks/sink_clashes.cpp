#include "audit/checks/sink_clashes.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "audit/checks/places.h"
#include "audit/checks/unlike_tables.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/sink_facts.h"

namespace route_router::checks {
namespace {

using inventory::Delivery;
using inventory::RoutedTables;

// A delivery that should not meet another.
struct Clash {
  enum class Kind : std::uint8_t { kUnlikeTables, kSameName, kUnroutedInSink };

  Kind kind;
  const Delivery* own;
  const Delivery* other;
  std::size_t tables;                                          // how many meet there
  UnlikePair::Reason reason = UnlikePair::Reason::kOtherName;  // for kUnlikeTables
};

// Appends the clashes among the deliveries to one sink id.
void find_in_sink(UnlikeTables& unlike, std::span<const Delivery* const> deliveries,
                  std::vector<Clash>& clashes) {
  if (deliveries.size() < 2) return;
  std::vector<const Delivery*> by_rule;
  std::ranges::copy_if(deliveries, std::back_inserter(by_rule),
                       [](const Delivery* each) { return each->rule.has_value(); });
  const Delivery* owner = by_rule.empty() ? deliveries.front() : by_rule.front();
  if (const auto pair = by_rule.size() > 1 ? unlike.find(by_rule) : std::nullopt) {
    clashes.push_back(
        {Clash::Kind::kUnlikeTables, pair->odd, pair->usual, by_rule.size(), pair->reason});
  }
  for (const Delivery* each : deliveries) {
    if (each->rule || each == owner) continue;
    clashes.push_back({Clash::Kind::kUnroutedInSink, each, owner, deliveries.size()});
  }
}

std::vector<Clash> find_clashes(const RoutedTables& routed) {
  // With a part of the pipeline unknown, a table that seems unrouted may not be.
  const bool trusts_unrouted = routed.rules.is_readable() && routed.rules.router().faults().empty();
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
    const auto sink_of = [](const Delivery* each) {
      poll_interrupt();
      return each->sink;
    };
    if (!std::ranges::is_sorted(met, {}, sink_of)) std::ranges::stable_sort(met, {}, sink_of);
    for (auto first = met.begin(), last = first; first != met.end(); first = last) {
      last = std::ranges::upper_bound(first, met.end(), (*first)->sink, {}, sink_of);
      if (*first != earliest) {
        clashes.push_back({Clash::Kind::kSameName, *first, earliest, met.size()});
      }
      find_in_sink(unlike, {first, last}, clashes);
    }
  }
  std::ranges::sort(clashes, {}, [](const Clash& clash) {
    poll_interrupt();
    return std::tuple(clash.own->table, clash.own->rule, clash.kind);
  });
  return clashes;
}

// The end of the message of mixed_merge, and its hint.
std::pair<std::string, const char*> explain_unlike(UnlikePair::Reason reason, std::string_view odd,
                                                   std::string_view usual) {
  switch (reason) {
    case UnlikePair::Reason::kStray:
      return {
          quote(odd) + ", which has more numbers in its name, with shards such as " + quote(usual),
          "If it is a copy, its rows overwrite theirs. Narrow the pattern, or keep the source "
          "from selecting it."};
    case UnlikePair::Reason::kUnrelatedDatabases:
      return {fmt::format("{} and {}, whose databases have few tables in common", quote(usual),
                          quote(odd)),
              "Unless they hold the same kind of rows, put the database's name in each sink's."};
    case UnlikePair::Reason::kOtherName:
      break;
  }
  return {fmt::format("unlike tables, such as {} and {}", quote(usual), quote(odd)),
          "Narrow the pattern, or give each kind of table a sink of its own."};
}

Finding describe_clash(const RoutedTables& routed, const Clash& clash) {
  const Delivery& own = *clash.own;
  const Delivery& other = *clash.other;
  const std::string_view table = routed.tables.id(own.table);
  const std::string_view other_table = routed.tables.id(other.table);
  const std::string_view sink = routed.sink(own.sink);
  const std::string_view other_sink = routed.sink(other.sink);
  Finding finding{.severity = Severity::kWarning,
                  .code = "sink_collision",
                  .rule = own.rule ? own.rule : other.rule,
                  .table_id = std::string(table),
                  .sink_table = std::string(sink)};
  finding.details.add("other_table", Value::of(other_table))
      .add("other_sink", Value::of(other_sink))
      .add("other_rule", other.rule ? rule_number(*other.rule) : Value{})
      .add("tables", Value::of(clash.tables));
  finding.place =
      finding.rule ? sink_table_place(*finding.rule) : source_place(connectors::kTablesKey);
  switch (clash.kind) {
    case Clash::Kind::kUnlikeTables: {
      const auto [what, hint] = explain_unlike(clash.reason, table, other_table);
      finding.code = "mixed_merge";
      finding.message = fmt::format("sink {} merges {}", quote(sink), what);
      finding.hint = hint;
      if (clash.reason != UnlikePair::Reason::kUnrelatedDatabases)
        finding.place.key = "source-table";
      break;
    }
    case Clash::Kind::kSameName: {
      const auto& connector = routed.rules.document().sink;
      const bool equal = downstream_name(connector, sink) == downstream_name(connector, other_sink);
      finding.message = fmt::format(
          "sinks {} and {}{}", quote(other_sink), quote(sink),
          equal ? " are one name downstream" : " differ only in letter case downstream");
      finding.hint =
          "Route the tables to one sink id if they belong together, or else to distinct names.";
      break;
    }
    case Clash::Kind::kUnroutedInSink:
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
