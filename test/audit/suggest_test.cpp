// Rules from a mapping: the ones a careful person would write, and exact on any estate.
#include "audit/rewrite/suggest.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "audit/checks/all.h"
#include "base/text.h"
#include "flink/pipeline/yaml.h"

namespace route_router::rewrite {
namespace {

// A table without sinks must match no rule.
using Estate = std::map<std::string, std::set<std::string>>;

std::vector<Wish> wishes_of(const Estate& estate) {
  std::vector<Wish> wishes;
  for (const auto& [table, sinks] : estate) {
    if (sinks.empty()) wishes.push_back({table});
    for (const std::string& sink : sinks) wishes.push_back({table, sink});
  }
  return wishes;
}

// Adds `ids`, between spaces, with each "#" from `first` to `last`. "<>" in `sink` is the name.
void add(Estate& estate, std::string_view ids, std::string_view sink, int first = 0, int last = 3) {
  for (const std::string_view id : split(ids, ' ')) {
    if (const std::size_t at = id.find('#'); at != std::string_view::npos) {
      for (int number = first; number <= last; ++number) {
        add(estate, std::string(id).replace(at, 1, std::to_string(number)), sink, first, last);
      }
      continue;
    }
    std::set<std::string>& sinks = estate[std::string(id)] = {};
    if (!sink.empty()) sinks.insert(replace_all(sink, "<>", id.substr(id.rfind('.') + 1)));
  }
}

// Through YAML, as a user gets the rules, and on every version.
void expect_exact(const Estate& estate, const std::vector<routing::RuleSpec>& specs) {
  const std::string yaml = pipeline::write_route_block(pipeline::read_document(to_value(specs)));
  SCOPED_TRACE(yaml);
  for (const char* version : {"3.2.0", "3.2", "3.3", "3.4", "3.5", "3.6", "3.7"}) {
    const pipeline::RuleSet rules(pipeline::read_yaml(yaml, {}), find_version(version));
    rules.check();
    for (const auto& [table, wanted] : estate) {
      std::multiset<std::string> sinks;
      rules.router().route(routing::TableId(table), routing::Mode::kAllMatch,
                           [&](std::size_t, std::string_view sink) { sinks.emplace(sink); });
      ASSERT_TRUE(std::ranges::equal(sinks, wanted)) << table << " on " << version;
    }
    if (std::string_view(version) != "3.6") continue;
    checks::check_all(rules, std::nullopt, nullptr, [&](const Finding& finding) {
      if (finding.code == "invalid_sink") return;  // such as a name with a comma, as asked
      EXPECT_TRUE(finding.severity != Severity::kError && finding.code != "suffix_leak")
          << finding.message;
    });
  }
}

// A line for each rule: its pattern and its sink.
std::string rules_for(const Estate& estate) {
  const std::vector<routing::RuleSpec> specs = suggest_rules(wishes_of(estate));
  expect_exact(estate, specs);
  std::vector<std::string> lines;
  lines.reserve(specs.size());
  for (const routing::RuleSpec& spec : specs) {
    lines.push_back(spec.source_table.value_or("") + " " + spec.sink_table.value_or(""));
  }
  return join(lines, "\n");
}

TEST(Suggest, WritesOneRuleForAFamily) {
  Estate estate;
  add(estate, "db_#.orders_0# db_#.orders_1#", "ods.orders");
  add(estate, "db_0.orders_log_# db_0.orders_1_bak", "");
  add(estate, "db_0.oauth2_token_#", "ods.tokens");
  add(estate, "db_0.y_2024_#", "ods.y_2024");
  EXPECT_EQ(rules_for(estate), R"(db_\d+.oauth2_token_\d+ ods.tokens
db_\d+.orders_\d+ ods.orders
db_\d+.y_2024_\d+ ods.y_2024)");
}

TEST(Suggest, NamesNumbersOnlyWhereATableForbidsAny) {
  Estate estate;
  add(estate, "db_#.a_#", "ods.a", 0, 11);
  add(estate, "db_#.a_1", "", 0, 11);
  add(estate, "db.b_#", "ods.low", 0, 11);
  add(estate, "db.b_#", "ods.high", 12, 23);
  add(estate, "db_#.c_#", "ods.c");
  add(estate, "db_1.c_2", "");
  EXPECT_EQ(rules_for(estate), R"(db.b_([0-9]|1[01])$ ods.low
db.b_(1[2-9]|2[0-3])$ ods.high
db_\d+.a_(?!1$)\d+ ods.a
db_(?!1\b)\d+.c_\d+$,db_1.c_(?!2$)\d+$ ods.c)");
}

TEST(Suggest, WritesOneRuleForTablesThatKeepTheirNames) {
  Estate estate;
  add(estate, "crm.a crm.b crm.o", "ods.crm_<>_old");
  add(estate, "db_#.u db_#.v db_#.w db_#.x db_#.y", "ods.<>");
  add(estate, "db_#.t_#", "ods.t");
  add(estate, "dw.dim_a dw.dim_b dw.dim_c dw.dim_d dw.dim_e", "dim.<>");
  add(estate, "dw.tmp dw.old", "");
  EXPECT_EQ(rules_for(estate), R"(db_\d+.t_\d+ ods.t
crm.\.* ods.crm_<>_old
db_\d+.(?!t_\d+$)\.* ods.<>
dw.dim_\.* dim.<>)");
}

TEST(Suggest, FoldsDatabasesThatHaveNames) {
  Estate estate;
  add(estate, "eu.t_# us.t_#", "ods.t");
  add(estate, "shop_a.u shop_b.u shop_c.u shop_d.u shop_e.u", "ods.u");
  EXPECT_EQ(rules_for(estate), R"((eu|us).t_\d+ ods.t
shop_\.*.u ods.u)");
}

TEST(Suggest, LeavesOpenOnlyWhatTheNamesOfAMergeDoNotShare) {
  Estate estate;
  add(estate, "a.o_us a.o_eu a.o_ap a.o_cn a.o_jp", "ods.o");
  add(estate, "b.p_us b.p_eu b.p_ap b.p_cn b.p_jp", "ods.p");
  add(estate, "b.p_log", "");
  add(estate, "c.u_#a c.u_a# c.u_aa c.u_ff c.u_0#", "ods.u");
  add(estate, "t_1a.v t_b2.v t_3c4.v t_dd.v t_5e.v t_f.v", "ods.v");
  EXPECT_EQ(rules_for(estate), R"(a.o_\.* ods.o
b.(?!p_log$)p_\.* ods.p
c.u_[0-9a-fA-F]+ ods.u
t_[0-9a-fA-F]+.v ods.v)");
}

TEST(Suggest, TakesTheNextYearOfPartitions) {
  Estate estate;
  add(estate, "db.m_y2024m0#", "ods.m");
  EXPECT_EQ(rules_for(estate), R"(db.m_y\d+m\d+ ods.m)");
}

TEST(Suggest, KeepsADollarAsText) {
  EXPECT_EQ(rules_for({{"db.a$b", {"ods.a$b"}}, {"db.c", {"ods.$1"}}}), R"(db.c ods.$1
db.a\$b ods.<>)");
}

TEST(Suggest, TellsLetterCasesApart) {
  EXPECT_EQ(rules_for({{"db.T", {"ods.a"}}, {"db.t", {}}}), "(?-i)db.(?-i)T ods.a");
}

TEST(Suggest, NamesTheTablesThatNoRuleCanTellApart) {
  try {
    rules_for({{"shop.public.t", {"ods.a"}}, {"public.t", {"ods.b"}}});
    FAIL();
  } catch (const Error& error) {
    EXPECT_TRUE(contains(error.message, R"("shop.public.t" from "public.t")")) << error.message;
  }
}

class RandomEstates {
 public:
  Estate next() {
    Estate estate;
    const std::string outer = below(4) == 0 ? word() + "." : "";
    for (std::size_t groups = 1 + below(6); groups > 0; --groups) {
      const std::string database = outer + name();
      const std::string sink = below(6) == 0   ? ""
                               : below(2) == 0 ? "ods." + word()
                                               : "ods." + (below(2) == 0 ? word() : "") + "<>";
      const int first = static_cast<int>(below(10));
      for (std::size_t names = 1 + below(8); names > 0; --names) {
        add(estate, database + "." + name(), sink, first, first + static_cast<int>(below(4)));
      }
    }
    for (auto& [table, sinks] : estate) {
      if (below(30) == 0) sinks.clear();
      if (below(30) == 0) sinks.insert("more." + word());
    }
    return estate;
  }

