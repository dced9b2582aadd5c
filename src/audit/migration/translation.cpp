#include "audit/migration/translation.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "audit/migration/spelling.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::migration {
namespace {

using routing::Dialect;
using routing::Expansion;
using routing::RuleSpec;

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
    add([&] { return as_parts(with_commas(typed_), 0); });
    add([&] { return as_parts(with_separators(with_commas(typed_)), 0); });
    for (std::size_t count = 2; count < versions_.part_counts.size(); ++count) {
      if (versions_.part_counts[count]) add([&] { return as_parts(with_commas(typed_), count); });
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

}  // namespace route_router::migration
