// Reads the answers of Oracle.java, and checks that the regex layer gives the same or refuses.
// Prints each disagreement, then how often each outcome and each refusal occurred.
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "flink/routing/rule.h"
#include "regex/parser.h"
#include "regex/pattern.h"
#include "regex/pruner.h"
#include "regex/unicode.h"

namespace route_router {
namespace {

using regex::Captures;
using regex::Program;
using Fields = std::vector<std::string_view>;

std::string unhex(std::string_view field) {
  std::string text;
  for (std::size_t at = 1; at < field.size(); at += 2) {
    text += static_cast<char>(std::stoi(std::string(field.substr(at, 2)), nullptr, 16));
  }
  return text;
}

class Comparison {
 public:
  void read(const Fields& fields) {
    if (fields[0] == "pattern") compile(unhex(fields[1]), fields[2] == "1", fields[3]);
    if (fields[0] == "set") compare_set(unhex(fields[1]), {fields.begin() + 2, fields.end()});
    if (fields[0] != "text" || !pattern_) return;
    text_ = unhex(fields[1]);
    attempt("match", [&] { compare_match({fields.begin() + 4, fields.end()}); });
    attempt("replaceAll", [&] { compare_replacement(unhex(fields[2]), fields[3]); });
  }

  bool report() const {
    for (const auto& [outcome, count] : counts_) std::cout << count << '\t' << outcome << '\n';
    return !counts_.contains("DISAGREE");
  }

 private:
  void expect(bool agrees, const std::string& what) {
    if (agrees || ++counts_["DISAGREE"] > 30) return;
    std::cout << what << ": /" << regex_ << (ignore_case_ ? "/i on " : "/ on ") << quote(text_)
              << '\n';
  }

  template <typename Check>
  void attempt(const std::string& what, const Check& check) {
    try {
      check();
    } catch (const Error& error) {
      ++counts_[what + " refused: " + error.message.substr(0, error.message.find(" cannot be"))];
    }
  }

  void compile(std::string regex, bool ignore_case, std::string_view groups) {
    regex_ = std::move(regex);
    ignore_case_ = ignore_case;
    text_.clear();
    pattern_.reset();
    try {
      pattern_.emplace(regex_, ignore_case);
      expect(groups == std::to_string(pattern_->group_count()), "accepted, with these groups");
      ++counts_["pattern accepted"];
    } catch (const Error& error) {
      expect(groups == "!" || error.kind != ErrorKind::kInvalidPattern, error.message);
      ++counts_[groups == "!"
                    ? "pattern invalid in both"
                    : "pattern refused: " + error.message.substr(0, error.message.find(" \""))];
    }
  }

  void expect_groups(bool matched, const Captures& captures, const Fields& expected,
                     const char* how) {
    expect(matched == (expected[0] != "no") && expected[0] != "!", how);
    for (std::size_t group = 0; matched && group < expected.size(); ++group) {
      if (!pattern_->is_reliable(static_cast<int>(group))) continue;
      bool unset = captures[group].data() == nullptr;
      expect(unset == (expected[group] == "-") && captures[group] == unhex(expected[group]),
             how + (", group " + std::to_string(group)));
    }
  }

  void compare_match(const Fields& expected) {
    if (expected[0] == "?") return;
    Captures captures;
    bool matched = pattern_->matches(regex::Subject(text_), &captures);
    expect_groups(matched, captures, expected, "match");
    ++counts_[matched ? "match agrees: yes" : "match agrees: no"];
    if (++matches_ % 3 == 0) compare_other_ways(expected);
  }

