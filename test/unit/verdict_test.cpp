// The registry, and how findings come to a verdict and an exit status.
#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "findings/explanation.h"
#include "unit/audit_support.h"
#include "unit/support.h"

namespace route_router {
namespace {

using audit::Verdict;

constexpr const char* kSoundRule = "[{source-table: d.a, sink-table: o.a}]";
constexpr const char* kOtherSinkRule = "[{source-table: d.a, sink-table: o.b}]";
constexpr const char* kRefusedRule = "[{source-table: d.(, sink-table: o.a}]";

std::pair<Verdict, int> ending(const audit::Result& result) {
  return {result.verdict, result.exit_status};
}

TEST(Registry, ExplainsEachCodeOnce) {
  std::vector<Code> explained;
  for (const Explanation& each : explanations()) {
    explained.push_back(each.code);
    for (std::string_view text : {each.summary, each.help, each.text, each.bad, each.good}) {
      EXPECT_FALSE(text.empty()) << each.code.name();
    }
  }
  EXPECT_TRUE(explained == Code::all());
  EXPECT_EQ(severities_of("reversed_dot"), "warning or error");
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
  const audit::Options strict = {.fail_on = Severity::kWarning};
  EXPECT_EQ(ending(auditor.audit(kSoundRule, {"d.a"}, strict)), std::pair(Verdict::kClean, 0));
  EXPECT_EQ(ending(auditor.audit(kSoundRule, {"d.a", "d.b"})), std::pair(Verdict::kNeedsReview, 0));
  EXPECT_EQ(ending(auditor.audit(kSoundRule, {"d.a", "d.b"}, strict)),
            std::pair(Verdict::kNeedsReview, 1));
  EXPECT_EQ(ending(auditor.audit(kRefusedRule, {"d.a"})), std::pair(Verdict::kNotReady, 1));
  EXPECT_EQ(ending(auditor.audit(kSoundRule, {})), std::pair(Verdict::kNotReady, 1));
}

TEST(Verdict, TakesAMoveForAWarning) {
  Auditor auditor;
  audit::Options options;
  const auto migrate = [&] {
    return auditor.migrate(kSoundRule, kOtherSinkRule, {"d.a"}, options);
  };
  EXPECT_EQ(ending(migrate()), std::pair(Verdict::kNeedsMigration, 0));
  options.fail_on = Severity::kWarning;
  EXPECT_EQ(ending(migrate()), std::pair(Verdict::kNeedsMigration, 1));
  options.ignored = {"table_moves"};
  EXPECT_EQ(ending(migrate()), std::pair(Verdict::kClean, 0));
  EXPECT_EQ(migrate().counts.moves, 1U);
}

TEST(Verdict, IgnoresNoErrorOfARefusedPipeline) {
  Auditor auditor;
  const audit::Options options = {.ignored = {"invalid_rule", "route_error"}};
  EXPECT_EQ(ending(auditor.audit(kRefusedRule, {"d.a"}, options)),
            std::pair(Verdict::kNotReady, 1));
  const audit::Result result = auditor.audit(kSoundRule, {"d.a", "a.b.c.d"}, options);
  EXPECT_EQ(ending(result), std::pair(Verdict::kClean, 0));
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
