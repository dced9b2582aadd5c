#include "audit/across_jobs.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <utility>

#include "audit/checks/all.h"
#include "audit/result.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "tables/live/key_check.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::audit {
namespace {

std::vector<estate::Job> estate_jobs(std::span<const JobResult> results) {
  std::vector<estate::Job> jobs;
  for (const JobResult& own : results) {
    estate::Job& job = jobs.emplace_back(estate::Job{.name = own.job.name,
                                                     .routed = own.routed.get(),
                                                     .is_refused = own.routing() == nullptr,
                                                     .old = own.old_routed.get(),
                                                     .source = own.job.source});
    for (const auto& past : own.past_routed) job.history.push_back(past.get());
  }
  return jobs;
}

// The sink ids of the job's past that it does not write today.
std::vector<std::string_view> sinks_left_behind(const estate::Estate& estate, std::size_t job) {
  std::vector<std::string_view> ids;
  const std::span<const estate::Period> periods = estate.periods_of(job);
  for (const estate::Period& past : periods.first(estate.jobs()[job].history.size())) {
    if (estate.are_different_systems(past, periods.back())) continue;
    for (std::size_t sink = 0; sink < past.routed->sinks().size(); ++sink) {
      poll_interrupt();
      const std::string_view id = past.routed->sink(sink);
      if (!estate.jobs()[job].old->sinks().find(id)) ids.push_back(id);
    }
  }
  return ids;
}

template <typename Test>
std::vector<std::uint32_t> jobs_where(const estate::Estate& estate, const Test& test) {
  std::vector<std::uint32_t> jobs;
  for (std::uint32_t job = 0; job < estate.jobs().size(); ++job) {
    if (test(job)) jobs.push_back(job);
  }
  return jobs;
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
  // The outcome for the whole sink replaces one job's not_checked, and its note that the values
  // are distinct today.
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

// Checks the columns and keys of the sinks that several jobs write, and reports what shows only
// when their tables are taken together. Returns what the real key values show, if that was asked
// for; it takes the place of each job's own outcome for these sinks.
std::vector<live::KeyOutcome> check_shared_merges(const estate::Estate& estate,
                                                  std::span<const estate::SharedSink> sinks,
                                                  Result& result, const JobReport& report) {
  std::vector<const estate::SharedSink*> merged;
  for (const estate::SharedSink& sink : sinks) {
    // The later jobs may only repeat tables of the first.
    if (sink.tables.front().job != sink.tables.back().job) merged.push_back(&sink);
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

}  // namespace

bool looks_across(std::span<const Job> jobs, const Options& options) {
  const bool has_list =
      options.existing != nullptr && options.existing_extent == migration::Extent::kComplete;
  return has_list || std::ranges::any_of(jobs, [](const Job& job) {
           return !job.name.empty() || !job.history.empty();
         });
}

void refuse_dead_past(const Pipeline& past) {
  if (!past.refusal) return;
  Error error = *past.refusal;
  error.message.insert(0, fmt::format("history, on {}: ", past.version));
  error.detail = fmt::format(
      "This pipeline cannot have run on {}. In an estate, an entry of the history can have a "
      "pipeline of its own.",
      past.version);
  throw Error(std::move(error));
}

void route_history(JobResult& own) {
  const Job& job = own.job;
  if (job.history.empty() || job.pipeline.refusal) return;
  if (job.tables == nullptr) {
    throw Error(ErrorKind::kInvalidValue, "a history cannot be checked without tables");
  }
  for (const Pipeline& past : job.history) {
    refuse_dead_past(past);
    own.past_routed.push_back(std::make_unique<inventory::RoutedTables>(
        *job.tables, past.rules, past.mode.value_or(routing::Mode::kAllMatch)));
  }
}

AcrossJobs::AcrossJobs(std::span<const JobResult> jobs, const Options& options)
    : estate_(estate_jobs(jobs)), listing_(estate_, options.existing, options.existing_extent) {
  if (std::ranges::any_of(jobs, &JobResult::is_migration)) {
    sinks_of_others_ = estate::sinks_of_others(estate_);
  }
  if (std::ranges::all_of(estate_.jobs(), &estate::Job::is_routed)) {
    reconciliation = estate::reconcile(estate_, listing_);
  }
  list_unchecked(options);
}

void AcrossJobs::plan(std::size_t job, const migration::Change& change, JobResult& own,
                      const Options& options) const {
  const auto plan_with = [&](const migration::ExistingTables& existing) {
    own.migration.emplace(change, existing, sinks_of_others_[job],
                          estate_.jobs().size() > 1 ? job + 1 : 0);
  };
  if (!is_listed(job)) {
    // Without a list, nothing says that a sink of the past was dropped.
    const inventory::RoutedTables* const routings[] = {&change.before, &change.after};
    plan_with(
        {change.sink(), sinks_left_behind(estate_, job), migration::Extent::kPartial, routings});
  } else if (estate_.jobs().size() == 1) {
    plan_with(change.existing(options.existing, options.existing_extent));
  } else {
    plan_with(listing_.tables());
  }
}

void AcrossJobs::check(Result& result, const JobReport& report) {
  if (result.is_estate()) {
    const std::vector<estate::SharedSink> shared = estate::find_shared_sinks(estate_);
    for (const estate::SharedSink& sink : shared) checks::check_sharing(estate_, sink, report);
    // What one job misses, another may read.
    result.findings.remove_if([](const ListedFinding& own) { return own.code == "not_read"; });
    result.ignored.erase("not_read");
    checks::check_unread_shards(estate_, report);
    keys = check_shared_merges(estate_, shared, result, report);
  }
  if (!reconciliation) return;
  for (const estate::ReconciledSink& sink : *reconciliation) {
    poll_interrupt();
    checks::check_stale_sink(sink, report);
  }
}

void AcrossJobs::list_unchecked(const Options& options) {
  const std::vector<estate::Job>& jobs = estate_.jobs();
  const auto unrouted = jobs_where(estate_, [&](auto job) { return !jobs[job].is_routed(); });
  if (jobs.size() > 1 && !unrouted.empty()) {
    unchecked.push_back(
        fmt::format("It is not known which sinks are written by {}. Those were not compared with "
                    "the other jobs', and a plan may touch one.",
                    estate_.quoted_names(unrouted)));
  }
  if (!reconciliation) {
    unchecked.emplace_back("The state of each sink was not worked out.");
  } else if (std::ranges::any_of(jobs, [](const auto& job) { return !job.history.empty(); })) {
    unchecked.emplace_back(
        "The history was routed with today's tables. Tables that were created or dropped since, "
        "and sinks that were renamed or loaded again, are not known.");
  }
  const auto unlisted =
      jobs_where(estate_, [&](auto job) { return jobs[job].is_routed() && !is_listed(job); });
  if (options.existing != nullptr && !unlisted.empty()) {
    unchecked.push_back(
        fmt::format("The list of existing tables is of one system, and was not used for {}.",
                    estate_.quoted_names(unlisted)));
  }
  if (jobs.size() > 1) {
    unchecked.emplace_back(
        "Sinks and sources at different addresses were taken for different systems, and jobs that "
        "were given the same tables for readers of one server.");
  }
}

}  // namespace route_router::audit
