// The functions on one table, and on pipeline files.
#include <optional>
#include <string>
#include <vector>

#include "flink/pipeline/document.h"
#include "flink/pipeline/stated_version.h"
#include "flink/pipeline/yaml.h"
#include "flink/routing/explain.h"
#include "flink/routing/router.h"
// PostgreSQL's headers come last.
#include "pg/call.h"
#include "pg/rows.h"

namespace route_router::pg {
namespace {

using routing::Router;
using routing::TableId;

constexpr RuleArguments kArguments = {.rules = 1, .mode = 2, .version = 3};

// The groups of the match of the whole id; nothing if Java's might differ.
std::optional<regex::Captures> captures_of(const routing::Rule& rule, const TableId& id) {
  regex::Captures captures;
  const regex::Pattern* whole = rule.source().whole();
  if (whole == nullptr || whole->group_count() == 0) return captures;
  if (!whole->facts().unreliable_groups.empty()) return std::nullopt;
  whole->matches(id.subject(), &captures);
  captures.erase(captures.begin());
  return captures;
}

struct Target {
  std::optional<std::size_t> index;
  std::optional<std::string> sink;
  std::optional<regex::Captures> captures;
  std::optional<std::string> error;
};

// A table that fails reaches no sink at all, so its error is its only row.
std::vector<Target> targets_of(std::string_view text, const Router& router, routing::Mode mode) {
  std::vector<Target> targets;
  try {
    TableId id(text);
    router.route(id, mode, [&](std::size_t index, std::string_view sink) {
      targets.push_back({index, std::string(sink), captures_of(*router.rule(index), id), {}});
    });
    if (targets.empty()) targets.push_back({{}, std::string(id.printed()), {}, {}});
  } catch (const routing::RuleError& error) {
    targets = {{error.index, {}, {}, error.message}};
  } catch (const Error& error) {
    targets = {{{}, {}, {}, error.message}};
  }
  return targets;
}

const char* name_of(routing::Outcome outcome) {
  constexpr const char* kNames[] = {"applied", "skipped", "no match", "error"};
  return kNames[static_cast<int>(outcome)];
}

}  // namespace

SQL_FUNCTION(route_resolve) {
  auto [rules, mode] = call.routing(kArguments);
  TableId id(call.text(0));
  // Most tables have one sink, and need no list.
  Datum first = 0;
  std::vector<std::string> all;
  rules.router().route(id, mode, [&](std::size_t, std::string_view sink) {
    if (first == 0) {
      first = text_array_datum({&sink, 1});
      return;
    }
    if (all.empty()) all.emplace_back(read_text_array(first).front());
    all.emplace_back(sink);
  });
  if (!all.empty()) return text_array_datum(std::vector<std::string_view>(all.begin(), all.end()));
  std::string_view printed = id.printed();
  return first != 0 ? first : text_array_datum({&printed, 1});
}

SQL_FUNCTION(route_targets) {
  auto [rules, mode] = call.routing(kArguments);
  Rows rows(call.fcinfo);
  constexpr auto kNull = std::nullopt;
  for (const Target& target : targets_of(call.text(0), rules.router(), mode)) {
    if (!target.index) {
      rows.add(kNull, target.sink, kNull, kNull, kNull, target.error);
      continue;
    }
    const routing::RuleSpec& spec = rules.document().rules[*target.index];
    rows.add(*target.index + 1, target.sink, spec.source_table, describe(spec), target.captures,
             target.error);
  }
  return Rows::kDone;
}

SQL_FUNCTION(route_explain) {
  auto [rules, mode] = call.routing(kArguments);
  Rows rows(call.fcinfo);
  std::size_t index = 0;
  for (const routing::Explanation& entry : explain(rules.router(), TableId(call.text(0)), mode)) {
    std::string regex = rules.router().rule(index)->source().regex();
    rows.add(++index, name_of(entry.outcome), entry.sink, regex, entry.reason);
  }
  return Rows::kDone;
}

SQL_FUNCTION(route_from_yaml) {
  check_document_size(call.datum(0), "YAML is");
  return json_datum(pipeline::read_yaml(call.text(0), read_json(call.datum(1))));
}

SQL_FUNCTION(route_on) {
  check_document_size(call.datum(0), "rules are");
  return json_datum(pipeline::with_version(read_json(call.datum(0)), call.text(1)));
}

SQL_FUNCTION(route_to_yaml) {
  return text_datum(pipeline::write_route_block(pipeline::read_document(read_json(call.datum(0)))));
}

}  // namespace route_router::pg
