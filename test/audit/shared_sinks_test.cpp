// Tables that share a sink: their columns, their keys, and the cure for a collision.
#include <gtest/gtest.h>

#include <random>

#include "audit/merge_support.h"

namespace route_router::merge_tests {
namespace {

// Merges every table into o.t.
std::string merging(std::string_view more = "") {
  return std::string(more) + "\nroute: [{source-table: '\\.*.\\.*', sink-table: o.t}]\n";
}

std::string behaving(std::string_view behavior) {
  return merging("pipeline: {schema.change.behavior: " + std::string(behavior) + "}");
}

Definitions pair_of(std::string_view first, std::string_view second) {
  return {table("a.t_1", "id int!; " + std::string(first)),
          table("a.t_2", "id int!; " + std::string(second))};
}

Definitions counting(std::initializer_list<const char*> ids) {
  Definitions tables;
  for (const char* id : ids) tables.push_back(table(id, "id bigint!+; n int"));
  return tables;
}

std::string cure_of(const Trial& trial) {
  return trial.finding("key_collision").details.find("yaml")->text;
}

TEST(SharedSinks, ColumnsFollowTheBehavior) {
  const auto message = [](const std::string& yaml, const Definitions& tables) {
    return Trial(yaml, tables).finding("merge_columns").message;
  };
  const Definitions wider = pair_of("n int", "n bigint");
  EXPECT_TRUE(message(merging(), wider).ends_with(R"(lenient, "n" is widened to BIGINT)"));
  EXPECT_TRUE(contains(message(behaving("IGNORE"), wider), "can become NULL in the sink's INT"));
  EXPECT_TRUE(
      contains(message(merging("sink: {type: doris, exclude.schema.changes: [alter]}"), wider),
               "can become NULL"));
  EXPECT_TRUE(contains(message(merging("sink: {type: doris, include.schema.changes: [alter]}"),
                               pair_of("n int", "n int; m int")),
                       R"("m" is dropped)"));
  EXPECT_EQ(Trial(behaving("exception"), wider).summary(), "error merge_columns a.t_2");
  EXPECT_EQ(Trial(behaving("exception"), wider, "3.2").summary(), "warning merge_columns a.t_2");

  const Definitions stricter = pair_of("n date", "n date!");
  EXPECT_EQ(Trial(merging(), stricter).summary(), "");
  EXPECT_EQ(Trial(merging(), stricter, "3.4").summary(), "error merge_columns a.t_2");
  EXPECT_EQ(Trial(behaving("ignore"), stricter).summary(), "warning merge_columns a.t_2");
  EXPECT_EQ(Trial(merging(), pair_of("n int(11); m text", "m longtext; n int")).summary(), "");
}

// The checks reason about all orders at once. Here each order is tried.
TEST(SharedSinks, AnErrorMeansThatSomeOrderStopsTheJob) {
  const std::vector<std::string> columns = {
      "m int",           "n int",  "n int!",  "n bigint",   "n decimal(30,25)", "n decimal(12,2)!",
      "n decimal(38,0)", "n date", "n date!", "n datetime", "n float",          "n varchar(5)",
      "n varchar(9)!"};
  std::mt19937 random(12);  // NOLINT(cert-msc51-cpp): the test must repeat.
  for (int round = 0; round < 600; ++round) {
    Definitions tables;
    for (const char* id : {"a.t_1", "a.t_2", "a.t_3"}) {
      tables.push_back(table(id, "id int!; " + columns[random() % columns.size()]));
    }
    const char* behavior = std::array{"lenient", "evolve", "ignore", "exception"}[round % 4];
    const char* version = std::array{"3.2", "3.3", "3.4", "3.6", "3.7"}[round % 5];
    const Trial trial(behaving(behavior), tables, version);
    std::vector<merge::Contribution> order =
        contributions_of(trial.job, trial.routed.arrivals()[0]);
    bool stops = false;
    do {
      stops = stops || merge::merge_sink(order).error;
    } while (std::ranges::next_permutation(order, {}, &merge::Contribution::table_id).found);
    EXPECT_EQ(contains(trial.summary(), "error"), stops)
        << behavior << " on " << version << ": " << to_json(to_value(tables[0]))
        << to_json(to_value(tables[1])) << to_json(to_value(tables[2]));
  }
}

TEST(SharedSinks, TablesThatMeetOnlyDownstreamAreComparedButNotMerged) {
  const Trial trial("sink: {type: doris}\npipeline: {schema.change.behavior: exception}",
                    {table("a.T", "id int!+"), table("a.t", "id bigint!+")});
  EXPECT_EQ(trial.summary(), "warning merge_columns a.t; warning key_collision a.T");
  EXPECT_TRUE(contains(trial.finding("merge_columns").hint, "does not merge these two"));
}

TEST(SharedSinks, TablesOfSeveralJobsAreCompared) {
  const std::string keyed = merging(
      R"(transform: [{source-table: a.t, projection: '\*, __table_name__ AS t', primary-keys: 'id, t'}])");
  const Trial eu(keyed, counting({"a.t"}));
  const Trial us(keyed, counting({"a.t"}));
  const std::vector<merge::Contribution> tables = {{&eu.job, eu.routed.deliveries(0)[0]},
                                                   {&us.job, us.routed.deliveries(0)[0]}};
  std::vector<std::string_view> codes;
  checks::check_shared_sink(tables, nullptr, [&](const auto& /*table*/, const Finding& finding) {
    codes.push_back(finding.code.name());
  });
  EXPECT_EQ(codes, std::vector<std::string_view>{"key_collision"});
}

TEST(SharedSinks, AGapIsNoneIfTheTransformEvensOutAShard) {
  const std::string yaml = merging("transform: [{source-table: a.t_2, projection: 'id, m AS n'}]");
  EXPECT_EQ(Trial(yaml, pair_of("n int", "m int")).summary(), "");
  const Trial names(yaml, {{"a.t_1"}, {"a.t_2"}});
  EXPECT_EQ(names.summary(), "warning transform_gap a.t_1");
  EXPECT_EQ(names.finding("transform_gap").details.find("source-table")->text, R"(a.t_\d+)");
}

TEST(SharedSinks, KeylessTablesAreRefusedBySomeConnectors) {
  const auto summary = [](const std::string& yaml, std::string_view version = "3.7") {
    return Trial(yaml, {table("a.log", "line text; seq int!", {})}, version).summary();
  };
  const std::string mysql = "source:\n  type: mysql\n";
  const std::string chunked = mysql + "  scan.incremental.snapshot.chunk.key-column: ";
  EXPECT_EQ(summary(mysql), "error no_primary_key a.log");
  EXPECT_EQ(summary(mysql + "  scan.startup.mode: latest-offset"), "");
  EXPECT_EQ(summary(chunked + R"(a.x:id;a.l\.*:seq)"), "");
  EXPECT_EQ(summary(chunked + "a.log:Seq"), "error missing_column a.log");
  EXPECT_EQ(summary("sink: {type: starrocks}"), "error no_primary_key a.log");
  EXPECT_EQ(
      summary("sink: {type: starrocks}\ntransform: [{source-table: a.log, primary-keys: seq}]"),
      "");
  EXPECT_EQ(summary("sink: {type: doris}", "3.4"), "error no_primary_key a.log");
  EXPECT_EQ(summary("sink: {type: doris}", "3.5"), "warning no_primary_key a.log");

  const schema::Shape unique{
      .columns = {{"seq", "int"}}, .primary_key = {{}}, .unique_key = {"seq"}};
  EXPECT_EQ(Trial(mysql, {{.id = "a.log", .shape = unique}}).summary(), "");
}

TEST(KeyCollision, RealValuesDecide) {
  using enum live::KeyResult;
  const auto given = [](const Trial& trial, live::KeyResult result) {
    return trial.summary(std::array{live::KeyOutcome{.sink_table = "o.t", .result = result}});
  };
  const Trial generated(merging(), counting({"a.t_1", "a.t_2"}));
  EXPECT_EQ(given(generated, kUndecided), "warning not_checked a.t_1; warning key_collision a.t_1");
  EXPECT_EQ(given(generated, kDisjoint), "info key_collision a.t_1");
  EXPECT_EQ(given(generated, kCollide), "error key_collision a.t_1");
  const Trial names(merging(), {{"a.t_1"}, {"a.t_2"}});
  EXPECT_EQ(given(names, kUndecided), "warning not_checked a.t_1");
  EXPECT_EQ(given(names, kCollide), "error key_collision a.t_1");
  const Trial named(
      merging(
          R"(transform: [{source-table: 'a.\.*', projection: '\*, __schema_name__ AS d', primary-keys: 'id, d'}])"),
      pair_of("n int", "n int"));
  EXPECT_EQ(given(named, kUndecided), "warning not_checked a.t_1; warning key_collision a.t_1");
  EXPECT_EQ(given(named, kDisjoint), "");
}

TEST(KeyCollision, KeysThatTellTablesApart) {
  const auto keyed_by = [](const std::string& value, std::initializer_list<const char*> ids) {
    return Trial(
               merging(
                   R"(transform: [{source-table: '\.*.\.*', primary-keys: 'id, k', projection: "*, )" +
                   value + " AS k\"}]"),
               counting(ids))
        .summary();
  };
  EXPECT_EQ(keyed_by("UPPER(__table_name__)", {"a.t_1", "a.t_2"}), "");
  EXPECT_EQ(keyed_by("UPPER(__table_name__)", {"a.t", "b.t"}), "warning key_collision a.t");
  EXPECT_EQ(keyed_by("UUID()", {"a.t", "b.t"}), "");
  EXPECT_EQ(keyed_by("'x'", {"a.t", "b.t"}), "warning key_collision a.t");
  EXPECT_EQ(keyed_by("CONCAT(__schema_name__, '.', __table_name__)", {"a.bc", "ab.c"}), "");
  EXPECT_EQ(keyed_by("__schema_name__ || __table_name__", {"a.bc", "ab.c"}),
            "warning key_collision a.bc");

