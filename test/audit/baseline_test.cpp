// What a baseline hides of the findings that only a live source gives. test/cli has the rest.
#include <gtest/gtest.h>

#include "audit/audit_support.h"
#include "audit/known.h"

namespace route_router {
namespace {

// Whether a baseline that was written for one finding, and read back, hides the other.
bool hides(const Finding& recorded, const Finding& found) {
  Auditor auditor;
  const auto result_with = [&](const Finding& finding) {
    audit::Result result = auditor.audit("[]", {"db.a"});
    result.findings = {};
    result.findings.add(finding, 0, {});
    return result;
  };
  const Baseline baseline = read_baseline(audit::baseline_of(result_with(recorded)).text());
  audit::Result result = result_with(found);
  result.options.baseline = &baseline;
  audit::leave_out_known(result);
  return result.findings.size() == 0;
}

TEST(Baseline, HidesNoFurtherLostRows) {
  const auto losing = [](std::optional<std::int64_t> rows) {
    return Finding{.code = "key_collision",
                   .sink_table = "db.a",
                   .details = Value::object().add("lost_rows", Value::of(rows))};
  };
  EXPECT_TRUE(hides(losing(10), losing(10)));
  EXPECT_TRUE(hides(losing(10), losing(9)));
  EXPECT_TRUE(hides(losing(10), losing({})));
  EXPECT_FALSE(hides(losing(10), losing(11)));
  EXPECT_FALSE(hides(losing({}), losing(1)));
}

TEST(Baseline, HidesNoCheckThatFailed) {
  const auto unchecked = [](Severity severity, const char* check) {
    return Finding{.severity = severity,
                   .code = "not_checked",
                   .details = Value::object().add("check", Value::of(check))};
  };
  using enum Severity;
  EXPECT_TRUE(hides(unchecked(kWarning, "keys"), unchecked(kWarning, "keys")));
  EXPECT_FALSE(hides(unchecked(kWarning, "keys"), unchecked(kWarning, "server")));
  EXPECT_FALSE(hides(unchecked(kError, "keys"), unchecked(kError, "keys")));
  EXPECT_FALSE(hides(unchecked(kError, "keys"), unchecked(kWarning, "keys")));
}

TEST(Baseline, TellsTheTablesOfAFixedKeyApart) {
  const auto fixed = [](const char* table) {
    return Finding{.code = "key_collision", .table_id = table};
  };
  EXPECT_TRUE(hides(fixed("db.a"), fixed("db.a")));
  EXPECT_FALSE(hides(fixed("db.a"), fixed("db.b")));
}

}  // namespace
}  // namespace route_router
