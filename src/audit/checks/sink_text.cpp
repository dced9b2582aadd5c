#include "audit/checks/sink_text.h"

#include <algorithm>
#include <numeric>

#include "base/limits.h"
#include "base/text.h"
#include "flink/routing/entries.h"
#include "regex/parser.h"

namespace route_router::checks {
namespace {

using regex::Node;

constexpr std::size_t kNowhere = std::string_view::npos;

// The reference at the start of the text, or else nothing.
std::string_view reference_at(std::string_view text) {
  if (text.size() < 2 || text[0] != '$') return {};
  if (is_digit(text[1])) return text.substr(0, 2);
  return text.substr(0, text[1] == '{' ? text.find('}') + 1 : 0);
}

// Counts dots within `group`, or within the node if `inside`.
std::size_t count_dots(const Node& node, int group, bool inside) {
  inside |= node.kind == regex::Kind::kGroup && node.group == group;
  std::vector<std::size_t> counts;
  counts.reserve(node.children.size());
  for (const Node& child : node.children) counts.push_back(count_dots(child, group, inside));
  switch (node.kind) {
    case regex::Kind::kLiteral:
      return inside ? std::ranges::count(node.text, '.') : 0;
    case regex::Kind::kAlternation:
      return std::ranges::min(counts);
    case regex::Kind::kRepeat:
      return node.min == 0 ? 0 : counts.front();
    case regex::Kind::kLookahead:
    case regex::Kind::kLookbehind:
      return 0;
    default:
      return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
  }
}

}  // namespace

std::vector<std::string_view> find_references(std::string_view sink) {
  std::vector<std::string_view> references;
  for (std::size_t at = 0; at < sink.size(); at += sink[at] == '\\' ? 2 : 1) {
    const std::string_view reference = reference_at(sink.substr(at));
    if (!reference.empty()) references.push_back(reference);
  }
  return references;
}

std::string_view find_symbol_lookalike(std::string_view sink) {
  for (std::size_t at = 0; at < sink.size(); at += sink[at] == '\\' ? 2 : 1) {
    const std::string_view rest = sink.substr(at);
    if (rest.starts_with("%s")) return rest.substr(0, 2);
    const bool braces = rest.starts_with('{') && (at == 0 || sink[at - 1] != '$');
    if (!braces && !rest.starts_with('<') && !rest.starts_with("#{")) continue;
    const std::size_t close = rest.find(rest[0] == '<' ? '>' : '}');
    if (close != kNowhere) return rest.substr(0, rest.find_first_not_of(rest[close], close));
  }
  return {};
}

std::string_view find_pattern_syntax(std::string_view sink) {
  constexpr std::string_view kPieces[] = {"(\\.*)", "(\\.+)", "(.*)", "(.+)", "\\.*", "\\.+",
                                          "\\d",    "\\w",    "*",    ",",    ".+"};
  for (std::size_t at = 0; at < sink.size(); at += sink[at] == '\\' ? 2 : 1) {
    const std::string_view rest = sink.substr(at);
    for (std::string_view piece : kPieces) {
      if (rest.starts_with(piece)) return rest.substr(0, piece.size());
    }
    if (rest[0] == '|' && rest.find_first_of(".)") != kNowhere) return rest.substr(0, 1);
    if (rest.size() > 1 && rest[0] == '\\' && is_digit(rest[1]) &&
        !(at > 1 && sink[at - 2] == '$')) {  // `$1\0` is group 1 and a zero
      return rest.substr(0, 2);
    }
    const std::string_view set = rest.substr(0, rest[0] == '[' ? rest.find(']') + 1 : 0);
    if (contains(set, "-")) return set;
  }
  return {};
}

std::string escape_stray_dollars(std::string_view sink) {
  std::string result;
  for (std::size_t at = 0, size = 0; at < sink.size(); at += size) {
    size = sink[at] == '\\' ? 2 : 1;
    if (sink[at] == '$' && reference_at(sink.substr(at)).empty()) result += '\\';
    result += sink.substr(at, size);
  }
  return result;
}

std::size_t least_dots(const regex::Tree& tree, int group) {
  return count_dots(tree.root, group, group == 0);
}

std::optional<NameGroup> capture_table_name(std::string_view typed) {
  if (typed.size() > kMaxSinkTemplateBytes) return std::nullopt;
  const std::vector<routing::Entry> entries = entries_of(typed, routing::Dialect::kWholeId);
  const std::vector<routing::Dot>& dots = entries.front().dots;
  const auto separator =
      std::find_if(dots.rbegin(), dots.rend(), [](const auto& dot) { return dot.is_separator(); });
  if (entries.size() != 1 || separator == dots.rend() || separator->in_group) return std::nullopt;
  try {
    const std::string head(typed.substr(0, separator->end));
    const std::string name(trim(typed.substr(separator->end)));
    const int before = regex::parse(head, false).group_count;
    const regex::Tree tree = regex::parse(name, false);
    const Node* only = &tree.root;
    while (only->kind == regex::Kind::kSequence && only->children.size() == 1)
      only = &only->child();
    if (before + tree.group_count > 8) return std::nullopt;
    if (only->kind == regex::Kind::kGroup && only->group != 0) {
      return NameGroup{std::string(typed), before + 1, false};
    }
    return NameGroup{fmt::format("{}({})", head, name), before + 1, true};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace route_router::checks
