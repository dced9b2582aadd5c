#include "output/markdown_findings.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/text.h"
#include "output/markdown_text.h"
#include "output/paste.h"
#include "output/wording.h"
#include "tables/inventory/family.h"

namespace route_router::output {
namespace {

using Alike = std::span<const std::uint32_t>;

// How many groups of like findings are shown for a code, by severity.
constexpr std::size_t kShownGroups[] = {20, 10, 3};

std::string counts_by_code(const std::map<Code, std::size_t>& counts) {
  std::vector<std::pair<Code, std::size_t>> sorted(counts.begin(), counts.end());
  std::ranges::sort(sorted, {},
                    [](const auto& each) { return std::pair(~each.second, each.first.name()); });
  Pieces items;
  for (const auto& [code, count] : sorted)
    items.push_back(with_commas(count) + " " + code_span(code.name()));
  return items.empty() ? "" : joined(", ", std::move(items)) + ".";
}

// ", for the tables `db.t_N`".
std::string about_whom(const FindingList& findings, Alike alike) {
  const bool tables = findings[alike.front()].table_id.has_value();
  std::optional<std::string> family;
  for (std::uint32_t index : alike) {
    poll_interrupt();
    const std::optional<std::string_view> name =
        tables ? findings[index].table_id : findings[index].sink_table;
    if (name) family = family ? inventory::widen_family(*family, *name) : std::string(*name);
  }
  if (!family) return "";
  return (tables ? ", for the tables " : ", for the sinks ") + code_span(*family);
}

std::string hint_item(const Advice& advice) {
  const std::optional<Paste> paste = paste_of(advice);
  const auto indented = [](const std::string& block) {
    return "\n\n    " + replace_all(block, "\n", "\n    ");
  };
  if (paste) return prose(paste->words) + indented(code_block(paste->yaml, "yaml"));
  // As prose, the quoted names in a statement would turn into code spans.
  const Value* statement = advice.details.find("statement");
  const std::string_view hint = advice.hint;
  const std::size_t at = statement == nullptr || statement->is_null() ? std::string_view::npos
                                                                      : hint.find(statement->text);
  if (at == std::string_view::npos) return prose(hint);
  const std::string_view rest = trim(hint.substr(at + statement->text.size()));
  return prose(trim(hint.substr(0, at))) + indented(code_block(statement->text, "sql")) +
         (rest.empty() ? "" : indented(prose(rest)));
}

// The first finding stands for those like it.
std::string finding_item(const audit::Result& result, Alike alike) {
  const FindingList& findings = result.findings;
  const ListedFinding& first = findings[alike.front()];
  std::string place = first.rule ? "Rule " + std::to_string(*first.rule + 1) : "";
  if (first.line) place += (first.rule ? ", line " : "Line ") + std::to_string(*first.line);
  if (const audit::Job& job = result.jobs[first.job].job; result.is_estate()) {
    if (!place.empty()) place[0] = ascii_lower(place[0]);
    place = joined(
        ", ", {"Job " + code_span(job.name), job.file.empty() ? "" : code_span(job.file), place});
  }
  std::string item =
      place.empty() ? sentence(first.message) : labelled(place, sentence(first.message));
  if (alike.size() > 1) {
    item += fmt::format(" And {} more like it{}.", with_commas(alike.size() - 1),
                        about_whom(findings, alike));
  }
  return joined("\n  - ", {item, hint_item(*first.advice)});
}

}  // namespace

Pieces findings_summary(const audit::Result& result) {
  std::map<Severity, std::map<Code, std::size_t>> counts;
  for (const ListedFinding& finding : result.findings) {
    poll_interrupt();
    ++counts[finding.severity][finding.code];
  }
  Pieces summary = {labelled("Errors", counts_by_code(counts[Severity::kError])),
                    labelled("Warnings", counts_by_code(counts[Severity::kWarning])),
                    labelled("Ignored on request", counts_by_code(result.ignored))};
  for (const std::string& note : gone_notes(result)) summary.push_back(prose(note));
  return summary;
}

std::string findings_sections(const audit::Result& result) {
  const Groups<std::uint32_t> groups = result.findings.group_alike();
  struct Kind {
    std::size_t findings = 0;
    std::vector<Alike> largest;
  };
  std::map<std::pair<Severity, std::string_view>, Kind> kinds;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    poll_interrupt();
    const Alike alike = groups[group];
    const ListedFinding& first = result.findings[alike.front()];
    Kind& kind = kinds[{first.severity, first.code.name()}];
    kind.findings += alike.size();
    kind.largest.insert(
        std::ranges::upper_bound(kind.largest, alike.size(), std::greater(), &Alike::size), alike);
    if (kind.largest.size() > kShownGroups[static_cast<int>(first.severity)])
      kind.largest.pop_back();
  }
  Pieces sections;
  for (auto& [key, kind] : kinds) {
    std::ranges::sort(kind.largest, {}, &Alike::front);
    Pieces items;
    std::size_t left_out = kind.findings;
    for (Alike alike : kind.largest) {
      items.push_back(finding_item(result, alike));
      left_out -= alike.size();
    }
    if (left_out > 0) items.push_back(with_commas(left_out) + " more not shown.");
    sections.push_back(section(
        fmt::format("### {}: {}", code_span(key.second), amount(kind.findings, name_of(key.first))),
        {bullets(std::move(items))}));
  }
  return joined("\n\n", std::move(sections));
}

}  // namespace route_router::output
