#include "regex/parser.h"

#include <optional>

#include "base/text.h"
#include "regex/scanner.h"
#include "regex/unicode.h"

namespace route_router::regex {
namespace {

Node make_anchor(Anchor anchor, CharSet set = {}) {
  return {.kind = Kind::kAnchor, .anchor = anchor, .set = std::move(set)};
}

Node make_set(CharSet set) { return {.kind = Kind::kSet, .set = std::move(set)}; }

bool starts_quantifier(char32_t c) { return c == '*' || c == '+' || c == '?' || c == '{'; }

class Parser {
 public:
  Parser(std::string_view regex, bool ignore_case) : in_(regex) {
    in_.flags.ignore_case = ignore_case;
  }

  Tree run() {
    tree_.root = alternation();
    if (in_.peek() != kEnd) Scanner::fail("unmatched closing parenthesis", in_.offset());
    in_.finish();
    tree_.uses_unicode_data = in_.uses_unicode_data;
    return std::move(tree_);
  }

 private:
  struct Letter {
    char32_t value;
    Span span;
  };

  Span since(std::uint32_t begin) const { return {begin, std::max(begin, in_.end_offset())}; }

  // A list of one is that one.
  Node close_list(Node list, std::uint32_t begin) const {
    if (list.children.size() == 1) return std::move(list.children.front());
    list.span = list.children.empty() ? Span{begin, begin} : since(begin);
    return list;
  }

  Node alternation() {
    std::uint32_t begin = in_.offset();
    Node node{Kind::kAlternation};
    do {
      node.children.push_back(sequence());
    } while (in_.accept('|'));
    return close_list(std::move(node), begin);
  }

  Node sequence() {
    std::uint32_t begin = in_.offset();
    Node node{Kind::kSequence};
    std::vector<Letter> run;
    for (char32_t c = 0; (c = in_.peek()) != kEnd && c != '|' && c != ')';) {
      std::uint32_t start = in_.offset();
      int line_breaks_before = line_breaks_;
      std::optional<char32_t> letter = literal_char();
      Span span = since(start);
      if (letter && !starts_quantifier(in_.peek())) {
        run.push_back({*letter, span});
        continue;
      }
      add_run(std::exchange(run, {}), node.children);
      if (letter) {
        add_run({{*letter, span}}, node.children);
      } else if (std::optional<Node> item = atom()) {
        item->span = since(start);
        in_.spend(item->set);
        node.children.push_back(std::move(*item));
      } else {
        continue;
      }
      if (!starts_quantifier(in_.peek())) continue;
      // Java does not always give back the \n of a \r\n that a repeated \R took.
      if (line_breaks_ != line_breaks_before) in_.refuse("repeated \\R", start);
      node.children.back() = repeat(std::move(node.children.back()));
    }
    add_run(run, node.children);
    return close_list(std::move(node), begin);
  }

  // Reads what stands for a fixed character, or nothing.
  std::optional<char32_t> literal_char() {
    constexpr std::u32string_view kSpecial = U"([^$.*+?{";
    constexpr std::u32string_view kSpecialEscapes = U"123456789ABDGHPRSVWXZbdhkpsvwz";
    char32_t c = in_.peek();
    if (c != '\\')
      return kSpecial.find(c) == kSpecial.npos ? std::optional(in_.take()) : std::nullopt;
    if (kSpecialEscapes.find(in_.peek_raw(1)) != kSpecialEscapes.npos) return std::nullopt;
    std::size_t start = in_.offset();
    c = read_char_escape(in_);
    if (c < 0xD800 || c > 0xDFFF) return c;
    in_.refuse("half of a surrogate pair", start);
    return 0;
  }

