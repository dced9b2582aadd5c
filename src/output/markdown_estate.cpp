#include "output/markdown_estate.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>
#include <vector>

#include "audit/estate/stale_sinks.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "output/markdown_blocks.h"
#include "output/markdown_text.h"
#include "output/wording.h"
#include "tables/inventory/counted.h"
#include "tables/inventory/tally.h"

namespace route_router::output {
namespace {

using estate::ReconciledSink;
using estate::SinkState;

constexpr std::size_t kShownSinksOfAdvice = 15;

std::string folded_ids(const std::vector<std::string_view>& ids) {
  inventory::FamilyTally tally;
  for (const std::string_view id : ids) tally.add(id);
  return ids.empty() ? "" : families(tally.largest(2), "table");
}

std::string state_counts(const std::vector<ReconciledSink>& sinks) {
  std::map<SinkState, std::size_t> counts;
  std::size_t stale = 0;
  for (const ReconciledSink& sink : sinks) {
    ++counts[sink.state];
    stale += sink.state == SinkState::kLive && sink.is_stale() ? 1 : 0;
  }
  Pieces items;
  for (const auto& [state, count] : counts) {
    items.push_back(fmt::format("{} {}", with_commas(count), name_of(state)));
    if (state == SinkState::kLive && stale > 0) {
      items.back() += fmt::format(" ({} with frozen rows or a gap)", with_commas(stale));
    }
  }
  return labelled(amount(sinks.size(), "sink"), items.empty() ? "" : joined(", ", items) + ".");
}

// The sinks have one state and one advice.
std::string advice_block(SinkState state, const std::string& advice,
                         const std::vector<const ReconciledSink*>& sinks) {
  const bool has_sources = std::ranges::any_of(sinks, &ReconciledSink::is_stale);
  const std::size_t shown = std::min(sinks.size(), kShownSinksOfAdvice);
  Rows rows;
  for (const ReconciledSink* sink : std::span(sinks).first(shown)) {
    Pieces& row = rows.emplace_back(Pieces{code_span(sink->sink_table)});
    if (!has_sources) continue;
    row.push_back(folded_ids(sink->frozen_sources));
    row.push_back(folded_ids(sink->gap_sources));
  }
  const std::string kind = state == SinkState::kLive ? "stale" : std::string(name_of(state));
  return section("### " + amount(sinks.size(), kind + " sink"),
                 {has_sources ? table({"Sink", "Frozen sources", "Sources with a gap"}, rows)
                              : table({"Sink"}, rows),
                  shown == sinks.size() ? ""
                                        : with_commas(sinks.size() - shown) +
                                              " more not shown. `--format json` has them all.",
                  labelled("What to do about each", prose(advice))});
}

}  // namespace

std::string jobs_table(const audit::Result& result) {
  std::vector<std::array<std::size_t, 3>> findings(result.jobs.size());
  for (const ListedFinding& finding : result.findings) {
    poll_interrupt();
    ++findings[finding.job][static_cast<int>(finding.severity)];
  }
  Rows rows;
  for (std::size_t i = 0; i < result.jobs.size(); ++i) {
    const audit::JobResult& own = result.jobs[i];
    const audit::Job& job = own.job;
    const std::string from = own.is_migration() && job.old ? prose(job.old->version) + " to " : "";
    rows.push_back({code_span(job.name), job.file.empty() ? "" : code_span(job.file),
                    from + prose(job.pipeline.version),
                    own.routing() == nullptr
                        ? ""
                        : with_commas(count_tables(*job.tables) -
                                      own.tables_that_are(pipeline::Status::kExcluded)),
                    with_commas(findings[i][static_cast<int>(Severity::kError)]),
                    with_commas(findings[i][static_cast<int>(Severity::kWarning)])});
  }
  return table({"Job", "Pipeline", "Flink CDC", "Tables read:", "Errors:", "Warnings:"}, rows);
}

std::string reconciliation_section(const audit::Result& result) {
  const std::vector<ReconciledSink>* sinks = result.reconciliation();
  const bool is_migration = std::ranges::any_of(result.jobs, &audit::JobResult::is_migration);
  const bool has_history = std::ranges::any_of(
      result.jobs, [](const audit::JobResult& own) { return !own.job.history.empty(); });
  if (sinks == nullptr || !(has_history || (result.options.existing != nullptr && !is_migration))) {
    return "";
  }
  std::map<std::pair<SinkState, std::string>, std::vector<const ReconciledSink*>> by_advice;
  for (const ReconciledSink& sink : *sinks) {
    poll_interrupt();
    std::string advice = estate::advice_for(sink);
    if (!advice.empty()) by_advice[{sink.state, std::move(advice)}].push_back(&sink);
  }
  Pieces blocks = {state_counts(*sinks)};
  for (const auto& [key, alike] : by_advice) {
    blocks.push_back(advice_block(key.first, key.second, alike));
  }
  return section(is_migration ? "## The sinks before the migration" : "## The sinks as they are",
                 std::move(blocks));
}

}  // namespace route_router::output
