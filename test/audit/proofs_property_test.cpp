// The proofs against brute force: small patterns, routed through the real rules over all short ids.
// PROOF_SCALE=2 in the environment makes the patterns a node larger and the samples 20 times.
#include "audit/checks/all.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <iostream>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "base/text.h"
#include "flink/automaton/leak.h"
#include "flink/automaton/outline.h"

namespace route_router {
namespace {

using routing::Mode;
using routing::RuleSpec;
using Strings = std::vector<std::string>;

int scale() {
  const char* text = std::getenv("PROOF_SCALE");
  return text == nullptr ? 1 : std::stoi(text);
}

int samples(int quick) { return scale() == 1 ? quick : 10 * scale() * quick; }

RuleSpec rule(const std::string& source, const std::string& sink = "o.t") {
  RuleSpec spec;
  spec.source_table = source;
  spec.sink_table = sink;
  return spec;
}

std::vector<Finding> prove(const std::vector<RuleSpec>& specs, const char* version,
                           Mode mode = Mode::kAllMatch) {
  std::vector<Finding> findings;
  checks::prove_rules(routing::Router(specs, find_version(version)), mode, append_to(findings));
  return findings;
}

std::string detail(const Finding& finding, const char* key) {
  const Value* value = finding.details.find(key);
  return value == nullptr ? "" : value->text;
}

// Every printed id of up to `length` of these characters.
Strings all_ids(const std::string& alphabet, int length) {
  Strings texts = {""};
  for (std::size_t n = 0; texts[n].size() < static_cast<std::size_t>(length); ++n) {
    for (char c : alphabet) texts.push_back(texts[n] + c);
  }
  std::erase_if(texts, [](const std::string& text) {
    return text.empty() || text.front() == '.' || text.back() == '.' ||
           std::count(text.begin(), text.end(), '.') > 2;
  });
  return texts;
}

// Every pattern of up to `size` nodes. A group costs nothing, and captures.
Strings all_patterns(const Strings& atoms, int size) {
  std::vector<std::set<std::string>> by_size(size + 1);
  by_size[1] = {atoms.begin(), atoms.end()};
  for (int n = 2; n <= size; ++n) {
    for (const std::string& body : by_size[n - 1]) {
      for (const char* repeat : {"*", "+", "?", "*?", "+?", "??"}) {
        by_size[n].insert("(" + body + ")" + repeat);
        if (n == 2) by_size[n].insert("(" + body + repeat + ")");
      }
    }
    for (int left = 1; left < n; ++left) {
      for (const std::string& a : by_size[left]) {
        for (const std::string& b : by_size[n - left]) {
          by_size[n].insert({a + b, std::string("(").append(a).append("|").append(b) + ")"});
        }
      }
    }
  }
  Strings patterns;
  for (const auto& some : by_size) patterns.insert(patterns.end(), some.begin(), some.end());
  return patterns;
}

class Patterns {
 public:
  explicit Patterns(Strings atoms) : atoms_(std::move(atoms)) {}

  const std::string& any_of(const Strings& items) { return items[random_() % items.size()]; }

  std::string next(int size) {
    if (size <= 1) return any_of(atoms_);
    int left = 1 + static_cast<int>(random_() % (size - 1));
    unsigned form = random_() % 7;
    std::string first = next(form < 5 ? left : size - 1);
    if (form < 3) return first + next(size - left);
    if (form < 5) return "(" + first + "|" + next(size - left) + ")";
    return any_of({"(", "(?:"}) + first + ")" + any_of(repeats_);
  }

 private:
  std::mt19937 random_{6};
  Strings atoms_;
  Strings repeats_ = {"", "*", "+", "?", "*?", "+?", "??", "{2}"};
};

// The sink, "!" for a failure, or "-" for no match.
std::string sink_of(const routing::Rule& rule, const std::string& text) {
  static routing::Scratch scratch;
  routing::TableId id(text);
  if (!rule.matches(id, scratch)) return "-";
  try {
    return "=" + std::string(rule.sink_for(id, scratch));
  } catch (const Error&) {
    return "!";
  }
}

struct Tally {
  int proved = 0;
  int shown = 0;
  int unproven = 0;

