#include "audit/checks/near_rules.h"

#include <algorithm>
#include <tuple>

#include "audit/algorithms.h"
#include "base/text.h"
#include "flink/routing/respell.h"

namespace route_router::checks {
namespace {

using routing::Dialect;
using routing::Dot;
using routing::Entry;

// A repair is repeated in the hint of every table that it would match.
constexpr std::size_t kMaxRepairedBytes = 1000;
// How many entries on either side of an id are compared with it, in each order.
constexpr std::ptrdiff_t kNeighbours = 2;

// `db_\d+.(t)_[0-9]` to `db_.t_`.
std::string names_in(std::string_view entry) {
  std::string names;
  for (std::size_t at = 0; at < entry.size(); ++at) {
    if (entry[at] == '\\') {
      ++at;
    } else if (entry[at] == '[' || entry[at] == '{') {
      at = std::min(entry.find(entry[at] == '[' ? ']' : '}', at), entry.size());
    } else if (entry.substr(at).starts_with("(?")) {
      at = std::min(entry.find_first_of(":>)=!", at), entry.size());
    } else if (is_name_byte(entry[at]) || entry[at] == '.') {
      names += entry[at];
    }
  }
  return names;
}

// `respell(entry, qualifier)` gets each entry, and its text up to its first separator.
template <typename Respell>
std::string for_each_entry(std::string_view typed, Dialect dialect, const Respell& respell) {
  std::string result;
  for (const Entry& entry : entries_of(typed, dialect)) {
    const auto first = std::ranges::find_if(entry.dots, &Dot::is_separator);
    const bool qualified = first != entry.dots.end() && !first->in_group;
    result += respell(entry, entry.text.substr(0, qualified ? first->end : 0));
    if (entry.end != '\0') result += entry.end;
  }
  return result;
}

std::size_t common_prefix(std::string_view a, std::string_view b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

}  // namespace

bool is_name_byte(char c) {
  return is_ascii_alnum(c) || c == '_' || c == '-' || static_cast<unsigned char>(c) >= 0x80;
}

std::string without_globs(std::string_view typed) {
  std::string result;
  for (std::size_t at = 0; at < typed.size(); ++at) {
    const bool after_name =
        at > 0 && is_name_byte(typed[at - 1]) && (at < 2 || typed[at - 2] != '\\');
    if (typed[at] == '*' && (at == 0 || after_name)) result += "\\.";
    result += typed[at];
  }
  return result;
}

std::string ignoring_case(std::string_view typed) {
  // Part by part, empty entries and parts are dropped; the flag must not become one of its own.
  const std::size_t first = std::min(typed.find_first_not_of(" \t\r\n,"), typed.size());
  return fmt::format("(?i){}", trim(typed.substr(first)));
}

NearRules::NearRules(const pipeline::RuleSet& rules) : repairs_(rules.version()) {
  const Version& version = rules.version();
  for (std::size_t rule = 0; rule < rules.document().rules.size(); ++rule) {
    const std::string typed = rules.document().rules[rule].source_table.value_or("");
    const bool refused = rules.router().rule(rule) == nullptr;
    const auto mended = routing::respell(typed, version, rules.selection().emitted_parts());
    if (!refused) {
      if (mended && typed.size() <= kMaxRepairedBytes) {
        repairs_.add(rule, mended->pattern, mended->cause);
      }
      add_repairs(rule, mended ? mended->pattern : typed, rules);
    } else if (typed.empty() || !repairs_.add(rule, mended ? mended->pattern : typed)) {
      const auto end =
          std::ranges::find_if(typed, [](char c) { return !is_name_byte(c) && c != '.'; });
      unreadable_.emplace(ascii_lower(std::string(typed.begin(), end)), rule);
    }
    if (typed.empty()) continue;
    for (const Entry& entry : entries_of(typed, version.dialect)) {
      spell(names_in(entry.text), names_.emplace_back(Names{{}, rule}).spellings);
    }
  }
  for (std::size_t order = 0; order < sorted_.size(); ++order) {
    for (const Names& names : names_) sorted_[order].push_back(&names);
    const auto spelling = [order](const Names* names) -> std::string_view {
      return names->spellings[order];
    };
    std::ranges::stable_sort(sorted_[order], kPolledLess, spelling);
    const auto alike = [&](const Names* a, const Names* b) { return spelling(a) == spelling(b); };
    sorted_[order].erase(std::unique(sorted_[order].begin(), sorted_[order].end(), alike),
                         sorted_[order].end());
  }
}

void NearRules::add_repairs(std::size_t rule, const std::string& typed,
                            const pipeline::RuleSet& rules) {
  if (typed.size() > kMaxRepairedBytes) return;
  const Version& version = rules.version();
  const auto add = [&](const std::string& repair, const char* cause) {
    if (repair != typed) repairs_.add(rule, routing::mend_equal_parts(repair, version), cause);
  };
  const auto add_by_entry = [&](const char* cause, const auto& respell) {
    add(for_each_entry(typed, version.dialect, respell), cause);
  };
  if (!version.ignores_case) add(ignoring_case(typed), "Letter case matters on this version.");
  add(without_globs(typed), kGlobCause);

  std::string last_qualifier;
  add_by_entry(
      "Each entry of a list is a whole id.", [&](const Entry& entry, std::string_view own) {
        if (!own.empty()) last_qualifier = trim(own);
        const bool bare = entry.separators() == 0 && !contains(last_qualifier, "(");
        return bare ? last_qualifier + std::string(trim(entry.text)) : std::string(entry.text);
      });
  add_by_entry("The pattern has more parts than the id that the source emits.",
               [](const Entry& entry, std::string_view own) {
                 const bool spare = entry.separators() == 2 && !contains(own, "(");
                 return entry.text.substr(spare ? own.size() : 0);
               });
  const std::string& database = rules.selection().database();
  const std::string first = database.empty() ? "\\.*" : replace_all(database, "$", "\\$");
  const std::size_t parts = rules.selection().emitted_parts().value_or(3);
  add_by_entry("The pattern has fewer parts than the id that the source emits.",
               [&](const Entry& entry, std::string_view /*own*/) {
                 const std::string text(trim(entry.text));
                 const bool is_short = !text.empty() && entry.separators() + 1 < parts;
                 return is_short ? (parts == 3 ? first : "\\.*") + "." + text
                                 : std::string(entry.text);
               });
}

std::optional<std::size_t> NearRules::unreadable(std::string_view id) const {
  if (unreadable_.empty()) return std::nullopt;
  const std::string lower = ascii_lower(id);
  for (std::size_t size = lower.size() + 1; size-- > 0;) {
    const auto found = unreadable_.find(std::string_view(lower).substr(0, size));
    if (found != unreadable_.end()) return found->second;
  }
  return std::nullopt;
}

void NearRules::spell(std::string_view names, Spellings& spellings) {
  spellings[0] = names;
  for (char& c : spellings[0]) c = ascii_lower(c);
  spellings[1] = spellings[0];
  std::erase_if(spellings[1], [](char c) { return is_digit(c); });
  spellings[2] = spellings[1];
  std::ranges::reverse(spellings[2]);
}

std::optional<std::size_t> NearRules::most_alike(std::string_view id) {
  spell(id, asked_);
  // The most letters shared at both ends; then the fewest others; then the most digits too.
  const auto distance = [&](const Names& names) {
    const Spellings& own = names.spellings;
    const std::size_t ends = common_prefix(own[1], asked_[1]) + common_prefix(own[2], asked_[2]);
    const std::size_t shared = std::min({ends, own[1].size(), asked_[1].size()});
    return std::tuple(~shared, own[1].size(), ~common_prefix(own[0], asked_[0]), names.rule);
  };
  std::optional<decltype(distance(names_.front()))> best;
  for (std::size_t order = 0; order < sorted_.size(); ++order) {
    const std::vector<const Names*>& sorted = sorted_[order];
    const auto at = std::ranges::lower_bound(
        sorted, asked_[order], {},
        [order](const Names* names) -> const std::string& { return names->spellings[order]; });
    const auto end = at + std::min(kNeighbours, sorted.end() - at);
    for (auto next = at - std::min(kNeighbours, at - sorted.begin()); next != end; ++next) {
      if (const auto found = distance(**next); !best || found < *best) best = found;
    }
  }
  return best ? std::optional(std::get<3>(*best)) : std::nullopt;
}

}  // namespace route_router::checks