  Definitions partitions = counting({"a.t_1", "a.t_2"});
  for (schema::Definition& each : partitions) each.kind = schema::Kind::kPartition;
  EXPECT_EQ(Trial(merging(), partitions).summary(), "");
}

TEST(KeyCollision, TheCureNamesTheDatabaseWhereItMust) {
  EXPECT_EQ(cure_of(Trial(merging(), counting({"a.t_1", "b.t_2"}))),
            "  - source-table: '(a|b).t_\\d+'\n"
            "    projection: '\\*, __table_name__ AS src_table'\n"
            "    primary-keys: 'id, src_table'\n");
  EXPECT_EQ(cure_of(Trial(merging(), counting({"s1.t", "s2.t"}))),
            "  - source-table: 's\\d+.t'\n"
            "    projection: '\\*, __schema_name__ AS src_db, __table_name__ AS src_table'\n"
            "    primary-keys: 'id, src_db, src_table'\n");
  const Trial taken(merging(), {table("a.t_1", "id int!+; SRC_table int"),
                                table("a.t_2", "id int!+; SRC_table int")});
  EXPECT_TRUE(contains(cure_of(taken), "AS src_table_2"));
}

TEST(KeyCollision, TheHintIsReadyToPaste) {
  const Definitions tables = counting({"a.t_1", "a.t_2"});
  const auto pasted = [&](const std::string& yaml, std::string_view before) {
    const std::string hint = Trial(yaml, tables).finding("key_collision").hint;
    return hint.substr(hint.find(before) + before.size());
  };
  EXPECT_EQ(Trial(merging(pasted(merging(), "to the file, once: ")), tables).summary(), "");

  const std::string commented = merging(R"(
transform:
  - source-table: a.\.*
    projection: |
      id, -- the key
      '--' AS tag -- the last
    filter: |
      id > 0 -- real rows
      AND id < 9)");
  const std::string item = pasted(commented, "among the transforms, once: ");
  EXPECT_TRUE(contains(item, "'id, <text> AS tag, __table_name__ AS src_table'")) << item;
  EXPECT_TRUE(contains(item, "'id > 0 AND id < 9'")) << item;
  EXPECT_EQ(
      Trial(merging("transform:\n  " + replace_all(item, "<text>", "''x''")), tables).summary(),
      "");
  const Trial fixed(with_fixed_keys(commented, tables), tables);
  EXPECT_EQ(fixed.summary() + fixed.doubts(), "");
}

TEST(KeyCollision, TheCureTouchesNoOtherTable) {
  const Definitions tables = counting(
      {"s1.t_1", "s1.t_2", "s2.t_1", "s3.t_1", "s3.t_2", "s3.t_3", "s4.it's, $x", "s4.(y)"});
  const std::string yaml = R"(
transform:
  - {source-table: '\.*.\.*', projection: "*, 'it''s' AS tag", filter: n > 0}
route:
  - {source-table: 's1.\.*', sink-table: o.one}
  - {source-table: 's3.t_[12]', sink-table: o.three}
  - {source-table: 's4.\.*', sink-table: o.four})";
  for (const char* version : {"3.2", "3.3", "3.4", "3.5", "3.7"}) {
    const Trial cured(with_fixed_keys(yaml, tables, version), tables, version);
    // Old versions double the quote, and stop at a NULL in the filter.
    for (const Finding& finding : cured.findings()) {
      EXPECT_TRUE(finding.severity == Severity::kInfo || finding.code == "unlike_sql" ||
                  finding.code == "null_in_expression")
          << finding.message;
    }
    for (std::size_t number = 0; number < tables.size(); ++number) {
      const merge::Output& output = cured.job.output(number);
      const bool is_routed = cured.routed.status(number) == pipeline::Status::kRouted;
      EXPECT_EQ(output.columns.find("src_table") != nullptr, is_routed) << cured.tables.id(number);
      EXPECT_EQ(origin_text(*output.columns.find("tag")), "'it''s'");
      EXPECT_TRUE(output.rules.drops_rows);
    }
  }
}

