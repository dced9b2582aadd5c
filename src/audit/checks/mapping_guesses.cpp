#include "audit/checks/mapping_guesses.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "audit/checks/pattern_set.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::checks {
namespace {

constexpr std::size_t kMaxListedSinks = 50;

// A pattern for just this id, with nothing in it at which a mapping is split.
std::string pattern_for_id(std::string_view id) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string pattern;
  for (char c : id) {
    if (is_name_byte(c) || c == '.') {
      pattern += c;
    } else {
      pattern += {'\\', 'x', kHex[c / 16], kHex[c % 16]};
    }
  }
  return pattern;
}

// For each unused entry, the sinks of the source tables that it is the first to match, unless the
// mapping has those sinks already.
std::vector<std::vector<std::uint32_t>> sinks_behind(const inventory::RoutedTables& routed,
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
    if (routed.status(table) != pipeline::Status::kRouted) continue;
    const auto& found = patterns.match(routing::TableId(routed.emitted(table))).members;
    if (found.empty()) continue;
    for (const inventory::Delivery& delivery : routed.deliveries(table)) {
      if (taken[delivery.sink]) continue;
      taken[delivery.sink] = true;
      try {
        if (mapping.matches(routing::TableId(routed.sink(delivery.sink)))) continue;
      } catch (const Error&) {
        continue;
      }
      sinks[found.front()->rule].push_back(delivery.sink);
    }
  }
  return sinks;
}

}  // namespace

void guess_sink_ids(const inventory::RoutedTables& routed, const TableList& mapping,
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

}  // namespace route_router::checks