  std::mt19937 random{22};

 private:
  std::size_t below(std::size_t count) { return random() % count; }

  std::string word() {
    constexpr const char* kPlain[] = {"a",  "A", "ab", "t",  "log", "dim",
                                      "s3", "7", "e",  "0f", "c2"};
    constexpr const char* kOdd[] = {"a,b", "$1",  "\\", "(x|", "[*+?^",   "订单",
                                    "a\n", "\t",  "é",  "É",   "e\u0301", "'\"",
                                    "a:",  "{2}", "<",  "😀",   "-",       "dot_placeholder"};
    return below(8) == 0 ? kOdd[below(std::size(kOdd))] : kPlain[below(std::size(kPlain))];
  }

  std::string name() {
    constexpr const char* kEndings[] = {"", "", "", "_#", "_#", "#", "_0#", "_#_bak", "_#_#"};
    std::string text = word();
    if (below(2) == 0) text += "_" + word();
    return text + kEndings[below(std::size(kEndings))];
  }
};

TEST(Suggest, IsExactOnRandomEstatesInAnyOrder) {
  RandomEstates estates;
  for (int round = 0; round < 50 && !HasFailure(); ++round) {
    const Estate estate = estates.next();
    std::vector<Wish> wishes = wishes_of(estate);
    const std::vector<routing::RuleSpec> specs = suggest_rules(wishes);
    expect_exact(estate, specs);

    std::set<std::string> sinks;
    for (const auto& [table, own] : estate) sinks.insert(own.begin(), own.end());
    EXPECT_LE(specs.size(), sinks.size());

    wishes.push_back(wishes.front());
    std::ranges::shuffle(wishes, estates.random);
    EXPECT_EQ(to_json(to_value(suggest_rules(wishes))), to_json(to_value(specs)));
  }
}

TEST(Suggest, CutsLongListsIntoEntries) {
  Estate estate;
  std::mt19937 random(22);
  for (int table = 0; table < 3000; ++table) {
    add(estate, fmt::format("db.t_{}", random()), random() % 2 == 0 ? "ods.a" : "ods.b");
    std::string name = "db.";
    while (name.size() < 12) name += static_cast<char>('a' + random() % 26);
    add(estate, name, random() % 3 == 0 ? "x.<>" : "y.<>");
  }
  EXPECT_EQ(suggest_rules(wishes_of(estate)).size(), 4);
}

}  // namespace
}  // namespace route_router::rewrite
