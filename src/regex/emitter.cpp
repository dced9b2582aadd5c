#include "regex/emitter.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "regex/analysis.h"

namespace route_router::regex {
namespace {

// PCRE2's compiled form holds 64 KB, and compiling cannot be cancelled.
constexpr std::size_t kMaxEmittedBytes = std::size_t{128} << 10;
// PCRE2 tries a class's ranges in turn, so the steps of a pattern with a wide class are slow.
// An unmetered match cannot be cancelled, and gets fewer steps to make up for it.
constexpr std::size_t kWideClass = 50;
constexpr std::size_t kStepsTimesRanges = 500000;

class Emitter {
 public:
  explicit Emitter(const EmitOptions& options)
      : options_(options),
        alphabet_(options.alphabet & ~CharSet{{0xD800, 0xDFFF}}),
        stateless_(options.metered && !options.has_backref) {}

  Emitted run(const Node& root) {
    result_.utf = alphabet_.ranges().back().last > 0x7F;
    out_ = options_.search ? "(?s:.*?)\\K" : "";
    item(root);
    if (!options_.search) out_ += "\\z";
    if (!options_.metered && widest_class_ > kWideClass) {
      out_.insert(0, fmt::format("(*LIMIT_MATCH={})", kStepsTimesRanges / widest_class_));
    }
    result_.pattern = std::move(out_);
    return std::move(result_);
  }

 private:
  void item(const Node& node) {
    poll_interrupt();
    if (out_.size() > kMaxEmittedBytes) throw_too_complex();
    switch (node.kind) {
      case Kind::kLiteral:
      case Kind::kSet:
        text(node);
        return callout(stateless_);
      case Kind::kSequence:
        for (const Node& child : node.children) item(child);
        return;
      case Kind::kAlternation:
        return alternation(node);
      case Kind::kGroup:
        return enclose(node.group != 0 && capturing_ ? open_group(node.group) : "(?:",
                       node.child());
      case Kind::kRepeat:
        return repeat(node);
      case Kind::kAnchor:
        return anchor(node);
      case Kind::kLookahead:
        return enclose_apart(node.negated ? "(?!" : "(?=", node.child());
      case Kind::kLookbehind:
        return lookbehind(node);
      case Kind::kAtomic:
        return enclose_apart("(?>", node.child());
      case Kind::kBackref:
        return backref(node);
    }
  }

  void callout(bool state) {
    if (options_.metered) out_ += fmt::format("(?C{})", state ? kStateCallout : kStepCallout);
  }

  const char* open_group(int group) {
    result_.groups.push_back(group);
    return "(";
  }

  void enclose(const char* opening, const Node& body) {
    out_ += opening;
    item(body);
    out_ += ')';
  }

  // For a body in which a place in the pattern is not the whole state of the match.
  void enclose_apart(const char* opening, const Node& body) {
    bool outer = std::exchange(stateless_, false);
    enclose(opening, body);
    stateless_ = outer;
  }

  void character(char32_t c) {
    if (is_ascii_alnum(c) || c == '_') {
      out_ += static_cast<char>(c);
    } else {
      char digits[8];
      out_.append("\\x{").append(digits, std::to_chars(digits, digits + 8, +c, 16).ptr) += '}';
    }
  }

  void set(const CharSet& chars) {
    CharSet possible = chars & alphabet_;
    widest_class_ = std::max(widest_class_, possible.ranges().size());
    out_ += possible.empty() ? "[^\\s\\S" : "[";
    for (const Range& range : possible.ranges()) {
      character(range.first);
      if (range.last == range.first) continue;
      out_ += '-';
      character(range.last);
    }
    out_ += ']';
  }

  void text(const Node& node) {
    if (node.kind == Kind::kSet) return set(node.set);
    if (node.text.size() > kMaxTableIdBytes) return set({});
    for (std::size_t at = 0; at < node.text.size();) {
      char32_t c = next_char(node.text, at);
      if (!alphabet_.contains(c)) {
        set({});
      } else if (node.fold && is_ascii_letter(c)) {
        out_ += {'[', static_cast<char>(c), static_cast<char>(c ^ 32), ']'};
      } else {
        character(c);
      }
    }
  }

  void alternation(const Node& node) {
    std::vector<const Node*> branches;
    if (options_.branches) {
      branches = options_.branches(node);
    } else {
      for (const Node& child : node.children) branches.push_back(&child);
    }
    if (branches.empty()) return set({});
    const char* separator = "(?:";
    for (const Node* branch : branches) {
      out_ += std::exchange(separator, "|");
      callout(false);
      item(*branch);
    }
    out_ += ')';
  }

  void quantifier(int min, int max, Greed greed) {
    out_ += fmt::format("{{{},{}}}", min, max == kUnbounded ? "" : std::to_string(max));
    if (greed != Greed::kGreedy) out_ += greed == Greed::kLazy ? '?' : '+';
  }

