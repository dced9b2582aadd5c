// The registry, and how findings come to a verdict and an exit status.
#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "audit/audit_support.h"
#include "base/text.h"
#include "base/value.h"
#include "support.h"

namespace route_router {
namespace {

using audit::Verdict;

constexpr const char* kSoundRule = "[{source-table: d.a, sink-table: o.a}]";
constexpr const char* kOtherSinkRule = "[{source-table: d.a, sink-table: o.b}]";
constexpr const char* kRefusedRule = "[{source-table: d.(, sink-table: o.a}]";

std::pair<Verdict, int> ending(const audit::Result& result) {
  return {result.verdict, result.exit_status};
}

TEST(Registry, ExplainsEachCode) {
  for (const Code code : Code::all()) {
    EXPECT_TRUE(code.page().starts_with(fmt::format("# {}\n", code.name())));
    for (const std::string_view sentence : {code.summary(), code.help()}) {
      EXPECT_TRUE(sentence.ends_with('.')) << code.name();
    }
  }
  EXPECT_EQ(Code("reversed_dot").severities(), "warning or error");
}

TEST(Registry, FindsCodesAsPeopleTypeThem) {
  EXPECT_TRUE(Code::find(" UNROUTED ") == Code("unrouted"));
  EXPECT_FALSE(Code::find("unruoted"));
}

TEST(Registry, RefusesASeverityThatItLacks) {
  FindingList list;
  EXPECT_THROW(list.add({.severity = Severity::kError, .code = "fan_out"}, 0, {}),
               std::logic_error);
}

TEST(Verdict, FollowsTheWorstFinding) {
  Auditor auditor;
  EXPECT_EQ(ending(auditor.audit(kSoundRule, {"d.a"})), std::pair(Verdict::kPartlyChecked, 0));
  EXPECT_EQ(ending(auditor.audit(kSoundRule, {"d.a", "d.b"})), std::pair(Verdict::kNeedsReview, 1));
  EXPECT_EQ(ending(auditor.audit(kSoundRule, {"d.a", "d.b"}, {.fail_on = Severity::kError})),
            std::pair(Verdict::kNeedsReview, 0));
  EXPECT_EQ(ending(auditor.audit(kRefusedRule, {"d.a"})), std::pair(Verdict::kNotReady, 1));
  EXPECT_EQ(ending(auditor.audit(kSoundRule, {})), std::pair(Verdict::kNotReady, 1));
}

constexpr const char* kWholeFile = R"(
source: {type: mysql, hostname: h, username: u, password: p, tables: d.\.*}
sink: {type: values, print.enabled: true}
pipeline: {name: n}
route: [{source-table: d.a_\d+, sink-table: o.a}]
)";
constexpr const char* kOneTable = "CREATE TABLE d.a_1 (id int PRIMARY KEY);";

// The `check` of each not_checked, and the codes of the other findings but later_tables.
std::string gaps_of(const audit::Result& result) {
  std::vector<std::string> gaps;
  for (const ListedFinding& finding : result.findings) {
    const Value* check = finding.advice->details.find("check");
    if (finding.code == "later_tables") continue;
    gaps.emplace_back(check != nullptr ? std::string_view(check->text) : finding.code.name());
  }
  return std::string(name_of(result.verdict)) + ": " + join(gaps, " ");
}

TEST(Verdict, IsCleanOnlyIfEveryCheckWasMade) {
  Auditor auditor;
  const auto with = [&](std::string_view from, std::string_view to) {
    return gaps_of(auditor.audit_file(replace_all(kWholeFile, from, to), kOneTable));
  };
  EXPECT_EQ(with("password: p", "password: '${SECRET}'"), "clean: ");
  EXPECT_EQ(with("hostname: h", "hostname: '${HOST}'"), "clean: ");
  EXPECT_EQ(with("hostname: h", "hostname: h, port: '${PORT}'"), "partly checked: variable");
  EXPECT_EQ(with("values", "'${SINK}'"), "partly checked: variable");
  EXPECT_EQ(with("values", "warehouse9"), "partly checked: unknown_connector connector");
  EXPECT_EQ(with("sink: {type: values, print.enabled: true}", ""),
            "partly checked: incomplete_pipeline");
  EXPECT_EQ(gaps_of(auditor.audit_file(kWholeFile, "")), "partly checked: tables");
  EXPECT_EQ(gaps_of(auditor.audit_file(kWholeFile, "d.a_1")), "partly checked: columns");
  EXPECT_EQ(gaps_of(auditor.audit_file("[{source-table: d.a_1, sink-table: o.a}]", kOneTable)),
            "partly checked: connectors");
  EXPECT_EQ(gaps_of(auditor.audit_file(kWholeFile,
                                       kOneTable + std::string("CREATE TABLE d.a_2 LIKE d.a_1;"))),
            "partly checked: keys");
}

TEST(Verdict, IsNotCleanWhereBatchModeMergesAcrossSinks) {
  const std::string batch =
      replace_all(replace_all(kWholeFile, "name: n", "execution.runtime-mode: BATCH"),
                  "password: p", "password: p, scan.startup.mode: snapshot");
  EXPECT_EQ(gaps_of(Auditor().audit_file(batch, kOneTable)), "clean: ");
  EXPECT_EQ(
      gaps_of(Auditor().audit_file(replace_all(batch, "o.a}", "o.<>, replace-symbol: <>}"),
                                   kOneTable + std::string("CREATE TABLE d.a_2 LIKE d.a_1;"))),
      "partly checked: batch");
}

TEST(Verdict, TrustsPartitionsOnlyIfTheirParentHasTheKey) {
  const std::string yaml = replace_all(kWholeFile, "type: mysql", "type: values");
  const auto checks_keys = [&](std::string_view parent_key, std::string_view own_key) {
    std::string dump = fmt::format(
        "SET search_path = d; CREATE TABLE a (id int, m int{}) PARTITION BY LIST (m);", parent_key);
    for (const int n : {1, 2})
      dump += fmt::format("CREATE TABLE a_{0} PARTITION OF a {1} FOR VALUES IN ({0});", n, own_key);
    return !contains(gaps_of(Auditor().audit_file(yaml, dump)), "keys");
  };
  EXPECT_TRUE(checks_keys(", PRIMARY KEY (id, m)", ""));
  EXPECT_FALSE(checks_keys("", "(PRIMARY KEY (id))"));
}

TEST(Verdict, NeedsReviewIfTheSinkHasAnotherAddress) {
  const std::string old = "sink: {type: doris, fenodes: 'a:8030'}";
  const auto verdict = [&](std::string_view address) {
    return Auditor().migrate(old, replace_all(old, "a:8030", address), {"d.a"}).verdict;
  };
  EXPECT_EQ(verdict("a:8030,b:8030"), Verdict::kPartlyChecked);
  EXPECT_EQ(verdict("b:8030"), Verdict::kNeedsReview);
}

TEST(Verdict, IsNotCleanBecauseAGapIsIgnored) {
  EXPECT_EQ(gaps_of(Auditor().audit_file(kWholeFile, "d.a_1", {.ignored = {"not_checked"}})),
            "partly checked: ");
}

TEST(Verdict, AsksForAVersionOnlyWhereItMatters) {
  Auditor auditor;
  const auto differing = [&](const std::string& yaml, std::string_view tables,
                             const audit::Options& options = {}) {
    for (const audit::Result result = auditor.audit_file(yaml, tables, options);
         const ListedFinding& finding : result.findings) {
      if (finding.code == "version_unstated") {
        return to_json(*finding.advice->details.find("versions"));
      }
    }
    return std::string();
  };
  const std::string rule = "[{source-table: d.a_(1|10), sink-table: o.a}]";
  EXPECT_EQ(differing(kWholeFile, kOneTable), "");
  EXPECT_EQ(differing(rule, "d.a_10"), R"(["3.6"])");
  EXPECT_EQ(differing(rule, ""), R"(["3.6"])");
  EXPECT_EQ(differing(rule, "", {.ignored = {"suffix_leak"}}), "");
  EXPECT_EQ(differing("# flink-cdc: 3.7\n" + rule, "d.a_10"), "");
  EXPECT_EQ(differing(R"([{source-table: d.(\.*), sink-table: o.$1}])", "d.a"), R"(["3.5"])");
  // A warning that every version gives is no reason to ask.
  EXPECT_EQ(differing(kWholeFile, "d.a_1\nd.other"), "");
}

TEST(Verdict, TakesAMoveForAWarning) {
  Auditor auditor;
  audit::Options options = {.fail_on = Severity::kError};
  const auto migrate = [&] {
    return auditor.migrate(kSoundRule, kOtherSinkRule, {"d.a"}, options);
  };
  EXPECT_EQ(ending(migrate()), std::pair(Verdict::kNeedsMigration, 0));
  options.fail_on = Severity::kWarning;
  EXPECT_EQ(ending(migrate()), std::pair(Verdict::kNeedsMigration, 1));
  options.ignored = {"table_moves"};
  EXPECT_EQ(ending(migrate()), std::pair(Verdict::kPartlyChecked, 0));
  EXPECT_EQ(migrate().counts.moves, 1U);
}

TEST(Verdict, IgnoresNoErrorOfARefusedPipeline) {
  Auditor auditor;
  const audit::Options options = {.ignored = {"invalid_rule", "route_error"}};
  EXPECT_EQ(ending(auditor.audit(kRefusedRule, {"d.a"}, options)),
            std::pair(Verdict::kNotReady, 1));
  const audit::Result result = auditor.audit(kSoundRule, {"d.a", "a.b.c.d"}, options);
  EXPECT_EQ(ending(result), std::pair(Verdict::kPartlyChecked, 0));
  EXPECT_EQ(result.counts.ignored, 1U);
}

TEST(Verdict, NeedsAnOldPipelineThatCouldRun) {
  Auditor auditor;
  EXPECT_THROW(auditor.migrate(kRefusedRule, kSoundRule, {"d.a"}), Error);
  EXPECT_EQ(auditor.migrate(kRefusedRule, kRefusedRule, {"d.a"}).verdict, Verdict::kNotReady);
}

TEST(Verdict, CanBeCancelledAtAnyPoll) {
  int poll = 1;
  const auto work = [] {
    Auditor().migrate(kSoundRule, kOtherSinkRule, {"d.a", "d.b", "a.b.c.d"});
  };
  while (is_interrupted(poll, work)) poll += 3;
  EXPECT_GT(poll, 100);
}

}  // namespace
}  // namespace route_router
