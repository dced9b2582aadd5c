#include "audit/shared_merges.h"

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "audit/checks/merges.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "tables/live/key_check.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::audit {
namespace {

// Otherwise the later jobs only repeat tables of the first.
bool merges_across_jobs(const estate::SharedSink& sink) {
  return sink.tables.front().job != sink.tables.back().job;
}

std::vector<live::KeyOutcome> compare_shared_keys(const estate::Estate& estate,
                                                  std::span<const estate::SharedSink* const> sinks,
                                                  const live::KeyOptions& options) {
  std::vector<live::KeyedJob> jobs;
  for (const estate::Job& job : estate.jobs()) jobs.push_back({job.name, job.routed, job.source});
  std::vector<std::vector<live::JobDelivery>> tables;
  for (const estate::SharedSink* sink : sinks) tables.push_back(sink->tables);
  return live::check_keys_across(jobs, tables, options);
}

using SinkOfJob = std::pair<std::uint32_t, std::string_view>;

// A collision within one job stands unless the whole sink was counted.
void drop_own_outcomes(Result& result, std::span<const estate::SharedSink* const> sinks,
                       std::span<const live::KeyOutcome> outcomes) {
  std::map<SinkOfJob, live::KeyResult> across;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    for (const auto& [job, delivery] : sinks[i]->tables) {
      poll_interrupt();
      across[{job, result.jobs[job].routed->sink(delivery.sink)}] = outcomes[i].result;
    }
  }
  // What the whole sink shows takes the place of one job's doubts, and of its good news.
  result.findings.remove_if([&](const ListedFinding& finding) {
    const auto found = across.find({finding.job, finding.sink_table.value_or("")});
    if (found == across.end()) return false;
    if (finding.code == "not_checked")
      return finding.severity != Severity::kError || found->second != live::KeyResult::kUndecided;
    return finding.code == "key_collision" && finding.severity == Severity::kInfo &&
           found->second == live::KeyResult::kCollide;
  });
  for (std::uint32_t job = 0; job < result.jobs.size(); ++job) {
    std::optional<std::vector<live::KeyOutcome>>& keys = result.jobs[job].keys;
    if (!keys) continue;
    std::erase_if(*keys, [&](const live::KeyOutcome& own) {
      const auto found = across.find({job, own.sink_table});
      return found != across.end() && (found->second != live::KeyResult::kUndecided ||
                                       own.result != live::KeyResult::kCollide);
    });
  }
}

// Two findings with one subject say the same about one table of one sink.
using Subject = std::tuple<Code, Severity, std::size_t, std::string, std::string>;

std::set<Subject> subjects_of_merges(const FindingList& findings) {
  const std::set<Code> codes = {"transform_gap", "merge_columns", "merge_key", "key_collision",
                                "not_checked"};
  std::set<Subject> subjects;
  for (const ListedFinding& finding : findings) {
    poll_interrupt();
    if (!codes.contains(finding.code)) continue;
    subjects.emplace(finding.code, finding.severity, finding.job, finding.sink_table.value_or(""),
                     finding.message);
  }
  return subjects;
}

}  // namespace

std::vector<live::KeyOutcome> check_shared_merges(const estate::Estate& estate,
                                                  std::span<const estate::SharedSink> sinks,
                                                  Result& result, const estate::JobReport& report) {
  std::vector<const estate::SharedSink*> merged;
  for (const estate::SharedSink& sink : sinks) {
    if (merges_across_jobs(sink)) merged.push_back(&sink);
  }
  std::vector<live::KeyOutcome> keys;
  if (merged.empty()) return keys;
  if (result.options.check_keys) {
    keys = compare_shared_keys(estate, merged, *result.options.check_keys);
    drop_own_outcomes(result, merged, keys);
  }

  const std::set<Subject> known = subjects_of_merges(result.findings);
  std::map<const merge::TransformedTables*, std::uint32_t> job_of;
  for (std::uint32_t job = 0; job < result.jobs.size(); ++job) {
    job_of[result.jobs[job].transformed.get()] = job;
  }
  for (std::size_t i = 0; i < merged.size(); ++i) {
    const estate::SharedSink& sink = *merged[i];
    std::vector<merge::Contribution> tables;
    for (const auto& [job, delivery] : sink.tables) {
      poll_interrupt();
      tables.push_back({result.jobs[job].transformed.get(), delivery});
    }
    const auto report_if_new = [&](const merge::Contribution& table, Finding finding) {
      const std::uint32_t job = job_of[table.job];
      if (known.contains({finding.code, finding.severity, job, finding.sink_table.value_or(""),
                          finding.message})) {
        return;
      }
      finding.message.insert(0, fmt::format("across jobs {}, ", estate.quoted_names(sink.jobs)));
      report(job, finding);
    };
    checks::check_shared_sink(tables, keys.empty() ? nullptr : &keys[i], report_if_new);
  }
  return keys;
}

}  // namespace route_router::audit
