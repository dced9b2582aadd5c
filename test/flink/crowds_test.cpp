// Rules that their literals cannot tell apart, which an automaton sifts.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "base/meter.h"
#include "flink/routing/router.h"
#include "regex/automaton/filter.h"
#include "support.h"

namespace route_router::routing {
namespace {

using automaton::Filter;
using Items = std::vector<std::uint32_t>;

// Both dialects, with and without regard to letter case.
constexpr const char* kVersions[] = {"3.0", "3.5", "3.6", "3.7"};

class RandomCrowd {
 public:
  // Some sinks fail, once a table matches.
  std::vector<RuleSpec> rules(std::size_t count) {
    std::vector<RuleSpec> specs(count);
    for (RuleSpec& spec : specs) {
      spec.source_table = chance(6) ? entry() + "," + entry() : entry();
      spec.sink_table = chance(40) ? "o.$9" : chance(2) ? "o.t" : "o.x$0";
    }
    return specs;
  }

  std::string id() { return name() + (chance(6) ? "" : "." + name()) + (chance(8) ? ".a" : ""); }

 private:
  bool chance(unsigned one_in) { return random_() % one_in == 0; }
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::string name() {
    std::string result;
    do {
      result += chance(5)
                    ? pick({"é", "É", "\u212A", "\U0001F600", "\u0301", "\n", "\r\n", "\u2028"})
                    : pick({"a", "a", "b", "A", "B", "k", "1", "_"});
    } while (chance(2));
    return result;
  }

  std::string atom() {
    if (chance(2)) return pick({"\\w", "\\w*", "\\.*", "\\.+", "[ab]+", "[^a]", "\\d?", "a", "B"});
    return pick({"(?=a)",     "(?!b)", "(?<=a)",  "(?<!é)", "(?-i:a)",  "(?i:b)",        "(?iu:é)",
                 "(?iu:k)",   "é",     "(a|B|)",  "(a|)*",  "(\\w)\\1", "[ab]*+",        "(?>a|ab)",
                 "\\b",       "\\B",   "^",       "$",      "(?m:$)",   "\\z",           "\\s",
                 "(?s:\\.*)", "\\R",   "\\p{L}+", "\\w{2}", "\\.*?",    "[^\\x00-\\x7F]"});
  }

  std::string part() { return atom() + (chance(2) ? atom() : "") + (chance(3) ? atom() : ""); }
  std::string entry() {
    return part() + (chance(6) ? "" : "." + part()) + (chance(8) ? "." + part() : "");
  }

