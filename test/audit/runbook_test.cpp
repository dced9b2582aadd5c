// Loads, their job and their scripts. The suites in test/audit/migration run them.
#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "audit/migration/load_job.h"
#include "audit/migration/scripts.h"
#include "audit/migration_support.h"
#include "base/yaml/scalar.h"
#include "tables/patterns/literal.h"

namespace route_router {
namespace {

// "o.y<a,b o.z<c -o.x": each load with its sources, and then the leftovers.
std::string work_of(const MigrationCase& given) {
  Migrator migrator;
  const migration::Plan& plan = migrator.plan(given);
  std::vector<std::string> items;
  for (std::size_t load = 0; load < plan.loads().size(); ++load) {
    std::vector<std::string> names;
    for (const std::uint32_t table : plan.sources_of_load(load)) {
      names.emplace_back(plan.change().after.tables.id(table).substr(3));
    }
    items.push_back(std::string(plan.loads()[load].sink) + "<" + join(names, ","));
  }
  for (const migration::Leftover& table : plan.leftovers()) {
    items.push_back((table.is_doubtful ? "?" : "-") + std::string(table.sink));
  }
  return join(items, " ");
}

TEST(Loads, EachDestinationIsLoadedOnceFromAllItsSources) {
  EXPECT_EQ(work_of({routes("a>o.x b>o.y c>o.z"), routes("a>o.z b>o.z c>o.z")}),
            "o.z<a,b,c -o.x -o.y");
  EXPECT_EQ(work_of({routes("a>o.x b>o.x"), routes("a>o.y b>o.x")}), "o.y<a o.x<b");
  EXPECT_EQ(work_of({routes("a>o.x"), routes("a>o.y")}), "");
  EXPECT_EQ(work_of({routes("a>o.w a>o.x"), routes("a>o.y")}), "-o.x");
}

TEST(Loads, ATableThatMayBeInUseIsNotRetired) {
  EXPECT_EQ(work_of({routes("a>o.X"), routes("a>o.x")}), "o.x<a ?o.X");
  EXPECT_EQ(work_of({routes("a>o.x b>o.x"), routes("a>o.y b>o.$1")}), "o.y<a");
}

TEST(Loads, RowsOfATableThatIsNoLongerReadStay) {
  const std::string rules = routes("a>o.x b>o.x", "source: {tables: 'db.[ab]'}");
  const MigrationCase given = {rules, replace_all(rules, "db.[ab]", "db.a")};
  EXPECT_EQ(work_of(given), "");
  EXPECT_EQ(Migrator().plan(given).frozen_sinks().size(), 1);
  EXPECT_EQ(work_of({routes("a>o.x b>o.x b>o.y"), routes("a>o.x b>o.y")}), "o.x<a");
}

TEST(Loads, AChangedTransformIsAReload) {
  const auto with = [](const char* moves, const char* keys) {
    return routes(moves, fmt::format("transform: [{{source-table: db.a, {}}}]", keys));
  };
  const std::string before = with("a>o.x b>o.x c>o.y", "projection: '*', primary-keys: id");
  const auto restores = [&](const char* keys) {
    const MigrationCase given = {before, with("a>o.x b>o.x c>o.y", keys)};
    EXPECT_EQ(work_of(given), "o.x<a,b") << keys;
    return migration::can_restore(Migrator().plan(given).restore());
  };
  EXPECT_FALSE(restores("projection: '*', primary-keys: 'id, k'"));
  EXPECT_FALSE(restores("projection: '*, 1 AS n', primary-keys: id"));
  EXPECT_FALSE(restores("projection: '*', primary-keys: id, partition-keys: day"));
  EXPECT_TRUE(restores("projection: '*', primary-keys: id, filter: id > 5"));
  EXPECT_EQ(work_of({before, with("a>o.x b>o.x c>o.y", "projection: ' * ', primary-keys: id")}),
            "");
  // A rename would keep the old key.
  EXPECT_EQ(work_of({routes("a>o.x"), with("a>o.y", "projection: '*', primary-keys: k")}),
            "o.y<a -o.x");
}

TEST(Scripts, AreInTheSinksDialect) {
  const auto apply = [](const std::string& type) {
    Migrator migrator;
    const std::string sink = "sink: {type: " + type + "}";
    const migration::Plan& plan =
        migrator.plan({routes("a>o.x b>o.y", sink), routes("a>o.y b>o.y", sink)});
    const std::string script = migration::Scripts(plan, std::nullopt).apply();
    return replace_all(script.substr(script.find('\n') + 1), plan.tag(), "TAG");
  };
  const std::string probes =
      "DESCRIBE `o`.`y`;\nDESCRIBE `o`.`route_load_1_y`;\nDESCRIBE `o`.`x`;\n";
  EXPECT_TRUE(apply("doris").starts_with(probes));
  EXPECT_TRUE(contains(apply("doris"),
                       "ALTER TABLE `o`.`y` RENAME `route_replaced_1_y_TAG`;\n"
                       "ALTER TABLE `o`.`route_load_1_y` RENAME `y`;\n"
                       "ALTER TABLE `o`.`x` RENAME `route_retired_1_x_TAG`;"));
  EXPECT_EQ(apply("starrocks"), apply("doris"));
  EXPECT_EQ(apply("paimon"), probes +
                                 "ALTER TABLE `o`.`y` RENAME TO `o`.`route_replaced_1_y_TAG`;\n"
                                 "ALTER TABLE `o`.`route_load_1_y` RENAME TO `o`.`y`;\n"
                                 "ALTER TABLE `o`.`x` RENAME TO `o`.`route_retired_1_x_TAG`;");
  EXPECT_EQ(apply("kafka"), "");
  EXPECT_EQ(apply("iceberg"), "");
}

TEST(Scripts, AskForRowsOnlyWhereTheLoadMustHaveSome) {
  const auto tests = [](const std::string& before, const std::string& after) {
    Migrator migrator;
    const std::string script = migration::Scripts(migrator.plan({before, after}), {}).apply();
    std::string found;
    for (const std::string_view line : split(script, '\n')) {
      if (line.starts_with("DO ")) found += replace_all(line.substr(14), "SELECT FROM \"o\".", "");
    }
    return found;
  };
  const std::string both = routes("a>o.x b>o.x");
  EXPECT_EQ(tests(both, routes("a>o.x b>o.y")),
            R"(EXISTS ("x") AND NOT EXISTS ("route_load_1_y") AND NOT EXISTS ("route_load_2_x"))");
  const auto with = [](const char* keys) {
    return routes("a>o.x b>o.x", fmt::format("transform: [{{source-table: db.a, {}}}]", keys));
  };
  EXPECT_EQ(tests(both, with("projection: '*', primary-keys: k")),
            R"(EXISTS ("x") AND NOT EXISTS ("route_load_1_x"))");
  EXPECT_EQ(tests(both, with("filter: id > 5")), "");
  EXPECT_EQ(tests(both, routes("a>o.y", "source: {tables: db.a}")), "");
}

TEST(Scripts, DropNothingWhileSomeRowsHaveNowhereToGo) {
  const auto drops = [](const char* moves) {
    Migrator migrator;
    const std::string sink = "sink: {type: doris}";
    return migration::Scripts(migrator.plan({routes("a>o.x b>o.x", sink), routes(moves, sink)}), {})
        .drops()
        .size();
  };
  EXPECT_EQ(drops("a>o.y b>o.z"), 1);
  EXPECT_EQ(drops("a>o.y b>o!.z"), 0);
}

TEST(LoadJob, OptionsThatNameTheSinkAreRestatedForTheSpareTables) {
  const auto restated = [](const std::string& options) {
    Migrator migrator;
    const std::string sink = "sink:\n  type: " + replace_all(options, "\n", "\n  ");
    const migration::LoadJob load =
        migration::plan_load_jobs(
            migrator.plan({routes("a>o.x b>o.y c>o.x", sink), routes("a>o.y b>o.y c>o.z", sink)}))
            .at(0);
    std::string text = load.sink.unknown.empty() ? "" : "unknown";
    for (const auto& [key, value] : load.sink.values) text += fmt::format("{}: {}\n", key, value);
    return text;
  };
  EXPECT_EQ(restated("paimon\npartition.key: o.yy:a;o.y:day,region;o.x:b;o.z:c"),
            "partition.key: o.route_load_1_y:day,region;o.route_load_2_z:c\n");
  EXPECT_EQ(restated("paimon\npartition.key: o.x:a; o.y:day"), "");
  EXPECT_EQ(restated("paimon\npartition.key: ${KEYS}"), "unknown");
  EXPECT_EQ(restated("iceberg\ncatalog.properties.type: hive\npartition.key: o.x:a; o.y:day(t)"),
            "partition.key: o.route_load_1_y:day(t)\n");
  EXPECT_EQ(restated("iceberg\npartition.key: o.y:day"), "");  // it is loaded in place
  const auto doris = [&](const char* options) {
    const std::string_view prefix = "table.create.auto-partition.properties.";
    return replace_all(restated("doris\n" + replace_all(options, "@", prefix)), prefix, "@");
  };
  EXPECT_EQ(doris("@o.y.partition-key: day\n@o.x.partition-unit: year\n@include: o.y"),
            "@include: o.route_load_1_y\n@o.route_load_1_y.partition-key: day\n");
  EXPECT_EQ(doris("@default-partition-key: day\n@include: o.\\.*"), "");
  EXPECT_EQ(doris("@exclude: o.z"), "@exclude: o.route_load_2_z\n");
  EXPECT_EQ(doris("@exclude: o.r\\.*"), "@exclude: no.table\n");
}

TEST(Runbook, PaimonTakesThreePartsUntil32) {
  const auto sink_errors = [](const char* version) {
    Auditor auditor;
    const audit::Job job = {auditor.pipeline(routes("a>c.o.x", "sink: {type: paimon}"), version),
                            auditor.tables({"db.a"})};
    return std::ranges::count(audit::run({&job, 1}, {}).findings, Code("sink_name"),
                              &ListedFinding::code);
  };
  EXPECT_EQ(sink_errors("3.1"), 0);
  EXPECT_EQ(sink_errors("3.2.0"), 1);
  Migrator migrator;
  const migration::Plan& plan = migrator.plan({.before = routes("a>c.o.x", "sink: {type: paimon}"),
                                               .after = routes("a>c.o.y", "sink: {type: paimon}"),
                                               .version = "3.1"});
  EXPECT_EQ(plan.statement(plan.steps().front()), "ALTER TABLE `o`.`x` RENAME TO `o`.`y`;");
}

TEST(Runbook, ATableThatTheJobNeverWroteIsNotDropped) {
  const std::string text = Migrator().runbook({routes("a>o.x"), routes("a>o.y"), {"o.x", "o.y"}});
  EXPECT_TRUE(contains(text, R"(RENAME TO "route_replaced_1_y_)"));
  EXPECT_FALSE(contains(text, R"(DROP TABLE IF EXISTS "o"."route_replaced_1_y_)"));
  EXPECT_TRUE(contains(text, R"(DROP TABLE IF EXISTS "o"."route_retired_1_x_)"));
}

TEST(Runbook, AStatementKeepsEveryCharacter) {
  const std::string report = Migrator().report({routes("a>o.x"), routes(R"(a>"o.a\u00A0b")")});
  EXPECT_TRUE(contains(report, "RENAME TO \"a\u00A0b\";"));
  EXPECT_TRUE(contains(report, "does not show"));
  EXPECT_TRUE(contains(Migrator().report({routes("a>o.x"), routes(R"(a>"o.a\rb")")}),
                       R"(RENAME TO U&"a\000Db";)"));
}

TEST(Runbook, ShardsAreFolded) {
  std::vector<std::string> ids;
  for (int database = 0; database < 4; ++database) {
    for (int table = 0; table < 64; ++table) {
      ids.push_back("db_" + std::to_string(database) + ".t_" + std::to_string(table));
    }
  }
  Migrator migrator;
  const migration::Plan& plan =
      migrator.plan({.before = "route: []",
                     .after = R"(route: [{source-table: \.+, sink-table: o.t}])",
                     .tables = {ids.begin(), ids.end()}});
  EXPECT_EQ(migration::TableLister(plan.change().after).tables_value(plan.sources_of_load(0)),
            "db_[0-3].t_([0-9]|[1-5][0-9]|6[0-3])");
}

// The load's own settings, read back as a pipeline, send just its sources to just its table.
TEST(Runbook, TheSettingsSelectJustTheSources) {
  const std::vector<std::string> names = {
      "t",  "T",   "t1",   "t01", "t10",  "t11", "t_2",  "t2x", "a,b", "a b",  "a|b",  "a+",
      "(a", "a\\", "it's", "#a",  "订单", "a$1", "${a}", "db",  "7",   "a: b", "a\nb", "x_t"};
  const std::vector<std::pair<std::string, std::string>> sources = {
      {"type: mysql", ""},
      {"type: mysql\n  scan.binlog.newly-added-table.enabled: true", ""},
      {"type: postgres", "shop."},
      {"type: sqlserver", "shop."}};
  std::mt19937 random(14);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases in every run
  for (const char* version : {"3.0", "3.2", "3.3", "3.4", "3.6", "3.7"}) {
    for (const auto& [source, prefix] : sources) {
      std::vector<std::string> ids;
      for (const std::string& name : names) {
        for (const char* database : {"db.", "db1.", "db2.", "db_x."}) {
          if (random() % 4 > 0) ids.push_back(std::string(prefix).append(database).append(name));
        }
      }
      Auditor auditor;
      const inventory::Inventory& tables = *auditor.tables({ids.begin(), ids.end()});
      const auto route = [&](const std::string& yaml) {
        return inventory::RoutedTables(tables, auditor.pipeline(yaml, version).rules,
                                       routing::Mode::kAllMatch);
      };
      const std::string block = "source:\n  " + source + "\n";
      const std::string all = prefix.empty() ? "" : "  tables: shop.[^x]+\\.*.[\\s\\S]+\n";
      const inventory::RoutedTables routed = route(block + all);
      std::vector<std::uint32_t> chosen;
      for (std::uint32_t table = 0; table < tables.size(); ++table) {
        if (random() % 2 == 0) chosen.push_back(table);
      }
      const std::string value = migration::TableLister(routed).tables_value(chosen);
      const inventory::RoutedTables again = route(block + "  tables: " + yaml::spell(value));
      std::vector<std::uint32_t> selected;
      for (std::uint32_t table = 0; table < tables.size(); ++table) {
        if (again.status(table) != pipeline::Status::kExcluded) selected.push_back(table);
      }
      EXPECT_TRUE(again.rules.is_readable());
      EXPECT_EQ(selected, chosen) << version << " " << source << ": " << value;
    }
  }
}

// Its settings, read back as a pipeline, send each source to its spare tables.
TEST(LoadJob, OneJobFillsAllSpareTablesOnEveryVersion) {
  const std::vector<std::string> names = {"t",   "T",   "t1",  "t01", "t10",  "t11", "t_2",
                                          "t2x", "a,b", "a b", "a|b", "订单", "db",  "a$1"};
  std::mt19937 random(23);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases in every run
  for (const char* version : {"3.0", "3.1", "3.3", "3.5", "3.6", "3.7"}) {
    std::vector<std::string> ids;
    std::string rules = "route:\n";
    for (const std::string& name : names) {
      ids.push_back("db." + name);
      rules += fmt::format("  - {{source-table: '(?-i)db.(?-i){}$', sink-table: o.s{}}}\n",
                           patterns::literal_name(name), random() % 4);
    }
    Migrator migrator;
    const migration::Plan& plan = migrator.plan({.before = "route: []",
                                                 .after = rules,
                                                 .version = version,
                                                 .tables = {ids.begin(), ids.end()}});
    const std::vector<migration::LoadJob> jobs = migration::plan_load_jobs(plan);
    ASSERT_EQ(jobs.size(), 1) << version;
    Auditor auditor;
    const inventory::RoutedTables& after = plan.change().after;
    const inventory::RoutedTables load(
        after.tables, auditor.pipeline(write_settings(jobs.front()), version).rules, after.mode);
    for (std::size_t table = 0; table < load.size(); ++table) {
      ASSERT_EQ(load.deliveries(table).size(), 1) << version << after.tables.id(table);
      const std::string_view spare = load.sink(load.deliveries(table).front().sink);
      EXPECT_TRUE(spare.starts_with("o.route_load_"));
      EXPECT_TRUE(spare.ends_with(after.sink(after.deliveries(table).front().sink).substr(2)));
    }
  }
}

// `count` renames, of one family or of as many.
std::string renames_shown(int count, bool are_alike, bool in_runbook) {
  std::vector<std::string> ids;
  ids.reserve(count);
  for (int table = 0; table < count; ++table) {
    ids.push_back(are_alike ? fmt::format("db.t{}", table) : "db." + std::string(table + 1, 't'));
  }
  const std::string rule = R"(- {source-table: db.\.*, sink-table: o.a_<>, replace-symbol: <>})";
  const MigrationCase given = {
      .before = rule, .after = replace_all(rule, "a_<", "b_<"), .tables = {ids.begin(), ids.end()}};
  const std::string text = in_runbook ? Migrator().runbook(given) : Migrator().report(given);
  const std::string_view statement = R"(ALTER TABLE "o"."a_)";
  return fmt::format("{}{}",
                     (text.size() - replace_all(text, statement, "").size()) / statement.size(),
                     contains(text, "BEGIN;") ? " to run" : "");
}

TEST(Runbook, ShowsAScriptWholeOrOneStatementForEachFamily) {
  EXPECT_EQ(renames_shown(25, true, false), "25 to run");
  EXPECT_EQ(renames_shown(26, true, false), "1");
  EXPECT_EQ(renames_shown(26, true, true), "1");
  EXPECT_EQ(renames_shown(30, false, false), "25");
  EXPECT_EQ(renames_shown(30, false, true), "30 to run");
}

}  // namespace
}  // namespace route_router
