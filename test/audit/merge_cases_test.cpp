// The audit against what real Flink CDC jobs did (test/cases).
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "audit/merge_support.h"
#include "flink/schema/source_types.h"
#include "flink/schema/type.h"

namespace route_router::merge_tests {
namespace {

Definitions definitions_of(const Value& job) {
  Definitions definitions;
  for (const Value& each : job.find("tables")->items) {
    definitions.push_back(each.is_object() ? schema::read_definition(each)
                                           : schema::Definition{each.text});
  }
  return definitions;
}

// Each sink's tables, in the order of the definitions.
std::map<std::string, std::vector<merge::Contribution>> arrivals_in_order(
    const Trial& trial, const Definitions& definitions) {
  std::map<std::string, std::vector<merge::Contribution>> sinks;
  for (const schema::Definition& definition : definitions) {
    for (const auto& each : trial.routed.deliveries(trial.tables.find(definition.id).value_or(0))) {
      sinks[std::string(trial.routed.sink(each.sink))].push_back({&trial.job, each});
    }
  }
  return sinks;
}

bool stops_in_some_order(const Trial& trial, const Definitions& definitions) {
  for (auto& [name, tables] : arrivals_in_order(trial, definitions)) {
    std::ranges::sort(tables, {}, &merge::Contribution::table_id);
    do {
      if (merge::merge_sink(tables).error) return true;
    } while (std::ranges::next_permutation(tables, {}, &merge::Contribution::table_id).found);
  }
  return false;
}

void expect_sinks(const Trial& trial, const Definitions& definitions, const Value& expected) {
  const auto sinks = arrivals_in_order(trial, definitions);
  ASSERT_EQ(sinks.size(), expected.keys.size());
  for (const auto& [name, tables] : sinks) {
    const merge::MergedSink sink = merge::merge_sink(tables);
    Value columns = Value::array();
    for (const auto& column : sink.columns.value_or(std::vector<merge::SinkColumn>())) {
      columns.items.push_back(
          Value::of(std::vector{std::string(column.name), name_of(column.type)}));
    }
    const Value* real = expected.find(name);
    ASSERT_NE(real, nullptr) << name;
    EXPECT_EQ(sink.error, std::nullopt);
    EXPECT_EQ(to_json(columns), to_json(*real->find("columns")));
    EXPECT_EQ(to_json(Value::of(sink.key)), to_json(*real->find("primary_key")));
  }
}

std::size_t count_of(const std::vector<Finding>& findings, Severity severity) {
  return std::ranges::count(findings, severity, &Finding::severity);
}

std::vector<Finding> all_findings(const Trial& trial) {
  std::vector<Finding> findings;
  checks::check_all(trial.rules, std::nullopt, &trial.job,
                    [&](const Finding& finding) { findings.push_back(finding); });
  return findings;
}

TEST(MergeCases, EveryRealJobIsForetold) {
  // Lines whose jobs ran in the two orders that were tried, and stop in a third.
  const std::set<std::size_t> stopped_by_a_third_order = {};
  std::set<std::size_t> stopped;
  std::size_t line = 0;
  for (const Value& job : read_cases("jobs.jsonl")) {
    ++line;
    const Value pipeline = pipeline::read_yaml(job.find("yaml")->text, Value::object());
    const Definitions definitions = definitions_of(job);
    for (const std::string& version : job.find("expect")->keys) {
      const Value& real = *job.find("expect")->find(version);
      const std::string& outcome = real.find("outcome")->text;
      const Trial trial(pipeline, definitions, version);
      const std::vector<Finding> own = trial.findings();
      SCOPED_TRACE(testing::Message() << "line " << line << " on " << version << ": " << outcome
                                      << "; " << job.find("note")->text);
      const bool has_error = count_of(own, Severity::kError) > 0;
      EXPECT_EQ(has_error, stops_in_some_order(trial, definitions)) << trial.summary();
      if (outcome == "fails") {
        EXPECT_TRUE(has_error) << trial.summary();
      } else if (outcome != "runs") {
        EXPECT_TRUE(has_error || count_of(own, Severity::kWarning) > 0);
      } else if (has_error) {
        stopped.insert(line);
      } else if (job.find("tidy")->text == "true") {
        // The jobs were sent no NULL.
        std::vector<Finding> all = all_findings(trial);
        std::erase_if(all, [](const Finding& each) { return each.code == "null_in_expression"; });
        EXPECT_EQ(count_of(all, Severity::kInfo), all.size()) << all.back().message;
      }
      if (const Value* sinks = real.find("sinks")) expect_sinks(trial, definitions, *sinks);
    }
  }
  EXPECT_EQ(line, 600U);
  EXPECT_EQ(stopped, stopped_by_a_third_order);
}

TEST(MergeCases, OneCureEndsAllCollisions) {
  std::size_t cured = 0;
  for (const Value& job : read_cases("jobs.jsonl")) {
    const std::string& yaml = job.find("yaml")->text;
    const Definitions definitions = definitions_of(job);
    for (const char* version : {"3.2", "3.3", "3.4", "3.5", "3.7"}) {
      SCOPED_TRACE(yaml + version);
      const std::vector<Finding> before = Trial(yaml, definitions, version).findings();
      const auto collision = std::ranges::find(before, Code("key_collision"), &Finding::code);
      if (collision == before.end() || count_of(before, Severity::kError) > 0) continue;
      ASSERT_NE(collision->details.find("yaml"), nullptr) << collision->message;
      const auto expect_cured = [&](const Trial& trial) {
        for (const Finding& finding : trial.findings()) {
          ASSERT_TRUE(finding.code != "key_collision" &&
                      std::ranges::count(before, finding.code, &Finding::code) > 0)
              << finding.message;
        }
      };
      expect_cured(Trial(with_fixed_keys(yaml, definitions, version), definitions, version));
      if (collision->details.find("narrows")->items.empty() &&
          !contains(collision->hint, "<text>")) {
        expect_cured(Trial(with_cure(pipeline::read_yaml(yaml, Value::object()), *collision),
                           definitions, version));
      }
      ++cured;
    }
  }
  EXPECT_GT(cured, 300U);
}

TEST(MergeCases, TypesMergeAsInRealJobs) {
  std::size_t count = 0;
  for (const Value& pair : read_cases("merged_types.jsonl")) {
    const Value& expect = *pair.find("expect");
    for (std::size_t index = 0; index < expect.keys.size(); ++index, ++count) {
      const Version& version = find_version(expect.keys[index]);
      const auto type = [&](std::size_t side) {
        return flink_type(pair.find("types")->items[side].text, schema::Dialect::kFlink,
                          schema::TypeOptions(version));
      };
      for (const std::size_t first : {0, 1}) {
        const auto merged = merge_types(type(first), type(1 - first), version);
        EXPECT_EQ(merged ? name_of(*merged) : "", expect.items[index].text)
            << to_json(pair) << " on " << version.name;
      }
    }
  }
  EXPECT_EQ(count, 406U * 5);
}

TEST(MergeCases, PipelinesWithTransformsGetTheirFindings) {
  std::size_t count = 0;
  for (const Value& each : read_cases("pipelines.jsonl")) {
    if (each.find("tables") == nullptr || !contains(to_json(each), "transform:")) continue;
    SCOPED_TRACE(each.find("note")->text);
    ++count;
    const std::string& version = each.find("version")->text;
    const Trial trial(each.find("yaml")->text, definitions_of(each), version);
    std::vector<Finding> findings = all_findings(trial);
    if (const Value* old = each.find("old")) {
      const Trial before(old->find("yaml")->text, definitions_of(each), version);
      trial.report_changes_from(before, append_to(findings));
    }
    EXPECT_EQ(count_of(findings, Severity::kInfo) == findings.size(),
              each.find("expect")->text == "clean");
    if (const Value* code = each.find("code")) {
      EXPECT_GT(
          std::ranges::count(findings, Code::find(code->text),
                             [](const Finding& finding) { return std::optional(finding.code); }),
          0);
    }
  }
  EXPECT_EQ(count, 6U);
}

}  // namespace
}  // namespace route_router::merge_tests
