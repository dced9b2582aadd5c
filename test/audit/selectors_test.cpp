// The entries of `tables`, `tables.exclude` and a topic mapping: slips, and sound lists like them.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "audit/audited.h"

namespace route_router::audited {
namespace {

constexpr const char* kShop = "shop.bill shop.member shop.order_item_1 billing.invoice";
constexpr const char* kFollowing = "  scan.binlog.newly-added-table.enabled: true\n";

struct ListCase {
  std::string list;
  // "entry>mended list" for each finding, between " & "; an entry alone has no cure.
  std::string expected;
  std::string tables = kShop;
  std::string version = "3.6";
  std::string more = {};  // further lines of the block
};

// `yaml` ends with the key of the list.
void expect_entries(const std::string& yaml, const char* key, const std::vector<ListCase>& cases) {
  for (const ListCase& each : cases) {
    SCOPED_TRACE(each.list + " on " + each.version);
    const Value pipeline = pipeline_of(yaml + ": '" + each.list + "'\n" + each.more);
    const inventory::Inventory tables = tables_of(each.tables);
    std::vector<std::string> found;
    for (const Finding& finding : findings_of(pipeline, tables, each.version)) {
      EXPECT_NE(finding.code, Code("pipeline_structure")) << finding.message;
      if (finding.code != "unused_selector" && finding.code != "nothing_selected") continue;
      EXPECT_EQ(finding.place.key, key);
      found.push_back((finding.code == "nothing_selected" ? "!" : "") + detail(finding, "entry") +
                      (finding.fix.empty() ? "" : ">" + finding.fix[0].text));
    }
    EXPECT_EQ(join(found, " & "), each.expected);
    expect_fixes_work(pipeline, tables, each.version);
  }
}

TEST(Selectors, CuresASlipInTables) {
  expect_entries(
      "source:\n  type: mysql\n  tables", "tables",
      {{R"(shop.\.*,biling.\.*)", R"(biling.\.*>shop.\.*,billing.\.*)"},
       {"shop.bill,shop.memebr", "shop.memebr>shop.bill,shop.member"},
       {R"(shop.bill,shop.orderitem_\d+)", R"(shop.orderitem_\d+>shop.bill,shop.order_item_\d+)"},
       {"shop.bill, member", "member>shop.bill,shop.member"},
       {"shop.bill,invoice", R"(invoice>shop.bill,\.*.invoice)"},
       {"shop.bill,billing", R"(billing>shop.bill,billing.\.*)"},
       {"shop.bill,shop.order_*", R"(shop.order_*>shop.bill,shop.order_\.*)"},
       {"shop.bill,shop.order_%", R"(shop.order_%>shop.bill,shop.order_\.*)"},
       {"shop.bill,shop.order_", R"(shop.order_>shop.bill,shop.order_\.*)"},
       {R"(shop.bill,billing\.invoice)", R"(billing\.invoice>shop.bill,billing.invoice)"},
       {"shop.bill,`shop`.`member`", "`shop`.`member`>shop.bill,shop.member"},
       {"shop.bill|shop.member", "shop.bill>shop.bill,shop.member"},
       {"a.b,a.c$d", R"(a.c$d>a.b,a.c\$d)", "a.b a.c$d"},
       {"shop.bill;shop.member", "!shop.bill;shop.member>shop.bill,shop.member"},
       {"shop.bill，shop.member", "!shop.bill，shop.member>shop.bill,shop.member"},
       {R"(shpo.\.*)", R"(!shpo.\.*>shop.\.*)"},
       {"shop.bil,shop.member,billing.invoic",
        "shop.bil>shop.bill,shop.member,billing.invoice & "
        "billing.invoic>shop.bill,shop.member,billing.invoice"},
       {R"(shop.\.*,archive.\.*)", R"(archive.\.*)"},
       {R"(shop.\.*,shop.bil)", "shop.bil"},
       {"shop.bill,mysql.user", "mysql.user", "shop.bill mysql.user"},
       {"nowhere.nothing", "!"}});
}

TEST(Selectors, FindsTheShardsThatOutgrewAPattern) {
  const char* orders = "shop.orders_1 shop.orders_2 shop.orders_10 shop.items_10";
  const char* grid = "s_1.t_1 s_1.t_2 s_1.t_10 s_2.t_1 s_2.t_2 s_10.t_1 s_10.t_10";
  for (const ListCase& each : std::vector<ListCase>{
           {R"(shop.orders_\d)", "shop.orders_10", orders},
           {R"(SHOP.orders_[1-2])", "shop.orders_10", orders, "3.0"},
           {R"(shop.orders_\d)", "shop.orders_10", orders, "3.5", kFollowing},
           {R"(shop.orders_\d)", "", orders, "3.6", "  tables.exclude: shop.orders_10"},
           {R"(shop.orders_\d+)", "", orders},
           {"shop.orders_1,shop.orders_2", "", orders},
           {R"(shop.(orders\_1|orders\_2))", "", orders},
           {R"(shop.\.*_1,shop.\.*_2)", "", orders},
           {R"(shop.(a|orders_)1)", "", orders},
           {R"(s_1.\.*)", "", grid},
           {R"(s_1.\.*,s_2.\.*)", "", grid},
           {R"(s_1.t_\d)", "s_1.t_10", grid},
           {R"(s_\d.t_1)", "s_10.t_1", grid},
           {R"(s_\d.t_\d)", "s_1.t_10 s_10.t_1 s_10.t_10", grid}}) {
    const Value pipeline =
        pipeline_of("source:\n  type: mysql\n  tables: '" + each.list + "'\n" + each.more);
    std::vector<std::string> missed;
    for (const Finding& finding :
         with_code(findings_of(pipeline, tables_of(each.tables), each.version), "not_read")) {
      missed.push_back(finding.table_id.value_or(""));
    }
    std::ranges::sort(missed);
    EXPECT_EQ(join(missed, " "), each.expected) << each.list;
  }
}

TEST(Selectors, ReadsTablesAsTheVersionDoesWhenItFollowsNewOnes) {
  expect_entries(
      "source:\n  type: mysql\n  tables", "tables",
      {{"shop.bill, shop.member", "shop.member>shop.bill,shop.member", kShop, "3.4", kFollowing},
       {"shop.bill, shop.member", "", kShop, "3.5", kFollowing},
       {"shop.bill, shop.member", "", kShop, "3.4"},
       {"shop.bill|shop.member", "", kShop, "3.3", kFollowing},
       {"shop.bill|shop.membr", "shop.membr>shop.bill|shop.member", kShop, "3.3", kFollowing},
       {"shop.bill | shop.member,billing.invoice",
        "shop.bill>shop.bill|shop.member,billing.invoice & "
        "shop.member>shop.bill|shop.member,billing.invoice",
        kShop, "3.6", kFollowing}});
}

TEST(Selectors, LeavesSoundListsAlone) {
  expect_entries(
      "source:\n  type: mysql\n  tables", "tables",
      {{R"(shop.\.*, BILLING.\.*,)", ""},
       {R"(shop.\.*,shop.bill)", ""},
       {"shop.bill|member", ""},
       {"(shop|future).(bill|later)", ""},
       {R"(shop.\.*)", "", "shop.bill shop.report:v a.b.c.d shop.\"a.b\""},
       {R"(shop.\.*,billing.\.*)", "", kShop, "3.6", "  tables.exclude: billing.invoice\n"}});
  expect_entries(
      "source:\n  type: postgres\n  tables", "tables",
      {{"app.public|sales.t", "", "public.t sales.t"},
       {"app.public.t,app.sales.t", "", "app.public.t app.sales.t"},
       {"app.public.t,u", "u>app.public.t,app.public.u", "public.t public.u"},
       {"app.public.t,sales", R"(sales>app.public.t,app.sales.\.*)", "public.t sales.u"}});
}

TEST(Selectors, SaysThatAnEntryNamesWhatIsNotRead) {
  const char* tables = "s.t s.report:v s.far:f s.log:P s.log_1:p s.log_2:p";
  expect_entries("source:\n  type: postgres\n  tables", "tables",
                 {{"d.s.t,d.s.report", "d.s.report>d.s.t", tables},
                  {"d.s.far,d.s.t", "d.s.far>d.s.t", tables},
                  {"d.s.t,d.s.log", R"(d.s.log>d.s.t,d.s.log_\.*)", tables},
                  {"d.s.log", R"(!d.s.log>d.s.log_\.*)", tables},
                  {R"(d.s.log,d.s.log_\d+)", R"(d.s.log>d.s.log_\d+)", tables},
                  {"d.s.report", "!d.s.report", tables},
                  {"d.s.(t|report)", "d.s.(t|report)", tables},
                  {"d.s.(t|log)", "d.s.(t|log)", tables},
                  {R"(d.s.(log|log_\d+))", "", tables},
                  {R"(d.s.log\.*)", "", tables},
                  {R"(d.s.\.*)", "", tables}});
  const auto findings = findings_of(pipeline_of("source:\n  type: mysql\n  tables: s.report\n"),
                                    tables_of(tables), "3.6");
  const Finding finding = with_code(findings, "nothing_selected").at(0);
  EXPECT_TRUE(finding.message.ends_with(R"("s.report" is a view)")) << finding.message;
  EXPECT_EQ(detail(finding, "kind"), "view");
  EXPECT_EQ(detail(finding, "tables"), "6");
}

TEST(Selectors, ReportsAnExclusionOnlyIfASlipExplainsIt) {
  const char* tables = "shop.bill shop._bill_gho shop.tmp_1 shop.user_bank shop.archive test.t";
  expect_entries("source:\n  type: mysql\n  tables: \\.*.\\w+\n  tables.exclude", "tables.exclude",
                 {{R"(_\.*_gho)", R"(_\.*_gho>\.*._\.*_gho)", tables},
                  {R"(tmp_\.*)", R"(tmp_\.*>\.*.tmp_\.*)", tables},
                  {"shop.tmp*", R"(shop.tmp*>shop.tmp\.*)", tables},
                  {"shop.archive,tmp_1", "tmp_1>shop.archive,shop.tmp_1", tables},
                  {"test", R"(test>test.\.*)", tables},
                  {"shop.archvie", "shop.archvie>shop.archive", tables},
                  {"shpo.archive", "shpo.archive>shop.archive", tables},
                  {R"(\.*._\.*_gho,\.*._\.*_del)", "", tables},
                  {R"(\.*.\.*_bak)", "", tables},
                  {"shop.user_bak,shop.tmp_2,other.archive", "", tables},
                  {"shop.report", "", "shop.bill shop.report:v shop.reports"},
                  {"shop", "", "shop.bill"},
                  {R"(_\.*_gho)", "", tables, "3.0"}});
}

TEST(Selectors, MatchesATopicMappingAgainstSinkIds) {
  const std::string yaml =
      "route:\n  - source-table: shop.\\.*\n    sink-table: ods.<>\n    replace-symbol: <>\n"
      "  - source-table: db.t_\\d+\n    sink-table: dw.all\n"
      "sink:\n  type: kafka\n  sink.tableId-to-topic.mapping";
  expect_entries(yaml, "sink.tableId-to-topic.mapping",
                 {{"shop.bill:bills", "shop.bill>ods.bill:bills"},
                  {R"(shop.\.*:shop;)", R"(shop.\.*>ods.\.*:shop;)", shards("shop.t#", 60)},
                  {R"(db.t_\d+:t)", R"(db.t_\d+>dw.all:t)", "db.t_1 db.t_2"},
                  {"ods.bill:a;ods.order_item_1,ods.membr:b",
                   "ods.membr>ods.bill:a;ods.order_item_1,ods.member:b"},
                  {"member:b", R"(member>\.*.member:b)"},
                  {"ods.bill:a;dw.gone:b", "dw.gone"},
                  {R"(ods.bill:a;ods.\.*:b;billing.invoice:c)", ""},
                  {"${MAPPING}:a", ""},
                  {"shop.bill:bills", "", kShop, "3.6", "  topic: all\n"}});
}

TEST(Selectors, RepeatsALongListOnlySoOften) {
  const std::string list = replace_all(shards("warehouse.stock_itme_#", 600), " ", ",");
  const auto findings =
      with_code(findings_of(pipeline_of("source:\n  type: mysql\n  tables: a.b," + list),
                            tables_of("a.b " + shards("warehouse.stock_item_#", 600)), "3.6"),
                "unused_selector");
  ASSERT_EQ(findings.size(), 600U);
  EXPECT_EQ(findings.front().fix.at(0).text, "a.b," + replace_all(list, "itme", "item"));
  EXPECT_TRUE(findings.back().fix.empty());
  EXPECT_TRUE(contains(findings.back().hint, "write \"warehouse.stock_item_600\""));
}

}  // namespace
}  // namespace route_router::audited
