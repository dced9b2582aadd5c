// Rules that state no version are audited for the default one, which the user may not run. So they
// are also tried on the versions that most do run, and `version_unstated` says if that matters.
#include "audit/checks/support.h"
#include "audit/findings/gravest.h"

namespace route_router::checks {
namespace {

constexpr std::string_view kVersionsInUse[] = {"3.5", "3.6"};

// Messages are worded for each version, and so cannot be compared.
std::uint64_t subject_of(const Finding& finding) {
  return Gravest::subject(finding.code.name(), finding.rule, finding.table_id, finding.sink_table,
                          finding.place.block, finding.place.item, finding.place.key);
}

}  // namespace

void check_all_unstated(const RuleSet& rules, std::optional<routing::Mode> asked_mode,
                        const TransformedTables* tables, const Report& report,
                        std::span<const live::KeyOutcome> keys, const std::set<Code>& ignored) {
  Gravest on_default;
  const auto note_and_report = [&](const Finding& finding) {
    if (finding.severity != Severity::kInfo) on_default.note(subject_of(finding), finding.severity);
    report(finding);
  };
  check_all(rules, asked_mode, tables, note_and_report, keys);

  // Follows "on 3.6, "; empty if the version makes no difference.
  const auto difference_on = [&](const Version& version) -> std::string {
    const RuleSet other(rules.document(), &version);
    std::optional<RoutedTables> routed;
    std::optional<TransformedTables> transformed;
    if (tables != nullptr) {
      routed.emplace(tables->routed.tables, other, lenient_mode(other, asked_mode));
      const migration::Change change = {*routed, tables->routed};
      for (std::size_t table = 0; table < routed->size(); ++table) {
        poll_interrupt();
        if (change.moves(table)) return quote(routed->tables.id(table)) + " goes elsewhere";
      }
      transformed.emplace(*routed);
    }
    Severity gravest = Severity::kInfo;
    std::string difference;
    const auto compare = [&](const Finding& finding) {
      if (finding.severity >= gravest || ignored.contains(finding.code) ||
          on_default.covers(subject_of(finding), finding.severity)) {
        return;
      }
      gravest = finding.severity;
      difference = fmt::format("it gets the {} {}", name_of(gravest), finding.code.name());
    };
    check_all(other, asked_mode, transformed ? &*transformed : nullptr, compare, keys);
    return difference;
  };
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
  report(finding.with("versions", versions));
}

}  // namespace route_router::checks
