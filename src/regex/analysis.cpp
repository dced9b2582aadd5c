#include "regex/analysis.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "regex/unicode.h"

namespace route_router::regex {
namespace {

// A lookbehind is tried at each of its possible lengths.
constexpr int kMaxLookbehindSpread = 64;

int saturate(std::int64_t n) { return static_cast<int>(std::min<std::int64_t>(n, kUnbounded)); }

bool is_lookaround(const Node& node) {
  return node.kind == Kind::kLookahead || node.kind == Kind::kLookbehind;
}

// Java's own test: the node has no choice to make. It runs repeats of such groups without
// backtracking into them.
bool is_deterministic(const Node& node) {
  poll_interrupt();
  if (is_lookaround(node)) return true;
  if (node.kind == Kind::kAlternation) return false;
  if (node.kind == Kind::kRepeat && node.min != node.max) return false;
  return std::all_of(node.children.begin(), node.children.end(), is_deterministic);
}

// A repeat that Java runs as a general loop, which ends at the first empty round.
bool is_loop(const Node& node) {
  return node.kind == Kind::kRepeat && node.greed != Greed::kPossessive &&
         (node.min != 0 || node.max != 1) && node.child().kind == Kind::kGroup &&
         !is_deterministic(node.child());
}

// The node keeps its first match and offers no other.
bool commits(const Node& node) {
  return node.kind == Kind::kAtomic ||
         (node.kind == Kind::kRepeat && node.greed == Greed::kPossessive);
}

bool has_obvious_length(const Node& node) {
  if (is_lookaround(node)) return true;
  if (node.kind == Kind::kBackref || is_loop(node)) return false;
  return std::all_of(node.children.begin(), node.children.end(), has_obvious_length);
}

bool has_unbounded_repeat(const Node& node) {
  if (is_lookaround(node)) return false;
  return node.max == kUnbounded ||
         std::any_of(node.children.begin(), node.children.end(), has_unbounded_repeat);
}

// Whether the node matches depends on more than the text that it takes.
bool depends_on_context(const Node& node) {
  poll_interrupt();
  return node.kind == Kind::kAnchor || node.kind == Kind::kBackref || is_lookaround(node) ||
         commits(node) ||
         std::any_of(node.children.begin(), node.children.end(), depends_on_context);
}

CharSet chars_of(const Node& root) {
  std::vector<Range> ranges;
  walk(root, [&](const Node& node) {
    poll_interrupt();
    if (node.kind == Kind::kBackref) ranges.push_back({0, kMaxChar});
    ranges.insert(ranges.end(), node.set.ranges().begin(), node.set.ranges().end());
    for (std::size_t at = 0; at < node.text.size();) {
      char32_t c = next_char(node.text, at);
      ranges.push_back({c, c});
      if (is_ascii_letter(c)) ranges.push_back({c ^ 32, c ^ 32});
    }
  });
  return CharSet(std::move(ranges));
}

// What stands between a node and the root.
struct Context {
  std::int64_t copies = 1;  // the product of the counts
  bool optional = false;    // a match need not pass through the node
  bool repeated = false;
  bool sticky = false;     // Java does not undo a capture here when it backtracks
  bool committed = false;  // the order of matches decides what follows
  bool unreliable = false;
};

class Analyzer {
 public:
  explicit Analyzer(const Tree& tree) : groups_(tree.group_count + 1) {
    facts_.length = length_of(tree.root);
    visit(tree.root, {});
    for (int group = 1; group <= tree.group_count; ++group) {
      if (!facts_.exact_order || !groups_[group].reliable)
        facts_.unreliable_groups.push_back(group);
    }
    for (const Node* backref : backrefs_) check_backref(*backref);
    if (refusal_ != nullptr) throw PatternError(ErrorKind::kUnsupported, refusal_, refused_at_);
  }

  Facts take() { return std::move(facts_); }

 private:
  struct Group {
    const Node* node = nullptr;
    bool reliable = true;
    bool folded = false;
  };

  void refuse(const char* construct, const Node& node) {
    if (refusal_ != nullptr) return;
    refusal_ = construct;
    refused_at_ = node.span.begin;
  }