TEST(KeyCollision, AllSinksHaveOneCure) {
  const Definitions tables = counting({"a.t_1", "a.t_2", "a.u_1", "a.u_2", "a.v_1", "a.v_2"});
  const std::string yaml = R"(route: [{source-table: 'a.(\w)_\d', sink-table: o.$1}])";
  const std::vector<Finding> findings = Trial(yaml, tables).findings();
  ASSERT_EQ(findings.size(), 3U);
  for (const Finding& finding : findings) EXPECT_EQ(finding.hint, findings.front().hint);
  EXPECT_EQ(with_fixed_keys(yaml, tables), yaml + R"(
transform:
  - source-table: a.(t_\d+|u_\d+|v_\d+)
    projection: \*, __table_name__ AS src_table
    primary-keys: id, src_table)");
}

TEST(KeyCollision, TheCureFitsAnyLayout) {
  const Definitions tables = counting({"a.t_1", "a.t_2", "b.other"});
  const std::string route = "route: [{source-table: 'a.\\.*', sink-table: o.t}]";
  for (const std::string& yaml :
       {"{" + route + "}", "transform:\n" + route, "transform: []\r\n" + route + "\r\n",
        "transform: # none\n" + route,
        "transform: [{source-table: b.other, filter: n > 0}]\n" + route,
        route + "\ntransform:\n- source-table: a.\\.*\n  filter: n > 0\n  primary-keys:\n"}) {
    const Trial cured(with_fixed_keys(yaml, tables), tables);
    EXPECT_EQ(cured.summary() + cured.doubts(), "") << yaml;
  }
}

