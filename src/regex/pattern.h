// A Java regular expression, ready to match. It answers as java.util.regex does or throws Error:
// kUnsupported for a text on which that cannot be promised, kLimit for a match that exhausts its
// budget. PCRE2 programs are built on first use. Texts have at most kMaxTableIdBytes.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/text.h"
#include "regex/analysis.h"
#include "regex/chain.h"
#include "regex/parser.h"
#include "regex/program.h"

namespace route_router::regex {

struct Subject {
  explicit Subject(std::string_view text) : Subject(text, is_ascii(text)) {}
  // `ascii` may be false of an ASCII text.
  Subject(std::string_view text, bool ascii) : text(text.empty() ? "" : text), ascii(ascii) {}

  std::string_view text;
  bool ascii;
};

class Pattern {
 public:
  // Throws PatternError as parse() and analyze() do.
  Pattern(std::string regex, bool ignore_case);
  Pattern(Pattern&&) noexcept;
  Pattern& operator=(Pattern&&) noexcept;
  ~Pattern();

  const std::string& regex() const;
  // Parsed afresh, since most patterns are never asked and a tree is large.
  Tree tree() const;
  const Facts& facts() const;
  int group_count() const;
  const GroupNames& group_names() const;
  // Whether the group captures what it would in Java.
  bool is_reliable(int group) const;

  // Matcher.matches().
  bool matches(const Subject& subject, Captures* captures = nullptr) const {
    return run(subject, false, 0, captures);
  }

  // Each match that repeated Matcher.find() would give, in `captures`. Needs facts().exact_order.
  void find_all(const Subject& subject, Captures& captures,
                const std::function<void(const Captures&)>& visit) const;

 private:
  struct Details;

  bool run(const Subject& subject, bool search, std::size_t from, Captures* captures) const {
    if (chain_.takes(subject.ascii)) {
      Program::Result result = chain_.match(subject.text, search, from, captures);
      if (result != Program::Result::kGaveUp) return result == Program::Result::kMatch;
    }
    return run_program(subject, search, from, captures);
  }

  bool run_program(const Subject& subject, bool search, std::size_t from, Captures* captures) const;
  bool is_large_for(const Subject& subject) const;
  Program& program(const Subject& subject, bool search) const;
  Emitted emit_for(const Subject& subject, bool search, bool metered) const;

  // What most matches need lies here, and the rest in `details_`.
  Chain chain_;
  std::unique_ptr<Details> details_;
};

}  // namespace route_router::regex
