// Parses the syntax of java.util.regex.Pattern in Java 17 into a tree. Flags are already applied
// there: letter case and the meaning of `.`, `^` and `$` are in the nodes. Nothing is simplified,
// and every node has the span of the text that it came from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "regex/char_set.h"

namespace route_router::regex {

inline constexpr int kUnbounded = std::numeric_limits<int>::max();

// Byte offsets into the regex.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

enum class Kind : std::uint8_t {
  kLiteral,      // `text`; with `fold` it is in lower case and ASCII letters match either case
  kSet,          // one character of `set`
  kSequence,     // `children` in turn; none is the empty string
  kAlternation,  // the first of `children` that leads to a match
  kGroup,        // one child; captures as number `group` unless that is 0
  kRepeat,       // one child, `min` to `max` times
  kAnchor,       // `anchor`
  kLookahead,    // one child; `negated`
  kLookbehind,   // one child; `negated`
  kAtomic,       // one child
  kBackref,      // the text of `group`, which may not exist; `fold`
};

enum class Greed : std::uint8_t { kGreedy, kLazy, kPossessive };

enum class Anchor : std::uint8_t {
  kTextStart,     // \A ^
  kTextEnd,       // \z
  kFinalLineEnd,  // \Z $: at the end, or before a final line break, whose characters are `set`
  kLineStart,     // (?m)^: at the start or after a line break in `set`, but never at the end
  kLineEnd,       // (?m)$
  kWordBoundary,  // \b, between a character of `set` and any other
  kNotWordBoundary,
  kPreviousMatch,  // \G
};

struct Node {
  Kind kind = Kind::kSequence;
  Greed greed = Greed::kGreedy;
  Anchor anchor = Anchor::kTextStart;
  bool fold = false;
  bool negated = false;
  int group = 0;
  int min = 0;
  int max = 0;
  Span span = {};
  std::string text = {};
  CharSet set = {};
  std::vector<Node> children = {};

  const Node& child() const { return children.front(); }
};

using GroupNames = std::map<std::string, int, std::less<>>;

struct Tree {
  Node root;
  int group_count = 0;
  GroupNames group_names;
  bool uses_unicode_data = false;  // properties, \b, or (?u) case folding
};

// Calls `visit` on the node and then on everything below it, from the left.
template <typename Visit>
void walk(const Node& node, const Visit& visit) {
  visit(node);
  for (const Node& child : node.children) walk(child, visit);
}

// A fault at a byte offset of the regex. `message` names the fault alone.
struct PatternError : Error {
  PatternError(ErrorKind kind, std::string message, std::size_t offset)
      : Error(kind, std::move(message)), offset(offset) {}

  std::size_t offset;
};

// `ignore_case` is Pattern.CASE_INSENSITIVE. Throws PatternError: kInvalidPattern where Java
// refuses the text, kUnsupported for syntax that the tree cannot express, kLimit past a limit.
Tree parse(std::string_view regex, bool ignore_case);

}  // namespace route_router::regex
