// Table ids, the two dialects, sinks, and the router with its index.
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "base/meter.h"
#include "base/text.h"
#include "flink/routing/router.h"
#include "flink/routing/table_pattern.h"
#include "support.h"

namespace route_router::routing {
namespace {

RuleSpec spec(std::string source, std::string sink, std::optional<std::string> symbol = {}) {
  RuleSpec result;
  result.source_table = std::move(source);
  result.sink_table = std::move(sink);
  result.replace_symbol = std::move(symbol);
  return result;
}

// The sinks, or the SQLSTATE.
std::string routed(const char* version, const RuleSpec& rule, const std::string& id) {
  std::vector<RuleSpec> specs = {rule};
  Router router(specs, find_version(version));
  if (!router.faults().empty()) return std::string("refused ") + sqlstate(router.faults()[0].kind);
  try {
    return join(router.resolve(TableId(id), Mode::kAllMatch), " ");
  } catch (const Error& error) {
    return sqlstate(error.kind);
  }
}

TEST(TableId, DropsEmptyOuterParts) {
  EXPECT_EQ(TableId(".b").printed(), "b");
  EXPECT_EQ(TableId("..b..").printed(), "b");
  EXPECT_EQ(TableId("").part_count(), 1U);
  TableId gap("a..b");
  EXPECT_EQ(gap.printed(), "a..b");
  EXPECT_EQ(gap.part_from_right(0).text, "b");
  EXPECT_EQ(gap.part_from_right(1).text, "");
  EXPECT_EQ(gap.part_from_right(2).text, "a");
  for (const char* invalid : {".", "a.b.c.d", "...a"})
    EXPECT_THROW(TableId{invalid}, Error) << invalid;
}

TEST(TableId, FindsDotsAndWideCharactersAtEveryOffset) {
  for (std::size_t before = 1; before < 40; ++before) {
    for (std::size_t after = 1; after < 20; ++after) {
      std::string plain = times("/", before) + "." + times("-", after);
      std::string wide = times("a", before) + "\u00AE" + times("a", after - 1);
      EXPECT_EQ(TableId(plain).part_count(), 2U);
      EXPECT_TRUE(TableId(plain).subject().ascii);
      EXPECT_EQ(TableId(wide).part_count(), 1U);
      EXPECT_FALSE(TableId(wide).subject().ascii);
    }
  }
}

TEST(Version, TakesPatchNumbersAndNothingElse) {
  EXPECT_TRUE(find_version("3.1.0").collapses_equal_parts);
  EXPECT_FALSE(find_version("3.1.1").collapses_equal_parts);
  EXPECT_EQ(&find_version("3.6.0"), &find_version("3.6"));
  for (const char* unknown :
       {"", "3", "3.8", "3.70", "3.7.", "3.7.x", "3.1.00", "3.1.0.1", "latest"}) {
    EXPECT_THROW(find_version(unknown), Error) << unknown;
  }
}

TEST(Dialect, RewritesTheWholeIdTextually) {
  EXPECT_EQ(spell_whole_id(R"( db.\.* , a.b,,)").text, R"(db\..*|a\.b)");
  EXPECT_EQ(spell_whole_id(R"([.]\\.x{1,2})").text, R"([\.]\.x{1|2})");
  EXPECT_EQ(spell_whole_id("a_dot_placeholder_b").text, "a.b");
  Spelled spelled = spell_whole_id(R"(a.b,  \.()");
  EXPECT_EQ(spelled.origin[spelled.text.find('(')], 8U);
}

TEST(Dialect, SplitsIntoSelectorsPartsAndPieces) {
  auto selectors = spell_parts(R"(db.a\,\.*,, x .x)", false);
  ASSERT_EQ(selectors.size(), 2U);
  EXPECT_EQ(selectors[0][1][1].text, ".*");
  EXPECT_EQ(selectors[1].size(), 2U);
  EXPECT_EQ(spell_parts(R"(\.*.\.*)", true)[0].size(), 1U);
  for (const char* invalid : {"", "a\\", "a.b.c.d", "a.b, "})
    EXPECT_THROW(spell_parts(invalid, false), Error) << invalid;
}

TEST(Sink, ExpandsAsEachVersionDoes) {
  RuleSpec leaky = spec("db.t_([1-9]|1[0-6])", "o.t_$1_x");
  EXPECT_EQ(routed("3.5", leaky, "db.t_13"), "o.t_$1_x");
  EXPECT_EQ(routed("3.6", leaky, "db.t_13"), "o.t_1_x3");
  EXPECT_EQ(routed("3.7", leaky, "db.t_13"), "o.t_13_x");
  EXPECT_EQ(routed("3.6", spec("\\.*", "o.t"), "db.a"), "o.to.t");
  EXPECT_EQ(routed("3.7", spec("(?<d>db).(t)", "${d}.$21\\$"), "db.t"), "db.t1$");
  EXPECT_EQ(routed("3.7", spec("db.(t)", "o.<>_$1<>", "<>"), "db.t"), "o.t_$1t");
  EXPECT_EQ(routed("3.7", spec("db.t", "o.é", ""), "db.t"), "tot.tét");
}

TEST(Sink, FailsOnlyForTablesThatMatch) {
  EXPECT_EQ(routed("3.7", spec("db.t", "o.$1"), "db.t"), "22023");
  EXPECT_EQ(routed("3.7", spec("db.t", "o.$1"), "db.u"), "db.u");
  EXPECT_EQ(routed("3.5", spec("db.t", "a.b.c.d"), "db.u"), "db.u");
  EXPECT_EQ(routed("3.1", spec("db.t", "a.b.c.d"), "db.u"), "refused 22023");
  EXPECT_EQ(routed("3.7", spec("db.(\\.*)", times("$1", 100)), "db." + times("a", 20)), "54000");
}

TEST(Sink, IsRefusedOnlyIfItUsesAStaleGroup) {
  EXPECT_EQ(routed("3.7", spec(R"(((\w)_)*\w_x)", "o.$2"), "a_b_x"), "refused 0A000");
  EXPECT_EQ(routed("3.7", spec(R"(((\w)_)*\w_x)", "o.$1"), "a_b_x"), "o.a_");
  EXPECT_EQ(routed("3.5", spec(R"(((\w)_)*\w_x)", "o.$2"), "a_b_x"), "o.$2");
}

class RandomRules {
 public:
  std::string pattern() {
    std::string result = part() + (chance(8) ? "" : "." + part()) + (chance(6) ? "." + part() : "");
    return chance(6) ? result + "," + pattern() : result;
  }