TEST(KeyCollision, OnlyTheFileKeepsQuotedText) {
  const Definitions tables = counting({"a.t_1", "a.t_2", "b.other"});
  const std::string yaml = R"(route: [{source-table: 'a.\.*', sink-table: o.t}]
transform:
  - source-table: \.*.\.*
    projection: id, CONCAT('Zq9', '${SALT}') AS n
    table-options: a=Zq9
)";
  const Finding finding = Trial(yaml, tables).finding("key_collision");
  EXPECT_FALSE(contains(finding.hint + to_json(finding.details), "Zq9"));
  EXPECT_TRUE(contains(
      with_fixed_keys(yaml, tables, "3.7", Value::object().add("SALT", Value::of("x"))), R"(
  - source-table: a.t_\d+
    projection: id, CONCAT('Zq9', '${SALT}') AS n, __table_name__ AS src_table
    table-options: a=Zq9
    primary-keys: id, src_table
  - source-table: \.*.\.*
)"));
}

TEST(KeyCollision, ALookAlikeLeavesThePatternShort) {
  Definitions tables = counting({"s3.t_2024"});
  for (int number = 0; number < 200; ++number) {
    tables.push_back(table("s" + std::to_string(number / 20) + ".t_" + std::to_string(number % 20),
                           "id bigint!+"));
  }
  const std::string yaml = R"(route: [{source-table: 's\d.t_\d\d?', sink-table: o.t}])";
  EXPECT_TRUE(contains(cure_of(Trial(yaml, tables)), R"('s\d+.t_(?!2024$)\d+')"));
  const Trial cured(with_fixed_keys(yaml, tables), tables);
  EXPECT_EQ(cured.summary(), "");
  for (std::size_t number = 0; number < tables.size(); ++number) {
    EXPECT_EQ(cured.job.output(number).rules.matching.empty(),
              cured.tables.id(number) == "s3.t_2024");
  }
}

