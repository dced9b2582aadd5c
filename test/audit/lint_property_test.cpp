// Lint and the audit on random rules: nothing is thrown, no refusal goes unreported, and what a
// hint suggests is accepted.
#include "audit/checks/all.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "flink/pipeline/rule_set.h"

namespace route_router::checks {
namespace {

constexpr std::string_view kPatternPieces[] = {
    "app", "t",   "_",     "é",    ".",     ".",    ".",     "\\.",  "\\.", ".*",
    "*",   "+",   "?",     ",",    " ",     "|",    "(",     ")",    "(a)", "[",
    "]",   "[.]", "[a,b]", "{",    "}",     "\\d",  "\\",    "$",    "\\,", "\\\\",
    "\\Q", "\\E", "(?:",   "${X}", "{1,2}", "{,9}", "(?<n>", "(a,b)"};
constexpr std::string_view kSinkPieces[] = {"ods", "é", ".",    ".",    "$1", "$0", "$", "\\",
                                            "<>",  "<", "${n}", "${X}", "{",  "}",  "*", "[a-"};
constexpr std::string_view kTables[] = {"app.t",       "App.t_1", "t", "a.app.é",
                                        "app.\"a.b\"", "\"",      "."};
constexpr const char* kVersions[] = {"3.0", "3.5", "3.6", "3.7"};

std::string compose(std::span<const std::string_view> pieces, unsigned most, std::mt19937& random) {
  std::string text;
  for (auto count = random() % (most + 1); count > 0; --count) {
    text += pieces[random() % pieces.size()];
  }
  return text;
}

Value random_rule(std::mt19937& random) {
  Value rule = Value::object();
  rule.add("source-table", Value::string(compose(kPatternPieces, 6, random)));
  rule.add("sink-table", Value::string(compose(kSinkPieces, 4, random)));
  if (random() % 4 == 0) rule.add("replace-symbol", Value::string(compose(kSinkPieces, 1, random)));
  return rule;
}

bool is_utf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    if (next_char(text, at) == 0xFFFD) return false;
  }
  return true;
}

// Returns whether the finding suggests a pattern.
bool expect_sound(const Finding& finding, const Version& version) {
  EXPECT_TRUE(is_utf8(finding.message + finding.hint)) << finding.code.name();
  const Value* pattern = finding.details.find("source-table");
  if (pattern == nullptr) return false;
  EXPECT_NO_THROW(routing::TablePattern(pattern->text, version)) << finding.hint;
  return true;
}

TEST(Lint, ReportsEveryRefusalAndSuggestsOnlyWhatCompiles) {
  std::seed_seq seed{3};
  std::mt19937 random(seed);
  const inventory::Inventory tables(kTables);
  int refused = 0;
  int suggested = 0;
  for (int round = 0; round < 8000; ++round) {
    const Value rule = random_rule(random);
    const Version& version = find_version(kVersions[round % 4]);
    SCOPED_TRACE(rule.items[0].text + " to " + rule.items[1].text + " on " + kVersions[round % 4]);
    const pipeline::RuleSet rules(rule, version);
    std::vector<Finding> findings = lint_rules(rules, std::nullopt);
    if (!rules.router().faults().empty()) {
      ++refused;
      EXPECT_TRUE(std::ranges::any_of(findings, [](const Finding& finding) {
        return finding.severity == Severity::kError || finding.code == "placeholder";
      }));
    }
    check_inventory(inventory::RoutedTables(tables, rules, lenient_mode(rules, std::nullopt)),
                    [&](const Finding& finding) { findings.push_back(finding); });
    for (const Finding& finding : findings) suggested += expect_sound(finding, version) ? 1 : 0;
  }
  EXPECT_GT(refused, 1000);
  EXPECT_GT(suggested, 1000);
}

}  // namespace
}  // namespace route_router::checks