  std::string id() {
    std::string result = name() + (chance(8) ? "" : "." + name()) + (chance(6) ? "." + name() : "");
    return chance(5) ? ascii_upper(result) : result;
  }

 private:
  bool chance(unsigned one_in) { return random_() % one_in == 0; }
  std::string pick(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }
  std::string word() { return pick({"a", "ab", "order_items", "ORDER_item", "_1", "é", "k"}); }
  std::string name() { return word() + (chance(2) ? word() : ""); }

  std::string part() {
    std::string result;
    do {
      std::string w = word();
      result += pick({w, w, w, w, "\\.*", "\\w+", "(" + w + "|" + word() + ")", "(" + w + ")?",
                      "(" + w + ")+", "(?!" + w + ")", "(?-i)" + w, "(?iu)" + w, "[aA]", "_\\d",
                      "(|" + w + ")"});
    } while (chance(2));
    return result;
  }

  std::mt19937 random_{5};
};

TEST(Index, NeverChangesAnAnswer) {
  RandomRules random;
  int deliveries = 0;
  for (int round = 0; round < 40; ++round) {
    std::vector<RuleSpec> specs(round % 4 == 0 ? 150 : 12);
    for (RuleSpec& rule : specs) rule = spec(random.pattern(), "o.<>", "<>");
    Router router(specs, find_version(std::vector{"3.0", "3.5", "3.6", "3.7", "3.7"}[round % 5]));
    for (int i = 0; i < 150; ++i) {
      std::string text = random.id();
      TableId id(text);
      std::vector<std::size_t> every_rule;
      for (std::size_t index = 0; index < specs.size(); ++index) {
        if (router.rule(index)->source().matches(id)) every_rule.push_back(index);
      }
      std::vector<std::size_t> indexed;
      deliveries += router.route(id, Mode::kAllMatch,
                                 [&](std::size_t index, auto) { indexed.push_back(index); });
      ASSERT_EQ(indexed, every_rule) << text << " in round " << round;
    }
  }
  EXPECT_GT(deliveries, 1000);
}

TEST(Index, LeavesFewCandidates) {
  for (const char* shape : {R"(svc<k>_customer_db_\d+.(\.*))", R"(\.*_customer_db_\d+.t<k>_(\d+))",
                            R"(svc<a>_customer_db_\d+.t<b>_\d+)", "svc<a>_customer_db_7.t<b>_1"}) {
    std::vector<TablePattern> patterns;
    patterns.reserve(900);
    std::vector<const TablePattern*> pointers;
    for (int k = 0; k < 900; ++k) {
      std::string typed = replace_all(shape, "<k>", std::to_string(k));
      typed = replace_all(replace_all(typed, "<a>", std::to_string(k / 3)), "<b>",
                          std::to_string(k % 30 + 270));
      pointers.push_back(&patterns.emplace_back(typed, find_version("3.7")));
    }
    std::size_t candidates =
        PatternIndex(pointers).find(TableId("svc280_customer_db_7.t271_1")).size();
    EXPECT_GE(candidates, 1U) << shape;
    EXPECT_LE(candidates, 3U) << shape;
  }
}

TEST(Index, TellsApartRulesThatDifferInThreePlaces) {
  auto name = [](int k, const std::string& shard) {
    return "region" + std::to_string(k / 100) + "_" + shard + ".service" +
           std::to_string(k / 10 % 10) + "_" + shard + "_table" + std::to_string(k % 10);
  };
  std::vector<TablePattern> patterns;
  patterns.reserve(1000);
  std::vector<const TablePattern*> pointers(1000);
  for (int k = 0; k < 1000; ++k) {
    pointers[k] = &patterns.emplace_back(name(k, R"(\d+)"), find_version("3.7"));
  }
  PatternIndex index(pointers);
  for (int k = 0; k < 1000; ++k) {
    ASSERT_EQ(index.find(TableId(name(k, "7"))), std::vector<std::uint32_t>(1, k));
  }
}

TEST(Router, WorksAfterAnInterruptAndGivesItsMemoryBack) {
  std::size_t before = metered_bytes;
  {
    std::vector<RuleSpec> specs(100);
    for (std::size_t k = 0; k < specs.size(); ++k)
      specs[k] = spec("db" + std::to_string(k) + ".(\\w+)", "o.$1");
    EXPECT_TRUE(is_interrupted(500, [&] { Router(specs, find_version("3.7")); }));
    Router router(specs, find_version("3.7"));
    EXPECT_TRUE(is_interrupted(500, [&] { router.resolve(TableId("db7.t"), Mode::kAllMatch); }));
    EXPECT_EQ(router.resolve(TableId("db7.t"), Mode::kAllMatch), std::vector<std::string>{"o.t"});
    EXPECT_GT(metered_bytes, before + 100 * sizeof(Rule));
  }
  EXPECT_EQ(metered_bytes, before);
}

}  // namespace
}  // namespace route_router::routing
