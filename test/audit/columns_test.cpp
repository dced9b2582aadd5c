// What sources and sinks do with columns, and the pitfalls of a pipeline's settings.
// test/cases/columns.jsonl is model-written and model-labelled, from the sources in each `basis`.
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "audit/audit_support.h"
#include "audit/known.h"
#include "base/text.h"
#include "base/value.h"
#include "tables/merge/sink.h"

namespace route_router {
namespace {

struct Said {
  Severity severity;
  std::string code;
  std::string fault;
  std::string message;
  std::string hint;
};

std::vector<Said> said_of(const std::string& yaml, const std::string& tables,
                          const std::string& version, const audit::Options& options = {}) {
  Auditor auditor;
  const inventory::Inventory inventory = inventory::read_inventory(tables, "");
  const audit::Job job = {.pipeline = auditor.pipeline(yaml, version),
                          .tables = tables.empty() ? nullptr : &inventory};
  const audit::Result result = audit::run({&job, 1}, options);
  std::vector<Said> said;
  for (const ListedFinding& finding : result.findings) {
    const Value* fault = finding.advice->details.find("fault");
    said.push_back({finding.severity, std::string(finding.code.name()), fault ? fault->text : "",
                    std::string(finding.message), finding.advice->hint});
  }
  return said;
}

std::string job_of(const std::string& source, const std::string& sink) {
  return fmt::format("source:\n  type: {}\n  tables: {}\nsink:\n  type: {}\n", source,
                     source == "mysql" ? "db.\\.*" : "db.public.\\.*", sink);
}

std::string table_of(const std::string& source, const std::string& columns) {
  if (source == "mysql") return fmt::format("CREATE TABLE db.t ({});", columns);
  return fmt::format(
      "SET search_path = public; CREATE TABLE public.t ({});"
      "ALTER TABLE ONLY public.t REPLICA IDENTITY FULL;",
      columns);
}

// "error sink type: TIME; ...", for the findings on columns.
std::string faults_in(const std::vector<Said>& said) {
  std::vector<std::string> faults;
  for (const Said& each : said) {
    if (!each.fault.empty())
      faults.push_back(fmt::format("{} {}", name_of(each.severity), each.fault));
  }
  return join(faults, "; ");
}

std::string codes_in(const std::vector<Said>& said) {
  std::vector<std::string> codes;
  for (const Said& each : said) {
    if (each.severity != Severity::kInfo && each.code != "incomplete_pipeline")
      codes.push_back(each.code);
  }
  return join(codes, " ");
}

TEST(Columns, TheLabelledCasesGetTheirVerdicts) {
  std::ifstream file("test/cases/columns.jsonl");
  int count = 0;
  for (std::string line; std::getline(file, line); ++count) {
    const Value labelled = parse_json(line);
    const auto text = [&](const char* key) {
      return labelled.find(key) ? labelled.find(key)->text : "";
    };
    std::string tables = text("dump");
    if (const Value* list = labelled.find("tables")) {
      for (const Value& id : list->items) tables += id.text + "\n";
    }
    const std::vector<Said> said = said_of(text("yaml"), tables, text("version"));
    const bool has_error = std::ranges::count(said, Severity::kError, &Said::severity) > 0;
    const bool has_warning = std::ranges::count(said, Severity::kWarning, &Said::severity) > 0;
    const std::string expect = text("expect");
    const bool holds = expect == "error"      ? has_error
                       : expect == "warning"  ? has_error || has_warning
                       : expect == "no error" ? !has_error
                                              : !has_error && !has_warning;
    const bool has_info =
        text("info").empty() || std::ranges::count(said, text("info"), &Said::code) > 0;
    EXPECT_TRUE(holds && has_info) << "line " << count + 1 << ", " << text("note") << ": expected "
                                   << expect << ", got " << codes_in(said);
  }
  EXPECT_EQ(count, 130);
}

struct ColumnCase {
  const char* source;
  const char* sink;
  const char* version;
  const char* column;  // beside an integer key, unless it has a key itself
  const char* faults;
};

// clang-format off
constexpr ColumnCase kColumnCases[] = {
    {"mysql", "starrocks", "3.5", "c time", "error sink type: TIME, before 3.6"},
    {"mysql", "starrocks", "3.5", "c blob", "error sink type: BYTES, before 3.6"},
    {"mysql", "starrocks", "3.5", "c binary(16) PRIMARY KEY", "error sink key: BINARY"},
    {"mysql", "starrocks", "3.7", "c datetime(3)", "info sink type: fractions"},
    {"mysql", "starrocks", "3.7", "c datetime(3) PRIMARY KEY", "warning sink key: fractions"},
    {"mysql", "starrocks", "3.7", "c varchar(9) DEFAULT '{\"a\":1}'", "error sink default: quotes"},
    {"mysql", "starrocks", "3.7", "c tinyint(1) DEFAULT '2'", "error sink default: number for BOOLEAN"},
    {"mysql", "starrocks", "3.7", "c bit(1) DEFAULT b'1'", ""},
    {"mysql", "starrocks", "3.6", "c datetime DEFAULT CURRENT_TIMESTAMP", ""},
    {"mysql", "doris", "3.7", "c varchar(9) DEFAULT 'it''s'", ""},
    {"mysql", "doris", "3.7", "c int DEFAULT -1", ""},
    {"mysql", "doris", "3.7", "c char(36) DEFAULT (uuid())", ""},
    {"mysql", "doris", "3.7", "c date DEFAULT '0000-00-00'", "error sink default: zero date"},
    {"mysql", "doris", "3.1", "c date DEFAULT '0000-00-00'", ""},
    {"mysql", "doris", "3.6", "c datetime(3) DEFAULT '0000-00-00 00:00:00.000'", "error sink default: zero date, before 3.7"},
    {"mysql", "doris", "3.7", "c double PRIMARY KEY", "error sink key: DOUBLE"},
    {"mysql", "paimon", "3.7", "c set('a')", "error source type: set"},
    {"mysql", "paimon", "3.7", "c vector(3)", "error source type: vector"},
    {"mysql", "paimon", "3.7", "c varbinary(0)", "error source type: varbinary(0)"},
    {"mysql", "paimon", "3.7", "_KEY_c int", "error sink name: reserved"},
    {"mysql", "iceberg", "3.4", "c tinyint", "warning sink type: TINYINT, before 3.6"},
    {"mysql", "iceberg", "3.5", "c tinyint unsigned", ""},
    {"postgres", "doris", "3.7", "c text DEFAULT 'a'::text", "error sink default: quotes"},
    {"postgres", "doris", "3.7", "c text DEFAULT 'a'", "error sink default: quotes"},
    {"postgres", "doris", "3.7", "c text DEFAULT ''::text", ""},
    {"postgres", "doris", "3.7", "c integer DEFAULT -1", "error sink default: expression"},
    {"postgres", "doris", "3.7", "c integer DEFAULT 0", ""},
    {"postgres", "doris", "3.7", "c boolean DEFAULT false", ""},
    {"postgres", "doris", "3.7", "c timestamp DEFAULT CURRENT_TIMESTAMP", ""},
    {"postgres", "doris", "3.7", "c serial PRIMARY KEY", "error sink default: expression"},
    {"postgres", "doris", "3.7", "c text[]", "error sink type: ARRAY"},
    {"postgres", "doris", "3.7", "\"Id\" integer", "error sink name: letter case"},
    {"postgres", "starrocks", "3.7", "c text DEFAULT 'a'::text", ""},
    {"postgres", "starrocks", "3.7", "c character(1) DEFAULT 'N'::bpchar", "error sink default: too long"},
    {"postgres", "paimon", "3.7", "c numeric", "warning source type: numeric"},
    {"postgres", "paimon", "3.7", "c numeric(38,2)", ""},
    {"postgres", "paimon", "3.7", "c int4multirange", "error source type: int4multirange"},
    {"postgres", "paimon", "3.7", "c public.mood[]", "error source type: mood[]"},
    {"postgres", "paimon", "3.7", "c public.mood", "info source type: user's type"},
    {"postgres", "paimon", "3.7", "c public.citext", ""},
    {"postgres", "paimon", "3.7", "c public.citext PRIMARY KEY", "error source key: chunk type"},
    {"postgres", "kafka", "3.6", "c timestamptz", "error sink type: TIMESTAMP WITH TIME ZONE"},
    {"postgres", "fluss", "3.5", "c integer[]", "error sink type: ARRAY, before 3.6"},
};
// clang-format on

std::string table_of(const ColumnCase& each) {
  return table_of(each.source,
                  fmt::format("id int{}, {}",
                              contains(each.column, "PRIMARY") ? "" : " PRIMARY KEY", each.column));
}

TEST(Columns, EachConnectorHasItsOwnFaults) {
  for (const ColumnCase& each : kColumnCases) {
    EXPECT_EQ(faults_in(said_of(job_of(each.source, each.sink), table_of(each), each.version)),
              each.faults)
        << each.column << " to " << each.sink << " on " << each.version;
  }
}

TEST(Columns, TheCuresOfAHintWork) {
  int cured = 0;
  for (const ColumnCase& each : kColumnCases) {
    const std::string yaml = job_of(each.source, each.sink);
    const std::string rule =
        fmt::format("transform:\n  - source-table: {}.t\n    projection: ",
                    yaml.find("public") == std::string::npos ? "db" : "public");
    for (const Said& said : said_of(yaml, table_of(each), each.version)) {
      if (said.code != "column_type") continue;
      SCOPED_TRACE(fmt::format("{} to {}: {}", each.column, each.sink, said.hint));
      const auto expect_cured = [&](const std::string& changed, const std::string& version) {
        EXPECT_EQ(codes_in(said_of(changed, table_of(each), version)), "");
        ++cured;
      };
      const std::string hint = ascii_lower(said.hint);
      if (const std::size_t at = hint.find("run 3."); at != std::string::npos)
        expect_cured(yaml, hint.substr(at + 4, 3));
      if (contains(hint, "leave the column out")) expect_cured(yaml + rule + "id\n", each.version);
      if (const std::size_t at = said.hint.find("CAST("); at != std::string::npos) {
        expect_cured(
            yaml + rule + "id, " + said.hint.substr(at, said.hint.find(") AS `c`") + 8 - at) + "\n",
            each.version);
      }
    }
  }
  EXPECT_GT(cured, 25);
}

TEST(Columns, TheSourceRefusesATypeThatATransformLeavesOut) {
  const std::string yaml =
      job_of("postgres", "paimon") + "transform:\n  - source-table: public.t\n    projection: id\n";
  EXPECT_EQ(faults_in(said_of(yaml, table_of("postgres", "id int PRIMARY KEY, c tsvector"), "3.7")),
            "error source type: tsvector");
}

TEST(Columns, OneFindingCoversLikeColumnsAndABaselineHidesNoFurtherOne) {
  const std::string yaml = job_of("mysql", "starrocks");
  const auto table = [](const char* name, const char* columns) {
    return fmt::format("CREATE TABLE db.{} (id int PRIMARY KEY, {});\n", name, columns);
  };
  const std::string known =
      table("b_1", "c time") + table("b_2", "c time") + table("d", "e time(3)");
  const std::vector<Said> said = said_of(yaml, known, "3.5");
  ASSERT_EQ(std::ranges::count(said, "column_type", &Said::code), 1);
  EXPECT_EQ(
      std::ranges::find(said, "column_type", &Said::code)->message,
      R"(StarRocks refuses the type TIME: column "c" of "db.b_1" and 1 more table; "e" of "db.d")");

  Auditor auditor;
  const std::string stated = "# flink-cdc: 3.5\n" + yaml;
  const Baseline baseline =
      read_baseline(audit::baseline_of(auditor.audit_file(stated, known)).text());
  const auto is_hidden = [&](const std::string& tables) {
    return faults_in(said_of(yaml, tables, "3.5", {.baseline = &baseline})).empty();
  };
  EXPECT_TRUE(is_hidden(known));
  EXPECT_TRUE(is_hidden(table("d", "e time(3)")));
  EXPECT_FALSE(is_hidden(known + table("b_3", "c time")));
  EXPECT_FALSE(is_hidden(table("b_1", "c time, f time")));
}

TEST(Columns, AnUnderscoreIsAWildcardOnlyWhereItMatchesAnotherTable) {
  const auto faults = [](const std::string& tables, const char* version) {
    return faults_in(said_of("source:\n  type: postgres\n  tables: db.s_1.t_1\n", tables, version));
  };
  EXPECT_EQ(faults("s_1.t_1\ns_1.t11\n", "3.5"), "warning source name: wildcard");
  EXPECT_EQ(faults("s_1.t_1\ns_1.t11\n", "3.6"), "");
  EXPECT_EQ(faults("s_1.t_1\ns11.t_1\n", "3.7"), "warning source name: wildcard");
  EXPECT_EQ(faults("s_1.t_1\ns_1.t_2\ns_1.t_11\ns11.t_2\n", "3.5"), "");
}

TEST(Columns, ASinkGivesEachItsOwnType) {
  const auto types = [](const char* sink, const char* version) {
    Auditor auditor;
    const audit::Result result = auditor.audit_file(
        fmt::format("# flink-cdc: {}\n{}", version, job_of("mysql", sink)),
        table_of(
            "mysql",
            "k decimal(12,2) PRIMARY KEY, a char(2), b text, c timestamp(3), d time, e smallint"));
    std::vector<std::string> found;
    for_each_sink(*result.jobs[0].transformed, 1, [&](const merge::SinkRow& row) {
      for (const Value& column : columns_value(row.merged).items) {
        found.push_back(column.find("sink_type") ? column.find("sink_type")->text : "");
      }
    });
    return join(found, "|");
  };
  EXPECT_EQ(types("doris", "3.7"), "DECIMALV3(12, 2)|CHAR(6)|STRING|DATETIMEV2(3)|STRING|SMALLINT");
  EXPECT_EQ(types("starrocks", "3.7"),
            "VARCHAR(14)|CHAR(6)|VARCHAR(1048576)|DATETIME|VARCHAR(8)|SMALLINT");
  EXPECT_EQ(types("starrocks", "3.5"), "VARCHAR(14)|CHAR(6)|VARCHAR(1048576)|DATETIME||SMALLINT");
  EXPECT_EQ(types("paimon", "3.7"),
            "DECIMAL(12, 2)|CHAR(2)|STRING|TIMESTAMP(3) WITH LOCAL TIME ZONE|TIME(0)|SMALLINT");
  EXPECT_EQ(types("iceberg", "3.7"), "decimal(12, 2)|string|string|timestamptz|time|int");
  EXPECT_EQ(types("kafka", "3.7"), "|||||");
}

TEST(Pitfalls, TheFileAloneShowsThem) {
  const auto codes = [](const std::string& yaml, const char* version) {
    return codes_in(said_of(yaml, "", version));
  };
  const std::string doris = job_of("mysql", "doris");
  EXPECT_EQ(codes(doris + "  exclude.schema.changes: [table]\n", "3.7"), "invalid_option");
  EXPECT_EQ(codes(doris + "  include.schema.changes: [create, column]\n", "3.5"), "");
  EXPECT_EQ(codes(doris + "  exclude.schema.changes: [drop]\n", "3.7"), "unguarded_drop");
  EXPECT_EQ(codes(doris + "  exclude.schema.changes: []\n", "3.7"), "");
  EXPECT_EQ(codes(doris + "  exclude.schema.changes: [drop.column]\n", "3.2"), "");
  EXPECT_EQ(
      codes(
          doris +
              "route:\n  - source-table: db.\\.*\n    sink-table: ods_<>\n    replace-symbol: <>\n",
          "3.7"),
      "sink_name");

  const std::string postgres = "source:\n  type: postgres\n  tables: db.s.t\n  ";
  EXPECT_EQ(codes(postgres + "slot.name: Depot-Slot\n", "3.7"), "invalid_option");
  EXPECT_EQ(codes(postgres + "slot.name: depot_1\n", "3.7"), "");
  EXPECT_EQ(codes(postgres + "decoding.plugin.name: test_decoding\n", "3.7"), "invalid_option");

  const std::string mysql = "source:\n  type: mysql\n  tables: ";
  const std::string spaced = mysql + "db.a, db.b\n  scan.binlog.newly-added-table.enabled: true\n";
  EXPECT_EQ(codes(spaced, "3.4"), "ignored_setting");
  EXPECT_EQ(codes(spaced, "3.5"), "");
  EXPECT_EQ(codes(mysql + "db.a\n  debezium.table.exclude.list: db.b\n", "3.7"), "ignored_setting");
  EXPECT_EQ(codes(mysql + "db.t_[10|11]\n", "3.7"), "bracketed_words");
  EXPECT_EQ(codes(mysql + "db.t_[0-9|a-f]\n", "3.7"), "");
}

}  // namespace
}  // namespace route_router
