// Migrations from a few words, for the tests that need no server.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "audit/audit_support.h"
#include "base/text.h"
#include "output/formats.h"

namespace route_router {

// "a>o.x b>o.y" sends db.a to o.x and db.b to o.y. `more` is other blocks of the pipeline.
inline std::string routes(std::string_view moves, std::string_view more = "") {
  std::string yaml = std::string(more) + "\nroute:\n";
  for (const std::string_view move : split(moves, ' ')) {
    const std::vector<std::string_view> sides = split(move, '>');
    yaml.append("  - source-table: db.").append(sides[0]);
    yaml.append("\n    sink-table: ").append(sides[1]).append("\n");
  }
  return yaml;
}

struct MigrationCase {
  std::string before;
  std::string after;
  std::vector<std::string_view> existing = {};
  migration::Extent extent = migration::Extent::kComplete;
  std::string_view version = "3.7";
  std::string_view from = {};
  std::vector<std::string_view> tables = {"db.a", "db.b", "db.c"};
};

// Owns the results that it gives.
class Migrator {
 public:
  const audit::Result& result(const MigrationCase& given) {
    const audit::Job job = {
        .pipeline = auditor_.pipeline(given.after, given.version),
        .tables = auditor_.tables(given.tables),
        .old = auditor_.pipeline(given.before, given.from.empty() ? given.version : given.from)};
    return results_.emplace_back(audit::run(
        {&job, 1}, {.existing = given.existing.empty() ? nullptr : auditor_.tables(given.existing),
                    .existing_extent = given.extent}));
  }

  const audit::Migration& migration(const MigrationCase& given) {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): if it throws, the test fails
    return result(given).jobs.front().migration.value();
  }
  const migration::Plan& plan(const MigrationCase& given) { return migration(given).plan; }
  std::string report(const MigrationCase& given) { return output::markdown_report(result(given)); }
  std::string runbook(const MigrationCase& given) {
    std::string text;
    output::write_runbook(result(given), [&](std::string_view piece) { text += piece; });
    return text;
  }

 private:
  Auditor auditor_;
  std::deque<audit::Result> results_;
};

}  // namespace route_router
