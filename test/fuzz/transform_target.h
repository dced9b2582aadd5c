// The fuzz target for a transform's expressions, and for all that is worked out from them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "audit/checks/all.h"
#include "base/text.h"
#include "tables/merge/sink.h"

namespace route_router::fuzz {

// The lines are a projection, a filter, primary keys, and the projection of a second rule. Whatever
// stops the job must be an error among the findings.
inline void transform_target(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  lines.resize(4, "");
  const auto rule = [](std::string_view source) {
    return Value::object().add("source-table", Value::of(source));
  };
  const std::array transforms = {rule("db.t_\\d")
                                     .add("projection", Value::of(lines[0]))
                                     .add("filter", Value::of(lines[1]))
                                     .add("primary-keys", Value::of(lines[2])),
                                 rule("db.t_1").add("projection", Value::of(lines[3]))};
  const std::array routes = {rule("db.\\.*").add("sink-table", Value::of("o.t"))};
  const char* version =
      std::array{"3.1", "3.2", "3.3", "3.4", "3.5", "3.6", "3.7"}[text.size() % 7];
  const pipeline::RuleSet rules(
      Value::object().add("transform", Value::of(transforms)).add("route", Value::of(routes)),
      find_version(version));

  const schema::Shape shape{.columns = {{"id", "bigint", false, true},
                                        {"n", "int"},
                                        {"note", "text"},
                                        {"cost", "decimal(10,2)"},
                                        {"day", "date"},
                                        {"made", "datetime"},
                                        {"paid", "tinyint(1)"}},
                            .primary_key = std::vector<std::string>{"id"}};
  inventory::InventoryBuilder builder;
  for (const char* id : {"db.t_1", "db.t_2", "db.u"}) builder.add({.id = id, .shape = shape});
  const inventory::Inventory tables = std::move(builder).finish();
  const inventory::RoutedTables routed(tables, rules, routing::Mode::kAllMatch);
  const merge::TransformedTables job(routed);

  std::vector<Finding> findings;
  checks::lint_transforms(rules, append_to(findings));
  checks::check_merges(job, {}, [&](const Finding& finding) { findings.push_back(finding); });
  const bool has_error = std::ranges::count(findings, Severity::kError, &Finding::severity) > 0;
  merge::for_each_sink(job, 1, [&](const merge::SinkRow& row) {
    if (row.merged.error && !has_error) std::abort();
  });
}

}  // namespace route_router::fuzz
