// Sources' types as Flink CDC reads them, and their merge on the versions that no case file covers.
#include <gtest/gtest.h>

#include "flink/schema/source_types.h"
#include "flink/schema/type.h"

namespace route_router::schema {
namespace {

std::string read_as(Dialect dialect, std::string_view spelled, std::string_view version = "3.7") {
  return name_of(flink_type(spelled, dialect, TypeOptions(find_version(version))));
}

// A "!" at the end is NOT NULL.
Type typed(std::string_view text) {
  return flink_type(text.substr(0, text.find('!')), Dialect::kFlink,
                    TypeOptions(find_version("3.7")))
      .with_nullable(!text.ends_with('!'));
}

std::string merged_on(std::string_view version, std::string_view a, std::string_view b) {
  const auto type = merge_types(typed(a), typed(b), find_version(version));
  return type ? full_name_of(*type) : "fails";
}

using Spellings = std::initializer_list<std::pair<const char*, const char*>>;

TEST(Types, OfMySql) {
  for (const auto& [spelled, expected] :
       Spellings{{"int(11)", "INT"},
                 {"INT UNSIGNED", "BIGINT"},
                 {"int(5) zerofill", "BIGINT"},
                 {"mediumint unsigned", "INT"},
                 {"bigint(20) unsigned", "DECIMAL(20, 0)"},
                 {"tinyint(1)", "BOOLEAN"},
                 {"tinyint(1) unsigned", "SMALLINT"},
                 {"tinyint", "TINYINT"},
                 {"bit(1)", "BOOLEAN"},
                 {"bit(9)", "BINARY(2)"},
                 {"decimal", "DECIMAL(10, 0)"},
                 {"decimal(12, 2) unsigned", "DECIMAL(12, 2)"},
                 {"decimal(65,4)", "STRING"},
                 {"float", "FLOAT"},
                 {"float(7,2)", "DOUBLE"},
                 {"datetime", "TIMESTAMP(0)"},
                 {"timestamp(3)", "TIMESTAMP_LTZ(3)"},
                 {"time", "TIME(0)"},
                 {"year(4)", "INT"},
                 {"varchar(20) CHARACTER SET latin1", "VARCHAR(20)"},
                 {"char", "CHAR(1)"},
                 {"enum('1) unsigned','b')", "STRING"},
                 {"set('a')", "ARRAY<STRING>"},
                 {"longblob", "BYTES"},
                 {"json", "STRING"},
                 {"inet6", ""},
                 {"", ""}}) {
    EXPECT_EQ(read_as(Dialect::kMySql, spelled), expected) << spelled;
  }
  EXPECT_EQ(read_as(Dialect::kMySql, "float(7,2)", "3.2.0"), "FLOAT");
  EXPECT_EQ(read_as(Dialect::kMySql, "float(7,2)", "3.2.1"), "DOUBLE");
}

TEST(Types, OfPostgres) {
  for (const auto& [spelled, expected] :
       Spellings{{"integer", "INT"},
                 {"numeric", "DECIMAL(38, 0)"},
                 {"numeric(12,2)", "DECIMAL(12, 2)"},
                 {"numeric(50,2)", "DECIMAL(38, 0)"},
                 {"money", "DECIMAL(38, 2)"},
                 {"character varying", "STRING"},
                 {"character varying(20)[]", "ARRAY<VARCHAR(20)>"},
                 {"character(3)", "CHAR(3)"},
                 {"timestamp without time zone", "TIMESTAMP(6)"},
                 {"timestamp(3) with time zone", "TIMESTAMP_LTZ(3)"},
                 {"interval day", "BIGINT"},
                 {"bit varying(8)", "BINARY(8)"},
                 {"uuid", "STRING"},
                 {"mood", "STRING"},
                 {"bytea", "BYTES"},
                 {"tsvector", ""},
                 {"time with time zone", ""}}) {
    EXPECT_EQ(read_as(Dialect::kPostgres, spelled), expected) << spelled;
  }
  EXPECT_EQ(read_as(Dialect::kPostgres, "timestamptz", "3.6"), "TIMESTAMP(6) WITH TIME ZONE");
}

TEST(Types, MergeOnEarlyVersions) {
  EXPECT_EQ(merged_on("3.0", "INT", "BIGINT"), "INT");
  for (const char* version : {"3.1", "3.2.0"}) {
    EXPECT_EQ(merged_on(version, "TINYINT", "INT"), "BIGINT");
    EXPECT_EQ(merged_on(version, "INT!", "INT"), "BIGINT");
    EXPECT_EQ(merged_on(version, "DATE!", "DATE"), "fails");
    EXPECT_EQ(merged_on(version, "DECIMAL(10, 2)", "DECIMAL(12, 2)"), "fails");
  }
  EXPECT_EQ(merged_on("3.2", "INT!", "SMALLINT!"), "BIGINT NOT NULL");
  EXPECT_EQ(merged_on("3.2", "DATE!", "DATE"), "DATE");
  EXPECT_EQ(merged_on("3.2", "DECIMAL(10, 2)", "INT"), "DECIMAL(12, 2)");
  EXPECT_EQ(merged_on("3.2", "TIMESTAMP(3)", "TIMESTAMP_LTZ(0)"), "TIMESTAMP(9)");
  EXPECT_EQ(merged_on("3.2", "INT", "VARCHAR(9)"), "fails");
}

TEST(Types, ValuesInAColumnOfAnotherType) {
  const auto on = [](std::string_view version, std::string_view from, std::string_view to) {
    return coerce(typed(from), typed(to), find_version(version));
  };
  EXPECT_EQ(on("3.7", "INT", "DOUBLE"), Coercion::kKept);
  EXPECT_EQ(on("3.7", "BIGINT", "DOUBLE"), Coercion::kLosesDigits);
  EXPECT_EQ(on("3.7", "DECIMAL(10, 2)", "DECIMAL(38, 0)"), Coercion::kLosesDigits);
  EXPECT_EQ(on("3.7", "BIGINT", "INT"), Coercion::kBecomesNull);
  EXPECT_EQ(on("3.2", "BIGINT", "INT"), Coercion::kStopsJob);
  EXPECT_EQ(on("3.4", "DATE!", "DATE"), Coercion::kStopsJob);
  EXPECT_EQ(on("3.5", "DATE!", "DATE"), Coercion::kKept);
  EXPECT_EQ(on("3.4", "DATE", "TIMESTAMP(9)"), Coercion::kBecomesNull);
  EXPECT_EQ(on("3.5", "DATE", "TIMESTAMP(9)"), Coercion::kKept);
}

}  // namespace
}  // namespace route_router::schema
