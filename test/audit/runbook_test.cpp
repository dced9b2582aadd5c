// Loads, their commands, and what a report leaves out. test/audit/migration/runbook_test.sh runs
// them.
#include "audit/migration/runbook.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "audit/migration_support.h"
#include "base/yaml/scalar.h"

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

std::size_t occurrences(std::string_view text, std::string_view part) {
  return (text.size() - replace_all(text, part, "").size()) / part.size();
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

TEST(Runbook, SwapsAreInTheSinksDialect) {
  const auto swap = [](const std::string& type) {
    Migrator migrator;
    const std::string sink = "sink: {type: " + type + "}";
    const migration::Plan& plan =
        migrator.plan({routes("a>o.x b>o.y", sink), routes("a>o.y b>o.y", sink)});
    return migration::Runbook(plan).load(0).swap;
  };
  EXPECT_EQ(swap("doris"),
            "ALTER TABLE `o`.`y` REPLACE WITH TABLE `route_load_1_y` PROPERTIES('swap' = 'true');\n"
            "ALTER TABLE `o`.`route_load_1_y` RENAME `route_replaced_1_y`;");
  EXPECT_EQ(swap("starrocks"),
            "ALTER TABLE `o`.`y` SWAP WITH `route_load_1_y`;\n"
            "ALTER TABLE `o`.`route_load_1_y` RENAME `route_replaced_1_y`;");
  EXPECT_EQ(swap("paimon"),
            "ALTER TABLE `o`.`y` RENAME TO `o`.`route_replaced_1_y`;\n"
            "ALTER TABLE `o`.`route_load_1_y` RENAME TO `o`.`y`;");
  EXPECT_EQ(swap("oceanbase"),
            "RENAME TABLE `o`.`y` TO `o`.`route_replaced_1_y`;\n"
            "RENAME TABLE `o`.`route_load_1_y` TO `o`.`y`;");
  EXPECT_EQ(swap("kafka"), "");
  EXPECT_EQ(swap("iceberg"), "");
}

TEST(Runbook, NoUndoDropsATable) {
  for (const std::string type : {"''", "doris", "starrocks", "paimon", "oceanbase"}) {
    Migrator migrator;
    const std::string sink = "sink: {type: " + type + "}";
    const migration::Plan& plan =
        migrator.plan({routes("a>o.x b>o.y", sink), routes("a>o.y b>o.y a>p.z", sink)});
    ASSERT_EQ(plan.loads().size(), 2U);
    for (const std::size_t load : {0, 1}) {
      const std::string undo = migration::Runbook(plan).load(load).undo;
      EXPECT_TRUE(contains(undo, "RENAME") && !contains(undo, "DROP")) << undo;
    }
  }
}

TEST(Runbook, OptionsThatNameTheSinkAreRestatedForTheSpareTable) {
  const auto restated = [](const std::string& options) {
    Migrator migrator;
    const std::string sink = "sink:\n  type: " + replace_all(options, "\n", "\n  ");
    const migration::LoadCommands load =
        migration::Runbook(
            migrator.plan({routes("a>o.x b>o.y", sink), routes("a>o.y b>o.y", sink)}))
            .load(0);
    if (contains(load.notes.back(), "is not known here")) return std::string("unknown");
    const std::size_t start = load.settings.find("sink:\n");
    if (start == std::string::npos) return std::string();
    return load.settings.substr(start + 6, load.settings.find("route:") - start - 6);
  };
  EXPECT_EQ(restated("paimon\npartition.key: o.yy:a;o.y:day,region;o.x:b"),
            "  partition.key: o.route_load_1_y:day,region\n");
  EXPECT_EQ(restated("paimon\npartition.key: o.x:a; o.y:day"), "");
  EXPECT_EQ(restated("paimon\npartition.key: ${KEYS}"), "unknown");
  EXPECT_EQ(restated("iceberg\ncatalog.properties.type: hive\npartition.key: o.x:a; o.y:day(t)"),
            "  partition.key: o.route_load_1_y:day(t)\n");
  EXPECT_EQ(restated("iceberg\npartition.key: o.y:day"), "");  // it is loaded in place
  const auto doris = [&](const char* options) {
    const std::string_view prefix = "table.create.auto-partition.properties.";
    return replace_all(restated("doris\n" + replace_all(options, "@", prefix)), prefix, "@");
  };
  EXPECT_EQ(doris("@o.y.partition-key: day\n@o.x.partition-unit: year\n@include: o.y"),
            "  @include: \\.+.\\.+\n  @o.route_load_1_y.partition-key: day\n");
  EXPECT_EQ(doris("@default-partition-key: day\n@include: o.\\.*"), "");
  EXPECT_EQ(doris("@exclude: o.y"), "  @exclude: \\.+.\\.+\n");
  EXPECT_EQ(doris("@exclude: o.r\\.*"), "  @exclude: no.table\n");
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
  EXPECT_TRUE(contains(text, R"(RENAME TO "route_replaced_1_y")"));
  EXPECT_FALSE(contains(text, R"(DROP TABLE IF EXISTS "o"."route_replaced_1_y")"));
  EXPECT_TRUE(contains(text, R"(DROP TABLE IF EXISTS "o"."route_retired_1_x")"));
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

TEST(Runbook, TheSettingsRouteToTheSpareTableOnEveryVersion) {
  for (const char* version : {"3.0", "3.1", "3.3", "3.5", "3.6", "3.7"}) {
    Migrator migrator;
    const migration::Plan& plan = migrator.plan(
        {.before = routes("a>o.x b>o.y"), .after = routes("a>o.y b>o.y"), .version = version});
    const std::string settings = migration::Runbook(plan).load(0).settings;
    Auditor auditor;
    const inventory::RoutedTables load(plan.change().after.tables,
                                       auditor.pipeline(settings, version).rules,
                                       routing::Mode::kAllMatch);
    ASSERT_EQ(load.sinks().size(), 1) << settings;
    EXPECT_EQ(load.sink(0), "o.route_load_1_y");
    EXPECT_EQ(load.arrivals()[0].size(), 2);
  }
}

// `free` renames to free names, and then a cycle of `cycle` tables.
std::string renames_shown(int free, int cycle, bool whole) {
  std::vector<std::string> ids;
  std::vector<std::string> before;
  std::vector<std::string> after;
  for (int table = 0; table < free + cycle; ++table) {
    const std::string name = "t" + std::to_string(table);
    ids.push_back("db." + name);
    before.push_back(std::string(name).append(">o.").append(name));
    const std::string move = table < free
                                 ? ">o.new_" + name
                                 : ">o.t" + std::to_string(free + (table - free + 1) % cycle);
    after.push_back(name + move);
  }
  const MigrationCase given = {.before = routes(join(before, " ")),
                               .after = routes(join(after, " ")),
                               .tables = {ids.begin(), ids.end()}};
  const std::string text = whole ? Migrator().runbook(given) : Migrator().report(given);
  // Each statement has its undo, and each of those names the spare table twice.
  return std::to_string(occurrences(text, "ALTER TABLE") / 2) + " with " +
         std::to_string(occurrences(text, R"("route_spare_1")") / 4) + " cycle" +
         (contains(text, "not shown") ? ", cut" : "");
}

TEST(Runbook, AReportIsNeverCutInsideACycle) {
  EXPECT_EQ(renames_shown(30, 2, false), "25 with 0 cycle, cut");
  EXPECT_EQ(renames_shown(24, 3, false), "28 with 1 cycle");
  EXPECT_EQ(renames_shown(0, 40, false), "41 with 1 cycle");
  EXPECT_EQ(renames_shown(3, 120, false), "3 with 0 cycle, cut");
  EXPECT_EQ(renames_shown(150, 120, true), "271 with 1 cycle");
}

}  // namespace
}  // namespace route_router
