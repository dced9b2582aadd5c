// Defaults, sequences and unique indexes, and dumps as other programs and options write them.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tables/definitions_support.h"
#include "tables/inventory/inventory.h"

namespace route_router::inventory {
namespace {

std::string defaults_in(const std::string& content) {
  const Inventory tables = read_inventory(content, "");
  std::vector<std::string> defaults;
  for (const schema::Column& column : tables.shape(0)->columns) {
    defaults.push_back(column.default_value);
  }
  return join(defaults, "|");
}

// The suites run MariaDB, which lists and dumps defaults in another way.
TEST(Defaults, MySqlsDumpAndExportAgree) {
  const std::string expected = "1|'it''s'|'7'|current_timestamp(3)|uuid()|'0000-00-00'|";
  EXPECT_EQ(
      defaults_in("USE d; CREATE TABLE t (a int DEFAULT '1', b char(9) DEFAULT 'it\\'s', "
                  "c char(1) DEFAULT '7', d datetime(3) DEFAULT CURRENT_TIMESTAMP(3), "
                  "e char(36) DEFAULT (uuid()), f date DEFAULT '0000-00-00', g int DEFAULT NULL);"),
      expected);
  EXPECT_EQ(defaults_in("table_schema,table_name,column_name,column_type,column_default,extra\n"
                        "d,t,a,int,1,\nd,t,b,char(9),it's,\nd,t,c,char(1),7,\n"
                        "d,t,d,datetime(3),CURRENT_TIMESTAMP(3),\n"
                        "d,t,e,char(36),uuid(),DEFAULT_GENERATED\nd,t,f,date,0000-00-00,\n"
                        "d,t,g,int,NULL,\n"),
            expected);
}

TEST(Defaults, ShardsWithTheirOwnSequencesAndTypesKeepOneShape) {
  const Inventory tables = read_inventory(
      "CREATE TABLE a.t (id bigserial, m a.mood DEFAULT 'ok'::a.mood);"
      "CREATE TABLE b.t (id bigserial, m b.mood DEFAULT 'ok'::b.mood);",
      "");
  EXPECT_EQ(tables.shape(0), tables.shape(1));
  EXPECT_EQ(tables.shape(0)->columns[1].default_value, "'ok'::mood");
}

TEST(Sequences, OnlyOneThatIsSharedKeepsItsName) {
  const Inventory tables = read_inventory(
      "USE d; CREATE TABLE a (id int DEFAULT NEXT VALUE FOR s); CREATE TABLE b LIKE a;"
      "CREATE TABLE c (id int DEFAULT nextval(`e`.`s`));",
      "");
  EXPECT_EQ(tables.shape(1)->columns[0].sequence, "d.s");
  EXPECT_FALSE(tables.shape(1)->columns[0].generated);
  EXPECT_EQ(tables.shape(2)->columns[0].sequence, "");
  EXPECT_TRUE(tables.shape(2)->columns[0].generated);
}

TEST(UniqueIndexes, PostgresTakesTheFirstByNameOnPlainColumns) {
  const std::string table =
      "SET search_path = s; CREATE TABLE t (a text, b int); CREATE UNIQUE INDEX z ON t (a);"
      "CREATE UNIQUE INDEX y ON t (b); CREATE UNIQUE INDEX x ON t (lower(a));";
  EXPECT_EQ(sketch(table), "s.t (a text, b integer) unique(b)");
  EXPECT_EQ(sketch(table + "DROP INDEX y;"), "s.t (a text, b integer) unique(a)");
}

TEST(Dumps, OnlyATableThatIsThenDroppedMayBeCleanedBeforeItExists) {
  const std::string clean = "ALTER TABLE ONLY s.t DROP CONSTRAINT t_pkey;\n";
  EXPECT_EQ(sketch(clean + "DROP TABLE s.t; CREATE TABLE s.t (a int);"), "s.t (a integer)");
  EXPECT_EQ(sketch(clean + "CREATE TABLE s.u (a int);"), "s.u (a integer) / unread 1");
}

TEST(Dumps, PhpMyAdminsIsNoticedWhenCut) {
  const Sketched frames[] = {{"START TRANSACTION;\n", "COMMIT;\n"},
                             {"/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;\n",
                              "/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;\n"}};
  for (const auto& [start, end] : frames) {
    const std::string cut =
        "-- phpMyAdmin SQL Dump\n" + start + "-- Database: `d`\nCREATE TABLE `t` (`a` int);\n";
    EXPECT_EQ(sketch(cut + end), "d.t (a int)");
    EXPECT_TRUE(contains(sketch(cut), "cut short")) << sketch(cut);
  }
}

TEST(Dumps, Utf16IsNamed) {
  for (const char* mark : {"\xFF\xFE", "\xFE\xFF"}) {
    EXPECT_EQ(sketch(mark + std::string("a\0b\0", 4)),
              "line 1 is not UTF-8 text: the file is UTF-16");
  }
}

TEST(TableIds, ComeFromEveryForm) {
  const auto ids = [](const char* content) { return join(read_table_ids(content).ids, " "); };
  EXPECT_EQ(ids("d.b\nd.a\nd.b\n"), "d.b d.a d.b");
  EXPECT_EQ(ids("USE d; CREATE TABLE t (a int); CREATE VIEW v AS SELECT 1;"), "d.t");
  EXPECT_EQ(ids("table_schema,table_name,column_name,column_type\nd,t,a,int\nd,t,b,int\n"), "d.t");
  EXPECT_EQ(ids(R"({"id": "d.t"})"), "d.t");
}

TEST(TableIds, SplitIntoTheNamesThatWereJoined) {
  for (const char* name : {"t", "a.b", "\"a\"", "a\".\"b", "\"", "."}) {
    EXPECT_EQ(split_id(join_id({"s.1", name})), (std::vector<std::string>{"s.1", name}));
  }
}

}  // namespace
}  // namespace route_router::inventory
