// Whoever takes a finding's suggestion is rid of that finding, and gets no new error.
#include <gtest/gtest.h>

#include <fstream>
#include <set>
#include <string>
#include <vector>

#include "audit/audited.h"
#include "base/value.h"
#include "tables/inventory/reader.h"

namespace route_router::audited {
namespace {

constexpr const char* kEveryRelease[] = {"3.0", "3.1.0", "3.1", "3.2", "3.3",
                                         "3.4", "3.5",   "3.6", "3.7"};

Value one_rule(const std::string& pattern, const std::string& sink, const std::string& more = "") {
  return pipeline_of("route:\n  - source-table: '" + pattern + "'\n    sink-table: '" + sink +
                     "'\n" + more);
}

TEST(Suggestions, MendEachRule) {
  const inventory::Inventory tables = tables_of("db.t_1 db.t_13 db.Bill crm.lead");
  const char* symbol = "    replace-symbol: <>\n";
  std::vector<Value> pipelines;
  for (const char* pattern :
       {"db.*", "db.t_.*", R"(db\.*)", R"(db\.t_1)", R"(db\..*)", R"(db.t_\\d+)", R"(db.\\.*)",
        R"(db.t_\d{1,2})", "db.t_[1,2]", "db.(t_1,t_13)", "db.t_*", "db.t_1,t_13", "t_1",
        "x.db.t_1", R"(\.*.\.*)", "db.bill", "DB.t_1"}) {
    pipelines.push_back(one_rule(pattern, "ods.t"));
  }
  for (const char* sink : {"ods.<>", "ods.{table}", "ods.*", R"(ods.\.*)", "ods.$1", "ods.$2",
                           R"(ods.\1)", "ods.${1}", "ods.t$", R"(ods.a\$b)", "ods.$1_<>"}) {
    pipelines.push_back(one_rule(R"(db.(t_\d+))", sink));
    pipelines.push_back(one_rule(R"(db.t_\d+)", sink));
    pipelines.push_back(one_rule(R"(db.(t_\d+))", sink, symbol));
  }
  pipelines.push_back(one_rule("db.t_([1-9]|1[0-6])", "ods.t"));
  for (const char* list : {"db.*", R"(db\.*)", R"(db.t_\d{1,2})", R"(db.t_\\d+)"}) {
    pipelines.push_back(pipeline_of(std::string("source:\n  type: mysql\n  tables: ") + list));
    pipelines.push_back(pipeline_of(
        std::string("source:\n  type: mysql\n  tables: \\.*.\\w+\n  tables.exclude: ") + list));
  }
  std::set<std::string_view> fixed;
  for (const Value& pipeline : pipelines) {
    SCOPED_TRACE(to_json(pipeline));
    for (const char* version : kEveryRelease) {
      for (Code code : expect_fixes_work(pipeline, tables, version)) fixed.insert(code.name());
      for (const Finding& finding : findings_of(pipeline, tables, version)) {
        const bool suggests = finding.details.find("source-table") != nullptr ||
                              finding.details.find("sink-table") != nullptr;
        EXPECT_TRUE(!suggests || !finding.fix.empty()) << finding.message;
        EXPECT_TRUE(!finding.rule || finding.place.item == finding.rule) << finding.message;
      }
    }
  }
  for (const char* code :
       {"capture_with_symbol", "case_mismatch", "comma_in_pattern", "doubled_backslash",
        "ignored_setting", "invalid_sink", "loose_separator", "nothing_routed", "nothing_selected",
        "placeholder", "reversed_dot", "suffix_leak", "unrouted", "unused_rule",
        "unused_selector"}) {
    EXPECT_TRUE(fixed.contains(code)) << code;
  }
}

TEST(Suggestions, SettleLetterCaseOnEveryVersionAtOnce) {
  const std::pair<const char*, const char*> cases[] = {
      {"shop.orders", "shop.Orders"},
      {"SHOP.ORDERS", "shop.orders"},
      {" shop.a , crm.b,", "Shop.A Crm.B"},
      {"(shop|crm).(a|b)", "Shop.A Crm.B"},
      {"app.public.t,app.sales.u", "App.Public.T app.sales.U"},
      {"shop.a,(?i)crm.b", "shop.A Crm.B"},
  };
  for (const auto& [pattern, ids] : cases) {
    const inventory::Inventory tables = tables_of(ids);
    const Value pipeline = one_rule(pattern, "ods.t");
    for (const char* version : kEveryRelease) {
      SCOPED_TRACE(std::string(pattern) + " on " + version);
      expect_fixes_work(pipeline, tables, version);
      const auto findings = with_code(findings_of(pipeline, tables, version), "case_mismatch");
      ASSERT_FALSE(findings.empty());
      for (const char* other : kEveryRelease) {
        const auto after = findings_of(edited(pipeline, findings[0].fix), tables, other);
        EXPECT_TRUE(with_code(after, "case_mismatch").empty()) << other;
        EXPECT_TRUE(with_code(after, "unrouted").empty()) << other;
      }
    }
  }
  const auto covered =
      findings_of(one_rule("shop.a,(?i)crm.b", "ods.t"), tables_of("Crm.B"), "3.4");
  EXPECT_TRUE(with_code(covered, "case_mismatch").empty());
}

TEST(Suggestions, MendTheModelLabelledPipelines) {
  std::ifstream file("test/cases/pipelines.jsonl");
  std::size_t fixes = 0;
  for (std::string line; std::getline(file, line);) {
    const Value each = parse_json(line);
    if (each.find("tables") == nullptr) continue;
    SCOPED_TRACE(each.find("note")->text);
    std::string list;
    for (const Value& row : each.find("tables")->items) list += row.text + "\n";
    fixes += expect_fixes_work(pipeline_of(each.find("yaml")->text),
                               inventory::read_inventory(list, ""), each.find("version")->text)
                 .size();
  }
  EXPECT_GE(fixes, 5U);
}

}  // namespace
}  // namespace route_router::audited