  // What only hot, large or runaway patterns meet: machine code, pruning and metering.
  void compare_other_ways(const Fields& expected) {
    regex::Tree tree = pattern_->tree();
    regex::Pruner pruner(tree.root);
    pruner.select(text_);
    regex::EmitOptions options;
    options.alphabet = regex::alphabet_of(text_);
    options.has_backref = pattern_->facts().has_backref;
    options.branches = [&](const regex::Node& node) { return pruner.branches(node); };
    Captures captures(tree.group_count + 1);
    Program hot(emit(tree.root, options));
    for (int run = 0; run < Program::kRunsBeforeJit; ++run) hot.try_quickly("", 0, nullptr);
    if (auto result = hot.try_quickly(text_, 0, &captures); result != Program::Result::kGaveUp) {
      expect_groups(result == Program::Result::kMatch, captures, expected, "machine code");
    }
    options.metered = true;
    captures.assign(captures.size(), {});
    auto result = Program(emit(tree.root, options)).try_hard(text_, 0, &captures);
    expect_groups(result == Program::Result::kMatch, captures, expected, "metered");

    std::vector<regex::LiteralIndex::Entry> entries;
    regex::LiteralIndex::add(skeletons_of(tree.root), 0, entries);
    std::vector<std::uint32_t> found;
    regex::LiteralIndex(entries).find(text_, found);
    expect(expected[0] == "no" || !found.empty(), "the index misses a match");
  }

  void compare_replacement(const std::string& replacement, std::string_view expected) {
    if (expected == "?") return;
    auto sink = routing::SinkTemplate::replacement(replacement, *pattern_);
    if (!pattern_->facts().exact_order) throw Error(ErrorKind::kUnsupported, "order of matches");
    for (const auto& segment : sink.segments()) {
      if (!pattern_->is_reliable(segment.insert))
        throw Error(ErrorKind::kUnsupported, "stale group");
    }
    std::string result;
    bool failed = false;
    std::string_view text = regex::Subject(text_).text;
    const char* kept = text.begin();
    Captures captures;
    pattern_->find_all(regex::Subject(text), captures, [&](const Captures& match) {
      failed = sink.fault() != nullptr;
      result.append(kept, match[0].begin());
      kept = match[0].end();
      if (!failed) sink.expand(routing::TableId("t"), match, result);
    });
    result.append(kept, text.end());
    expect(failed == (expected == "!") && (failed || result == unhex(expected)),
           "replaceAll with " + replacement + " gives " + result + ", not " + unhex(expected));
    ++counts_["replaceAll agrees"];
  }

  void compare_set(std::string regex, const Fields& bounds) {
    compile(std::move(regex), false, !bounds.empty() && bounds[0] == "!" ? "!" : "0");
    if (!pattern_) return;
    std::vector<regex::Range> ranges;
    for (std::size_t i = 0; i + 1 < bounds.size(); i += 2) {
      ranges.push_back({static_cast<char32_t>(std::stoi(std::string(bounds[i]))),
                        static_cast<char32_t>(std::stoi(std::string(bounds[i + 1])))});
    }
    regex::CharSet java(std::move(ranges));
    regex::Node node = pattern_->tree().root;
    if (node.kind == regex::Kind::kLiteral) {
      std::size_t at = 0;
      char32_t c = next_char(node.text, at);
      node.set = regex::fold_range({c, c}, false);
    }
    regex::CharSet different = (java & ~node.set) | (node.set & ~java);
    for (const regex::Range& range : different.ranges()) {
      for (char32_t c = range.first; c <= range.last; ++c) {
        if (regex::is_settled(c)) expect(false, "differs on code point " + std::to_string(c));
      }
    }
    ++counts_["set agrees"];
  }

  std::map<std::string, long> counts_;
  std::optional<regex::Pattern> pattern_;
  std::string regex_;
  bool ignore_case_ = false;
  std::string text_;
  long matches_ = 0;
};

}  // namespace
}  // namespace route_router

int main() try {
  route_router::Comparison comparison;
  std::string line;
  while (std::getline(std::cin, line) && line != "end")
    comparison.read(route_router::split(line, ' '));
  return comparison.report() && line == "end" ? 0 : 1;
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
  return 1;
}
