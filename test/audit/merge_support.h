// What the tests of transforms and merges share: a pipeline, tables and their findings.
#pragma once

#include <algorithm>
#include <fstream>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "audit/checks/all.h"
#include "audit/fix/mend.h"
#include "base/text.h"
#include "base/value.h"
#include "flink/pipeline/yaml.h"
#include "flink/schema/definition.h"
#include "tables/merge/sink.h"

namespace route_router::merge_tests {

using Definitions = std::vector<schema::Definition>;

inline std::vector<Value> read_cases(const std::string& name) {
  std::vector<Value> cases;
  std::ifstream file("test/cases/" + name);
  for (std::string line; std::getline(file, line);) cases.push_back(parse_json(line));
  return cases;
}

// A MySQL table. `columns` is like "id bigint!+; note text": "!" is NOT NULL, "+" AUTO_INCREMENT.
inline schema::Definition table(std::string id, std::string_view columns,
                                std::vector<std::string> key = {"id"}) {
  schema::Shape shape{.primary_key = std::move(key)};
  for (std::string_view column : split(columns, ';')) {
    column = trim(column);
    const std::size_t blank = column.find(' ');
    const std::string_view type = column.substr(blank + 1);
    shape.columns.push_back({std::string(column.substr(0, blank)),
                             std::string(type.substr(0, type.find_first_of("!+"))),
                             !contains(type, "!"), contains(type, "+")});
  }
  return {.id = std::move(id), .shape = std::move(shape)};
}

inline inventory::Inventory inventory_of(const Definitions& definitions) {
  inventory::InventoryBuilder builder;
  for (const schema::Definition& definition : definitions) builder.add(definition);
  return std::move(builder).finish();
}

struct Trial {
  Trial(const Value& pipeline, const Definitions& definitions, std::string_view version)
      : rules(pipeline, find_version(version)),
        tables(inventory_of(definitions)),
        routed(tables, rules, routing::Mode::kAllMatch),
        job(routed) {}
  Trial(std::string_view yaml, const Definitions& definitions, std::string_view version = "3.7")
      : Trial(pipeline::read_yaml(yaml, Value::object()), definitions, version) {}

  // Those of this area only, without the route's own and the pipeline's structure.
  std::vector<Finding> findings(std::span<const live::KeyOutcome> keys = {}) const {
    std::vector<Finding> found;
    checks::lint_transforms(rules, append_to(found));
    checks::check_merges(job, keys, [&](const Finding& finding) { found.push_back(finding); });
    return found;
  }

  void report_changes_from(const Trial& before, const Report& report) const {
    checks::check_transform_changes({before.job, job}, before.job, job, report);
  }

  // "error missing_column db.t_1", joined by "; ". doubts() has the infos `not_checked`.
  // `stale_rows`, which most filters get, is left out.
  std::string summary(std::span<const live::KeyOutcome> keys = {}) const {
    std::vector<std::string> lines;
    for (const Finding& finding : findings(keys)) {
      if (finding.code == "not_checked" && finding.severity == Severity::kInfo) continue;
      if (finding.code == "stale_rows") continue;
      lines.push_back(std::string(name_of(finding.severity)) + " " +
                      std::string(finding.code.name()) +
                      (finding.table_id ? " " + *finding.table_id : ""));
    }
    return join(lines, "; ");
  }

  // The checks that were not made, joined by "; ".
  std::string doubts(std::span<const live::KeyOutcome> keys = {}) const {
    std::vector<std::string> checks;
    for (const Finding& finding : findings(keys)) {
      if (finding.code == "not_checked") checks.push_back(finding.details.find("check")->text);
    }
    return join(checks, "; ");
  }

  // Throws if there is none.
  Finding finding(Code code) const {
    const std::vector<Finding> found = findings();
    return found.at(std::ranges::find(found, code, &Finding::code) - found.begin());
  }

  pipeline::RuleSet rules;
  inventory::Inventory tables;
  inventory::RoutedTables routed;
  merge::TransformedTables job;
};

// The file after --fix --unsafe-fixes, for key_collision alone.
inline std::string with_fixed_keys(std::string yaml, const Definitions& definitions,
                                   std::string_view version = "3.7", Value variables = {}) {
  const inventory::Inventory tables = inventory_of(definitions);
  fix::Request request = {std::move(variables), {{&find_version(version), &tables}}, {}, true};
  for (const Code code : Code::all()) {
    if (code != "key_collision") request.ignored.insert(code);
  }
  return fix::mend(std::move(yaml), request).text;
}

// The pipeline after doing as a key_collision says: its text is pasted, and what it replaces goes.
inline Value with_cure(Value pipeline, const Finding& finding) {
  const Value pasted =
      pipeline::read_yaml("transform:\n" + finding.details.find("yaml")->text, Value::object());
  Value rules = *pasted.find("transform");
  if (const Value* old = pipeline.find("transform")) {
    for (std::size_t index = 0; index < old->items.size(); ++index) {
      if (std::ranges::count(finding.details.find("replaces")->items, rule_number(index)) == 0) {
        rules.items.push_back(old->items[index]);
      }
    }
    pipeline.items[old - pipeline.items.data()] = std::move(rules);
    return pipeline;
  }
  return pipeline.add("transform", std::move(rules));
}

}  // namespace route_router::merge_tests