  void expect_mostly_decided(int unproven_per_thousand) const {
    if (scale() > 1) std::cout << proved << " + " << shown << " + " << unproven << " unproven\n";
    EXPECT_GT(proved, 20);
    EXPECT_GT(shown, 20);
    EXPECT_LE(1000 * unproven, unproven_per_thousand * (proved + shown + unproven));
  }
};

void check_leak(const RuleSpec& spec, const Strings& ids, Tally& tally) {
  SCOPED_TRACE(spec.source_table.value_or("") + " into " + spec.sink_table.value_or(""));
  const std::vector<RuleSpec> specs = {spec};
  routing::Router before(specs, find_version("3.6"));
  if (!before.faults().empty() || before.rule(0)->sink().fault() != nullptr) return;
  routing::Rule after(spec, find_version("3.7"));
  auto leaks = [&](const std::string& id) {
    std::string sink = sink_of(*before.rule(0), id);
    return sink != "-" && sink != sink_of(after, id);
  };
  std::vector<Finding> findings;
  checks::prove_rules(before, Mode::kAllMatch, append_to(findings));
  if (findings.empty() || findings.front().code == "unproven") {
    ++(findings.empty() ? tally.proved : tally.unproven);
    if (!findings.empty()) return;
    auto missed = std::find_if(ids.begin(), ids.end(), leaks);
    EXPECT_TRUE(missed == ids.end()) << *missed << " leaks";
    return;
  }
  ++tally.shown;
  EXPECT_TRUE(leaks(findings.front().table_id.value_or("")));
  if (tally.shown % 8 != 0) return;
  RuleSpec mended = spec;
  mended.source_table = detail(findings.front(), "source-table");
  EXPECT_TRUE(prove({mended}, "3.6").empty());
  for (const char* version : {"3.6", "3.7"}) {
    routing::Rule hinted(mended, find_version(version));
    for (const std::string& id : ids) ASSERT_EQ(sink_of(hinted, id), sink_of(after, id)) << id;
  }
}

TEST(Proofs, LeaksOfAllSmallPatterns) {
  const Strings ids = all_ids("ab.", 5);
  Tally tally;
  for (const std::string& pattern : all_patterns({"a", "b", "\\.", "."}, 2 + scale())) {
    for (const char* sink : {"o.t", "o.$1", "$0"}) check_leak(rule(pattern, sink), ids, tally);
  }
  tally.expect_mostly_decided(20);
}

TEST(Proofs, LeaksWithAnchorsAndLineBreaks) {
  const Strings ids = all_ids("ab.\n\r", 4);
  const Strings sinks = {"o.t", "o.$1", "o.$1$2", "$2_$1", "$1", "x$0", "$1.x", "o.$2"};
  Patterns patterns({"a",      "b",      "ab",  "[ab]", "[^a]",  "\\.",     ".",
                     "",       "^",      "$",   "\\z",  "\\b",   "\\B",     "(?m:$)",
                     "(?m:^)", "(?d:$)", "\\n", "\\r",  "(a+?)", "([^b]*?)"});
  Tally tally;
  for (int n = 0; n < samples(800); ++n) {
    std::string pattern = patterns.next(2 + n % 5);
    check_leak(rule(pattern, patterns.any_of(sinks)), ids, tally);
  }
  tally.expect_mostly_decided(40);
}

TEST(Proofs, LeaksOfRelaxedPatternsAreNeverMissed) {
  const Strings ids = all_ids("ab.", 5);
  Patterns patterns({"a", "b", "\\.", ".", "a+", "(?!a)", "(?=b)", "(?<=a)", "(?>a|ab)", "b*+",
                     "(a|b)\\1", "$", "b??"});
  Tally tally;
  for (int n = 0; n < samples(500); ++n) {
    check_leak(rule(patterns.next(2 + n % 4), n % 2 == 0 ? "o.t" : "o.$1"), ids, tally);
  }
  tally.expect_mostly_decided(400);
}

// Checks the findings on a list of rules against what each rule matches of `ids`. With `complete`,
// the ids are enough to show that a rule is not shadowed.
class ListChecker {
  using Ids = std::bitset<1280>;

 public:
  ListChecker(const char* version, Strings ids, bool complete)
      : version_(version), ids_(std::move(ids)), complete_(complete) {}

