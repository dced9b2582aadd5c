#include "output/code_pages.h"

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "audit/findings/explanation.h"
#include "base/text.h"

namespace route_router::output {
namespace {

constexpr std::string_view kCodesPageStart = R"(
<!-- Written by `make findings-page`. Edit src/audit/findings/explanation_*.cpp, not this page. -->

# Findings

Every finding has one of these codes. `route-audit --describe CODE` prints a code's entry, and
`--ignore CODE` leaves its findings out. In SQL, the view `route_finding_codes` lists them.

Each entry has a bad example, which gives the finding, and a good one, which shows only what changes.
"Details" are the members of a finding's `details`, in JSON and in SQL. A finding that routing would
raise as an error also has its `sqlstate` there.
)";

// A heading, a paragraph or the like, and a blank line.
void add_page_part(std::string& page, std::string_view block) {
  page.append(trim(block)).append("\n\n");
}

std::string finished_page(std::string_view page) { return std::string(trim(page)) + "\n"; }

std::string console_block(std::string_view session) {
  return "```console\n" + std::string(trim(session)) + "\n```";
}

void add_code_chapter(std::string& page, const FindingFamily& family) {
  add_page_part(page, "## " + std::string(family.title));
  add_page_part(page, family.introduction);
}

void add_code_entry(std::string& page, const Explanation& entry) {
  std::string severities = severities_of(entry.code);
  severities.front() = ascii_upper(severities.front());
  add_page_part(page, "### " + std::string(entry.code.name()));
  add_page_part(page, "**" + severities + ".** " + std::string(entry.summary) + "\n" +
                          std::string(entry.help));
  add_page_part(page, entry.text);
  if (!entry.details.empty()) add_page_part(page, "Details: " + std::string(trim(entry.details)));
  add_page_part(page, entry.needs_server ? "Bad, on a live server:" : "Bad:");
  add_page_part(page, console_block(entry.bad));
  add_page_part(page, "Good:");
  add_page_part(page, console_block(entry.good));
}

std::string index_of_codes() {
  std::string table = "| About | Codes |\n|---|---|\n";
  for (const FindingFamily* family : finding_families()) {
    std::vector<std::string> links;
    for (const Explanation& entry : family->explanations) {
      links.push_back(replace_all("[`CODE`](#CODE)", "CODE", entry.code.name()));
    }
    table.append("| ").append(family->title).append(" | ").append(join(links, ", ")).append(" |\n");
  }
  return table;
}

}  // namespace

std::string list_of_codes() {
  std::size_t width = 0;
  for (const Code code : Code::all()) width = std::max(width, code.name().size());
  std::string list;
  for (const FindingFamily* family : finding_families()) {
    list.append(family->title).append(":\n");
    for (const Explanation& entry : family->explanations) {
      list.append("  ").append(entry.code.name()).append(width + 2 - entry.code.name().size(), ' ');
      list.append(entry.summary).append("\n");
    }
    list += '\n';
  }
  return list + "For causes, cures and examples: route-audit --describe CODE\n";
}

std::string page_of_code(Code code) {
  std::string page;
  for (const FindingFamily* family : finding_families()) {
    const auto entry = std::ranges::find(family->explanations, code, &Explanation::code);
    if (entry == family->explanations.end()) continue;
    add_code_chapter(page, *family);
    add_code_entry(page, *entry);
  }
  return finished_page(page);
}

std::string page_of_all_codes() {
  std::string page;
  add_page_part(page, kCodesPageStart);
  add_page_part(page, index_of_codes());
  for (const FindingFamily* family : finding_families()) {
    add_code_chapter(page, *family);
    for (const Explanation& entry : family->explanations) add_code_entry(page, entry);
  }
  return finished_page(page);
}

}  // namespace route_router::output