  void repeat(const Node& node) {
    const Node& body = node.child();
    if (node.max == 0) return;
    if (body.kind == Kind::kSet || body.kind == Kind::kLiteral) return repeat_char(node);
    if (node.greed == Greed::kPossessive) {
      // In Java each round is atomic too.
      out_ += "(?>";
      enclose_apart("(?>", body);
      quantifier(node.min, node.max, Greed::kGreedy);
      out_ += ')';
    } else if (stateless_ && node.min == node.max) {
      for (int round = 0; round < node.min; ++round) item(body);
    } else {
      // PCRE2 copies a counted group, and the copies' callouts cannot be told apart.
      if (node.min > 1 || (node.max > 1 && node.max != kUnbounded)) {
        enclose_apart("(?:", body);
      } else {
        enclose("(?:", body);
      }
      quantifier(node.min, node.max, node.greed);
    }
    callout(false);
  }

  // A state is marked only after a character was taken: before that, it also matters whether the
  // round of an enclosing loop is still empty.
  void repeat_char(const Node& node) {
    bool split = stateless_ && node.min == 0;
    if (split) out_ += "(?:";
    text(node.child());
    quantifier(split ? 1 : node.min, node.max, node.greed);
    callout(stateless_ && !(split && node.greed == Greed::kPossessive));
    if (!split) return;
    out_ += ')';
    quantifier(0, 1, node.greed);
    callout(false);
  }

  // In `form`, % stands for the anchor's set and ~ for "not between \r and \n".
  void anchor_form(std::string_view form, const CharSet& chars) {
    for (char c : form) {
      if (c == '%') {
        set(chars);
      } else if (c != '~') {
        out_ += c;
      } else if (chars.contains('\r')) {
        out_ += R"((?!(?<=\r)\n))";
      }
    }
  }

  void anchor(const Node& node) {
    switch (node.anchor) {
      case Anchor::kTextStart:
        return anchor_form(R"(\A)", node.set);
      case Anchor::kTextEnd:
        return anchor_form(R"(\z)", node.set);
      case Anchor::kPreviousMatch:
        return anchor_form(R"(\G)", node.set);
      case Anchor::kFinalLineEnd:
        return anchor_form(node.set.contains('\r') ? R"((?=\z|\r\n\z|~%\z))" : R"((?=\z|%\z))",
                           node.set);
      case Anchor::kLineEnd:
        return anchor_form(R"((?=\z|~%))", node.set);
      case Anchor::kLineStart:
        return anchor_form(R"((?!\z)(?=\A|(?<=%)~))", node.set);
      case Anchor::kWordBoundary:
        return anchor_form("(?=(?<=%)(?!%)|(?<!%)(?=%))", node.set);
      case Anchor::kNotWordBoundary:
        return anchor_form("(?!(?<=%)(?!%)|(?<!%)(?=%))", node.set);
    }
  }

  // PCRE2 steps back only by a fixed length, so step back by each possible one and look ahead from
  // there. A helper group holds the rest of the text, to check that the body ends where it began.
  void lookbehind(const Node& node) {
    Length length = length_of(node.child());
    bool varies = length.min != length.max;
    bool outer = std::exchange(capturing_, capturing_ && !varies);
    out_ += node.negated ? "(?!" : "(?=";
    if (varies) out_.append("(?=").append(open_group(0)).append("(?s:.*+)))");
    std::string rest = fmt::format(R"(\g{{{}}}\z)", result_.groups.size());
    for (int back = length.min; back <= length.max; ++back) {
      out_ += back == length.min ? "(?:(?<=(?=" : "|(?<=(?=";
      enclose_apart("(?:", node.child());
      out_ += fmt::format("{})(?s:.{{{}}}))", varies ? rest : "", back);
    }
    out_ += "))";
    capturing_ = outer;
  }

  void backref(const Node& node) {
    auto group = std::find(result_.groups.begin(), result_.groups.end(), node.group);
    if (group == result_.groups.end()) return set({});
    out_ += node.fold ? "(?i:\\g{" : "(?:\\g{";
    out_ += std::to_string(group - result_.groups.begin() + 1) + "})";
    callout(false);
  }

  const EmitOptions& options_;
  CharSet alphabet_;
  bool stateless_;
  bool capturing_ = true;
  std::size_t widest_class_ = 0;
  std::string out_;
  Emitted result_;
};

}  // namespace

CharSet alphabet_of(std::string_view text) {
  std::vector<Range> ranges = {{0, 0x7F}};
  for (std::size_t at = 0; at < text.size();) {
    if (char32_t c = next_char(text, at); c > 0x7F) ranges.push_back({c, c});
  }
  return CharSet(std::move(ranges));
}

Emitted emit(const Node& root, const EmitOptions& options) { return Emitter(options).run(root); }

void throw_too_complex() {
  throw Error(ErrorKind::kLimit, "pattern is too complex to compile",
              "Split it into several rules, or lower its counts.");
}

}  // namespace route_router::regex
