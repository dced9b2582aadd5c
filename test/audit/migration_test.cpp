// Causes, pairs, their schedule, the list of existing tables, savepoints and sink changes.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "audit/migration_support.h"

namespace route_router {
namespace {

using migration::Extent;

constexpr std::string_view kDorisSink = "sink: {type: doris}";

// "rename o.x>o.y, create >o.z"
std::string steps_of(const migration::Plan& plan) {
  std::vector<std::string> steps;
  for (const migration::Step& step : plan.steps()) {
    steps.push_back(std::string(name_of(step.action)) + " " +
                    std::string(step.old_sink.value_or("")) + ">" +
                    std::string(step.new_sink.value_or("")));
  }
  return join(steps, ", ");
}

std::string steps_of(const MigrationCase& given) { return steps_of(Migrator().plan(given)); }

std::string causes_of(const MigrationCase& given) {
  Migrator migrator;
  std::vector<std::string> names;
  for (const migration::Move& move : migrator.migration(given).moves) {
    for (const std::string_view name : migration::names_of(move.causes)) names.emplace_back(name);
  }
  return join(names, " ");
}

TEST(Causes, EachFactorIsFoundAlone) {
  const auto upgrade = [](const std::string& yaml, const char* from, const char* to,
                          const char* table) {
    return causes_of(
        {.before = yaml, .after = yaml, .version = to, .from = from, .tables = {table}});
  };
  EXPECT_EQ(upgrade(routes("t_(1|13)>o.t"), "3.6", "3.7", "db.t_13"), "suffix_leak");
  EXPECT_EQ(upgrade(routes("t_(1|13)>o.t"), "3.6", "3.7", "db.t_1"), "");
  EXPECT_EQ(upgrade(routes("t>o.t"), "3.6", "3.7", "db.T"), "letter_case");
  EXPECT_EQ(upgrade(routes("(t)>o.$1"), "3.5", "3.7", "db.t"), "sink_template");
  EXPECT_EQ(upgrade(routes("t|u>o.t"), "3.5", "3.7", "db.u"), "pattern_dialect");
  EXPECT_EQ(upgrade(routes("t>o.t t>o.u"), "3.1", "3.5", "db.t"), "mode");
  EXPECT_EQ(causes_of({routes("a>o.x"), routes("a>o.y")}), "rule_change");
  EXPECT_EQ(causes_of({routes("a>o.x"), routes("a>o.x", "source: {tables: 'db.[bc]'}")}),
            "selection");
}

TEST(Pairs, TheSourcesOfBothSinksDecideTheAction) {
  EXPECT_EQ(steps_of({routes("a>o.x b>o.x"), routes("a>o.y b>o.y")}), "rename o.x>o.y");
  EXPECT_EQ(steps_of({routes("a>o.x b>o.y"), routes("a>o.y b>o.y")}), "merge o.x>o.y");
  EXPECT_EQ(steps_of({routes("a>o.x b>o.x"), routes("a>o.y b>o.x")}), "split o.x>o.y");
  EXPECT_EQ(steps_of({routes("a>o.x"), routes("a>o.x a>o.y")}), "create >o.y");
  EXPECT_EQ(steps_of({routes("a>o.x a>o.y"), routes("a>o.x")}), "retire o.y>");
  EXPECT_EQ(steps_of({routes("a>o.x a>o.x"), routes("a>o.x")}), "");
  EXPECT_EQ(steps_of({routes("a>o.x"), routes("a>o.$1")}), "fix o.x>");
  EXPECT_EQ(steps_of({routes("a>m.o.x", kDorisSink), routes("a>n.o.x", kDorisSink)}),
            "keep m.o.x>n.o.x");
}

TEST(Schedule, AChainStartsAtItsFreeEnd) {
  EXPECT_EQ(steps_of({routes("a>o.x b>o.y"), routes("a>o.y b>o.z")}),
            "rename o.y>o.z, rename o.x>o.y");
}

TEST(Schedule, ACycleGoesThroughAFreeSpareName) {
  EXPECT_EQ(
      steps_of({routes("a>o.x b>o.y"), routes("a>o.y b>o.x"), {"o.x", "o.y", "o.ROUTE_spare_1"}}),
      "rename o.x>o.route_spare_2, rename o.y>o.x, rename o.route_spare_2>o.y");
}

TEST(Schedule, ANameThatStaysLiveBlocksItsWholeChain) {
  EXPECT_EQ(steps_of({routes("a>o.x b>o.y"), routes("a>o.y b>p.z")}),
            "reload o.y>p.z, reload o.x>o.y");
}

TEST(Schedule, AnotherJobsTableIsLeftAlone) {
  Migrator migrator;
  const migration::Change change = migrator.migration({routes("a>o.x"), routes("a>o.y")}).change;
  for (const std::string_view theirs : {"o.x", "o.y"}) {
    const migration::Plan plan(change, {}, {&theirs, 1});
    EXPECT_EQ(steps_of(plan), "reload o.x>o.y");
    EXPECT_EQ(plan.leftovers().size(), theirs == "o.x" ? 0 : 1);
    EXPECT_EQ(plan.loads().at(0).way == migration::Load::Way::kSpare, theirs == "o.x");
  }
}

TEST(ExistingTables, ACompleteListIsEvidenceBothWays) {
  const std::string before = routes("a>o.x");
  const std::string after = routes("a>o.y");
  EXPECT_EQ(steps_of({before, after, {"o.x"}}), "rename o.x>o.y");
  EXPECT_EQ(steps_of({before, after, {"o.x", "o.y"}}), "reload o.x>o.y");
  EXPECT_EQ(steps_of({before, after, {"o.other"}}), "create o.x>o.y");
  EXPECT_EQ(steps_of({before, after, {"p.other"}}), "rename o.x>o.y");
  EXPECT_EQ(steps_of({before, after, {"o.other"}, Extent::kPartial}), "rename o.x>o.y");

  Migrator migrator;
  const migration::Plan& plan = migrator.plan({before, after, {"o.other"}});
  EXPECT_TRUE(contains(plan.note(plan.steps().at(0)), "lacks the old one"));
  EXPECT_TRUE(plan.leftovers().empty());
}

TEST(ExistingTables, AMissingTableOpensItsCycle) {
  EXPECT_EQ(steps_of({routes("a>o.x b>o.y"), routes("a>o.y b>o.x"), {"o.x"}}),
            "rename o.x>o.y, create o.y>o.x");
}

TEST(ExistingTables, NamesAreComparedDownstream) {
  const std::string before = routes("a>ns.o.x", kDorisSink);
  const std::string after = routes("a>ns.o.y", kDorisSink);
  EXPECT_EQ(steps_of({before, after, {"o.x"}}), "rename ns.o.x>ns.o.y");
  EXPECT_EQ(steps_of({before, after, {"internal.o.z"}}), "create ns.o.x>ns.o.y");
}

TEST(ExistingTables, BareNamesAreInTheSinksOneDatabase) {
  const std::string before = routes("[abc]>o.x", kDorisSink);
  const std::string after = routes("[abc]>o.y", kDorisSink);
  EXPECT_EQ(steps_of({before, after, {"x"}}), "rename o.x>o.y");
  EXPECT_EQ(steps_of({before, after, {"x", "y"}}), "reload o.x>o.y");
  EXPECT_EQ(steps_of({before, after, {"z"}}), "create o.x>o.y");
  // Here db.b and db.c keep their own database.
  EXPECT_THROW(steps_of({routes("a>o.x"), routes("a>o.y"), {"y"}}), Error);
  EXPECT_EQ(steps_of({routes("a>o.x"), routes("a>o.y"), {"y"}, Extent::kPartial}),
            "reload o.x>o.y");
}

TEST(Savepoints, TheVersionDecidesOnANewSink) {
  for (const auto& [version, restore] :
       {std::pair("3.0", Restore::kFails), std::pair("3.2", Restore::kFails),
        std::pair("3.3", Restore::kAnnouncesSink), std::pair("3.4", Restore::kFailsAtFirstRow),
        std::pair("3.7", Restore::kFailsAtFirstRow)}) {
    Migrator migrator;
    const migration::Plan& plan =
        migrator.plan({.before = routes("a>o.x"), .after = routes("a>o.y"), .version = version});
    EXPECT_EQ(plan.restore(), restore) << version;
    EXPECT_EQ(plan.steps().at(0).savepoint_ok, restore == Restore::kAnnouncesSink) << version;
  }
}

TEST(Savepoints, ASilentSwitchDropsColumnsAndASwapCannotBeRestored) {
  Migrator migrator;
  const migration::Plan& plan = migrator.plan({routes("a>o.x b>o.y"), routes("a>o.y b>o.y")});
  EXPECT_EQ(plan.restore(), Restore::kSwitchesSilently);
  EXPECT_TRUE(contains(plan.note(plan.steps().at(0)), "is dropped"));
  EXPECT_TRUE(contains(plan.note(plan.steps().at(0)), "NULL, in a key too"));
  EXPECT_EQ(
      migrator
          .plan({.before = routes("a>o.x b>o.y"), .after = routes("a>o.y b>o.x"), .version = "3.3"})
          .restore(),
      Restore::kWrongTable);
}

TEST(Savepoints, TheCostOfARestartFollowsTheStartupMode) {
  const auto report = [](const char* source) {
    return Migrator().report({routes("a>o.x"), routes("a>o.y", source)});
  };
  EXPECT_TRUE(contains(report("source: {type: mysql}"), "`initial`, a start without state snap"));
  EXPECT_TRUE(contains(report("source: {type: mysql, scan.startup.mode: Latest-Offset}"),
                       "`latest-offset`, a start without state takes no snapshot, and skips"));
  EXPECT_TRUE(contains(report(""), "follows scan.startup.mode"));
}

TEST(Savepoints, AnEditedTransformIsNotRestored) {
  const std::string plain = routes("a>o.x");
  const std::string edited = routes("a>o.x", "transform: [{source-table: db.a, projection: id}]");
  EXPECT_TRUE(contains(Migrator().report({plain, edited}), "savepoint cannot be restored"));
  EXPECT_FALSE(contains(Migrator().report({edited, edited}), "Savepoint"));
}

// The findings' messages, and then the sinks to load.
std::string sink_changes_of(const std::string& before, const std::string& after) {
  Migrator migrator;
  const audit::Result& result = migrator.result({routes("a>o.x b>o.y c>o.y", "sink: " + before),
                                                 routes("a>o.x b>o.y c>o.y", "sink: " + after)});
  std::string text;
  for (const ListedFinding& finding : result.findings) {
    if (finding.code == "sink_changes") text.append(finding.message).append(";");
  }
  if (const auto& migration = result.jobs.front().migration) {
    EXPECT_TRUE(migration->moves.empty() && migration->plan.steps().empty());
    for (const migration::Load& load : migration->plan.loads()) text.append(" ").append(load.sink);
  }
  return text;
}

TEST(SinkChanges, AnotherTypeOrTopicMustBeLoadedAgain) {
  EXPECT_EQ(
      sink_changes_of("{type: doris}", "{type: paimon}"),
      "the sink changes from \"doris\" to \"paimon\", so every table lands elsewhere, without "
      "its earlier rows; o.x o.y");
  EXPECT_EQ(sink_changes_of("{type: kafka, topic: s}", "{type: kafka, topic: t}"),
            "sink \"o.x\" moves from topic \"s\" to \"t\", and the topic changes for 1 more sink; "
            "o.x o.y");
  EXPECT_EQ(
      sink_changes_of("{type: kafka}", "{type: kafka, sink.tableId-to-topic.mapping: 'o.y:t'}"),
      "sink \"o.y\" moves from topic \"o.y\" to \"t\"; o.y");
}

TEST(SinkChanges, OptionsThatMoveNoRowAreNoChange) {
  EXPECT_EQ(sink_changes_of("{type: doris}", "{type: doris, fenodes: 'fe:8030'}"), "");
  EXPECT_EQ(sink_changes_of("{}", "{type: doris}"), "");
  EXPECT_EQ(sink_changes_of("{type: kafka, topic: t}",
                            "{type: kafka, sink.tableId-to-topic.mapping: 'o.[xy]:t'}"),
            "");
}

}  // namespace
}  // namespace route_router