  void visit(const Node& node, Context context) {
    poll_interrupt();
    const bool nested = context.repeated;
    std::size_t sets = node.set.empty() ? 0 : node.kind == Kind::kAnchor ? 4 : 1;
    facts_.size += context.copies * (8 + 4 * node.text.size() + 40 * sets);
    facts_.unicode_size += context.copies * sets * 8 * node.set.ranges().size();
    facts_.has_assertion |= node.kind == Kind::kAnchor || is_lookaround(node);
    if (commits(node) || is_lookaround(node)) context.sticky = true;
    if (commits(node)) context.committed = true;
    if (node.negated || node.kind == Kind::kAlternation) context.optional = true;

    if (node.kind == Kind::kRepeat) {
      enter_repeat(node, context);
    } else if (node.kind == Kind::kLookbehind) {
      enter_lookbehind(node, context);
    } else if (node.kind == Kind::kGroup && node.group != 0) {
      groups_[node.group].node = &node;
      // A stale capture does no harm if every match sets the group again, once.
      if (context.unreliable || (context.sticky && (context.optional || context.repeated))) {
        groups_[node.group].reliable = false;
      }
    } else if (node.kind == Kind::kBackref) {
      backrefs_.push_back(&node);
    } else if (node.kind == Kind::kAnchor) {
      facts_.has_previous_match |= node.anchor == Anchor::kPreviousMatch;
      facts_.has_word_boundary |=
          node.anchor == Anchor::kWordBoundary || node.anchor == Anchor::kNotWordBoundary;
    }
    for (const Node& child : node.children) visit(child, context);
    if (node.kind == Kind::kRepeat) leave_repeat(node, context, nested);
  }

  void enter_repeat(const Node& node, Context& context) {
    std::int64_t count = std::max(1, node.max == kUnbounded ? node.min : node.max);
    if (context.copies * count > kMaxRepeatCount) {
      throw PatternError(ErrorKind::kLimit,
                         fmt::format("counts that multiply to more than {}", kMaxRepeatCount),
                         node.span.begin);
    }
    const Node& body = node.child();
    if (body.kind != Kind::kSet && body.kind != Kind::kLiteral) context.copies *= count;
    if (count > 1 && is_loop(node) && length_of(body).min == 0) {
      facts_.exact_order = false;
      if (context.committed || depends_on_context(body)) {
        refuse("counted group that can match nothing", node);
      }
    }
    context.optional |= node.min == 0;
    context.repeated |= node.max > 1;
  }

  // Java's shortcut for a repeated group without choices keeps no record of inner groups, skips an
  // empty round, and writes its own group again once the rest has matched. A `nested` repeat is
  // repeated itself.
  void leave_repeat(const Node& node, const Context& context, bool nested) {
    const Node& body = node.child();
    bool once = node.min == 0 && node.max == 1;
    if (body.kind != Kind::kGroup || once || commits(node) || is_loop(node)) return;
    bool settled = node.min == node.max && !nested && !context.optional;
    walk(body, [&](const Node& inner) {
      poll_interrupt();
      if (inner.kind != Kind::kGroup || inner.group == 0 || settled) return;
      if (&inner != &body || nested || length_of(body).min == 0) {
        groups_[inner.group].reliable = false;
      }
    });
  }

  void enter_lookbehind(const Node& node, Context& context) {
    facts_.has_lookbehind = true;
    if (!has_obvious_length(node.child())) {
      throw PatternError(ErrorKind::kInvalidPattern, "lookbehind with no obvious maximum length",
                         node.span.begin);
    }
    Length length = length_of(node.child());
    if (has_unbounded_repeat(node.child())) {
      // Java accepts some of these, by an overflow in its sums of lengths.
      refuse("lookbehind with an unbounded repeat", node);
    } else if (length.max - length.min > kMaxLookbehindSpread || length.max > kMaxRepeatCount) {
      refuse("lookbehind whose length varies by more than 64", node);
    } else if (length.min != length.max) {
      context.unreliable = true;
      context.copies = saturate(context.copies * (length.max - length.min + 1));
    }
  }

  void check_backref(const Node& node) {
    facts_.has_backref = true;
    if (node.group >= static_cast<int>(groups_.size())) return;
    Group& group = groups_[node.group];
    if (group.node->span.end > node.span.begin) {
      refuse("backreference to a group that is not closed yet", node);
    } else if (!group.reliable || !facts_.exact_order) {
      refuse("backreference to a group whose text Java may leave stale", node);
    } else if (node.fold && !std::exchange(group.folded, true)) {
      facts_.folded_backref_chars = facts_.folded_backref_chars | chars_of(*group.node);
    }
  }

