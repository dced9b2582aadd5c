// What the fuzzers run. Bad input may throw Error; anything else that goes wrong aborts.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "audit/checks/all.h"
#include "base/text.h"
#include "flink/pipeline/rule_set.h"
#include "flink/pipeline/yaml.h"
#include "flink/routing/explain.h"
#include "fuzz/definitions_target.h"
#include "fuzz/transform_target.h"
#include "tables/inventory/list_reader.h"

namespace route_router::fuzz {

inline void require(bool holds) {
  if (!holds) std::abort();
}

// The input's first line is a table id, and the rest is what the target is about.
struct Input {
  explicit Input(std::string_view text)
      : id(text.substr(0, std::min<std::size_t>(text.find('\n'), text.size()))),
        rest(text.substr(std::min(id.size() + 1, text.size()))) {}

  std::string_view id;
  std::string_view rest;
};

inline void regex_target(std::string_view text) {
  Input input(text);
  regex::Pattern pattern(std::string(input.rest), text.size() % 2 == 0);
  regex::walk(pattern.tree().root, [&](const regex::Node& node) {
    require(node.span.begin <= node.span.end && node.span.end <= input.rest.size());
  });
  regex::Subject subject(routing::TableId(input.id).printed());
  regex::Captures captures;
  bool whole = pattern.matches(subject, &captures);
  bool somewhere = false;
  pattern.find_all(subject, captures, [&](const regex::Captures&) { somewhere = true; });
  require(somewhere || !whole);
}

// Three copies of the rule bring the index in, which must not change the answer.
inline void route(std::string_view id_text, std::string_view source, std::string_view sink,
                  const char* version) {
  std::vector<routing::RuleSpec> specs(3);
  for (routing::RuleSpec& spec : specs) {
    spec.source_table = source;
    spec.sink_table = sink;
  }
  if (sink.starts_with('<')) specs.back().replace_symbol = sink.substr(0, sink.find('>'));
  routing::Router router(specs, find_version(version));
  if (!router.faults().empty()) return;
  routing::TableId id(id_text);
  auto explained = explain(router, id, routing::Mode::kAllMatch);
  std::size_t applied = router.route(
      id, routing::Mode::kAllMatch,
      [&](std::size_t index, std::string_view to) { require(explained[index].sink == to); });
  require(applied == 3 || explained.front().outcome != routing::Outcome::kApplied);
}

inline void whole_id_target(std::string_view text) {
  Input input(text);
  route(input.id, input.rest, "o.$0", text.size() % 2 == 0 ? "3.6" : "3.7");
}

inline void parts_target(std::string_view text) {
  Input input(text);
  route(input.id, input.rest, "o.t", text.size() % 2 == 0 ? "3.0" : "3.5");
}

inline void sink_target(std::string_view text) {
  Input input(text);
  for (const char* version : {"3.6", "3.7", "3.5", "3.1"}) {
    route(input.id, R"((?<db>\w*?)(.)?(a)?(b)?(c)?(d)?(e)?(f)?(g)?(\.*?))", input.rest, version);
  }
}

// What is read can be written, and reads back the same.
inline void yaml_target(std::string_view text) {
  Value variables = Value::object().add("A", Value::string("x: ${A}"));
  pipeline::RuleSet rules(pipeline::read_yaml(text, variables), find_version("3.7"));
  const std::vector<routing::RuleSpec>& specs = rules.document().rules;
  std::string written = pipeline::write_route_block(rules.document());
  auto again = pipeline::read_document(pipeline::read_yaml(written, Value::object())).rules;
  require(again.size() == specs.size());
  for (std::size_t i = 0; i < specs.size(); ++i) {
    require(again[i].source_table == specs[i].source_table &&
            again[i].sink_table == specs[i].sink_table);
  }
}

// The lines are a table id, a pattern, its sink, and a second pattern.
inline void lint_target(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  lines.resize(4, "");
  Value route = Value::array();
  for (std::string_view source : {lines[1], lines[3]}) {
    route.items.push_back(Value::object()
                              .add("source-table", Value::string(std::string(source)))
                              .add("sink-table", Value::string(std::string(lines[2]))));
  }
  const char* version = std::array{"3.0", "3.5", "3.6", "3.7"}[text.size() % 4];
  pipeline::RuleSet rules(route, find_version(version));
  std::vector<Finding> findings = checks::lint_rules(rules, routing::Mode::kFirstMatch);
  auto is_error = [](const Finding& finding) { return finding.severity == Severity::kError; };
  require(rules.router().faults().empty() ||
          std::any_of(findings.begin(), findings.end(), is_error));
  const auto has_message = [](const Finding& finding) { require(!finding.message.empty()); };
  const inventory::Inventory tables(lines);
  const inventory::RoutedTables routed(tables, rules, routing::Mode::kAllMatch);
  checks::check_inventory(routed, has_message);
  checks::check_sink_clashes(routed, has_message);
}

inline void inventory_target(std::string_view text) {
  for (const std::string& id : inventory::read_table_ids(text).ids) require(!id.empty());
}

// PostgreSQL passes only valid UTF-8 without NUL, so the bytes are made that first. Only files of
// tables come as they are.
inline void run(const std::string& target, std::string_view bytes) {
  if (target == "dump" || target == "definitions") return definitions_target(bytes);
  static const std::map<std::string, void (*)(std::string_view)> targets = {
      {"regex", regex_target},         {"whole_id", whole_id_target},  {"parts", parts_target},
      {"sink", sink_target},           {"yaml", yaml_target},          {"lint", lint_target},
      {"inventory", inventory_target}, {"transform", transform_target}};
  std::string text;
  for (std::size_t at = 0; at < bytes.size();) {
    if (char32_t c = next_char(bytes, at); c != 0) append_char(text, c);
  }
  try {
    targets.at(target)(text);
  } catch (const Error& error) {
    require(!error.message.empty());
  }
}

}  // namespace route_router::fuzz