TEST(KeyCollision, ATableWithTwoSinksChangesBoth) {
  const Definitions tables = {table("a.t_1", "id int!+"), table("a.t_2", "id int!+"),
                              table("b.t_1", "id int!")};
  const std::string yaml = R"(route:
  - {source-table: 'a.\.*', sink-table: o.t}
  - {source-table: '\.*.t_1', sink-table: o.first})";
  EXPECT_EQ(Trial(with_fixed_keys(yaml, tables), tables).summary(), "");
}

// "lost", "unknown" or "sound", for a table that is keyed by `own` and gets `k` and `others`.
std::string verdict_on_key(std::vector<std::string> own, const std::string& k,
                           const std::string& others = "") {
  const Trial trial(
      "transform: [{source-table: a.t, primary-keys: 'k" + others + "', projection: \"*, " + k +
          " AS k\"}]",
      {table("a.t", "a bigint!; b int!; s varchar(9)!; t varchar(9)!; n int!+", std::move(own))});
  return trial.summary() == "warning key_collision a.t" ? "lost"
         : trial.doubts().ends_with("keys")             ? "unknown"
                                                        : "sound" + trial.summary();
}

TEST(KeyCollision, ATransformsKeyMustKeepTheTablesOwn) {
  for (const char* k : {"b", "'x'", "CAST(a AS INT)", "CAST(a AS DOUBLE)", "a / 2",
                        "a % CAST(9 AS BIGINT)", "a + b", "a * 0", "ABS(a)",
                        "SUBSTR(CAST(a AS VARCHAR), 1, 4)", "CONCAT(s, CAST(a AS VARCHAR))"}) {
    EXPECT_EQ(verdict_on_key({"a"}, k), "lost") << k;
  }
  for (const char* k : {"a", "n", "CAST(a AS VARCHAR)", "CAST(a AS DECIMAL(20, 0))", "a + 1000",
                        "a * -1", "COALESCE(a, 0)", "CONCAT(s, '_', CAST(a AS VARCHAR))",
                        "'x' || CAST(a AS VARCHAR)", "UUID()"}) {
    EXPECT_EQ(verdict_on_key({"a"}, k), "sound") << k;
  }
  EXPECT_EQ(verdict_on_key({"a"}, "SEAL(a)"), "unknown");
  EXPECT_EQ(verdict_on_key({"a"}, "a / 2", ", a"), "sound");
  EXPECT_EQ(verdict_on_key({"a", "b"}, "a"), "lost");
  EXPECT_EQ(verdict_on_key({"a", "b"}, "a * 1000 + b"), "unknown");
  EXPECT_EQ(verdict_on_key({"a", "b"}, "CONCAT(a, b)"), "lost");
  EXPECT_EQ(verdict_on_key({"a", "b"}, "CONCAT(a, '0', b)"), "lost");
  EXPECT_EQ(verdict_on_key({"a", "b", "s"}, "CONCAT_WS('-', a, s, b)"), "sound");
  EXPECT_EQ(verdict_on_key({"s", "t"}, "CONCAT(s, '-', t)"), "unknown");
  EXPECT_EQ(verdict_on_key({"s"}, "UPPER(s)"), "lost");
}

TEST(KeyCollision, ANameAndAValueNeedASeparator) {
  const auto keyed = [](const std::string& k) {
    return merging(R"(transform: [{source-table: 'a.\.*', primary-keys: k, projection: "*, )" + k +
                   " AS k\"}]");
  };
  const std::string joined = keyed("CONCAT(__table_name__, CAST(id AS VARCHAR))");
  const Definitions tables = counting({"a.t_1", "a.t_11"});
  EXPECT_EQ(Trial(joined, tables).summary(), "warning key_collision a.t_1");
  for (const auto& [yaml, own] :
       {std::pair(joined, counting({"a.t_1", "a.t_2", "a.t_10"})),
        {with_fixed_keys(joined, tables), tables},
        {keyed("CONCAT(__table_name__, '_', CAST(id AS VARCHAR))"), tables},
        {keyed("CONCAT(CAST(id AS VARCHAR), __table_name__)"), tables}}) {
    EXPECT_EQ(Trial(yaml, own).summary() + Trial(yaml, own).doubts(), "") << yaml;
  }
  EXPECT_EQ(Trial(keyed("CONCAT(SUBSTR(__table_name__, 1, 2), '_', CAST(id AS VARCHAR))"), tables)
                .doubts(),
            "keys");
}

