#include "audit/rewrite/proposals.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "audit/algorithms.h"
#include "audit/migration/existing_tables.h"
#include "audit/migration/spelling.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "flink/routing/table_pattern.h"
#include "regex/parser.h"
#include "tables/patterns/literal.h"

namespace route_router::rewrite {
namespace {

using migration::group;
using migration::literal_sink;
using migration::Parts;
using migration::write_parts;
using patterns::literal_name;
using routing::Dialect;
using routing::Expansion;
using routing::RuleSpec;

// Far below the limit on a pattern, since Flink tries the names of a list one after another.
constexpr std::size_t kListBytes = 16 << 10;

// Empty if the sink does not hold the table's own name.
std::string with_symbol(const Route& route) {
  const std::vector<std::string> sinks = sinks_with_symbol(route);
  return sinks.empty() ? "" : sinks.front();
}

// The flag that makes `run` treat letter case as asked; empty if it does so anyway.
std::string case_flag(bool ignore_case, const Version& run) {
  if (ignore_case == run.ignores_case) return "";
  return ignore_case ? "(?i)" : "(?-i)";
}

// Matches this printed id. `flag` goes before each part of a part-by-part pattern, and nowhere
// else.
std::string literal_id(std::string_view id, const Version& run, std::string_view flag) {
  const bool whole = run.dialect == Dialect::kWholeId;
  Parts parts;
  for (std::string_view part : split(id, '.')) {
    parts.push_back(std::string(whole ? "" : flag) + literal_name(part));
  }
  return whole ? join(parts, ".") : write_parts({&parts, 1}, run);
}

// A whole-id pattern with "|" for its commas.
std::string without_commas(std::string_view typed) {
  while (typed.ends_with(',')) typed.remove_suffix(1);
  std::vector<std::string> pieces;
  for (std::string_view piece : split(typed, ',')) pieces.emplace_back(trim(piece));
  return join(pieces, "|");
}

// A pattern without commas, and where each node of its tree was typed.
struct Parsed {
  explicit Parsed(std::string_view pattern)
      : typed(without_commas(pattern)),
        spelled(routing::spell_whole_id(typed)),
        tree(regex::parse(spelled.text, false)) {}

  std::size_t begin(const regex::Node& node) const { return spelled.origin[node.span.begin]; }

