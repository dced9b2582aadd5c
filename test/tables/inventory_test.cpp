// Table lists as people export them, and what each sink makes of a name.
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "flink/connectors/sinks.h"
#include "tables/inventory/list_reader.h"

namespace route_router::connectors {
namespace {

using Cases = std::initializer_list<std::pair<const char*, const char*>>;

std::string ids(const std::string& text) {
  try {
    sqltext::Input input(text);
    std::vector<std::string> read;
    inventory::read_list(input, "",
                         [&](std::string id, schema::Kind) { read.push_back(std::move(id)); });
    return join(read, " / ");
  } catch (const Error& error) {
    EXPECT_FALSE(error.hint.empty());
    return replace_all(error.message, " of the table list", "");
  }
}

TEST(Inventory, EveryExportGivesTheSameIds) {
  const char* exports[] = {
      "shop.orders\ncrm.表\n",
      "\n  shop.orders \u00A0\n\n# a note\ncrm.表",
      "table_id\n\"shop.orders\"\n\"crm.表\"\n",
      "`shop`.`orders`\ncrm.\"表\"\n",
      "```text\nshop.orders\ncrm.表\n```\n",
      "'shop.orders',\n'crm.表'\n",
      "All tables, December\n\nTable\nshop.orders\ncrm.表\n",
      "Tables\ntable_id\nshop.orders\ncrm.表\n",
      "concat(table_schema,'.',table_name)\nshop.orders\ncrm.表\n",
      "Tables_in_shop\norders\nTables_in_crm\n表\n",
      "shop\torders\ncrm\t表\n",
      "shop;orders;;\n;;;\ncrm;表;;\n",
      "\"shop\", \"orders\"\n\"crm\", \"表\"\n",
      "shop|orders\ncrm|表\n(2 rows)\n",
      "TABLE_SCHEMA\tTABLE_NAME\nshop\torders\nTABLE_SCHEMA\tTABLE_NAME\ncrm\t表\n",
      "TABLE_CATALOG,TABLE_SCHEMA,TABLE_NAME\ndef,shop,orders\ndef,crm,表\n",
      "sep=;\nTables; by schema;\n;;\n;Table name;Database\n;orders;shop\n;表;crm\n",
      "Exported,2026-01-05\n库名,表名\nshop,orders\ncrm,表\n",
      "rows,schema,table,note\n1,shop,orders,\"a, \"\"b\"\"\nc\"\n2,crm,表\n",
      "table_id,qualified_id,relid\nshop.orders,db.shop.orders,1\ncrm.表,db.crm.表,2\n",
      "OWNER,TABLE_NAME\nshop,orders\ncrm,表\n",
      (" List of relations\n Schema | Name | Type | Owner\n---+---+---+---\n"
       " shop | orders | table | me\n crm | 表 | table | \n(2 rows)\n\n"),
      "  s  |  t\n-----+-----\n shop | orders\n crm  | 表\n(2 Zeilen)\n",
      "  x\n------\n shop.orders\n crm.表\n(2 rows)\n",
      ("mysql> SELECT a, b FROM t;\n+--+--+\n| TABLE_SCHEMA | TABLE_NAME |\n+--+--+\n"
       "| shop | orders |\n| crm  | 表 |\n+--+--+\n2 rows in set (0.00 sec)\n"),
      "+--+--+\n| shop | orders |\n| crm  | 表 |\n+--+--+\n",
      "+--+\n| id |\n+--+\n| shop.orders |\n| crm.表 |\n+--+\n",
      "| schema | table |\n|---|---|\n| shop | orders |\n| crm | 表 |\n",
  };
  for (const char* text : exports) {
    for (const char* line_end : {"\n", "\r\n", "\r"}) {
      for (const char* start : {"", "\uFEFF"}) {
        EXPECT_EQ(ids(start + replace_all(text, "\n", line_end)), "shop.orders / crm.表") << text;
      }
    }
  }
}

TEST(Inventory, KeepsOddNames) {
  for (const auto& [text, expected] : Cases{
           {"", ""},
           {"table_schema,table_name\n", ""},
           {"db,public,t\ndb,public,u", "db.public.t / db.public.u"},
           {"table_name,table_schema,table_catalog\nt,public,db", "db.public.t"},
           {"db,a.b\ndb,c", "db.\"a.b\" / db.c"},
           {"schema,table\n\"a.\"\"b\",\"c,d\"", "\"a.\"\"b\".c,d"},
           {"db.\"a.b\"\n`db`.`a.b`", "db.\"a.b\" / db.\"a.b\""},
           {"db.a|b\ndb.c;d\ndb.e f\ndb.it's\ndb.g,h",
            "db.a|b / db.c;d / db.e f / db.it's / db.g,h"},
           {"db.a|b", "db.a|b"},
           {"db.a`b`\ndb.<b>x\na.b.c.d\nplain", "db.a`b` / db.<b>x / a.b.c.d / plain"},
           {" schema | table\n---+---\n db | a|b\n", "db.a|b"},
           {"db,t\ndb2,name\ndb2,u", "db.t / db2.name / db2.u"},
           {"db,t\ndb,name\ndb,u", "db.t / db.name / db.u"},
           {"schema,table\ndb,name", "db.name"},
       }) {
    EXPECT_EQ(ids(text), expected) << text;
  }
}

TEST(Inventory, NamesWhatIsAmbiguous) {
  for (const auto& [text, expected] : Cases{
           {"a,b,c,d", "line 1: 4 columns, and no header"},
           {"db,t,100\ndb,u,7", "line 1: without a header, it is unclear"},
           {"db.t,100\ndb.u,7", "line 1: without a header, it is unclear"},
           {"db\tt\tBASE TABLE", "line 1: without a header, it is unclear"},
           {"db.t;100\ndb.u;7", "line 1: without a header, it is unclear"},
           {"table_schema,rows\ndb,1", "line 1: the header names no table column"},
           {"origin,table\ndb,t", "line 1: the header names no schema"},
           {"db,t\n\ndb,u,v", "line 3: 3 columns, where the first row has 2"},
           {"schema,table\ndb,t\n,u", "line 3: a schema or table name is missing"},
           {"schema,table\ndb,t\ndb;u", "line 3: a schema or table name is missing"},
           {"db,t\nschema,table\ndb,u", "line 2: a header stands below"},
           {"db,t\ndb,\"u\ndb,v", "line 2: a quote is never closed"},
           {"db,t\ndb,\"u\nv\"", "line 2: a name holds a tab, a line break"},
           {"db\ta\\\\b", "line 1: \"a\\\\b\" may hold one of mysql's"},
           {"Inventar\ndb.t\ndb.u",
            "line 1: \"Inventar\" is neither a table id nor a known header"},
           {"db.t\ndb.u, db.v", "line 2: \"db.u, db.v\" is not one table id"},
           {"db   t\ndb   u", "line 1: \"db   t\" is not one table id"},
           {"-[ RECORD 1 ]--\nschema | db", "line 1: the export has one column to a line"},
       }) {
    EXPECT_EQ(ids(text).substr(0, std::string(expected).size()), expected) << text;
  }
  EXPECT_EQ(ids("a" + std::string(20000, ',')), "line 1 has more than 16384 columns");
}

std::optional<Connector> sink(const char* type, const char* key = "name", const char* value = "") {
  return Connector{type, {{key, value}}, {}};
}

std::string refusal(const std::optional<Connector>& connector, const std::string& id) {
  const std::optional<SinkNameProblem> problem = check_sink_name(connector, id);
  return problem ? problem->message.substr(problem->message.rfind("\": ") + 3) : "";
}

TEST(SinkFacts, GivesTheNameDownstream) {
  EXPECT_EQ(downstream_name({}, "a.b.c"), "a.b.c");
  EXPECT_EQ(downstream_name(sink("doris"), "a.b.c"), "b.c");
  EXPECT_EQ(downstream_name(sink("iceberg"), "a.b.c"), "a.b.c");
  EXPECT_EQ(downstream_name(sink("maxcompute"), "a.b.c"), "a.c");
  EXPECT_EQ(downstream_name(sink("maxcompute"), "b.c"), "default.c");
  EXPECT_EQ(downstream_name(sink("kafka"), "a.b_c"), "a_b_c");
  EXPECT_EQ(downstream_name(sink("kafka", "topic", "all"), "a.b"), "all/a.b");
}

TEST(SinkFacts, RefusesOnlyWhatIsConfirmed) {
  struct Case {
    std::string type, id, expected;
  };
  const Case cases[] = {
      {"doris", "x.ods.order-表_1", ""},
      {"doris", "ods." + std::string(64, 't'), ""},
      {"doris", "ods." + std::string(65, 't'), "the table name is longer than 64 characters"},
      {"doris", "ods.1t", "the table name starts with \"1\""},
      {"doris", "1ods.t", "the database name starts with \"1\""},
      {"doris", "<>.t", "the database name holds \"<\""},
      {"starrocks", "_ods.t", ""},
      {"starrocks", "_.t", "the database name has no letter or digit after its leading \"_\""},
      {"starrocks", "__ods.t", "the database name has no letter or digit after its leading \"_\""},
      {"doris", "t", "it needs a database and a table"},
      {"doris", "a..t", "the database name is empty"},
      {"starrocks", "my-db.1 表", ""},
      {"starrocks", "库.t", "the database name holds \"库\""},
      {"paimon", "a.b.c", "it needs a database and a table"},
      {"paimon", "a.b$c", "the table name holds \"$\""},
      {"kafka", "A.b-c_1", ""},
      {"kafka", "a.表", "the topic holds \"表\""},
      {"fluss", "a._b", ""},
      {"fluss", "a.__b", "the table name starts with \"__\""},
      {"oceanbase", "a." + replace_all(std::string(64, 't'), "t", "表"), ""},
      {"maxcompute", "a-b.t", ""},
      {"maxcompute", "a.t-1", "the table name holds \"-\""},
      {"elasticsearch", "a.É", "the name is not in lower case"},
      {"elasticsearch", "_a.b", "the name starts with \"_\""},
      {"elasticsearch", std::string(256, 'a'), "the name is longer than 255 bytes"},
      {"iceberg", "a.c d", ""},
      {"iceberg", "a.b.c", "it needs a database and a table"},
      {"iceberg", "c", "it needs a database and a table"},
      {"unheard-of", "a b", ""},
      {"", "a b", ""},
  };
  for (const auto& [type, id, expected] : cases) {
    EXPECT_EQ(refusal(sink(type.c_str()), id), expected) << type << " " << id;
    EXPECT_TRUE(unchecked_for(sink(type.c_str())).at(0).ends_with('.'));
  }
  EXPECT_EQ(refusal(sink("kafka", "topic", "all"), "a.表"), "");
  EXPECT_EQ(refusal(sink("kafka", "topic", "${TOPIC}"), "a.b"), "");
  EXPECT_EQ(refusal(sink("kafka", "topic", "a b"), "a.b"), "the topic holds \" \"");
}

TEST(SinkFacts, FollowsKafkasTopicMapping) {
  const char* key = "sink.tableId-to-topic.mapping";
  const auto mapped = sink("kafka", key, R"(a.b,a.表:one;A.\.*:two;c.d: three;)");
  EXPECT_EQ(downstream_name(mapped, "a.b"), "one/a.b");
  EXPECT_EQ(downstream_name(mapped, "a.c"), "two/a.c");
  EXPECT_EQ(downstream_name(mapped, "b.c"), "b_c");
  EXPECT_EQ(refusal(mapped, "a.表"), "");
  EXPECT_EQ(refusal(mapped, "b.表"), "the topic holds \"表\"");
  EXPECT_EQ(refusal(mapped, "c.d"), "the topic holds \" \"");
  EXPECT_EQ(unchecked_for(mapped).size(), 1U);
  for (const char* unreadable : {"a.b", "a.(:t", "${MAPPING}:t"}) {
    EXPECT_EQ(refusal(sink("kafka", key, unreadable), "b.表"), "");
    EXPECT_EQ(unchecked_for(sink("kafka", key, unreadable)).size(), 2U);
  }
}

TEST(SinkFacts, RenamesInTheSinksDialect) {
  EXPECT_EQ(rename_statement({}, "s.a\";", "s.表"), R"(ALTER TABLE "s"."a"";" RENAME TO "表";)");
  EXPECT_EQ(rename_statement({}, "a", "b"), R"(ALTER TABLE "a" RENAME TO "b";)");
  EXPECT_EQ(rename_statement(sink("doris"), "x.d.a`", "y.d.b"),
            "ALTER TABLE `d`.`a``` RENAME `b`;");
  EXPECT_EQ(rename_statement(sink("oceanbase"), "d.a", "d.b"), "RENAME TABLE `d`.`a` TO `d`.`b`;");
  for (const auto& lake : {sink("paimon"), sink("iceberg", "catalog.properties.type", "hive")}) {
    EXPECT_EQ(rename_statement(lake, "d.a", "d.b"), "ALTER TABLE `d`.`a` RENAME TO `d`.`b`;");
  }
  for (const char* type : {"kafka", "elasticsearch", "iceberg", "fluss", "hudi", "unheard-of"}) {
    EXPECT_EQ(rename_statement(sink(type), "d.a", "d.b"), std::nullopt) << type;
  }
  EXPECT_EQ(rename_statement(sink("doris"), "d.a", "e.b"), std::nullopt);
  EXPECT_EQ(rename_statement(sink("doris"), "x.d.a", "y.d.a"), std::nullopt);
  EXPECT_EQ(rename_statement({}, "a", "s.b"), std::nullopt);
  EXPECT_NE(rename_statement({}, "s.a", "s." + std::string(63, 'b')), std::nullopt);
  EXPECT_EQ(rename_statement({}, "s.a", "s." + std::string(64, 'b')), std::nullopt);
}

}  // namespace
}  // namespace route_router::connectors
