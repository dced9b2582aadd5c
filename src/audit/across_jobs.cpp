#include "audit/across_jobs.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "audit/estate/stale_sinks.h"
#include "audit/estate/unread.h"
#include "audit/result.h"
#include "audit/shared_merges.h"
#include "base/text.h"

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

void AcrossJobs::plan(std::size_t job, JobResult& own, const Options& options) const {
  const migration::Change change = {*own.old_routed, *own.routed};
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

void AcrossJobs::check(Result& result, const estate::JobReport& report) {
  if (result.is_estate()) {
    const std::vector<estate::SharedSink> shared = estate::find_shared_sinks(estate_);
    for (const estate::SharedSink& sink : shared) estate::check_sharing(estate_, sink, report);
    // What one job misses, another may read.
    result.findings.remove_if([](const ListedFinding& own) { return own.code == "not_read"; });
    result.ignored.erase("not_read");
    estate::check_unread(estate_, report);
    keys = check_shared_merges(estate_, shared, result, report);
  }
  if (!reconciliation) return;
  for (const estate::ReconciledSink& sink : *reconciliation) {
    poll_interrupt();
    estate::check_stale(sink, report);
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
