#include "flink/automaton/anchoring.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "flink/automaton/letter.h"
#include "flink/routing/dialect.h"
#include "regex/analysis.h"
#include "regex/parser.h"

namespace route_router::automaton {
namespace {

using regex::Anchor;
using regex::Kind;
using regex::Node;

// If not, no id that the pattern matches has one, and `$` holds only at its end.
bool reads_line_break(const Node& root) {
  static const std::vector<std::string> breaks = [] {
    std::vector<std::string> texts;
    for (char32_t c : kLineBreaks) append_char(texts.emplace_back(), c);
    return texts;
  }();
  bool reads = false;
  regex::walk(root, [&](const Node& node) {
    for (std::size_t n = 0; n < breaks.size(); ++n) {
      reads |= node.kind == Kind::kSet ? node.set.contains(kLineBreaks[n])
                                       : contains(node.text, breaks[n]);
    }
  });
  return reads;
}

bool ends_at_end(const Node& node, bool dollar_is_end) {
  auto ends = [&](const Node& child) { return ends_at_end(child, dollar_is_end); };
  switch (node.kind) {
    case Kind::kAnchor:
      return node.anchor == Anchor::kTextEnd ||
             (dollar_is_end && node.anchor == Anchor::kFinalLineEnd);
    case Kind::kSequence:
    case Kind::kGroup:
      return !node.children.empty() && ends(node.children.back());
    case Kind::kAlternation:
      return std::all_of(node.children.begin(), node.children.end(), ends);
    default:
      return false;
  }
}

bool never_empty_at_end(const Node& node) {
  switch (node.kind) {
    case Kind::kAnchor:
      return node.anchor == Anchor::kTextStart;
    case Kind::kSequence:
    case Kind::kGroup:
      return std::any_of(node.children.begin(), node.children.end(), never_empty_at_end);
    case Kind::kAlternation:
      return std::all_of(node.children.begin(), node.children.end(), never_empty_at_end);
    default:
      return regex::length_of(node).min > 0;
  }
}

std::span<const Node> branches_of(const Node& root) {
  return root.kind == Kind::kAlternation ? std::span(root.children) : std::span(&root, 1);
}

bool same_letter_case(const Node& a, const Node& b) {
  bool has_letter = a.kind == Kind::kBackref || ascii_lower(a.text) != ascii_upper(a.text);
  return a.kind == b.kind && a.text == b.text && a.set == b.set &&
         (a.fold == b.fold || !has_letter) &&
         std::equal(a.children.begin(), a.children.end(), b.children.begin(), b.children.end(),
                    same_letter_case);
}

// The same pattern without the blanks and final commas that Flink drops.
std::string tidy(std::string_view typed) {
  while (typed.ends_with(',')) typed.remove_suffix(1);
  std::vector<std::string> entries;
  for (std::string_view entry : split(typed, ',')) entries.emplace_back(trim(entry));
  std::string text = join(entries, ",");
  if (text.ends_with(',')) text.back() = '|';
  return text;
}

struct Ending {
  std::string_view anchor;
  std::string_view closer;  // of what is still open at the end of the pattern
};

// (?m) changes `$`, and an open \Q or a comment swallows it.
constexpr Ending kEndings[] = {{"$", ""}, {"\\z", ""}, {"\\z", "\\E"}, {"\\z", "\n"}};

// Puts `^` before each branch that can be empty, and the ending after each that lacks one.
std::string add_anchors(std::string_view typed, const routing::Spelled& spelled, const Node& root,
                        Ending ending) {
  const bool dollar_is_end = !reads_line_break(root);
  std::span<const Node> branches = branches_of(root);
  std::string result;
  std::size_t begin = 0;
  for (const Node& branch : branches) {
    poll_interrupt();
    bool last = &branch == &branches.back();
    std::size_t bar = std::min(spelled.text.find('|', branch.span.end), spelled.text.size());
    std::size_t end = last ? typed.size() : std::max<std::size_t>(spelled.origin[bar], begin);
    if (!never_empty_at_end(branch)) result += '^';
    result += typed.substr(begin, end - begin);
    if (!ends_at_end(branch, dollar_is_end)) {
      result.append(last ? ending.closer : "").append(ending.anchor);
    }
    result += typed.substr(end, 1);
    begin = std::min(end + 1, typed.size());
  }
  return result;
}

// Whether `mended` is `original` with nothing but anchors around its branches.
bool only_adds_anchors(const regex::Tree& original, const regex::Tree& mended) {
  auto same = [](const Node& a, const Node& b) {
    regex::Length before = regex::length_of(a);
    regex::Length after = regex::length_of(b);
    return before.min == after.min && before.max == after.max;
  };
  std::span<const Node> before = branches_of(original.root);
  std::span<const Node> after = branches_of(mended.root);
  return original.group_count == mended.group_count &&
         std::equal(before.begin(), before.end(), after.begin(), after.end(), same);
}

}  // namespace

bool is_anchored(const Node& root) {
  return ends_at_end(root, true) && ends_at_end(root, !reads_line_break(root)) &&
         never_empty_at_end(root);
}

std::optional<std::string> anchored_pattern(std::string_view typed) {
  const std::string text = tidy(typed);
  const routing::Spelled spelled = routing::spell_whole_id(text);
  try {
    regex::Tree tree = regex::parse(spelled.text, false);
    bool adds_flag = !same_letter_case(tree.root, regex::parse(spelled.text, true).root);
    for (Ending ending : kEndings) {
      if (ending.closer == "\\E" && !contains(text, "\\Q")) continue;
      std::string mended =
          (adds_flag ? "(?i)" : "") + add_anchors(text, spelled, tree.root, ending);
      if (mended.size() > kMaxPatternBytes) break;
      regex::Tree check = regex::parse(routing::spell_whole_id(mended).text, false);
      if (is_anchored(check.root) && only_adds_anchors(tree, check)) return mended;
    }
  } catch (const regex::PatternError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace route_router::automaton