TEST(KeyCollision, WhatOnlyValuesCanTellIsNotChecked) {
  using enum live::KeyResult;
  const auto keys = [](live::KeyResult result, bool was_prevented = false) {
    return std::array{live::KeyOutcome{
        .sink_table = "o.t", .result = result, .saw_rows = true, .was_prevented = was_prevented}};
  };
  const Trial natural(merging(), pair_of("n int", "n int"));
  EXPECT_EQ(natural.finding("not_checked").severity, Severity::kInfo);
  EXPECT_EQ(natural.doubts(keys(kDisjoint)), "");
  EXPECT_EQ(natural.summary(keys(kUndecided)), "warning not_checked a.t_1");
  EXPECT_EQ(natural.summary(keys(kUndecided, true)), "error not_checked a.t_1");
  const Definitions tables = counting({"a.t_1", "a.t_2"});
  EXPECT_EQ(Trial(merging(), tables).doubts(), "");
  EXPECT_EQ(Trial(with_fixed_keys(merging(), tables), tables).doubts(keys(kUndecided)), "");

  Definitions partitions = counting({"a.t_1_p", "a.t_2_p", "a.t_1", "a.t_2"});
  partitions[0].kind = partitions[1].kind = schema::Kind::kPartition;
  partitions[2].kind = partitions[3].kind = schema::Kind::kPartitionedTable;
  EXPECT_EQ(Trial(merging(), partitions).doubts(), "keys");
  partitions.pop_back();
  EXPECT_EQ(Trial(merging(), partitions).doubts(), "");
}

TEST(KeyCollision, PaimonAddsPartitionColumnsToTheKey) {
  const auto collides = [](const std::string& sink, const std::string& more,
                           const char* version = "3.7") {
    return contains(
        Trial(
            merging("sink: {" + sink + "}\n" +
                    R"(transform: [{source-table: 'a.\.*', projection: '\*, __table_name__ AS t')" +
                    more + "}]"),
            counting({"a.t_1", "a.t_2"}), version)
            .summary(),
        "key_collision");
  };
  EXPECT_FALSE(collides("type: paimon", ", partition-keys: t"));
  EXPECT_FALSE(collides("type: paimon", ", partition-keys: t", "3.2.1"));
  EXPECT_TRUE(collides("type: paimon", ", partition-keys: t", "3.2.0"));
  EXPECT_TRUE(collides("type: doris", ", partition-keys: t"));
  EXPECT_TRUE(collides("type: paimon", ", partition-keys: n"));
  EXPECT_FALSE(collides("type: paimon, partition.key: 'o.x:n;o.t:n,t'", ""));
  EXPECT_TRUE(collides("type: paimon, partition.key: 'o.T:t'", ""));
  EXPECT_TRUE(collides("type: paimon, partition.key: 'o.t:n'", ", partition-keys: t"));
}

TEST(SharedSinks, AValueStoredByTheFirstReleaseHasUnknownTransforms) {
  const Trial trial(
      parse_json(
          R"({"transform": [], "route": [{"source-table": "a.t_\\d", "sink-table": "o.t"}]})"),
      counting({"a.t_1", "a.t_2"}), "3.7");
  EXPECT_EQ(trial.summary(), "");
  EXPECT_FALSE(merge::merge_sink(contributions_of(trial.job, trial.routed.arrivals()[0])).columns);
  for (const inventory::RoutedTables* routed :
       {&trial.routed, static_cast<const inventory::RoutedTables*>(nullptr)}) {
    std::vector<Finding> found;
    checks::check_input_suffices(trial.rules, routed, append_to(found));
    EXPECT_EQ(std::ranges::count(found, Code("incomplete_pipeline"), &Finding::code), 1);
  }
}

}  // namespace
}  // namespace route_router::merge_tests