  void check(const Strings& patterns) {
    SCOPED_TRACE(std::string(version_) + ": " + join(patterns, "  then  "));
    std::vector<RuleSpec> specs;
    for (const std::string& pattern : patterns) specs.push_back(rule(pattern, "$0"));
    for (RuleSpec& spec : specs) spec.replace_symbol = "<>";
    routing::Router router(specs, find_version(version_));
    if (!router.faults().empty()) return;
    std::vector<Finding> findings;
    checks::prove_rules(router, Mode::kFirstMatch, append_to(findings));
    Ids taken;
    for (std::size_t n = 0; n < patterns.size(); ++n) {
      const Ids& own = matched(patterns[n], *router.rule(n));
      for (std::size_t other = 0; other < n; ++other) {
        const Finding* finding = find(findings, n, "overlap", std::to_string(other + 1));
        count(finding, overlaps);
        if (finding == nullptr) {
          const Ids& theirs = matched(patterns[other], *router.rule(other));
          EXPECT_TRUE((own & theirs).none()) << "rules " << other + 1 << " and " << n + 1;
        } else if (finding->table_id) {
          routing::TableId id(*finding->table_id);
          EXPECT_EQ(id.printed(), *finding->table_id);
          EXPECT_TRUE(router.rule(n)->source().matches(id));
          EXPECT_TRUE(router.rule(other)->source().matches(id));
        }
      }
      bool applies = (own & ~taken).any();
      taken |= own;
      const Finding* finding = find(findings, n, "shadowed", "");
      count(finding, shadows);
      if (finding == nullptr ? complete_ : finding->code == "shadowed") {
        EXPECT_EQ(applies, finding == nullptr) << "rule " << n + 1;
      }
    }
  }

  Tally overlaps;
  Tally shadows;

 private:
  static const Finding* find(const std::vector<Finding>& findings, std::size_t rule,
                             const std::string& code, const std::string& other) {
    for (const Finding& finding : findings) {
      if (finding.rule == rule &&
          (finding.code.name() == code || detail(finding, "question") == code) &&
          detail(finding, "other_rule") == other) {
        return &finding;
      }
    }
    return nullptr;
  }

  static void count(const Finding* finding, Tally& tally) {
    if (finding == nullptr) {
      ++tally.proved;
    } else {
      ++(finding->code == "unproven" ? tally.unproven : tally.shown);
    }
  }

  const Ids& matched(const std::string& pattern, const routing::Rule& rule) {
    auto [entry, is_new] = matched_.try_emplace(pattern);
    for (std::size_t id = 0; is_new && id < ids_.size(); ++id) {
      entry->second.set(id, rule.source().matches(routing::TableId(ids_[id])));
    }
    return entry->second;
  }

