// What sources and sinks do with names, as findings; and rules that route nothing.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "audit/audited.h"
#include "base/meter.h"
#include "flink/connectors/sinks.h"
#include "tables/merge/key_demands.h"

namespace route_router::audited {
namespace {

std::vector<Finding> found_with(Code code, const std::string& yaml, const std::string& tables,
                                const char* version = "3.6") {
  return with_code(findings_of(pipeline_of(yaml), tables_of(tables), version), code);
}

std::string source_block(const std::string& type, const std::string& tables) {
  return "source:\n  type: " + type + "\n  tables: " + tables + "\n";
}

TEST(SourceLimits, AKeylessTableIsOfferedOnlyTheCuresThatExist) {
  const auto cures = [](const std::string& type, const char* version) {
    std::optional<connectors::Connector> source(std::in_place);
    source->type = type;
    return merge::ChunkKeys(source, find_version(version)).cures();
  };
  EXPECT_TRUE(contains(cures("mysql", "3.2"), merge::kChunkKeyOption));
  EXPECT_FALSE(contains(cures("mysql", "3.1"), merge::kChunkKeyOption));
  EXPECT_FALSE(contains(cures("postgres", "3.7"), merge::kChunkKeyOption));
  EXPECT_TRUE(contains(merge::keyless_cures(find_version("3.1")), "transform"));
  EXPECT_FALSE(contains(merge::keyless_cures(find_version("3.0")), "transform"));
}

TEST(SourceLimits, NamesTheIdThatRowsComeUnder) {
  const auto altered = [](const std::string& yaml, const std::string& tables, const char* version) {
    std::vector<std::string> ids;
    for (const Finding& finding : found_with("altered_id", yaml, tables, version)) {
      ids.push_back(detail(finding, "emitted_id") + "|" + detail(finding, "other_table"));
    }
    return join(ids, " ");
  };
  const std::string postgres = source_block("postgres", R"(a$b.public.\.*)");
  EXPECT_EQ(altered(postgres, "public.订单 public.客户", "3.5"),
            "public.__| public.__|public.客户");
  EXPECT_EQ(altered(postgres, "a$b.public.x$y a$b.public.x_y", "3.7"), "public.x_y|a$b.public.x_y");
  EXPECT_EQ(altered(postgres, "public.😀", "3.7"), "public.__|");
  EXPECT_EQ(altered(postgres + "  table-id.include-database: true\n", "public.t public.é", "3.6"),
            "a$b.public._|");
  EXPECT_EQ(altered(postgres, "public.Order-1_a other.订单 public.视图:v", "3.6"), "");
  EXPECT_EQ(altered(source_block("oracle", R"(HR.\.*)"), "HR.T#1", "3.6"), "HR.T_1|");
  const std::string mysql = source_block("mysql", R"(\.*.\w+)");
  EXPECT_EQ(altered(mysql, "库.t", "3.0"), "_.t|");
  EXPECT_EQ(altered(mysql, "库.t", "3.4"), "_.t|");
  EXPECT_EQ(altered(mysql, "库.t", "3.5"), "");
  EXPECT_EQ(altered(source_block("sqlserver", R"(d.dbo.\.*)"), "dbo.订单", "3.7"), "");
  EXPECT_EQ(altered(source_block("vendor", R"(d.\.*)"), "d.订单", "3.4"), "");
}

TEST(SourceLimits, SaysOnceThatLaterShardsWaitForARestart) {
  const auto family = [](const std::string& yaml, const std::string& tables) {
    const std::vector<Finding> findings = found_with("later_tables", yaml, tables);
    EXPECT_LE(findings.size(), 1U);
    return findings.empty() ? "" : detail(findings[0], "family");
  };
  const std::string all = source_block("mysql", R"(\.*.\w+)");
  const std::string tables = shards("db.a_# db.b_#", 12);
  EXPECT_EQ(family(all, tables), "db.a_N");
  EXPECT_EQ(family(all, shards("db_#.a db_#.b", 2)), "db_N.a");
  EXPECT_EQ(family(all, "db.t_08 db.t_09"), "db.t_N");
  EXPECT_EQ(family(all + "  scan.newly-added-table.enabled: true\n", tables), "db.a_N");
  EXPECT_EQ(family(source_block("postgres", R"(d.db.\.*)"), tables), "db.a_N");

  EXPECT_EQ(family(all, "db.a db.b db.oauth2"), "");
  EXPECT_EQ(family(all + "  scan.binlog.newly-added-table.enabled: true\n", tables), "");
  EXPECT_EQ(family(all + "  scan.startup.mode: snapshot\n", tables), "");
  EXPECT_EQ(family(all + "pipeline:\n  execution.runtime-mode: BATCH\n", tables), "");
  EXPECT_EQ(family(source_block("mysql", "db.a_([1-9]|1[0-2])"), tables), "");
  EXPECT_EQ(family(source_block("mysql", "db.a_1,db.a_2"), tables), "");
  EXPECT_EQ(family(source_block("vendor", R"(db.\.*)"), tables), "");
  EXPECT_FALSE(contains(found_with("later_tables", all, tables, "3.2").at(0).hint, "binlog"));
  EXPECT_TRUE(contains(found_with("later_tables", all, tables, "3.3").at(0).hint, "binlog"));
}

TEST(SourceLimits, WarnsOfAnExclusionThatTheBinlogReaderMisses) {
  const std::string excluding = source_block("mysql", R"(db.\.*)") + "  tables.exclude: db.b\n";
  const std::string following = excluding + "  scan.binlog.newly-added-table.enabled: true\n";
  EXPECT_EQ(found_with("ignored_setting", following, "db.a db.b", "3.3").size(), 1U);
  EXPECT_EQ(found_with("ignored_setting", following, "db.a db.b", "3.4").size(), 0U);
  EXPECT_EQ(found_with("ignored_setting", excluding, "db.a db.b", "3.3").size(), 0U);
}

TEST(SourceLimits, TakesOnlyAnIdentifierForPostgresDatabase) {
  const auto is_refused = [](const std::string& tables, const char* version) {
    const pipeline::RuleSet rules(pipeline_of(source_block("postgres", tables)),
                                  find_version(version));
    return !rules.selection().faults().empty();
  };
  EXPECT_TRUE(is_refused("my-db.s.t", "3.5"));
  EXPECT_FALSE(is_refused("my-db.s.t", "3.6"));
  EXPECT_FALSE(is_refused("_Db$1.s.t,u", "3.5"));
  EXPECT_FALSE(is_refused(std::string(63, 'd') + ".s.t", "3.7"));
  for (const char* tables : {"1db.s.t", "库.s.t", "my db.s.t", "u", "d.s.t,s.u", R"(d.s.t,u\.*)"}) {
    EXPECT_TRUE(is_refused(tables, "3.7")) << tables;
  }
  EXPECT_TRUE(is_refused(std::string(64, 'd') + ".s.t", "3.7"));
}

TEST(NothingRouted, IsAnErrorOnlyWhereEveryRuleRunsAndMisses) {
  const auto rule = [](const std::string& pattern) {
    return "  - source-table: " + pattern + "\n    sink-table: ods.t\n";
  };
  const auto count = [](const std::string& yaml) {
    return found_with("nothing_routed", yaml, "db.a db.b").size();
  };
  EXPECT_EQ(count("route:\n" + rule("x.y")), 1U);
  EXPECT_EQ(count(source_block("mysql", "db.a") + "route:\n" + rule("db.b")), 1U);
  EXPECT_EQ(count("route:\n" + rule("x.y") + rule("db.a")), 0U);
  EXPECT_EQ(count("route:\n" + rule("x.y") + rule("db.(a")), 0U);
  EXPECT_EQ(count(source_block("mysql", "db.a")), 0U);
  EXPECT_EQ(count(source_block("mysql", "x.y") + "route:\n" + rule("x.y")), 0U);
  EXPECT_EQ(found_with("nothing_routed", "route:\n" + rule("db.*"), "db.a").at(0).fix.at(0).text,
            R"(db.\.*)");
}

TEST(SinkNames, AreErrorsOnlyWhereEveryServerRefusesThem) {
  const auto severity = [](const std::string& sink, const std::string& id, const char* version) {
    const auto findings = found_with("sink_name", "sink:\n  type: " + sink + "\n", id, version);
    return findings.empty() ? "" : name_of(findings[0].severity);
  };
  for (const char* id : {"ods._t", "ods.1t", "ods.a$b"})
    EXPECT_EQ(severity("doris", id, "3.6"), "warning");
  EXPECT_EQ(severity("doris", "_ods.t", "3.6"), "error");
  EXPECT_EQ(severity("doris", "ods._" + std::string(64, 't'), "3.6"), "error");
  const std::string hive = "paimon\n  catalog.properties.metastore: hive";
  EXPECT_EQ(severity(hive, "ods.Bill", "3.3"), "error");
  EXPECT_EQ(severity(hive, "ODS.bill", "3.1"), "error");
  EXPECT_EQ(severity(hive, "ods.bill", "3.3"), "");
  EXPECT_EQ(severity(hive, "ods.Bill", "3.4"), "");
  EXPECT_EQ(severity(hive + "\n  catalog.properties.allow-upper-case: true", "ods.Bill", "3.3"),
            "");
  EXPECT_EQ(severity("paimon", "ods.Bill", "3.3"), "");
  EXPECT_EQ(found_with("sink_name", "sink:\n  type: kafka\n  topic: a b\n", "a.b").at(0).place,
            (Place{"sink", {}, "topic"}));
}

TEST(TopicMapping, BelongsToItsRuleSetAndIsMetered) {
  const auto mapped = [](const char* entry) {
    return pipeline_of("sink:\n  type: kafka\n  sink.tableId-to-topic.mapping: " +
                       replace_all(shards(entry, 200), " ", ";") + "\n");
  };
  const std::size_t before = metered_bytes;
  {
    const pipeline::RuleSet first(mapped("db.t_#:a#"), find_version("3.6"));
    EXPECT_GT(metered_bytes, before + 200 * sizeof(routing::TablePattern));
    const pipeline::RuleSet second(mapped(R"(db.t_#\d*:b#)"), find_version("3.6"));
    for (int round = 0; round < 2; ++round) {
      EXPECT_EQ(downstream_name(first.document().sink, "db.t_123"), "a123/db.t_123");
      EXPECT_EQ(downstream_name(second.document().sink, "db.t_123"), "b1/db.t_123");
    }
  }
  EXPECT_EQ(metered_bytes, before);
}

}  // namespace
}  // namespace route_router::audited
