#include "checks/sink_clashes.h"

#include <deque>
#include <string>
#include <unordered_map>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "checks/shared_sinks.h"
#include "connectors/sink_facts.h"

namespace route_router::checks {
namespace {

struct Arrival;

// The tables that reach one place.
struct Tally {
  void add(const Arrival& arrival, std::size_t count) {
    if (first == nullptr) first = &arrival;
    tables += count;
  }

  const Arrival* first = nullptr;
  std::size_t tables = 0;
};

struct SinkTally {
  Tally all;
  Tally routed;
};

struct Arrival {
  std::string_view table;
  std::optional<std::size_t> rule;
  std::string_view sink;
  const SinkTally& at_sink;
  const Tally& at_name;
};

Finding clash_of(Code code, const Arrival& own, const Arrival& other, std::size_t tables,
                 std::string message, const char* hint) {
  Finding finding{.severity = Severity::kWarning,
                  .code = code,
                  .rule = own.rule ? own.rule : other.rule,
                  .table_id = std::string(own.table),
                  .sink_table = std::string(own.sink),
                  .message = std::move(message),
                  .hint = hint};
  finding.details.add("other_table", Value::string(std::string(other.table)))
      .add("other_sink", Value::string(std::string(other.sink)))
      .add("other_rule", other.rule ? rule_number(*other.rule) : Value{})
      .add("tables", Value::number(static_cast<std::int64_t>(tables)));
  return finding;
}

Finding mixed_merge(const Arrival& own) {
  const Arrival& other = *own.at_sink.routed.first;
  return clash_of("mixed_merge", own, other, own.at_sink.routed.tables,
                  "sink " + quote(own.sink) + " merges unlike tables, such as " +
                      quote(other.table) + " and " + quote(own.table),
                  "Narrow the pattern, or give each kind of table a sink of its own.");
}

Finding same_name(const Arrival& own, const std::optional<connectors::Connector>& sink) {
  const Arrival& other = *own.at_name.first;
  const bool equal = downstream_name(sink, own.sink) == downstream_name(sink, other.sink);
  return clash_of(
      "sink_collision", own, other, own.at_name.tables,
      "sinks " + quote(other.sink) + " and " + quote(own.sink) +
          (equal ? " are one name downstream" : " differ only in letter case downstream"),
      "Route the tables to one sink id if they belong together, or else to distinct names.");
}

Finding unrouted_in_sink(const Arrival& own, const Arrival& other) {
  return clash_of("sink_collision", own, other, own.at_sink.all.tables,
                  "unrouted table " + quote(own.table) + " lands in " + quote(own.sink) +
                      ", the sink of " + quote(other.table),
                  "Route the table to another sink, or keep the source from selecting it.");
}

}  // namespace

void check_sink_clashes(std::span<const std::string_view> ids, const pipeline::RuleSet& rules,
                        routing::Mode mode, const Report& report) {
  std::unordered_map<std::string, SinkTally> sinks;
  std::unordered_map<std::string, Tally> names;
  std::deque<Arrival> arrivals;
  for_each_shared_delivery(
      ids, rules, mode, /*with_shards=*/false, [&](const SharedDelivery& each) {
        auto& [sink, at_sink] = *sinks.try_emplace(each.delivery.sink).first;
        Tally& at_name = names[std::string(each.name)];
        arrivals.push_back({each.table, each.delivery.rule, sink, at_sink, at_name});
        at_name.add(arrivals.back(), each.stands_for);
        at_sink.all.add(arrivals.back(), each.stands_for);
        if (each.delivery.rule) at_sink.routed.add(arrivals.back(), each.stands_for);
      });

  for (const Arrival& own : arrivals) {
    poll_interrupt();
    const auto& [all, routed] = own.at_sink;
    if (own.rule && &own != routed.first) report(mixed_merge(own));
    if (&own == all.first && &own != own.at_name.first) {
      report(same_name(own, rules.document().sink));
    }
    const Arrival& owner = routed.first != nullptr ? *routed.first : *all.first;
    if (!own.rule && &own != &owner) report(unrouted_in_sink(own, owner));
  }
}

}  // namespace route_router::checks
