// The audit against what Flink CDC's own operators did with expressions (test/cases).
#include <gtest/gtest.h>

#include <fstream>
#include <iterator>
#include <set>

#include "audit/merge_support.h"
#include "tables/inventory/reader.h"

namespace route_router::merge_tests {
namespace {

// Of the cases of one kind, those that the audit got right.
struct Share {
  void add(bool is_right) {
    ++all;
    right += is_right ? 1 : 0;
  }
  double percent() const { return 100.0 * right / all; }

  int all = 0;
  int right = 0;
};

struct Score {
  Share failures;
  Share null_failures;
  Share wrong_filters;
  Share right_filters;
  Share known_types;
  std::set<std::string> false_errors;
};

Definitions orders() {
  std::ifstream file("test/cases/orders.sql");
  const std::string dump(std::istreambuf_iterator<char>(file), {});
  return {{.id = "shop.orders", .shape = *inventory::read_inventory(dump, "").shape(0)}};
}

Score score(const std::string& file) {
  const Definitions definitions = orders();
  Score score;
  for (const Value& recorded : read_cases(file)) {
    const bool is_filter = recorded.find("filter") != nullptr;
    const char* key = is_filter ? "filter" : "projection";
    const std::string& text = recorded.find(key)->text;
    const std::string& version = recorded.find("version")->text;
    Value pipeline =
        pipeline::read_yaml("source: {type: mysql}\nsink: {type: values}", Value::object());
    const std::array rules = {
        Value::object().add("source-table", Value::of("shop.orders")).add(key, Value::of(text))};
    const Trial trial(pipeline.add("transform", Value::of(rules)), definitions, version);
    const std::vector<Finding> findings = trial.findings();
    const bool has_error = std::ranges::count(findings, Severity::kError, &Finding::severity) > 0;
    const bool has_warning =
        std::ranges::count(findings, Severity::kWarning, &Finding::severity) > 0;

    const std::string& outcome = recorded.find("outcome")->text;
    if (outcome == "fails") {
      score.failures.add(has_error);
      continue;
    }
    if (has_error) score.false_errors.insert(text);
    if (outcome == "fails on null") {
      score.null_failures.add(
          std::ranges::count(findings, Code("null_in_expression"), &Finding::code) > 0);
    } else if (recorded.find("wrong_rows") != nullptr) {
      score.wrong_filters.add(has_warning);
    } else if (is_filter) {
      score.right_filters.add(!has_warning);
    }
    if (const Value* type = recorded.find("type")) {
      const merge::OutputColumn* column = trial.job.output(0).columns.find("x");
      const bool is_known = column != nullptr && column->type.is_known();
      score.known_types.add(is_known);
      EXPECT_EQ(is_known ? name_of(column->type) : type->text, type->text)
          << text << " on " << version;
    }
  }
  return score;
}

TEST(ExpressionCases, UsualOnesAreForetold) {
  const Score found = score("expressions.jsonl");
  EXPECT_EQ(found.false_errors, std::set<std::string>());
  EXPECT_EQ(found.failures.percent(), 100);
  EXPECT_EQ(found.null_failures.percent(), 100);
  EXPECT_EQ(found.wrong_filters.percent(), 100);
  EXPECT_EQ(found.known_types.percent(), 100);
  // The others can be wrong too, but not on the recorded rows.
  EXPECT_GE(found.right_filters.percent(), 95);
}

// These are corners of the grammar and random trees, on 3.1 to 3.7. A version has a line only where
// its answer differs from that of the version before.
TEST(ExpressionCases, OddOnesAreForetold) {
  const Score found = score("more_expressions.jsonl");
  // In the first two the fault lies behind a constant condition. In the third Calcite happens to
  // rewrite the COALESCE while it is asked for the type of NULLIF.
  const std::set<std::string> known = {
      "(id + store_no) < (CASE WHEN FALSE THEN title END)",
      "CASE WHEN TRUE THEN rate IS NOT NULL END",
      "NULLIF((discount <= 1.5) OR COALESCE(is_gift, FALSE), is_paid OR is_paid)"};
  EXPECT_EQ(found.false_errors, known);
  EXPECT_GE(found.failures.percent(), 95);
  EXPECT_GE(found.null_failures.percent(), 95);
  EXPECT_GE(found.known_types.percent(), 95);
}

}  // namespace
}  // namespace route_router::merge_tests
