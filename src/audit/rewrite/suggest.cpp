#include "audit/rewrite/suggest.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <string>
#include <tuple>
#include <utility>

#include "audit/algorithms.h"
#include "audit/findings/finding.h"
#include "audit/migration/spelling.h"
#include "audit/rewrite/proposals.h"
#include "audit/rewrite/trial.h"
#include "base/error.h"
#include "base/groups.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "flink/pipeline/document.h"
#include "flink/routing/table_id.h"
#include "tables/inventory/family.h"
#include "tables/patterns/writer.h"

namespace route_router::rewrite {
namespace {

using patterns::Reach;
using routing::RuleSpec;

// Of 3.2 to 3.7, one for each way of routing.
std::vector<const Version*> portable_versions() {
  const auto way_of = [](const Version* each) {
    return std::tuple(each->dialect, each->collapses_equal_parts, each->ignores_case,
                      each->has_replace_symbol, each->expansion, each->checks_sink_at_start);
  };
  std::vector<const Version*> versions;
  for (const char* name : {"3.2", "3.3", "3.4", "3.5", "3.6", "3.7"}) {
    const Version* version = &find_version(name);
    if (std::ranges::count(versions, way_of(version), way_of) == 0) versions.push_back(version);
  }
  return versions;
}

// The wishes, with ids as the router prints them, and each once.
struct Mapping {
  explicit Mapping(std::span<const Wish> wishes);