  Facts facts_;
  std::vector<Group> groups_;
  std::vector<const Node*> backrefs_;
  const char* refusal_ = nullptr;
  std::size_t refused_at_ = 0;
};

}  // namespace

Length length_of(const Node& node) {
  poll_interrupt();
  switch (node.kind) {
    case Kind::kLiteral: {
      int count = static_cast<int>(count_chars(node.text));
      return {count, count};
    }
    case Kind::kSet:
      return {1, 1};
    case Kind::kBackref:
      return {0, kUnbounded};
    case Kind::kRepeat: {
      Length body = length_of(node.child());
      return {saturate(std::int64_t{body.min} * node.min),
              saturate(std::int64_t{body.max} * node.max)};
    }
    case Kind::kAlternation: {
      Length result{kUnbounded, 0};
      for (const Node& child : node.children) {
        Length branch = length_of(child);
        result = {std::min(result.min, branch.min), std::max(result.max, branch.max)};
      }
      return result;
    }
    case Kind::kSequence:
    case Kind::kGroup:
    case Kind::kAtomic: {
      Length result;
      for (const Node& child : node.children) {
        Length item = length_of(child);
        result = {saturate(std::int64_t{result.min} + item.min),
                  saturate(std::int64_t{result.max} + item.max)};
      }
      return result;
    }
    default:
      return {};
  }
}

Facts analyze(const Tree& tree) { return Analyzer(tree).take(); }

namespace {

bool takes_two_units(char32_t c) { return c > 0xFFFF; }

[[noreturn]] void refuse(const char* construct, char32_t c) {
  throw Error(ErrorKind::kUnsupported,
              fmt::format("{} cannot be reproduced exactly on an id with U+{:04X}", construct,
                          static_cast<unsigned>(c)));
}

// PCRE2 compares such a backreference by Unicode's case folding, and Java does not. That shows only
// if the text has two cases of a letter beyond ASCII, and a group can hold one.
void check_folded_backrefs(std::string_view text, const CharSet& held) {
  std::multimap<char32_t, char32_t> by_key;
  for (std::size_t at = 0; at < text.size();) {
    char32_t c = next_char(text, at);
    if (takes_two_units(c) && held.contains(c)) refuse("a backreference that ignores case", c);
    char32_t key = case_key(u_foldCase(static_cast<UChar32>(c), U_FOLD_CASE_DEFAULT));
    bool known = false;
    for (auto [it, end] = by_key.equal_range(key); it != end; ++it) {
      char32_t other = it->second;
      known |= other == c;
      if (other != c && std::max(c, other) > 0x7F && (held.contains(c) || held.contains(other))) {
        refuse("a backreference that ignores case", std::max(c, other));
      }
    }
    if (!known) by_key.emplace(key, c);
  }
}

}  // namespace

void check_text(std::string_view text, const Facts& facts, bool uses_unicode_data) {
  if (!facts.folded_backref_chars.empty()) check_folded_backrefs(text, facts.folded_backref_chars);
  if (!uses_unicode_data && !facts.has_lookbehind) return;
  for (std::size_t at = 0; at < text.size();) {
    char32_t c = next_char(text, at);
    if (c <= 0x7F) continue;
    if (facts.has_lookbehind && takes_two_units(c)) refuse("a lookbehind", c);
    if (uses_unicode_data && !is_settled(c)) refuse("a Unicode property or case rule", c);
    if (facts.has_word_boundary && u_charType(static_cast<UChar32>(c)) == U_NON_SPACING_MARK) {
      refuse("a word boundary", c);
    }
  }
}

void check_skipped(std::string_view skipped, const Facts& facts) {
  for (std::size_t at = 0; facts.has_assertion && at < skipped.size();) {
    if (char32_t c = next_char(skipped, at); takes_two_units(c)) refuse("a search", c);
  }
}

void check_step_after_empty_match(char32_t stepped, const Facts& facts) {
  if (takes_two_units(stepped)) refuse("an empty match", stepped);
  if (facts.has_previous_match) {
    throw Error(ErrorKind::kUnsupported, "\\G after an empty match cannot be reproduced exactly");
  }
}

}  // namespace route_router::regex
