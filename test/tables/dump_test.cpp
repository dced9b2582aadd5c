// Dumps and DDL. The dumps suite compares what servers make of a script with what is read here.
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "support.h"
#include "tables/definitions_support.h"

namespace route_router::inventory {
namespace {

void expect_scripts(const std::vector<Sketched>& cases) {
  for (const auto& [content, expected] : cases) {
    EXPECT_EQ(sketch(content), expected) << content;
    EXPECT_EQ(sketch("\uFEFF" + replace_all(content, "\n", "\r\n")), expected) << content;
  }
}

TEST(Dump, TakesNoTextForATable) {
  const std::string table = "CREATE TABLE t (a int);\n";
  const std::string postgres = "SET search_path = s;\n" + table;
  expect_scripts({
      {table + "-- CREATE TABLE x (a int);\n# DROP TABLE t;\n/* ; DROP TABLE t; */", "t (a int)"},
      {table + R"(INSERT INTO t VALUES ('\'; DROP TABLE t; --'), ("; DROP TABLE t;");)",
       "t (a int)"},
      {table +
           "DELIMITER $$\nCREATE DEFINER=`u`@`%` PROCEDURE p() BEGIN DO 1; DROP TABLE t; END$$\n"
           "DELIMITER ;\nCREATE TABLE u (a int);",
       "t (a int) / u (a int)"},
      {table + "CREATE PROCEDURE p() BEGIN IF 1 THEN DO CASE WHEN 1 THEN 2 END; END IF;\n"
               "l: BEGIN END l; DROP TABLE t; END;\nCREATE TABLE u (a int);",
       "t (a int) / u (a int)"},
      {table + "CREATE TEMPORARY TABLE t (b int); ALTER TABLE t ADD c int; DROP TABLE t;",
       "t (a int)"},
      {table + "GRANT CREATE, DROP ON *.* TO u; SHOW CREATE TABLE t;", "t (a int)"},
      {postgres + "CREATE FUNCTION f() RETURNS void AS $x$ $$; DROP TABLE t; $x$ LANGUAGE sql;",
       "s.t (a integer)"},
      {postgres + "COPY t FROM stdin;\n'\nDROP TABLE t;\n\\.x\n\\.\nCREATE TABLE u ();",
       "s.t (a integer) / s.u ()"},
      {postgres + "INSERT INTO t VALUES ('\\'); CREATE TABLE u ();", "s.t (a integer) / s.u ()"},
  });
}

TEST(Dump, TakesAnyBytesInRowsButNotInNames) {
  const std::string bytes("\xFF\0\xE9", 3);
  EXPECT_EQ(
      sketch("CREATE TABLE t (a int COMMENT '\xE9');\nINSERT INTO t VALUES ('" + bytes + "');"),
      "t (a int)");
  EXPECT_EQ(sketch("CREATE TABLE t ();\nCOPY t FROM stdin;\n" + bytes + "\n\\.\n"), "public.t ()");
  EXPECT_EQ(sketch("SET NAMES gbk; INSERT INTO t VALUES ('\x95\x5C'); CREATE TABLE u (a int);"),
            "u (a int)");
  EXPECT_EQ(sketch("SET sql_mode = 'NO_BACKSLASH_ESCAPES'; CREATE TABLE u (a int COMMENT '\\');"),
            "u (a int)");
  EXPECT_EQ(sketch("CREATE TABLE t (\n`caf\xE9` int);"), "line 2 is not UTF-8 text");
}

TEST(Dump, FindsTheDatabase) {
  const std::string table = "CREATE TABLE t (a int);\n";
  const auto dump_of = [&](const std::string& database) {
    return "-- MySQL dump 10.13\n-- Host: h    Database: " + database + "\n" + table +
           "-- Dump completed\n";
  };
  expect_scripts({
      {"USE\n1_a;\n" + table + "use b-2\n" + table, "1_a.t (a int) / b-2.t (a int)"},
      {"CREATE TABLE `a.b`.t (a int)", "\"a.b\".t (a int)"},
      {dump_of("a") + dump_of("b"), "a.t (a int) / b.t (a int)"},
      {"USE c;\n" + dump_of("a"), "c.t (a int)"},
      {"/*\nNavicat MySQL Data Transfer\nSource Database    : a\n*/\n" + table, "a.t (a int)"},
      {"-- Database: MySQL\n" + table, "t (a int)"},
      {"\\connect a-b\n" + table + "\\connect -reuse-previous=on \"dbname='c d'\"\n" + table,
       "a-b.public.t (a integer) / c d.public.t (a integer)"},
      {"mysqldump: [Warning] Using a password on the command line can be insecure.\n" + table,
       "t (a int)"},
  });
  EXPECT_EQ(sketch(table + "CREATE TABLE x.u (a int); USE y;" + table, "d"),
            "d.t (a int) / x.u (a int) / y.t (a int)");
  EXPECT_EQ(sketch(dump_of("a"), "d"), "d.t (a int)");
  EXPECT_EQ(sketch(dump_of("a") + dump_of("b"), "d"),
            "a dump of a second database, \"b\", starts before line 7");
  EXPECT_EQ(sketch("CREATE TABLE s.t (a jsonb)", "d"), "d.s.t (a jsonb)");
}

TEST(Dump, TellsTheDialect) {
  expect_scripts({
      {"create table S.T (id serial primary key)", "s.t (id integer!+) key(id)"},
      {"create table S.T (id serial primary key) engine=innodb",
       "S.T (id bigint unsigned!+) key(id)"},
      {"CREATE TABLE public.t (a int)", "public.t (a integer)"},
      {"CREATE TABLE t (datetime timestamptz, key text)",
       "public.t (datetime timestamp with time zone, key text)"},
      {"CREATE TABLE t (jsonb text, uuid char(36))", "t (jsonb text, uuid char(36))"},
      {"/*!40101 SET SQL_MODE='ANSI' */;\nCREATE TABLE \"T\" (\"a\" int);", "T (a int)"},
      {"schema\ttable\tnote\nd\tt\tx; CREATE TABLE u (a int)\n", "d.t"},
      {"Create table list\ntable_id\ncreate.table\n", "create.table"},
  });
}

TEST(Dump, ReportsWhatItDoesNotUnderstand) {
  const std::string table = "CREATE TABLE t (a int);\n";
  expect_scripts({
      {table + "CREATE TABLE u AS SELECT * FROM t;", "t (a int) / u / unread 2"},
      {table + "CREATE TABLE u (b int) SELECT * FROM t;", "t (a int) / u / unread 2"},
      {table + "CREATE TABLE u LIKE missing;", "t (a int) / u / unread 2"},
      {table + "CREATE TABLE u (a int\n b int);", "t (a int) / u / unread 2"},
      {table + "CREATE TABLE u (a int, PRIMARY KEY (b));", "t (a int) / u / unread 2"},
      {table + "CREATE TABLE u (a int, A int);", "t (a int) / u / unread 2"},
      {table + "CREATE TABLE u_${n} (a int);", "t (a int) / unread 2"},
      {table + "CREATE TABEL u (a int);\nCRATE TABLE v (a int);",
       "t (a int) / unread 2 / unread 3"},
      {table + "SET NAMES utf8\nCREATE TABLE u (a int);", "t (a int) / unread 2"},
      {table + "ALTER TABLE t FROBNICATE;\nALTER TABLE t ADD b int;", "t / unread 2"},
      {table + "ALTER TABLE t DROP COLUMN b;", "t / unread 2"},
      {table + "ALTER TABLE u ADD b int;\nALTER TABLE u DISABLE KEYS;", "t (a int) / unread 2"},
      {table + table, "t / unread 2"},
      {table + "source more.sql\nCREATE TABLE u (a int)", "t (a int) / u (a int) / unread 2"},
      {table + "CREATE PROCEDURE p() BEGIN SET @s = 'create table x (a int)'; END;\nCALL p();",
       "t (a int) / unread 3"},
      {table + "SET @s = 'DROP TABLE t'; PREPARE s FROM @s;\nEXECUTE s;", "t (a int) / unread 3"},
      {table + "DO $$ BEGIN EXECUTE format('CREATE TABLE %I ()', 1); END $$;",
       "public.t (a integer) / unread 2"},
  });
  const Inventory tables = read_inventory(table + "ALTER TABLE t ADD b int\n'secret';", "d");
  EXPECT_EQ(
      describe(tables.unread.at(0)),
      "line 2, about \"d.t\": the statement was not read, as a value on line 3 is not understood");
}

TEST(Dump, IsNotTakenForShorterWhenCut) {
  const std::string table = "CREATE TABLE t (a int);\n";
  const std::string cut = ", so the file is cut short or damaged";
  const std::string unclosed = ": the dump that starts here lacks its closing lines" + cut;
  const std::string saved = "/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;\n" + table;
  const std::string restored = "/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;\n";
  expect_scripts({
      {table + "CREATE TABLE u (a int,", "line 2: the statement never ends" + cut},
      {table + "INSERT INTO t VALUES ('a", "line 2: a quote is never closed" + cut},
      {table + "/* a", "line 2: a comment is never closed" + cut},
      {table + "COPY t FROM stdin;\n1\n", "line 2: the rows of COPY never end" + cut},
      {table + "mysqldump: Error 2013: Lost connection",
       "line 2: the dump program reports an error" + cut},
      {saved, "line 1" + unclosed},
      {saved + saved + restored, "line 1" + unclosed},
      {"-- MySQL dump 10.13\n" + saved + restored, "t (a int)"},
      {"-- MySQL dump 10.13\n" + table, "t (a int) / unread 1"},
      {"-- PostgreSQL database dump\n-- Dumped by pg_dump version 15\n" + table,
       "line 1" + unclosed},
      {"/*\nNavicat Premium\nSource Schema : d\n*/\nSET FOREIGN_KEY_CHECKS = 0;\n" + table,
       "d.t (a int) / unread 5"},
  });
}

// Every definition in full, and why each statement was not read; or the error.
std::string all_of_dump(const std::string& dump) {
  std::string text;
  try {
    const Inventory tables = read_inventory(dump, "");
    for (std::size_t i = 0; i < tables.size(); ++i) text += to_json(to_value(tables.definition(i)));
    for (const UnreadStatement& statement : tables.unread) text += describe(statement);
  } catch (const Error& error) {
    return error.message;
  }
  return text;
}

// A comment after the bracket rules out the shortcut of column_lines.h.
TEST(Dump, ReadsAKnownLineAsItReadsItsTokens) {
  const auto words = split(
      "NOT NULL|DEFAULT 1|DEFAULT 'x,'|DEFAULT nextval(s)|UNIQUE|PRIMARY KEY|AUTO_INCREMENT|"
      "COMMENT 'é'|COMMENT '\xE9'|COMMENT 'a\\'|'|`|(|)|,|, `z` int|;|-- x|/*!|*/|\r|\n|FIRST|"
      "DEFAULT a DROP TABLE|DEFAULT (1]|$$|SERIAL DEFAULT VALUE|CHECK (a > 0)",
      '|');
  const auto settings = split(
      "USE a;|USE b;|SET sql_mode = 'NO_BACKSLASH_ESCAPES';|SET NAMES gbk;|DELIMITER $$", '|');
  const auto endings = split("`y` int|PRIMARY KEY (`c0`)||LIKE `t0`|SELECT 1|`c0` int", '|');
  std::mt19937 random(1);
  const auto any = [&](const auto& list) { return std::string(list[random() % list.size()]); };
  for (int round = 0; round < 2000; ++round) {
    std::string columns;
    for (const char* start : {"\n  `c0` int ", "\r\n  `c1` varchar(8) ", "\n  `c2` text "}) {
      columns += start + (random() % 2 == 0 ? any(words) : "NULL") + ",";
    }
    std::string dump = "-- MySQL dump 1\n";
    for (const char* name : {"`t0`", "`t1`", "IF NOT EXISTS d.`t2`"}) {
      dump += fmt::format("CREATE TABLE {} (@{}\n{});\n{}\n", name, columns, any(endings),
                          any(settings));
    }
    ASSERT_EQ(all_of_dump(replace_all(dump, "@", "")), all_of_dump(replace_all(dump, "@", "/**/")))
        << dump;
  }
}

TEST(Dump, KeepsTheOtherKeysThatHoldForAllRows) {
  const auto other_keys = [](const std::string& dump) {
    const Inventory tables = read_inventory(dump, "");
    return to_json(Value::of(tables.shape(tables.size() - 1)->other_keys));
  };
  const std::string table =
      "CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL, c int UNIQUE,"
      " CONSTRAINT ba UNIQUE (b, a), UNIQUE (a, c));";
  EXPECT_EQ(other_keys(table), R"([["b","a"]])");
  EXPECT_EQ(other_keys(table + "ALTER TABLE t DROP INDEX ba;"), "[]");
  EXPECT_EQ(other_keys(table + "ALTER TABLE t MODIFY a int NULL;"), "[]");
  EXPECT_EQ(other_keys("SET search_path = s;" + table +
                       "CREATE UNIQUE INDEX ON t (a) WHERE b > 0; CREATE UNIQUE INDEX ON t (b);"
                       "CREATE TABLE u (LIKE t INCLUDING ALL);"),
            R"([["b"],["b","a"]])");
  EXPECT_EQ(
      other_keys("SET search_path = s;" + table +
                 "CREATE UNIQUE INDEX i ON t (a); ALTER TABLE t ADD CONSTRAINT k UNIQUE USING "
                 "INDEX i; ALTER TABLE t DROP CONSTRAINT k;"),
      R"([["b","a"]])");
  EXPECT_EQ(other_keys("CREATE TABLE p (a int NOT NULL, b int, UNIQUE (a)) PARTITION BY LIST (a);"
                       "CREATE TABLE q (a int NOT NULL, b int PRIMARY KEY, UNIQUE (b, a));"
                       "ALTER TABLE ONLY p ATTACH PARTITION q DEFAULT;"),
            R"([["a"],["b","a"]])");
}

TEST(Dump, CopesWithTheSpacesThatEditorsLeave) {
  EXPECT_EQ(sketch("COPY t FROM stdin; \n1 \n\\.  \nCREATE TABLE t (); \n"), "public.t ()");
  for (const char* columns : {"\u00A0a int", "a\u00A0int NOT NULL", "a int NOT\u3000NULL"}) {
    EXPECT_EQ(all_of_dump(fmt::format("CREATE TABLE t (\n{});", columns)),
              R"({"id":"t","kind":"table"}line 1, about "t": the statement was not read, as )"
              "line 2 has a non-breaking or full-width space");
  }
  EXPECT_EQ(sketch("CREATE TABLE t (`a\u00A0b` int);"), "t (a\u00A0b int)");
}

TEST(Dump, RefusesWhatIsPastALimit) {
  EXPECT_EQ(sketch("CREATE TABLE t (" + times("a int,", 5000) + "b int)"),
            "table \"t\" has more than 4,096 columns");
  EXPECT_EQ(sketch("CREATE TABLE t (a int) " + times("'" + times("x", 60000) + "' ", 80)),
            "the statement on line 1 is larger than 4 MB");
  EXPECT_EQ(sketch("CREATE TABLE t (a int);" + times("x;", 10001)),
            "more than 10,000 statements are not understood");
  EXPECT_EQ(sketch("CREATE TABLE t (a int DEFAULT " + times("(", 20000) + times(")", 20001)),
            "t (a int)");
  EXPECT_EQ(sketch("PGDMP\1"), "the file is an archive of pg_dump, not SQL");
  EXPECT_EQ(sketch("\x1F\x8B\x08"), "line 1 is not UTF-8 text: the file is compressed");
}

TEST(Dump, CanBeCancelledInItsRows) {
  const std::string dump = "-- MySQL dump 1\nINSERT INTO t VALUES " + times("(1),", 5000) + "(1);";
  EXPECT_TRUE(is_interrupted(5000, [&] { read_inventory(dump, ""); }));
}

}  // namespace
}  // namespace route_router::inventory