  const char* version_;
  Strings ids_;
  bool complete_;
  std::map<std::string, Ids> matched_;
};

TEST(Proofs, OverlapAndShadowOfAllSmallPairs) {
  auto up_to = [](int size) {
    Strings patterns = all_patterns({"a", "A", "\\."}, size);
    patterns.insert(patterns.end(),
                    {"a.a", "\\.*.a", "a.\\.*", "\\.+.\\.+", "a.a.a", "a,A.a", "\\.*.\\.*"});
    return patterns;
  };
  const Strings small = up_to(2);
  const Strings large = up_to(1 + scale());
  for (const char* version : {"3.5", "3.6", "3.7"}) {
    ListChecker checker(version, all_ids("aAb.", 5), true);
    for (const std::string& one : small) {
      for (const std::string& other : large) {
        checker.check({one, other});
        if (scale() > 1) checker.check({other, one});
      }
    }
    checker.overlaps.expect_mostly_decided(0);
    checker.shadows.expect_mostly_decided(0);
  }
}

TEST(Proofs, OverlapAndShadowOfRandomLists) {
  const Strings exact = {"a", "b", "B",   "[ab]",   "[^a]",   "\\.", "\\.*", "",
                         "^", "$", "\\b", "(?m:$)", "(?m:^)", "\\n", "\\s*", "(?-i:a)"};
  const Strings relaxed = {"a", "b", "\\.", "\\.*", "(?!a)", "(?<=b)", "(?>a|ab)", "a*+", "(a)\\1"};
  for (const char* version : {"3.0", "3.5", "3.6", "3.7"}) {
    for (const Strings* atoms : {&exact, &relaxed}) {
      ListChecker checker(version, all_ids(atoms == &exact ? "abB.\n\r" : "ab.", 4), false);
      Patterns patterns(*atoms);
      for (int n = 0; n < samples(60); ++n) {
        Strings list(4);
        for (std::string& pattern : list) {
          pattern = patterns.next(1 + n % 3);
          const std::string separator = patterns.any_of({"", "", ".", ".", ","});
          if (!separator.empty()) pattern += separator + patterns.next(1 + n % 2);
        }
        checker.check(list);
      }
      checker.overlaps.expect_mostly_decided(atoms == &exact ? 0 : 400);
      checker.shadows.expect_mostly_decided(atoms == &exact ? 0 : 400);
    }
  }
}

TEST(Proofs, TheIndexFindsEveryPatternThatMatchesAnId) {
  Patterns patterns({"a", "b", "ab.", "é", "[aé]", "[^a]", "\\.", "\\.*", "\\.{5}", "(aba|bab|é.a)",
                     "a{70}(\\.|b){70}|"});
  Strings ids = all_ids("ab.e", 4);
  for (std::string& id : ids) id = replace_all(id, "e", "é");
  ids.push_back(std::string(70, 'a') + "." + std::string(69, 'b'));
  automaton::Outliner outliner;
  automaton::OutlineIndex index(outliner);
  std::vector<routing::TablePattern> all;
  for (int n = 0; n < samples(200); ++n) {
    all.emplace_back(patterns.next(1 + n % 6), find_version("3.7"));
    index.add(outliner.of_pattern(all.back()), n);
  }
  automaton::Budget budget(SIZE_MAX);
  for (const std::string& id : ids) {
    std::set<std::uint32_t> found = index.find(outliner.of_id(id), SIZE_MAX, budget);
    for (std::uint32_t n = 0; n < all.size(); ++n) {
      if (!all[n].matches(routing::TableId(id))) continue;
      ASSERT_TRUE(found.contains(n)) << all[n].regex() << " on " << id;
    }
  }
}

TEST(Proofs, AnchoredPatterns) {
  const std::map<std::string, std::string> cases = {
      {"db.t_(1|10)", "(?i)db.t_(1|10)$"},
      {" 1.2 , 1.23,,", "1.2$,1.23$"},
      {"1|12 |", "1$|12 $|^$"},
      {"1.(2,23)", "1.(2,23)$"},
      {"\\.*", "^\\.*$"},
      {"1.[^_]+?$", "1.[^_]+?$\\z"},
      {"(?i)a$,ab", "(?i)a$,ab$"},
      {"(?-i)ab?", "(?-i)ab?$"},
      {"(?m)12?", "(?m)12?\\z"},
      {"1|1\\Q|2", "1\\z|1\\Q|2\\E\\z"},
      {"(?x)12? # why", "(?x)12? # why\n\\z"},
      {"1(", "none"},
  };
  for (const auto& [typed, anchored] : cases) {
    EXPECT_EQ(automaton::anchored_pattern(typed).value_or("none"), anchored);
  }
}

std::map<std::string_view, int> count_codes(const std::vector<Finding>& findings) {
  std::map<std::string_view, int> counts;
  for (const Finding& finding : findings) ++counts[finding.code.name()];
  return counts;
}

TEST(Proofs, ALongListIsDecided) {
  Strings names;
  std::vector<RuleSpec> specs;
  for (int n = 1; n <= 1000; ++n) {
    names.push_back("t" + std::to_string(n));
    specs.push_back(rule("db." + names.back()));
  }
  specs.push_back(rule("db.(" + join(names, "|") + ")", "o.$1"));
  EXPECT_TRUE(prove({rule("db." + join(names, ",db."), "o.$0")}, "3.6").empty());
  specs.push_back(rule("db.t[1-9]\\d\\d"));
  specs.push_back(rule("db.t\\d\\d\\d"));
  using Counts = std::map<std::string_view, int>;
  EXPECT_EQ(count_codes(prove(specs, "3.6", Mode::kFirstMatch)),
            (Counts{{"overlap", 15}, {"shadowed", 2}}));
}

}  // namespace
}  // namespace route_router
