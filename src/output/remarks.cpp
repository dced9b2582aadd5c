#include "output/remarks.h"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "audit/checks/places.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "output/wording.h"

namespace route_router::output {
namespace {

// A block would cover many lines, so it is marked by its key, and an item by its first key.
const yaml::Node* node_to_mark(const Written& written, bool blames_key) {
  const yaml::Node* node = written.value;
  const bool is_text = node->items.empty() && node->span.end > node->span.begin;
  if (written.key != nullptr && (blames_key || !is_text || written.missing_steps > 0)) {
    return written.key;
  }
  while (!node->items.empty()) node = &node->items.front();
  return node;
}

// The first key or value on the line, or else the last above it.
const yaml::Node* node_on_line(const yaml::Node& root, int line) {
  const yaml::Node* node = &root;
  while (!node->items.empty()) {
    auto next = std::ranges::lower_bound(node->items, line, {}, &yaml::Node::line);
    if (next == node->items.end() || (next->line > line && next != node->items.begin())) --next;
    node = &*next;
  }
  return node;
}

const yaml::Node* node_at_fault(const ListedFinding& finding, const WrittenPipeline& file) {
  const Place& place = finding.advice->place;
  if (!place.block.empty()) return node_to_mark(file.find(place), place.blames_key);
  if (finding.rule) return node_to_mark(file.find(checks::pattern_place(*finding.rule)), false);
  if (finding.line && finding.code != "unread_statement") {
    return node_on_line(file.root(), *finding.line);
  }
  const Written tables = file.find(checks::source_place("tables"));
  return node_to_mark(tables.missing_steps < 2 ? tables : file.find({"route"}), false);
}

}  // namespace

std::string_view file_of(const ListedFinding& finding, const audit::Result& result) {
  const audit::Job& job = result.jobs[finding.job].job;
  if (!finding.statement) return job.file;
  return job.change_files[job.change->statements[*finding.statement].file];
}

Location Locations::of(const ListedFinding& finding) {
  poll_interrupt();
  const audit::Job& job = result_.jobs[finding.job].job;
  if (finding.statement) {
    const inventory::StatementSpan& span = job.change->statements[*finding.statement];
    return {.path = file_of(finding, result_),
            .begin = {span.line, span.column},
            .end = {span.end_line, span.end_column}};
  }
  const std::string_view text = job.pipeline.text;
  if (text.empty()) return {job.file};
  std::unique_ptr<WrittenPipeline>& file = files_[text.data()];
  if (file == nullptr) file = std::make_unique<WrittenPipeline>(text);
  const yaml::Node* node = node_at_fault(finding, *file);
  return {job.file, file.get(), node, file->position_of(node->span.begin),
          file->position_of(node->span.end)};
}

namespace {

constexpr std::size_t kRemarksForCode = 100;

std::string about_others(const FindingList& findings, std::span<const std::uint32_t> alike) {
  if (alike.size() == 1) return "";
  return fmt::format(
      "And {} more like it, {} in all{}.", with_commas(alike.size() - 1), with_commas(alike.size()),
      for_family(findings, alike, [](std::string_view name) { return quote(name); }));
}

}  // namespace

Remarks::Remarks(const audit::Result& result) : locations_(result) {
  struct Tally {
    std::size_t remarks = 0;
    std::size_t left_out = 0;
  };
  std::map<std::pair<Severity, Code>, Tally> tallies;
  for (const FindingList* findings : {&result.findings, &result.move_findings()}) {
    const Groups<std::uint32_t> groups = findings->group_alike();
    for (std::size_t group = 0; group < groups.size(); ++group) {
      // Findings that are worded alike may still be about different lines.
      std::map<std::pair<const yaml::Node*, std::optional<std::uint32_t>>,
               std::vector<std::uint32_t>>
          by_place;
      std::vector<std::pair<Location, const std::vector<std::uint32_t>*>> places;
      for (const std::uint32_t index : groups[group]) {
        const Location location = locations_.of((*findings)[index]);
        std::vector<std::uint32_t>& alike = by_place[{location.node, (*findings)[index].statement}];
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
    return std::tuple(remark.first->job, remark.first->statement, begin.line, begin.column,
                      remark.first->severity);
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

}  // namespace route_router::output
