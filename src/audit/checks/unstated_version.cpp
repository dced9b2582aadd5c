#include "audit/checks/unstated_version.h"

#include <cstdint>
#include <vector>

#include "audit/checks/all.h"
#include "audit/migration/change.h"
#include "base/text.h"

namespace route_router::checks {
namespace {

constexpr std::string_view kVersionsInUse[] = {"3.5", "3.6"};

// Messages are worded for each version, and so cannot be compared.
std::uint64_t subject_of(const Finding& finding) {
  return Gravest::subject(finding.code.name(), finding.rule, finding.table_id, finding.sink_table,
                          finding.place.block, finding.place.item, finding.place.key);
}

}  // namespace

void UnstatedVersion::note(const Finding& finding) {
  if (finding.severity != Severity::kInfo) gravest_.note(subject_of(finding), finding.severity);
}

// Follows "on 3.6, "; empty if the version makes no difference.
std::string UnstatedVersion::difference_on(const Version& version) const {
  const pipeline::RuleSet rules(audited_.rules.document(), &version);
  std::optional<inventory::RoutedTables> routed;
  std::optional<merge::TransformedTables> transformed;
  if (audited_.routed != nullptr) {
    routed.emplace(audited_.routed->tables, rules, lenient_mode(rules, audited_.asked_mode));
    const migration::Change change = {*routed, *audited_.routed};
    for (std::size_t table = 0; table < routed->size(); ++table) {
      poll_interrupt();
      if (change.moves(table)) return quote(routed->tables.id(table)) + " goes elsewhere";
    }
    transformed.emplace(*routed);
  }
  std::optional<Finding> gravest;
  check_all(
      rules, audited_.asked_mode, transformed ? &*transformed : nullptr,
      [&](const Finding& finding) {
        if (finding.severity == Severity::kInfo || audited_.ignored.contains(finding.code) ||
            gravest_.covers(subject_of(finding), finding.severity)) {
          return;
        }
        if (!gravest || finding.severity < gravest->severity) gravest = finding;
      },
      audited_.keys);
  if (!gravest) return "";
  return fmt::format("it gets the {} {}", name_of(gravest->severity), gravest->code.name());
}

void UnstatedVersion::check(const Report& report) const {
  std::vector<std::string> versions;
  std::vector<std::string> differences;
  for (const std::string_view version : kVersionsInUse) {
    const std::string difference = difference_on(find_version(version));
    if (difference.empty()) continue;
    versions.emplace_back(version);
    differences.push_back(fmt::format("on {}, {}", version, difference));
  }
  if (versions.empty()) return;
  Finding finding = {
      .severity = Severity::kWarning,
      .code = "version_unstated",
      .message = fmt::format("the pipeline states no version, and was checked for {}; {}",
                             kDefaultVersion, join(differences, "; ")),
      .hint = fmt::format(R"(State the version that you run in a line of the file, as in "# )"
                          R"(flink-cdc: {}". In SQL, route_on does the same.)",
                          versions.front())};
  finding.details.add("versions", Value::of(versions));
  report(finding);
}

}  // namespace route_router::checks