  std::mt19937 random_{24};
};

// A line for each delivery, and then one for any error.
std::string outcome_of(const Router& router, const TableId& id, Mode mode) {
  std::string lines;
  try {
    router.route(id, mode, [&](std::size_t index, std::string_view sink) {
      lines += fmt::format("{} to {}\n", index, sink);
    });
  } catch (const RuleError& error) {
    lines += fmt::format("{} fails with {}\n", error.index, sqlstate(error.kind));
  }
  return lines;
}

// The same by each rule in turn. A router may pass over a rule whose match would be refused, where
// the id cannot match anyway, so that gives a choice of outcomes.
std::vector<std::string> outcomes_in_turn(const Router& router, const TableId& id, Mode mode) {
  std::vector<std::string> outcomes;
  std::string lines;
  Scratch scratch;
  for (std::size_t index = 0; index < router.specs().size(); ++index) {
    const Rule* rule = router.rule(index);
    bool matches = false;
    try {
      matches = rule != nullptr && rule->matches(id, scratch);
      if (matches) lines += fmt::format("{} to {}\n", index, rule->sink_for(id, scratch));
    } catch (const Error& error) {
      outcomes.push_back(fmt::format("{}{} fails with {}\n", lines, index, sqlstate(error.kind)));
      if (matches) return outcomes;
    }
    if (matches && mode == Mode::kFirstMatch) break;
  }
  outcomes.push_back(lines);
  return outcomes;
}

// A crowd tries its members in turn until it has seen enough ids to pay for its filter.
void warm_up(const Router& router) {
  for (const char* id : {"-", "-.-", "-.-.-"}) {
    for (int i = 0; i < 3000; ++i) outcome_of(router, TableId(id), Mode::kFirstMatch);
  }
}

TEST(Crowd, GivesTheAnswersAndErrorsOfEachRuleInTurn) {
  RandomCrowd random;
  int deliveries = 0;
  int errors = 0;
  for (int round = 0; round < 24; ++round) {
    const std::vector<RuleSpec> specs = random.rules(round % 3 == 0 ? 40 : 10);
    const Version& version = find_version(kVersions[round % 4]);
    const Router warm(specs, version);
    warm_up(warm);
    for (int i = 0; i < 200; ++i) {
      const std::string text = random.id();
      const TableId id(text);
      const Mode mode = i % 3 == 0 ? Mode::kFirstMatch : Mode::kAllMatch;
      const std::string outcome = outcome_of(warm, id, mode);
      const std::vector<std::string> allowed = outcomes_in_turn(warm, id, mode);
      ASSERT_GT(std::ranges::count(allowed, outcome), 0) << text << " in round " << round;
      if (allowed.size() > 1 || i % 20 == 0) {
        ASSERT_EQ(outcome_of(Router(specs, version), id, mode), outcome) << text << " " << round;
      }
      deliveries += contains(outcome, " to ") ? 1 : 0;
      errors += contains(outcome, " fails ") ? 1 : 0;
    }
  }
  EXPECT_GT(deliveries, 1000);
  EXPECT_GT(errors, 100);
}

Items found_by(Filter& filter, std::string_view id) {
  Items items;
  filter.find(id, items);
  return items;
}

TEST(Crowd, FindsTheSameHoweverOftenItsFilterIsFlushedOrInterrupted) {
  RandomCrowd random;
  const std::size_t before = metered_bytes;
  std::size_t matched = 0;
  std::size_t left_out = 0;
  for (int round = 0; round < 24; ++round) {
    const std::vector<RuleSpec> specs = random.rules(12);
    const Router router(specs, find_version(kVersions[round % 4]));
    std::vector<const TablePattern*> patterns;
    std::vector<automaton::Nfa::Member> members;
    for (std::size_t index = 0; index < specs.size(); ++index) {
      if (router.rule(index) == nullptr) continue;
      const TablePattern& own = router.rule(index)->source();
      members.push_back(
          {static_cast<std::uint32_t>(patterns.size()), own.whole(), own.selectors().data()});
      patterns.push_back(&own);
    }
    // The smaller size is too little for about half the members.
    const std::size_t bytes_each = round % 3 == 0 ? 800 : 100000;
    Filter roomy(members, bytes_each, SIZE_MAX);
    Filter flushed(members, bytes_each, 0);
    for (int i = 0; i < 200; ++i) {
      const std::string text = random.id();
      is_interrupted(1 + i, [&] { found_by(flushed, text); });
      const Items items = found_by(roomy, text);
      ASSERT_TRUE(std::ranges::is_sorted(items));
      ASSERT_EQ(found_by(flushed, text), items) << text << " in round " << round;
      for (std::uint32_t item = 0; item < patterns.size(); ++item) {
        const bool is_found = std::ranges::count(items, item) > 0;
        left_out += is_found ? 0 : 1;
        try {
          if (!patterns[item]->selector_matches(0, TableId(text))) continue;
          ++matched;
          ASSERT_TRUE(is_found) << patterns[item]->regex() << " on " << text;
        } catch (const Error& error) {
          ASSERT_EQ(error.kind, ErrorKind::kUnsupported);
        }
      }
    }
  }
  EXPECT_GT(matched, 2000U);
  EXPECT_GT(left_out, 15000U);
  EXPECT_EQ(metered_bytes, before);
}

TEST(Crowd, DoesNotParseAMemberThatIsTooLongForItsFilter) {
  const regex::Pattern pattern("[" + times("ab", 2000) + "]", false);
  Filter filter({{7, &pattern, nullptr}}, 1000, 1000);
  EXPECT_FALSE(is_interrupted(1000, [&] { EXPECT_EQ(found_by(filter, "c"), Items{7}); }));
}

}  // namespace
}  // namespace route_router::routing
