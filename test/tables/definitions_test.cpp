// Exports of information_schema.columns, definitions as JSON, and lists that tell kinds.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/value.h"
#include "support.h"
#include "tables/definitions_support.h"

namespace route_router::inventory {
namespace {

constexpr const char* kExportHeader =
    "TABLE_SCHEMA,TABLE_NAME,COLUMN_NAME,ORDINAL_POSITION,COLUMN_TYPE,IS_NULLABLE,COLUMN_KEY,"
    "EXTRA\n";

TEST(Export, GivesTheSameInEveryLayoutAndOrder) {
  const std::string rows =
      "d,t,b,2,text,YES,,\nd,u,a,1,int,YES,UNI,\nd,t,a,1,int,NO,PRI,auto_increment\n";
  const std::string csv = kExportHeader + rows;
  for (const std::string& text :
       {csv, "\uFEFFColumns\r\n" + replace_all(csv, "\n", "\r\n"), replace_all(csv, ",", "\t"),
        replace_all(csv, ",", ";"), csv + csv,
        replace_all(kExportHeader + ("---+---\n" + rows), ",", " | ") + "(3 rows)\n"}) {
    EXPECT_EQ(sketch(text), "d.t (a int!+, b text) key(a) / d.u (a int) unique(a)") << text;
  }
}

TEST(Export, SaysWhatItDoesNotTell) {
  const std::string text =
      "table_name,column_name,data_type,character_maximum_length\nt,a,varchar,5\n";
  EXPECT_EQ(sketch(text, "d"), "d.t (a varchar(5)) key(?)");
  EXPECT_EQ(read_inventory(text, "d").caveats.size(), 6U);
  EXPECT_EQ(
      sketch("table_schema,table_name,column_name,data_type\ns,t,a,integer\npg_catalog,p,a,oid",
             "d"),
      "d.s.t (a integer) key(?)");
}

TEST(Export, NamesWhatIsWrong) {
  for (const auto& [rows, expected] : std::vector<Sketched>{
           {"d,t,a,1,int", "line 2 of the table list: is_nullable is missing or has a wrong value"},
           {"d,t,a,x,int,NO",
            "line 2 of the table list: ordinal_position is missing or has a wrong value"},
           {"d,t,a,1,int,NO\nd,t,a,1,text,NO",
            "line 3 of the table list: the column \"a\" of \"d.t\" contradicts another row"},
           {"d,t,a,1,int,NO\nd,t,c,3,int,NO", "d.t / unread 3"},
       }) {
    EXPECT_EQ(sketch(kExportHeader + rows), expected);
  }
}

TEST(DefinitionJson, ComesBackAsItWent) {
  for (const char* text :
       {R"({"id":"a.b","kind":"view"})",
        R"({"id":"a.b","kind":"foreign table","remote":true,"dialect":"postgres","columns":[]})",
        (R"({"id":"a.b","kind":"table","dialect":"mysql","primary_key":[],"unique_key":["c"],)"
         R"("columns":[{"name":"c","type":"int","nullable":false,"generated":true}]})")}) {
    EXPECT_EQ(to_json(schema::to_value(schema::read_definition(parse_json(text)))), text);
  }
}

TEST(DefinitionJson, IsReadFromAFile) {
  const std::string shape = R"("dialect": "mysql", "columns": [{"name": "}\"", "type": "int"}])";
  for (
      const auto& [text, expected] : std::vector<Sketched>{
          {"\uFEFF{\"id\": \"t\"}\r\n\r\n{\"id\": \"x.u\", " + shape + "}",
           "d.t / x.u (}\" int) key(?)"},
          {"[\n {\n \"id\": \"t\"\n },\n {\"id\": \"u\"}\n]\n", "d.t / d.u"},
          {"[{\"id\": \"t\"},",
           "line 1: the array never ends, so the file is cut short or damaged"},
          {"{\"id\": \"t\"}\n{\"id\":",
           "line 2: the definition never ends, so the file is cut short or damaged"},
          {"{\"id\": \"t\"}\nshop.u", "line 2 is not a definition"},
          {R"({"id": "t", "colums": []})",
           R"(line 1: invalid definition of "t": unknown member "colums")"},
          {R"({"id": "t", "columns": []})",
           R"(line 1: invalid definition of "t": "dialect" is missing)"},
          {R"({"id": "t", "primary_key": ["x"], )" + shape + "}",
           R"(line 1: invalid definition of "t": "primary_key" names "x" twice, or there is no such column)"},
          {R"({"source": {"password": "x"}})",
           R"(line 1 of the table list opens a pipeline's "source" block)"},
      }) {
    EXPECT_EQ(sketch(text, "d"), expected);
  }
}

TEST(TableList, TellsKindsAndKeepsItsHash) {
  const std::string list = "table_schema,table_name,table_type\nd,t,BASE TABLE\nd,v,VIEW\n";
  EXPECT_EQ(sketch(list), "d.t / d.v view");
  EXPECT_EQ(sketch("Tables_in_d\tTable_type\nt\tBASE TABLE\nv\tVIEW\n"), "d.t / d.v view");
  EXPECT_EQ(read_inventory(list, "").sha256(), read_inventory("d.v\nd.t\nd.v", "").sha256());
  EXPECT_EQ(sketch("table_name,table_rows\nt,1\na.b,2\n", "d"), "a.b / d.t");
  EXPECT_EQ(sketch("d.t\nd.\xE9"), "line 2 is not UTF-8 text");
}

TEST(TableList, TakesNoRowForAnIdAfterAStraySemicolon) {
  EXPECT_EQ(sketch("shop,a\nshop,b;\n"),
            "line 1 of the table list: \"shop,a\" is not one table id");
  EXPECT_EQ(sketch("shop.a\nshop.b;\n"), "shop.a / shop.b");
}

// The window is of 8 MB.
TEST(Inventory, ReadsRepeatsThroughItsWindow) {
  const std::string note = std::string(100000, 'x');
  const std::string list = "table_schema,table_name,note\r\n" +
                           times("a,b,\"" + note + "\n\"\r\n", 100) +
                           times("# " + note + "\n", 100);
  EXPECT_EQ(sketch(list + "a,c"), "a.b / a.c");
  EXPECT_EQ(sketch(list + "a,\xE9"), "line 302 is not UTF-8 text");
  EXPECT_EQ(sketch(list + "a,c," + times(note, 50)), "the row on line 302 is larger than 4 MB");
  EXPECT_EQ(sketch("db,table,column_name,column_type\n" + times("a,b,y,int\na,b,x,int\n", 5000)),
            "a.b (y int, x int) key(?)");
}

}  // namespace
}  // namespace route_router::inventory
