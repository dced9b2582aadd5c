// Transforms: their expressions, which rules count on each version, and the findings on them.
#include <gtest/gtest.h>

#include "audit/merge_support.h"
#include "support.h"

namespace route_router::merge_tests {
namespace {

// Each rule is the inside of a flow mapping, and matches db.t unless it has a source-table.
std::string transforms(std::initializer_list<std::string_view> rules) {
  std::string yaml = "transform:\n";
  for (const std::string_view rule : rules) {
    yaml.append(contains(rule, "source-table") ? "  - {" : "  - {source-table: db.t, ")
        .append(rule)
        .append("}\n");
  }
  return yaml;
}

Definitions one_table() { return {table("db.t", "id bigint!; n int; paid tinyint(1); note text")}; }

std::string on_one_table(std::string_view version, std::initializer_list<std::string_view> rules) {
  return Trial(transforms(rules), one_table(), version).summary();
}

TEST(TransformRules, WhichCountDependsOnTheVersion) {
  const std::string yaml =
      transforms({"filter: n = 1, primary-keys: id", "filter: n = 2, primary-keys: n"});
  const auto applied = [&](std::string_view version) {
    const Trial trial(yaml, one_table(), version);
    const merge::Output& output = trial.job.output(0);
    return to_json(Value::of(output.rules.for_rows)) + to_json(Value::of(output.key));
  };
  const auto expected = [](const std::vector<int>& rows, const char* key) {
    return to_json(Value::of(rows)) + to_json(Value::of(std::vector{key}));
  };
  EXPECT_EQ(applied("3.0"), expected({}, "id"));
  EXPECT_EQ(applied("3.2.0"), expected({0, 1}, "id"));
  EXPECT_EQ(applied("3.4"), expected({0, 1}, "n"));
  EXPECT_EQ(applied("3.5"), expected({0, 1}, "id"));
  EXPECT_EQ(applied("3.6"), expected({0}, "id"));
}

TEST(TransformRules, OthersColumnsConflictOrAreUnitedOrIgnored) {
  const std::initializer_list<std::string_view> filtered = {"projection: id, filter: n = 1",
                                                            "projection: 'id, n', filter: n = 2"};
  EXPECT_EQ(on_one_table("3.3", filtered), "");
  EXPECT_EQ(on_one_table("3.4", filtered), "error invalid_transform db.t");
  EXPECT_EQ(on_one_table("3.5", filtered), "error invalid_transform db.t");
  EXPECT_EQ(on_one_table("3.6", filtered), "warning shadowed_transform");
  const std::initializer_list<std::string_view> unreached = {
      "projection: id", R"(source-table: 'db.\.*', projection: gone)"};
  EXPECT_EQ(on_one_table("3.3", unreached),
            "error missing_column db.t; warning shadowed_transform");
  EXPECT_EQ(on_one_table("3.5", unreached), "warning shadowed_transform");
  // Names alone show this one.
  const std::string yaml =
      transforms({R"(projection: '\*, __table_name__ AS t', filter: n = 1)", "filter: n = 2"});
  EXPECT_EQ(Trial(yaml, {{"db.t"}}, "3.4").summary(), "error invalid_transform db.t");
}

TEST(TransformFindings, ThatNeedNoTables) {
  const auto lint = [](std::string_view rule, std::string_view version = "3.7") {
    return Trial(transforms({rule}), {}, version).summary();
  };
  EXPECT_EQ(lint("source-table: 'db.t_.*'"), "error invalid_transform");
  EXPECT_EQ(lint(R"(source-table: 'db\.*')"), "warning loose_separator");
  EXPECT_EQ(lint("projection: 'UPPER(a)'"), "error invalid_transform");
  EXPECT_EQ(lint("projection: 'a AS __table_name__'"), "error invalid_transform");
  EXPECT_EQ(lint("projection: a, converter-after-transform: soft_delete"),
            "error invalid_transform");
  EXPECT_EQ(lint("projection: '__database_name__ AS d'"), "error missing_column");
  EXPECT_EQ(lint("projection: '__data_event_type__ AS d'", "3.1"), "error missing_column");
  EXPECT_EQ(lint("projection: 'id AS k', primary-keys: id"), "error missing_column");
  EXPECT_EQ(lint("primary-keys: '`id`'"), "error missing_column");
  EXPECT_EQ(lint("primary-keys: id", "3.2.0"), "warning ignored_setting");
  EXPECT_EQ(lint("projection: '${COLUMNS}'"), "warning placeholder");
  EXPECT_EQ(lint(R"(projection: '\*, op_ts AS seen', primary-keys: 'id,', filter: a > 1)"), "");

  const Finding slip = Trial(transforms({"projection: a", "source-table: 'db.t_.*'"}), {})
                           .finding("invalid_transform");
  EXPECT_EQ(slip.rule, std::nullopt);
  EXPECT_EQ(slip.line, 3);
  EXPECT_EQ(
      slip.fix,
      (std::vector<Edit>{{{"transform", 1, "source-table"}, Edit::Kind::kSet, R"(db.t_\.*)"}}));
}

TEST(TransformFindings, OnColumns) {
  EXPECT_EQ(on_one_table("3.7", {"projection: 'id, Note'"}), "error missing_column db.t");
  EXPECT_EQ(on_one_table("3.7", {"projection: n"}), "error missing_column db.t");
  EXPECT_EQ(on_one_table("3.7", {"projection: id, filter: n > 1"}), "");
  EXPECT_EQ(on_one_table("3.3", {"projection: 'id, n AS m', filter: m > 1"}), "");
  EXPECT_EQ(on_one_table("3.3", {"projection: 'id, n AS m', filter: n = 1", "filter: m > 1"}),
            "error missing_column db.t");
  EXPECT_EQ(on_one_table("3.4", {"projection: 'id, n AS m', filter: m > 1"}), "");
  EXPECT_EQ(on_one_table("3.7", {R"(projection: '\*, __table_name__ AS t', primary-keys: t)"}),
            "warning key_collision db.t");
  EXPECT_EQ(
      on_one_table("3.7", {R"(projection: '\*, __namespace_name__ AS d', primary-keys: 'id, d')"}),
      "warning merge_key db.t");
}

TEST(TransformFindings, OnComparisons) {
  for (const char* filter :
       {"id = 1", "1 <> id", "paid = 0", "note = 5", "n = ''1''", "n = id", "id % 2 = 0"}) {
    EXPECT_EQ(on_one_table("3.7", {"filter: '" + std::string(filter) + "'"}),
              "warning filter_type db.t")
        << filter;
  }
  for (const char* filter : {"id = CAST(1 AS BIGINT)", "id = 3000000000", "id < 2", "n = -1",
                             "n IN (1, 2)", "paid = TRUE", "note <> ''x''", "f(id) = 1"}) {
    EXPECT_EQ(on_one_table("3.7", {"filter: '" + std::string(filter) + "'"}), "") << filter;
  }
  EXPECT_EQ(on_one_table("3.7", {"filter: 'id IN (1, 2)'"}), "error invalid_transform db.t");
  EXPECT_EQ(Trial(transforms({"filter: id = 1"}), one_table()).finding("filter_type").hint,
            "Write CAST(1 AS BIGINT) for 1.");
  const Trial kept("source: {type: mysql, treat-tinyint1-as-boolean.enabled: false}\n" +
                       transforms({"filter: paid = CAST(0 AS TINYINT)"}),
                   one_table());
  EXPECT_EQ(kept.summary(), "");
}

TEST(TransformFindings, OnOrderAndNull) {
  const auto filter = [](const std::string& text) {
    return Trial(transforms({"filter: \"" + text + "\""}),
                 {table("db.t", "id bigint!; made datetime; note text")})
        .summary();
  };
  for (const char* text : {"made > '2024-01-01 00:00:00'", "'5' <= id", "note < 5"}) {
    EXPECT_EQ(filter(text), "error invalid_transform db.t") << text;
  }
  for (const char* text :
       {"made > TO_TIMESTAMP('2024-01-01 00:00:00')", "note >= 'a'", "id > 0.5"}) {
    EXPECT_EQ(filter(text), "") << text;
  }
  EXPECT_EQ(filter("note = NULL"), "warning filter_type");
  EXPECT_EQ(filter("NULL <> note"), "warning filter_type");
  EXPECT_TRUE(contains(
      Trial(transforms({"filter: id = 1"}), one_table(), "3.1").finding("filter_type").hint,
      "has no CAST"));
}

TEST(TransformFindings, OnFunctions) {
  const auto lint = [](const std::string& call, std::string_view version,
                       const std::string& rest = "pipeline: {parallelism: 1}") {
    return Trial(transforms({"projection: \"" + call + " AS x\""}) + rest, {}, version).summary();
  };
  for (const char* call :
       {"MD5(a)", "DATE(a)", "CAST(a AS DATE)", "CAST(a AS SIGNED)", "f(f(a))"}) {
    EXPECT_EQ(lint(call, "3.7"), "error invalid_transform") << call;
  }
  for (const auto& [call, lacks, has] : {std::tuple("ifnull(a, 0)", "3.6", "3.7"),
                                         std::tuple("CAST(a AS DECIMAL(9, 2))", "3.1", "3.2"),
                                         std::tuple("TIMESTAMPDIFF(DAY, a, b)", "3.2", "3.3")}) {
    EXPECT_EQ(lint(call, lacks), "error invalid_transform") << call;
    EXPECT_EQ(lint(call, has), "") << call;
  }
  EXPECT_EQ(lint("IF(a IS NULL AND b NOT IN (1) OR c LIKE '^x', d * -2 + 1, ABS(e))", "3.1"), "");
  EXPECT_EQ(
      lint("MD5(a)", "3.7", "pipeline: {user-defined-function: [{name: md5, classpath: a.B}]}"),
      "");
  EXPECT_EQ(lint("chat(a)", "3.5", "pipeline: {model: [{model-name: CHAT, class-name: B}]}"), "");
  EXPECT_EQ(lint("MD5(a)", "3.7", ""), "");
  EXPECT_EQ(lint("MD5(a)", "3.7", "source: {type: mysql}\nsink: {type: hologres}"), "");
}

TEST(TransformFindings, APatternPastItsBudgetIsAFindingOnThatTable) {
  const std::string slow = "db." + times("a", 60) + "c";
  const Trial trial(
      transforms({R"(source-table: 'db.(a|aa|a?)+(?=b)\1', projection: id)", "projection: gone"}),
      {table("db.t", "id int!", {}), table(slow, "id int!")});
  EXPECT_EQ(trial.summary(), "error invalid_transform " + slow + "; error missing_column db.t");
}

TEST(TransformFindings, OnUse) {
  const Trial of_sink(transforms({"source-table: o.all, projection: id"}) +
                          "route: [{source-table: db.t, sink-table: o.all}]",
                      one_table());
  EXPECT_EQ(of_sink.summary(), "warning unused_transform");
  EXPECT_TRUE(contains(of_sink.finding("unused_transform").hint, "matches a sink"));
  EXPECT_EQ(on_one_table("3.6", {"source-table: DB.T, projection: id"}), "");
  EXPECT_EQ(on_one_table("3.5", {"primary-keys: id", "projection: id"}), "");
  EXPECT_EQ(on_one_table("3.6", {"primary-keys: id", "projection: id"}),
            "warning shadowed_transform");
  EXPECT_EQ(on_one_table("3.4", {"primary-keys: n", "primary-keys: id"}),
            "warning shadowed_transform");
}

TEST(TransformFindings, WhatIsNotUnderstoodIsListed) {
  const Trial trial(transforms({"projection: 'TB.gone', primary-keys: x"}), one_table());
  EXPECT_EQ(trial.summary(), "");
  EXPECT_EQ(trial.doubts(), "expression");
  EXPECT_TRUE(
      trial.finding("not_checked")
          .message.starts_with("the projection of transform 1 is not understood after \"TB\""));
}

TEST(TransformFindings, NoneRepeatsAQuotedText) {
  for (const char* rule :
       {R"(filter: "id = 'Zq9'")", R"(filter: "id > 'Zq9'")", R"y(filter: "id IN ('Zq9', 'b')")y",
        R"y(filter: "NULL = CONCAT('Zq9', 'b')")y", R"(filter: "id = 1 'Zq9'")",
        R"(projection: "id, CAST(id AS 'Zq9') AS n")"}) {
    const std::vector<Finding> findings = Trial(transforms({rule}), one_table()).findings();
    EXPECT_FALSE(findings.empty()) << rule;
    for (const Finding& finding : findings) {
      const std::string said = finding.message + finding.hint + to_json(finding.details);
      EXPECT_FALSE(contains(ascii_lower(said), "zq9")) << said;
    }
  }
}

TEST(TransformFindings, OnNullAndOnWhatIsUnlikeSql) {
  EXPECT_EQ(on_one_table("3.7", {"projection: 'id, UPPER(note) AS u'"}),
            "warning null_in_expression db.t");
  EXPECT_EQ(on_one_table("3.7", {"filter: n IS NOT NULL AND n + 1 > 2"}), "");
  // A computed column is nullable in its type alone.
  EXPECT_EQ(on_one_table("3.5", {"projection: 'id, id + 1 AS m', filter: m * 2 > 3"}), "");
  EXPECT_EQ(on_one_table("3.6", {"filter: id > 1 AND (n > 1 OR n < 0)"}), "warning unlike_sql");
  const Finding finding = Trial(transforms({"filter: id > 1 AND n + 1 > 2"}), one_table())
                              .finding("null_in_expression");
  EXPECT_EQ(finding.details.find("part")->text, "n + 1");
  EXPECT_EQ(finding.details.find("column")->text, "n");
}

TEST(TransformFindings, AUsersFunctionIsNotChecked) {
  const Trial trial(transforms({"projection: 'id, mask(note) + 1 AS m'"}) +
                        "pipeline: {user-defined-function: [{name: mask, classpath: a.B}]}",
                    one_table());
  EXPECT_EQ(trial.summary(), "");
  EXPECT_EQ(trial.doubts(), "function");
  EXPECT_FALSE(trial.job.output(0).columns.find("m")->type.is_known());
}

TEST(TransformFindings, ANameThatJavaRefusesStopsOneVersion) {
  const auto summary = [](std::string_view rule, std::string_view version) {
    return Trial(transforms({rule}), {table("db.t", "id bigint!; class int")}, version).summary();
  };
  EXPECT_EQ(summary(R"(projection: '\*')", "3.2"), "");
  EXPECT_EQ(summary(R"(projection: '\*')", "3.3"), "error invalid_transform db.t");
  EXPECT_EQ(summary("filter: id > 1", "3.3"), "error invalid_transform db.t");
  EXPECT_EQ(summary("projection: id", "3.3"), "");
  EXPECT_EQ(summary(R"(projection: '\*')", "3.4"), "");
}

TEST(TransformFindings, RowsGoStaleOutsideAFilter) {
  const auto count = [](std::string_view version, std::initializer_list<std::string_view> rules) {
    return std::ranges::count(Trial(transforms(rules), one_table(), version).findings(),
                              Code("stale_rows"), &Finding::code);
  };
  EXPECT_EQ(count("3.5", {"filter: n > 1"}), 1);
  EXPECT_EQ(count("3.6", {"filter: n > 1"}), 0);
  EXPECT_EQ(count("3.5", {"filter: id > 1 AND op_ts > 0"}), 0);
  EXPECT_EQ(count("3.5", {"filter: n > 1", R"(projection: '\*')"}), 0);
}

TEST(TransformFindings, DecimalsFollowThePrecisionMode) {
  const auto type = [](const std::string& settings) {
    const Trial trial(transforms({"projection: 'id, cost * cost AS x'"}) + settings,
                      {table("db.t", "id bigint!; cost decimal(12,2)!")});
    return name_of(trial.job.output(0).columns.find("x")->type);
  };
  EXPECT_EQ(type(""), "DECIMAL(19, 4)");
  EXPECT_EQ(type("pipeline: {transform.decimal.precision.mode: UP_TO_38}"), "DECIMAL(24, 4)");
}

TEST(TransformFindings, AnUpgradeChangesResults) {
  const auto changes = [](std::string_view rule, std::string_view from, std::string_view to) {
    const std::string yaml = transforms({rule});
    std::string found;
    Trial(yaml, one_table(), to)
        .report_changes_from(Trial(yaml, one_table(), from), [&](const Finding& finding) {
          found += finding.details.find("changes")->items.at(0).text + " in " +
                   finding.details.find("part")->text;
        });
    return found;
  };
  EXPECT_EQ(changes("filter: paid AND (n > 1 OR n < 0)", "3.5", "3.7"),
            "rows in paid AND (n > 1 OR n < 0)");
  EXPECT_EQ(changes("filter: paid AND (n > 1 OR n < 0)", "3.5", "3.6"), "");
  EXPECT_EQ(changes("projection: 'id, (id + 1) * 2 AS m'", "3.6", "3.7"), "values in (id + 1) * 2");
  EXPECT_EQ(changes("filter: id = 1", "3.3", "3.7"), "");
}

TEST(TransformFindings, ChangesInAMigration) {
  const auto changes = [](const std::string& old_yaml, const std::string& yaml,
                          std::string_view old_version = "3.6") {
    std::string found;
    Trial(yaml, one_table(), "3.6")
        .report_changes_from(Trial(old_yaml, one_table(), old_version),
                             [&](const Finding& finding) {
                               for (const Value& change : finding.details.find("changes")->items)
                                 found += change.text + " ";
                             });
    return found;
  };
  const std::string two_filters = transforms({"filter: n = 1", "filter: n = 2"});
  EXPECT_EQ(changes(two_filters, two_filters, "3.5"), "rows ");
  EXPECT_EQ(changes(two_filters, transforms({"filter: n=2 or `n`=1"}), "3.5"), "");
  EXPECT_EQ(changes("route: []", transforms({"projection: 'n, id, paid, note', primary-keys: id"})),
            "");
  EXPECT_EQ(changes(transforms({"projection: 'id, n', primary-keys: n"}), "route: []"),
            "columns key ");
  EXPECT_EQ(
      changes(transforms({"projection: 'id, n'"}), transforms({"projection: 'id, n + 1 AS n'"})),
      "columns ");
}

}  // namespace
}  // namespace route_router::merge_tests
