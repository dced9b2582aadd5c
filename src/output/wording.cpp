#include "output/wording.h"

#include <algorithm>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/family.h"
#include "tables/inventory/inventory.h"

namespace route_router::output {
namespace {

std::string versions_sentence(const audit::Result& result) {
  std::vector<std::string> versions;
  for (const audit::JobResult& own : result.jobs) {
    const audit::Job& job = own.job;
    const bool changes = job.old && job.old->version != job.pipeline.version;
    std::string version = (changes ? job.old->version + " to " : "") + job.pipeline.version;
    if (std::ranges::count(versions, version) == 0) versions.push_back(std::move(version));
  }
  return fmt::format("Checked for Flink CDC {}.", join(versions, ", "));
}

}  // namespace

std::string joined(std::string_view separator, Pieces pieces) {
  std::erase(pieces, "");
  return join(pieces, separator);
}

std::string first_few(std::vector<std::string> items) {
  constexpr std::size_t kShown = 3;
  if (items.size() <= kShown) return join(items, ", ");
  const std::size_t more = items.size() - kShown;
  items.resize(kShown);
  return fmt::format("{} and {} more", join(items, ", "), with_commas(more));
}

VerdictText verdict_text(const audit::Result& result) {
  const audit::Counts& counts = result.counts;
  const std::string tally =
      fmt::format("{} and {}.", amount(counts.errors, "error"), amount(counts.warnings, "warning"));
  std::optional<std::size_t> tables;
  for (const audit::JobResult& job : result.jobs) {
    if (job.migration) tables = tables.value_or(0) + count_tables(*job.job.tables);
  }
  std::string moves;
  if (tables && result.jobs.size() > 1 && counts.moves > 0) {
    // Jobs may have tables in common, so there is no total to compare with.
    moves = amount(counts.moves, "table moves", "tables move") + ".";
  } else if (tables) {
    moves = counts.moves == 0
                ? "No table moves."
                : fmt::format("{} of {}{}", with_commas(counts.moves), amount(*tables, "table"),
                              counts.moves == 1 ? " moves." : " move.");
  }
  std::string known;
  if (const std::size_t count = result.known.findings + result.known.moves; count > 0) {
    known = amount(count, "known finding is", "known findings are") + " left out.";
  }
  const bool leads_with_moves = tables && result.verdict == audit::Verdict::kNeedsMigration;
  std::string name(name_of(result.verdict));
  name.front() = ascii_upper(name.front());
  std::vector<std::string> rest = {leads_with_moves ? "The new routing has " + tally : moves,
                                   known};
  if (result.verdict == audit::Verdict::kPartlyChecked) {
    rest.insert(rest.end(), result.missing_input.begin(), result.missing_input.end());
  }
  rest.push_back(versions_sentence(result));
  return {fmt::format("{}: {}", name, leads_with_moves ? moves : tally),
          joined(" ", std::move(rest))};
}

std::string verdict_line(const audit::Result& result) {
  const VerdictText verdict = verdict_text(result);
  return verdict.headline + " " + verdict.rest;
}

std::string for_family(const FindingList& findings, std::span<const std::uint32_t> alike,
                       const std::function<std::string(std::string_view)>& show) {
  const bool tables = findings[alike.front()].table_id.has_value();
  std::optional<std::string> family;
  for (const std::uint32_t index : alike) {
    poll_interrupt();
    const auto name = tables ? findings[index].table_id : findings[index].sink_table;
    if (name) family = family ? inventory::widen_family(*family, *name) : std::string(*name);
  }
  return family ? fmt::format(", for the {} {}", tables ? "tables" : "sinks", show(*family)) : "";
}

std::vector<std::string> gone_notes(const audit::Result& result) {
  constexpr std::size_t kShown = 20;
  const std::vector<std::string>& gone = result.known.gone;
  std::vector<std::string> notes;
  for (std::size_t i = 0; i < gone.size() && i < kShown; ++i) {
    notes.push_back("In the baseline, and no longer occurs: " + gone[i]);
  }
  if (gone.size() > kShown) {
    notes.push_back(fmt::format("And {} more; --format json lists them all.",
                                with_commas(gone.size() - kShown)));
  }
  return notes;
}

std::optional<Paste> paste_of(const Advice& advice) {
  const Value* items = advice.details.find("yaml");
  const Value* words = advice.details.find("instruction");
  if (items == nullptr || words == nullptr) return std::nullopt;
  const bool is_new_block = advice.details.find("new_block") != nullptr;
  return Paste{words->text + ":", (is_new_block ? "transform:\n" : "") +
                                      items->text.substr(0, items->text.size() - 1)};
}

}  // namespace route_router::output