  // In the order of their bytes, also in memory: every later step reads them from front to back.
  std::vector<std::string_view> tables;
  TextArena arena;
  TextPool sinks;
  Groups<std::uint32_t> sources;  // for each sink, in order
};

// Each distinct wish as its table, a NUL, and then "-" or else "+" and its sink. No name holds a
// NUL, so these sort as their tables do.
std::vector<std::string_view> sorted_wishes(std::span<const Wish> wishes, TextArena& arena) {
  std::vector<std::string_view> lines;
  lines.reserve(wishes.size());
  std::string line;
  for (const Wish& wish : wishes) {
    poll_interrupt();
    line = routing::TableId(wish.table).printed();
    if (trim(line).empty()) continue;
    line += {'\0', wish.sink ? '+' : '-'};
    if (wish.sink) line += routing::TableId(*wish.sink, "sink id").printed();
    lines.push_back(arena.keep(line));
  }
  return sorted_distinct(lines);
}

Mapping::Mapping(std::span<const Wish> wishes) {
  TextArena unsorted;
  const std::vector<std::string_view> lines = sorted_wishes(wishes, unsorted);
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
  pairs.reserve(lines.size());
  tables.reserve(lines.size());
  for (std::size_t n = 0; n < lines.size(); ++n) {
    poll_interrupt();
    if (n + kPrefetched < lines.size()) {
      __builtin_prefetch(&lines[n + kPrefetched].front());
      __builtin_prefetch(&lines[n + kPrefetched].back());
    }
    const std::string_view table = lines[n].substr(0, lines[n].find('\0'));
    const bool has_sink = lines[n][table.size() + 1] == '+';
    const std::string_view sink = lines[n].substr(table.size() + 2);
    if (tables.empty() || tables.back() != table) {
      tables.push_back(arena.keep(table));
    } else if (!has_sink) {
      throw Error(ErrorKind::kInvalidValue,
                  fmt::format("table {} is given both a sink and none", quote(table)));
    }
    if (!has_sink) continue;
    if (trim(sink).empty()) {
      throw Error(ErrorKind::kInvalidValue,
                  fmt::format("the sink of table {} is empty", quote(table)),
                  "Give NULL for a table that no rule may match.");
    }
    pairs.emplace_back(sinks.add(sink), tables.size() - 1);
  }
  sources = groups_of(sinks.size(), pairs);
}

// From 3.6, "$" and "\" in a sink are text only beside a `replace-symbol`.
bool needs_symbol(std::string_view sink) { return contains(sink, "$") || contains(sink, "\\"); }

// One rule to be, which is several only if its pattern is very long.
struct Outline {
  std::string sink_table;
  bool has_symbol = false;
  std::vector<std::uint32_t> sinks = {};
  std::vector<std::uint32_t> tables = {};  // in order
  std::vector<RuleSpec> rules = {};
};

// For each sink whose tables have one name, the ways to write it with the symbol.
Groups<std::uint32_t> find_templates(const Mapping& mapping, TextPool& templates) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
  for (std::uint32_t sink = 0; sink < mapping.sinks.size(); ++sink) {
    const std::string_view first = mapping.tables[mapping.sources[sink].front()];
    const bool has_one_name = std::ranges::all_of(mapping.sources[sink], [&](std::uint32_t table) {
      poll_interrupt();
      return inventory::own_name(mapping.tables[table]) == inventory::own_name(first);
    });
    if (!has_one_name) continue;
    for (const std::string& text : sinks_with_symbol({first, mapping.sinks[sink]})) {
      pairs.emplace_back(sink, templates.add(text));
    }
  }
  return groups_of(mapping.sinks.size(), pairs);
}

// A rule for each sink, but one for all sinks that have a template in common. Each sink takes its
// commonest.
std::vector<Outline> outline_rules(const Mapping& mapping) {
  TextPool templates;
  const Groups<std::uint32_t> templates_of = find_templates(mapping, templates);
  std::vector<std::size_t> votes(templates.size());
  for (std::size_t sink = 0; sink < templates_of.size(); ++sink) {
    for (const std::uint32_t each : templates_of[sink]) ++votes[each];
  }
  std::vector<Outline> outlines;
  std::map<std::uint32_t, std::size_t> outline_of_template;
  for (std::uint32_t sink = 0; sink < mapping.sinks.size(); ++sink) {
    poll_interrupt();
    const std::span<const std::uint32_t> own = templates_of[sink];
    const auto best = std::ranges::max_element(own, {}, [&](auto each) { return votes[each]; });
    const std::size_t number =
        own.empty() ? outlines.size()
                    : outline_of_template.try_emplace(*best, outlines.size()).first->second;
    if (number == outlines.size()) outlines.push_back({std::string(mapping.sinks[sink])});
    Outline& outline = outlines[number];
    outline.sinks.push_back(sink);
    if (!own.empty() && (outline.sinks.size() > 1 || needs_symbol(outline.sink_table))) {
      outline.sink_table = templates[*best];
      outline.has_symbol = true;
    }
    const std::span<const std::uint32_t> sources = mapping.sources[sink];
    outline.tables.insert(outline.tables.end(), sources.begin(), sources.end());
  }
  for (Outline& outline : outlines) {
    if (outline.has_symbol) std::ranges::sort(outline.tables, kPolledLess);
  }
  std::ranges::sort(outlines, kPolledLess, [](const Outline& each) {
    return std::tie(each.has_symbol, each.tables.front(), each.sink_table);
  });
  return outlines;
}

// It has no count of tables, which the next shard would outdate.
std::string description_of(const Outline& outline) {
  const bool merges = outline.tables.size() > outline.sinks.size();
  if (!outline.has_symbol)
    return (merges ? "Merge into " : "Copy to ") + shorten(outline.sink_table);
  return fmt::format(
      "{}, and {}", merges ? "Merge the tables of each name" : "Copy each table",
      inventory::own_name(outline.sink_table) == kSymbol ? "keep the name" : "add to the name");
}

// A fixed sink that needs a symbol gets one that it does not hold.
std::optional<std::string> symbol_for(const Outline& outline) {
  std::string symbol(kSymbol);
  if (outline.has_symbol) return symbol;
  if (!needs_symbol(outline.sink_table)) return std::nullopt;
  while (contains(outline.sink_table, symbol)) symbol += '>';
  return symbol;
}

std::vector<RuleSpec> write_rules(const Outline& outline, patterns::Writer& writer, Reach reach) {
  RuleSpec rule;
  rule.sink_table = outline.sink_table;
  rule.replace_symbol = symbol_for(outline);
  rule.description = description_of(outline);
  std::vector<patterns::Parts> entries =
      writer.entries(outline.tables, {reach, outline.sink_table, outline.has_symbol});
  const bool is_last_resort = reach == Reach::kGiven;
  const bool minds_case = is_last_resort || writer.has_case_twins(outline.tables);
  // On 3.6, a choice that fits only the start of an id would leak the rest.
  const bool could_leak =
      !rule.replace_symbol && (entries.size() > 1 || contains(entries.front().back(), "|"));
  std::vector<RuleSpec> rules;
  for (patterns::Parts& parts : entries) {
    if (minds_case) {
      for (std::string& part : parts) part.insert(0, "(?-i)");
    }
    // "$" also matches before a line break that ends a name.
    if (could_leak) parts.back() += is_last_resort ? "\\z" : "$";
    const std::string entry = migration::write_parts({&parts, 1}, find_version(kDefaultVersion));
    if (rules.empty() || rules.back().source_table->size() > kMaxPatternBytes / 4) {
      rules.emplace_back(rule).source_table = entry;
    } else {
      rules.back().source_table->append(",").append(entry);
    }
  }
  return rules;
}

Goals goals_of(const Mapping& mapping, std::span<const Outline> outlines) {
  const auto put_wants = [&](const auto& put) {
    for (std::size_t rule = 0; rule < outlines.size(); ++rule) {
      for (const std::uint32_t sink : outlines[rule].sinks) {
        for (const std::uint32_t table : mapping.sources[sink])
          put(table, {rule, mapping.sinks[sink]});
      }
    }
  };
  return {mapping.tables, {mapping.tables.size(), put_wants}};
}

Error no_portable_rule(const Mapping& mapping, const Outline& outline, const Score& score) {
  for (const std::string_view stray : score.wrongly_matched) {
    const std::string ending = fmt::format(".{}", stray);
    for (const std::uint32_t table : outline.tables) {
      poll_interrupt();
      if (!mapping.tables[table].ends_with(ending)) continue;
      return {ErrorKind::kInvalidValue,
              fmt::format("no rule can tell table {} from {} on every version from 3.2 to 3.7",
                          quote(mapping.tables[table]), quote(stray)),
              "Give all ids the same number of parts, or give these two the same sinks.",
              "Up to 3.5, a pattern also matches an id that has only its last parts."};
    }
  }
  return {ErrorKind::kUnsupported,
          fmt::format("found no rule that sends just table {}{} to {} on every version from 3.2 "
                      "to 3.7",
                      quote(mapping.tables[outline.tables.front()]),
                      outline.tables.size() > 1
                          ? fmt::format(" and {} more", with_commas(outline.tables.size() - 1))
                          : "",
                      quote(outline.sink_table))};
}

// The first score that is not perfect, for each of these outlines that has one on some version.
std::map<std::size_t, Score> find_faults(std::span<const Candidate> candidates,
                                         const Goals& goals) {
  std::map<std::size_t, Score> faults;
  for (const Version* version : portable_versions()) {
    std::vector<Score> scores = try_out(candidates, goals, *version, routing::Mode::kAllMatch);
    for (std::size_t each = 0; each < scores.size(); ++each) {
      if (!scores[each].perfect()) faults.emplace(candidates[each].rule, std::move(scores[each]));
    }
  }
  return faults;
}

}  // namespace

