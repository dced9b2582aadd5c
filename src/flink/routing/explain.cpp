#include "flink/routing/explain.h"

#include <algorithm>

#include "base/text.h"
#include "flink/routing/respell.h"

namespace route_router::routing {
namespace {

// A guess that cannot be checked is no near miss.
template <typename Guess>
bool is_confirmed(const Guess& guess) {
  try {
    return guess();
  } catch (const Error&) {
    return false;
  }
}

bool would_match(std::string_view typed, const Version& version, const TableId& id) {
  return is_confirmed([&] { return TablePattern(typed, version).matches(id); });
}

// Whether the pattern, read part by part, has a selector longer than the id that matches it.
bool has_extra_parts(std::string_view typed, Version version, const TableId& id) {
  version.dialect = Dialect::kParts;
  return is_confirmed([&] {
    TablePattern pattern(typed, version);
    for (std::size_t i = 0; i < pattern.selectors().size(); ++i) {
      if (pattern.selectors()[i].size() > id.part_count() && pattern.selector_matches(i, id))
        return true;
    }
    return false;
  });
}

// Part by part, a selector also matches an id that lacks its leading parts. That does not count
// here.
bool matches_all_parts(const TablePattern& pattern, const TableId& id) {
  for (std::size_t i = 0; i < pattern.selectors().size(); ++i) {
    if (pattern.selectors()[i].size() == id.part_count() && pattern.selector_matches(i, id))
      return true;
  }
  return pattern.whole() != nullptr && pattern.matches(id);
}

bool has_too_few_parts(const TablePattern& pattern, const TableId& id) {
  const auto& selectors = pattern.selectors();
  auto is_short = [&](const auto& selector) { return selector.size() < id.part_count(); };
  if (!selectors.empty() && std::all_of(selectors.begin(), selectors.end(), is_short)) return true;
  std::string_view tail = id.printed();
  for (std::size_t dot = 0; (dot = tail.find('.')) != std::string_view::npos;) {
    tail.remove_prefix(dot + 1);
    if (is_confirmed([&] { return matches_all_parts(pattern, TableId(tail)); })) return true;
  }
  return false;
}

}  // namespace

std::optional<std::string> near_miss(std::string_view typed, const TablePattern& pattern,
                                     const Version& version, const TableId& id) {
  Version caseless = version;
  caseless.ignores_case = true;
  if (!version.ignores_case && would_match(typed, caseless, id)) {
    return "letter case differs, which matters on this version";
  }
  if (std::string mended = mend_dots(typed, version, id.part_count());
      mended != typed && would_match(mended, version, id)) {
    return R"(reversed dot: "." is the separator and "\." any character, so write )" +
           quote(mended);
  }
  bool fewer = has_too_few_parts(pattern, id);
  if (fewer || (version.dialect == Dialect::kWholeId && has_extra_parts(typed, caseless, id))) {
    return fmt::format("number of parts: the id has {}, and the pattern has {}",
                       amount(id.part_count(), "part"), fewer ? "fewer" : "more");
  }
  return std::nullopt;
}

std::vector<Explanation> explain(const Router& router, const TableId& id, Mode mode) {
  std::vector<Explanation> result(router.specs().size());
  std::optional<std::size_t> winner;
  Scratch scratch;
  for (std::size_t index = 0; index < result.size(); ++index) {
    poll_interrupt();
    const Rule& rule = *router.rule(index);
    Explanation& entry = result[index];
    try {
      if (!rule.matches(id, scratch)) {
        entry.reason = near_miss(router.specs()[index].source_table.value_or(""), rule.source(),
                                 router.version(), id);
      } else if (winner) {
        entry = {Outcome::kSkipped, {}, fmt::format("rule {} matches first", *winner + 1)};
      } else {
        if (mode == Mode::kFirstMatch) winner = index;
        entry = {Outcome::kApplied, std::string(rule.sink_for(id, scratch)), {}};
      }
    } catch (const Error& error) {
      entry = {Outcome::kError, {}, error.message};
    }
  }
  return result;
}

}  // namespace route_router::routing
