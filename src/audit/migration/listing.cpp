#include "audit/migration/listing.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "audit/migration/spelling.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/text_pool.h"

namespace route_router::migration {
namespace {

// Far below the limit on a pattern, since Flink tries the names of a list one after another.
constexpr std::size_t kListBytes = 16 << 10;

std::string_view name_of(std::string_view id) { return id.substr(id.rfind('.') + 1); }

}  // namespace

std::string with_symbol(const Route& route) {
  const std::string_view name = name_of(route.table);
  const std::size_t at = route.sink.rfind(name);
  if (at == std::string_view::npos || contains(route.sink, kSymbol)) return "";
  return std::string(route.sink).replace(at, name.size(), kSymbol);
}

Lister::Lister(const Version& run, bool exact_case)
    : run_(run), flag_(exact_case ? case_flag(false, run) : "") {}

std::vector<routing::RuleSpec> Lister::list(std::span<const Route> routes,
                                            const routing::RuleSpec& origin) const {
  TextPool sinks;
  std::vector<std::size_t> sources(routes.size());  // for each of those
  for (const Route& route : routes) {
    poll_interrupt();
    ++sources[sinks.add(route.sink)];
  }
  // Tables that each have a sink of their own can share a rule through the symbol.
  std::map<std::pair<std::string, bool>, std::vector<Route>> groups;
  for (const Route& route : routes) {
    poll_interrupt();
    const std::string shared =
        run_.has_replace_symbol && sources[sinks.add(route.sink)] == 1 ? with_symbol(route) : "";
    groups[{shared.empty() ? std::string(route.sink) : shared, !shared.empty()}].push_back(route);
  }

  std::vector<routing::RuleSpec> rules;
  for (const auto& [key, members] : groups) {
    routing::RuleSpec rule;
    rule.description = origin.description;
    if (key.second && members.size() > 1) {
      rule.sink_table = key.first;
      rule.replace_symbol = kSymbol;
    } else {
      rule.sink_table = literal_sink(members.front().sink, run_);
    }
    std::vector<std::string_view> tables(members.size());
    std::ranges::transform(members, tables.begin(), &Route::table);
    for (std::string& pattern : patterns_for(std::move(tables))) {
      rules.emplace_back(rule).source_table = std::move(pattern);
    }
  }
  return rules;
}

std::vector<std::string> Lister::patterns_for(std::vector<std::string_view> tables) const {
  // A name leaks only behind a shorter one that it starts with.
  const bool longest_first = run_.expansion == routing::Expansion::kReplaceAll;
  std::ranges::sort(tables, [longest_first](std::string_view a, std::string_view b) {
    poll_interrupt();
    return a.size() == b.size() ? a < b : (a.size() > b.size()) == longest_first;
  });
  tables.erase(std::unique(tables.begin(), tables.end()), tables.end());

  std::vector<std::string> patterns;
  for (std::string_view table : tables) {
    poll_interrupt();
    if (patterns.empty() || patterns.back().size() > kListBytes) {
      patterns.push_back(run_.dialect == routing::Dialect::kWholeId ? flag_ : "");
    } else {
      patterns.back() += ',';
    }
    patterns.back() += literal_id(table, run_, flag_);
  }
  return patterns;
}

std::string Lister::exclude(std::string_view pattern,
                            std::span<const std::string_view> tables) const {
  if (tables.empty()) return std::string(pattern);
  const bool whole = run_.dialect == routing::Dialect::kWholeId;
  std::set<std::string> names;
  for (std::string_view table : tables) {
    names.insert(whole ? literal_id(table, run_, "") : literal_name(name_of(table)));
  }
  const std::string unless =
      fmt::format("(?!{}{}$)", flag_, group(join({names.begin(), names.end()}, "|")));
  if (whole) return unless + group(without_commas(pattern));
  std::vector<Parts> selectors = read_parts(pattern, run_.collapses_equal_parts);
  for (Parts& parts : selectors) parts.back() = unless + group(parts.back());
  return write_parts(selectors, run_);
}

}  // namespace route_router::migration