  void add_run(const std::vector<Letter>& run, std::vector<Node>& nodes) {
    bool fold = in_.flags.ignore_case;
    bool open = false;  // the last node is a literal of this run
    for (const Letter& letter : run) {
      if (fold && in_.flags.unicode_case) {
        in_.uses_unicode_data = true;
        CharSet set = fold_char(letter.value, run.size() > 1);
        if (set != fold_range({letter.value, letter.value}, false)) {
          nodes.push_back({.kind = Kind::kSet, .span = letter.span, .set = std::move(set)});
          open = false;
          continue;
        }
      }
      if (!std::exchange(open, true)) {
        nodes.push_back({.kind = Kind::kLiteral, .fold = fold, .span = letter.span});
      }
      bool lower = fold && is_ascii_letter(letter.value);
      append_char(nodes.back().text, lower ? letter.value | 0x20 : letter.value);
      nodes.back().span.end = letter.span.end;
    }
  }

  // Nothing for a group that only sets flags.
  std::optional<Node> atom() {
    const Flags& flags = in_.flags;
    char32_t c = in_.peek();
    if (c == '(') return group();
    if (c == '[') return make_set(read_class(in_, depth_));
    if (c == '\\') return escape();
    if (c == '{') return Node{Kind::kSequence};  // Java lets a count repeat the empty string
    const CharSet& breaks = line_breaks(flags.unix_lines);
    if (in_.accept('.')) return make_set(flags.dot_all ? CharSet::all() : ~breaks);
    if (in_.accept('^')) {
      return flags.multiline ? make_anchor(Anchor::kLineStart, breaks)
                             : make_anchor(Anchor::kTextStart);
    }
    if (in_.accept('$')) {
      return make_anchor(flags.multiline ? Anchor::kLineEnd : Anchor::kFinalLineEnd, breaks);
    }
    Scanner::fail(quote(std::string(1, static_cast<char>(c))) + " with nothing to repeat",
                  in_.offset());
  }

  Node escape() {
    if (auto set = read_class_escape(in_)) return make_set(std::move(*set));
    std::uint32_t start = in_.offset();
    in_.take_raw();
    switch (char32_t c = in_.take_raw()) {
      case 'A':
        return make_anchor(Anchor::kTextStart);
      case 'z':
        return make_anchor(Anchor::kTextEnd);
      case 'Z':
        return make_anchor(Anchor::kFinalLineEnd, line_breaks(in_.flags.unix_lines));
      case 'G':
        return make_anchor(Anchor::kPreviousMatch);
      case 'b':
      case 'B':
        return boundary(c == 'b', start);
      case 'R':
        return line_break(since(start));
      case 'X':
        in_.refuse("grapheme cluster \\X", start);
        return make_set({});
      case 'k':
        return named_backref(start);
      default:
        return numbered_backref(static_cast<int>(c - '0'));
    }
  }

  Node boundary(bool positive, std::size_t start) {
    if (positive && in_.peek() == '{' && in_.peek_raw(1) == 'g') {
      in_.rewind(in_.mark() + 2);
      if (!in_.accept('}')) Scanner::fail("invalid escape \\b{g", start);
      in_.refuse("grapheme boundary \\b{g}", start);
    }
    in_.uses_unicode_data = true;
    return make_anchor(positive ? Anchor::kWordBoundary : Anchor::kNotWordBoundary,
                       boundary_class(in_.flags));
  }

  Node line_break(Span span) {
    ++line_breaks_;
    const CharSet single = shorthand_class('v', in_.flags).value();
    return {.kind = Kind::kAlternation,
            .children = {{.kind = Kind::kLiteral, .span = span, .text = "\r\n"},
                         {.kind = Kind::kSet, .span = span, .set = single}}};
  }

  Node backref(int group) const {
    return {.kind = Kind::kBackref, .fold = in_.flags.ignore_case, .group = group};
  }

  // Further digits count while they name a group that has been opened.
  Node numbered_backref(int group) {
    while (is_digit(in_.peek())) {
      int longer = group * 10 + static_cast<int>(in_.peek() - '0');
      if (longer > tree_.group_count) break;
      group = longer;
      in_.take();
    }
    return backref(group);
  }

  Node named_backref(std::size_t start) {
    if (!in_.accept('<')) Scanner::fail("\\k without a group name", start);
    std::string name = group_name(start);
    auto group = tree_.group_names.find(name);
    if (group == tree_.group_names.end()) Scanner::fail("unknown group " + quote(name), start);
    return backref(group->second);
  }