  std::string typed;
  routing::Spelled spelled;
  regex::Tree tree;
};

// A whole-id pattern with "|" for its commas, and groups that capture nothing. Throws
// regex::PatternError.
std::string without_captures(std::string_view typed) {
  const Parsed parsed(typed);
  std::string result;
  std::size_t copied = 0;
  regex::walk(parsed.tree.root, [&](const regex::Node& node) {
    if (node.kind != regex::Kind::kGroup || node.group == 0) return;
    const std::size_t inside = parsed.begin(node) + 1;
    result.append(parsed.typed, copied, inside - copied).append("?:");
    const bool named = parsed.typed.compare(inside, 2, "?<") == 0;
    copied = named ? parsed.typed.find('>', inside) + 1 : inside;
  });
  return result.append(parsed.typed, copied);
}

// A whole-id pattern with commas between its outermost alternatives. Throws regex::PatternError.
std::string as_comma_list(std::string_view typed) {
  Parsed parsed(typed);
  if (parsed.tree.root.kind != regex::Kind::kAlternation) return parsed.typed;
  for (const regex::Node& branch : parsed.tree.root.children) {
    const std::size_t at = parsed.begin(branch);
    if (at > 0 && parsed.typed[at - 1] == '|') parsed.typed[at - 1] = ',';
  }
  return parsed.typed;
}

// The entries of a part-by-part pattern. Throws regex::PatternError.
std::vector<Parts> read_parts(std::string_view typed, bool collapse_equal_parts) {
  std::vector<Parts> selectors;
  for (const routing::SpelledSelector& spelled :
       routing::spell_parts(typed, collapse_equal_parts)) {
    Parts& parts = selectors.emplace_back();
    for (const std::vector<routing::Spelled>& part : spelled) {
      std::vector<std::string> pieces(part.size());
      std::ranges::transform(part, pieces.begin(), [](const routing::Spelled& piece) {
        return replace_all(piece.text, ".", "\\.");
      });
      parts.push_back(join(pieces, "|"));
    }
  }
  return selectors;
}

}  // namespace

std::vector<std::string> sinks_with_symbol(const Route& route) {
  constexpr std::size_t kMostPlaces = 4;
  const std::string_view name = migration::bare_name_of(route.table);
  std::vector<std::string> sinks;
  if (contains(route.sink, kSymbol)) return sinks;
  std::size_t at = route.sink.rfind(name);
  while (at != std::string_view::npos && sinks.size() < kMostPlaces) {
    sinks.emplace_back(route.sink).replace(at, name.size(), kSymbol);
    at = at == 0 ? std::string_view::npos : route.sink.rfind(name, at - 1);
  }
  if (sinks.size() > 1 && !name.empty()) sinks.push_back(replace_all(route.sink, name, kSymbol));
  return sinks;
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
  std::ranges::sort(tables, kPolledLess, [&](std::string_view table) {
    return std::pair(longest_first ? ~table.size() : table.size(), table);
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
    names.insert(whole ? literal_id(table, run_, "")
                       : literal_name(migration::bare_name_of(table)));
  }
  const std::string unless =
      fmt::format("(?!{}{}$)", flag_, group(join({names.begin(), names.end()}, "|")));
  if (whole) return unless + group(without_commas(pattern));
  std::vector<Parts> selectors = read_parts(pattern, run_.collapses_equal_parts);
  for (Parts& parts : selectors) parts.back() = unless + group(parts.back());
  return write_parts(selectors, run_);
}

namespace {

// The rule with a sink that means on `run` what it did on `like`, if there is one.
std::optional<RuleSpec> translate_sink(RuleSpec spec, const routing::SinkTemplate& sink,
                                       std::span<const Route> routes, const Translator& versions) {
  const Version& run = versions.run;
  if (run.parser.is_strict) spec.unknown_keys.clear();
  if (versions.like.has_replace_symbol && spec.replace_symbol) {
    if (run.has_replace_symbol || !contains(spec.sink_table.value_or(""), *spec.replace_symbol)) {
      return spec;
    }
    return std::nullopt;
  }
  if (run.has_replace_symbol) spec.replace_symbol.reset();
  if (versions.like.expansion != Expansion::kPlainText && run.expansion != Expansion::kPlainText) {
    return spec;
  }
  if (!sink.uses_groups()) {
    if (sink.fault() != nullptr) return spec;
    spec.sink_table = literal_sink(sink.segments().empty() ? "" : sink.segments()[0].text, run);
    return spec;
  }
  // The groups may add up to the table's own name.
  if (!run.has_replace_symbol || routes.empty()) return std::nullopt;
  const std::string shared = with_symbol(routes.front());
  if (shared.empty()) return std::nullopt;
  spec.sink_table = shared;
  spec.replace_symbol = kSymbol;
  return spec;
}

// A part's regex, fit to stand between separators in a whole-id pattern.
std::string embedded(std::string_view part) {
  if (part.starts_with('^')) part.remove_prefix(1);
  if (part.ends_with('$') && !part.ends_with("\\$")) part.remove_suffix(1);
  return contains(part, "|") || contains(part, "(?") ? group(part) : std::string(part);
}

// Part by part, leading parts that an id lacks are passed over, and "\." stops at a separator.
std::string parts_as_whole(const std::vector<Parts>& selectors, std::bitset<4> part_counts,
                           bool count_parts) {
  std::vector<std::string> branches;
  for (const Parts& parts : selectors) {
    poll_interrupt();
    for (std::size_t count = parts.size(); count > 0; --count) {
      if (count < parts.size() && !part_counts[count]) continue;
      Parts tail(count);
      std::transform(parts.end() - static_cast<std::ptrdiff_t>(count), parts.end(), tail.begin(),
                     embedded);
      const std::string guard = fmt::format("(?={}$)", join(Parts(count, "[^.]*"), "."));
      branches.push_back((count_parts ? guard : "") + join(tail, "."));
    }
  }
  return join(branches, "|");
}

// `db\.orders` as `db.orders`.
std::string with_separators(std::string_view typed) {
  std::string result;
  for (std::size_t at = 0; at < typed.size(); ++at) {
    const bool single = at + 2 < typed.size() && !contains("*+?{", typed.substr(at + 2, 1));
    if (!single || !typed.substr(at).starts_with("\\.")) result += typed[at];
  }
  return result;
}

class Proposals {
 public:
  Proposals(const Translator& versions, RuleSpec base)
      : versions_(versions),
        base_(std::move(base)),
        typed_(trim(base_.source_table.value_or(""))),
        flag_(case_flag(versions.like.ignores_case, versions.run)) {}

  std::vector<RuleSpec> make(const routing::Rule& rule) && {
    const regex::Pattern* whole = rule.source().whole();
    if (versions_.run.dialect == Dialect::kWholeId) {
      add([&] { return for_whole(typed_); });
      whole != nullptr ? keep_leak(*whole) : join_parts();
    } else if (whole != nullptr) {
      split_whole();
    } else {
      add([&] { return write_parts(selectors(), versions_.run); });
    }
    return std::move(rules_);
  }

 private:
  // A pattern that cannot even be built is no proposal.
  void add(const std::function<std::string()>& pattern, const std::string& sink_suffix = "") {
    RuleSpec rule = base_;
    try {
      rule.source_table = pattern();
    } catch (const regex::PatternError&) {
      return;
    }
    rule.sink_table = rule.sink_table.value_or("") + sink_suffix;
    if (std::ranges::none_of(rules_, [&](const RuleSpec& other) {
          return other.source_table == rule.source_table && other.sink_table == rule.sink_table;
        })) {
      rules_.push_back(std::move(rule));
    }
  }

  bool leaks_on(const Version& version) const {
    return version.expansion == Expansion::kReplaceAll && !base_.replace_symbol;
  }

  std::vector<Parts> selectors() const {
    return read_parts(typed_, versions_.like.collapses_equal_parts);
  }

  // Between anchors, a search finds the whole id and nothing else.
  std::string for_whole(const std::string& pattern) const {
    const bool anchor = leaks_on(versions_.run) && !leaks_on(versions_.like);
    return flag_ + (anchor ? fmt::format("^{}$", group(without_commas(pattern))) : pattern);
  }

  void keep_leak(const regex::Pattern& whole) {
    if (!leaks_on(versions_.like) || leaks_on(versions_.run)) return;
    // The lookahead matches the same tables. The atomic group takes what a search finds first, and
    // the last group is the text that the search leaves.
    add(
        [&] {
          return fmt::format("{}(?={}$)(?>{})(\\.*)", flag_, group(without_captures(typed_)),
                             without_commas(typed_));
        },
        "$" + std::to_string(whole.group_count() + 1));
    // The search also finds the empty text at the end, where groups are empty.
    std::string again;
    const auto sink = routing::SinkTemplate::replacement(base_.sink_table.value_or(""), whole);
    for (const routing::SinkTemplate::Segment& segment : sink.segments()) again += segment.text;
    add([&] { return flag_ + typed_; }, literal_sink(again, versions_.run));
  }

  void join_parts() {
    for (bool count_parts : {false, true}) {
      add([&] {
        return for_whole(parts_as_whole(selectors(), versions_.part_counts, count_parts));
      });
    }
  }

  void split_whole() {
    add([&] { return as_parts(typed_, 0); });
    add([&] { return as_parts(as_comma_list(typed_), 0); });
    add([&] { return as_parts(with_separators(as_comma_list(typed_)), 0); });
    for (std::size_t count = 2; count < versions_.part_counts.size(); ++count) {
      if (versions_.part_counts[count]) add([&] { return as_parts(as_comma_list(typed_), count); });
    }
  }

  // A final wildcard runs on over separators, up to `count` parts.
  std::string as_parts(const std::string& pattern, std::size_t count) const {
    std::vector<Parts> selectors = read_parts(pattern, false);
    for (Parts& parts : selectors) {
      while (parts.size() < count &&
             (parts.back().ends_with("\\.*") || parts.back().ends_with("\\.+"))) {
        parts.emplace_back("\\.*");
      }
      for (std::string& part : parts) part.insert(0, flag_);
    }
    return write_parts(selectors, versions_.run);
  }

  const Translator& versions_;
  RuleSpec base_;
  std::string typed_;
  std::string flag_;
  std::vector<RuleSpec> rules_;
};

}  // namespace

std::vector<RuleSpec> Translator::translate(const RuleSpec& spec, const routing::Rule& rule,
                                            std::span<const Route> routes) const {
  std::optional<RuleSpec> base = translate_sink(spec, rule.sink(), routes, *this);
  return base ? Proposals(*this, std::move(*base)).make(rule) : std::vector<RuleSpec>();
}

std::string yield_to(std::string_view pattern, std::span<const std::string_view> others) {
  std::string result;
  for (std::string_view other : others)
    result += fmt::format("(?!{}$)", group(without_captures(other)));
  return result + group(without_commas(pattern));
}

}  // namespace route_router::rewrite