// Each rule is the most general that passes its trial. Few fail one: those for ids with different
// numbers of parts, with line breaks, or in several letter cases.
std::vector<RuleSpec> suggest_rules(std::span<const Wish> wishes) {
  const Mapping mapping(wishes);
  std::vector<Outline> outlines = outline_rules(mapping);
  if (outlines.size() > kMaxRules) throw pipeline::too_many_rules();
  const Goals goals = goals_of(mapping, outlines);
  patterns::Writer writer(mapping.tables);
  std::map<std::size_t, Score> open;
  for (std::size_t rule = 0; rule < outlines.size(); ++rule) open[rule];
  for (const Reach reach : {Reach::kNames, Reach::kNumbers, Reach::kGiven}) {
    std::vector<Candidate> candidates;
    for (const auto& [rule, score] : open) {
      outlines[rule].rules = write_rules(outlines[rule], writer, reach);
      candidates.push_back({rule, outlines[rule].rules});
    }
    if (!open.empty()) open = find_faults(candidates, goals);
  }
  if (!open.empty()) {
    throw no_portable_rule(mapping, outlines[open.begin()->first], open.begin()->second);
  }
  std::vector<RuleSpec> rules;
  for (Outline& outline : outlines) std::ranges::move(outline.rules, std::back_inserter(rules));
  if (to_json(to_value(rules)).size() > kMaxDocumentBytes) {
    throw Error(ErrorKind::kLimit,
                fmt::format("the rules would be larger than {} MB", kMaxDocumentBytes >> 20),
                "Divide the tables among several jobs.");
  }
  return rules;
}

Value to_value(std::span<const RuleSpec> rules) {
  Value list = Value::array();
  for (const RuleSpec& rule : rules) {
    poll_interrupt();
    Value& item = list.items.emplace_back(Value::object());
    for (const auto& [key, member] : kRuleMembers) {
      if (rule.*member) item.add(key, Value::of(rule.*member));
    }
  }
  return list;
}

}  // namespace route_router::rewrite