  std::string group_name(std::size_t start) {
    std::string name;
    while (is_ascii_alnum(in_.peek())) append_char(name, in_.take());
    if (name.empty() || is_digit(name.front()) || !in_.accept('>')) {
      Scanner::fail("group name that is not a letter followed by letters and digits", start);
    }
    return name;
  }

  std::optional<Node> group() {
    std::size_t start = in_.offset();
    Flags outer = in_.flags;
    in_.take();
    Node node{Kind::kGroup};
    if (!in_.accept('?')) {
      node.group = ++tree_.group_count;
    } else if (!read_group_kind(node, start)) {
      read_flags(start);
      if (in_.accept(')')) return std::nullopt;
      if (!in_.accept(':')) Scanner::fail("unknown group type or flag", start);
    }
    in_.check_depth(++depth_);
    node.children.push_back(alternation());
    --depth_;
    if (!in_.accept(')')) Scanner::fail("unclosed group", start);
    in_.flags = outer;
    return node;
  }

  // After "(?": false if what follows can only be flags.
  bool read_group_kind(Node& node, std::size_t start) {
    char32_t c = in_.peek_raw();
    if (c != '=' && c != '!' && c != '>' && c != '<') return false;
    in_.take_raw();
    if (c != '<') {
      node.kind = c == '>' ? Kind::kAtomic : Kind::kLookahead;
      node.negated = c == '!';
    } else if (in_.peek() == '=' || in_.peek() == '!') {
      node.kind = Kind::kLookbehind;
      node.negated = in_.take() == '!';
    } else {
      std::string name = group_name(start);
      node.group = ++tree_.group_count;
      if (!tree_.group_names.emplace(name, node.group).second) {
        Scanner::fail("second group named " + quote(name), start);
      }
    }
    return true;
  }

  void read_flags(std::size_t start) {
    constexpr std::u32string_view kLetters = U"imsdxuU";
    constexpr bool Flags::*kFlags[] = {
        &Flags::ignore_case, &Flags::multiline,    &Flags::dot_all,        &Flags::unix_lines,
        &Flags::comments,    &Flags::unicode_case, &Flags::unicode_classes};
    for (bool on = true;; in_.take_raw()) {
      const char32_t c = in_.peek();
      if (const std::size_t at = kLetters.find(c); at != kLetters.npos) {
        in_.flags.*kFlags[at] = on;
        if (c == 'U') in_.flags.unicode_case = on;
      } else if (c == 'c') {
        if (on) in_.refuse("canonical equivalence (?c)", start);
      } else if (c != '-' || !std::exchange(on, false)) {
        return;
      }
    }
  }

  Node repeat(Node body) {
    Node node{Kind::kRepeat};
    std::size_t start = in_.offset();
    if (char32_t c = in_.take(); c != '{') {
      node.min = c == '+' ? 1 : 0;
      node.max = c == '?' ? 1 : kUnbounded;
    } else {
      if (!is_digit(in_.peek_raw())) Scanner::fail("\"{\" that starts no count", start);
      node.min = node.max = count(start);
      if (in_.accept(',')) node.max = in_.peek() == '}' ? kUnbounded : count(start);
      if (!in_.accept('}')) Scanner::fail("unclosed count", start);
      if (node.max < node.min) Scanner::fail("count out of order", start);
    }
    node.span = since(body.span.begin);
    if (in_.peek() == '?' || in_.peek() == '+') {
      node.greed = in_.take() == '?' ? Greed::kLazy : Greed::kPossessive;
      node.span = since(body.span.begin);
    }
    node.children.push_back(std::move(body));
    return node;
  }

  int count(std::size_t start) {
    std::int64_t value = 0;
    while (is_digit(in_.peek())) {
      value = value * 10 + (in_.take() - '0');
      if (value > kUnbounded) Scanner::fail("count too large", start);
    }
    return static_cast<int>(value);
  }

  Scanner in_;
  Tree tree_;
  int depth_ = 0;
  int line_breaks_ = 0;
};

}  // namespace

Tree parse(std::string_view regex, bool ignore_case) { return Parser(regex, ignore_case).run(); }

}  // namespace route_router::regex
