#include "output/remarks.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "audit/move_findings.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "output/wording.h"
#include "tables/inventory/family.h"

namespace route_router::output {
namespace {

constexpr std::size_t kRemarksForCode = 100;

std::string about_others(const FindingList& findings, std::span<const std::uint32_t> alike) {
  if (alike.size() == 1) return "";
  const bool tables = findings[alike.front()].table_id.has_value();
  std::optional<std::string> family;
  for (const std::uint32_t index : alike) {
    poll_interrupt();
    const auto name = tables ? findings[index].table_id : findings[index].sink_table;
    if (name) family = family ? inventory::widen_family(*family, *name) : std::string(*name);
  }
  return fmt::format(
      "And {} more like it, {} in all{}.", with_commas(alike.size() - 1), with_commas(alike.size()),
      family ? (tables ? ", for the tables " : ", for the sinks ") + quote(*family) : "");
}

}  // namespace

Remarks::Remarks(const audit::Result& result)
    : moves_(audit::list_moves(result)), locations_(result) {
  struct Tally {
    std::size_t remarks = 0;
    std::size_t left_out = 0;
  };
  std::map<std::pair<Severity, Code>, Tally> tallies;
  for (const FindingList* findings : {&result.findings, &std::as_const(moves_)}) {
    const Groups<std::uint32_t> groups = findings->group_alike();
    for (std::size_t group = 0; group < groups.size(); ++group) {
      // Findings that are worded alike may still be about different lines.
      std::map<const yaml::Node*, std::vector<std::uint32_t>> by_node;
      std::vector<std::pair<Location, const std::vector<std::uint32_t>*>> places;
      for (const std::uint32_t index : groups[group]) {
        const Location location = locations_.of((*findings)[index]);
        std::vector<std::uint32_t>& alike = by_node[location.node];
        if (alike.empty()) places.emplace_back(location, &alike);
        alike.push_back(index);
      }
      for (const auto& [location, alike] : places) {
        const ListedFinding& first = (*findings)[alike->front()];
        Tally& tally = tallies[{first.severity, first.code}];
        if (++tally.remarks > kRemarksForCode) {
          tally.left_out += alike->size();
        } else {
          shown.push_back({&first, location, about_others(*findings, *alike)});
        }
      }
    }
  }
  std::ranges::stable_sort(shown, {}, [](const Remark& remark) {
    const Position& begin = remark.location.begin;
    return std::tuple(remark.first->job, begin.line, begin.column, remark.first->severity);
  });
  for (const auto& [kind, tally] : tallies) {
    if (tally.left_out == 0) continue;
    notes.push_back(fmt::format("Not shown: {} of {}. --format json lists them all.",
                                amount(tally.left_out, "more " + std::string(name_of(kind.first))),
                                kind.second.name()));
  }
  std::vector<std::string> ignored;
  ignored.reserve(result.ignored.size());
  for (const auto& [code, count] : result.ignored) {
    ignored.push_back(fmt::format("{} {}", with_commas(count), code.name()));
  }
  if (!ignored.empty())
    notes.push_back(fmt::format("Ignored on request: {}.", join(ignored, ", ")));
  for (std::string& note : gone_notes(result)) notes.push_back(std::move(note));
}

std::string message_with_job(const ListedFinding& finding, const audit::Result& result) {
  const std::string& job = result.jobs[finding.job].job.name;
  return (job.empty() ? "" : fmt::format("job {}: ", quote(job))).append(finding.message);
}

std::string message_and_hint(const ListedFinding& finding, const audit::Result& result) {
  std::string text = message_with_job(finding, result) + ".";
  text.front() = ascii_upper(text.front());
  return finding.advice->hint.empty() ? text : text + " " + finding.advice->hint;
}

std::string position_text(const Location& location) {
  return fmt::format("{}:{}:{}", location.path == "-" ? "<stdin>" : location.path,
                     location.begin.line, location.begin.column);
}

std::string verdict_line(const audit::Result& result) {
  const VerdictText verdict = verdict_text(result);
  return verdict.headline + " " + verdict.rest;
}

}  // namespace route_router::output
