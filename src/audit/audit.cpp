#include "audit/audit.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "audit/checks/all.h"
#include "audit/checks/source_ready.h"
#include "audit/known.h"
#include "audit/migration/sink_changes.h"
#include "audit/worsening.h"
#include "base/text.h"
#include "flink/connectors/sinks.h"
#include "tables/inventory/inventory.h"
#include "tables/live/key_check.h"

namespace route_router::audit {
namespace {

// What even a clean verdict does not promise. A check that more input would allow is the finding
// not_checked instead.
std::vector<std::string> list_unchecked(const JobResult& result, const Options& options) {
  const Job& job = result.job;
  std::vector<std::string> sentences;
  const auto add = [&](std::string sentence) { sentences.push_back(std::move(sentence)); };
  if (job.tables != nullptr) {
    add(job.pipeline.refusal
            ? "The rules have errors, so no destinations are shown. Findings on tables leave out "
              "the refused rules."
            : "Tables that are not in the inventory, or are created later, were not routed.");
    std::ranges::for_each(job.tables->caveats, add);
  }
  if (job.change != nullptr) {
    add("Only what the change makes worse is reported. Findings that were there before it are "
        "not.");
  }
  if (std::ranges::count(result.key_outcomes(), live::KeyResult::kDisjoint,
                         &live::KeyOutcome::result) > 0) {
    add(fmt::format(
        "Key values were compared in one snapshot of {}. Rows that are written later may collide.",
        job.source->description()));
  }
  if (options.check_server && job.source != nullptr) {
    add(
        fmt::format("Settings and privileges were checked on {}, for this connection's account. "
                    "The pipeline's own host and account were not tried.",
                    job.source->description()));
  }
  if (job.old && job.old->document().is_routing_only) {
    add("The old rules value keeps no transforms, so changes to them were not looked for.");
  }
  add("No Flink job was run.");
  if (result.is_migration()) {
    if (options.existing == nullptr) {
      add("No list of the sink's tables was given. A new name is taken to be free unless the old "
          "routing writes to it.");
    }
    add("No statement was run, and no savepoint was read.");
  }
  std::ranges::for_each(connectors::unchecked_for(job.pipeline.document().sink), add);
  std::erase(sentences, "");
  return sentences;
}

// Each is a sentence in the verdict's line, which must stay short.
constexpr std::size_t kMostMissingInputs = 3;

std::unique_ptr<inventory::RoutedTables> route(const inventory::Inventory& tables,
                                               const Pipeline& pipeline) {
  return std::make_unique<inventory::RoutedTables>(
      tables, pipeline.rules, checks::lenient_mode(pipeline.rules, pipeline.asked_mode));
}

void check_old_pipeline_ran(const Job& job) {
  if (!job.old || !job.old->refusal || job.pipeline.refusal) return;
  Error error = *job.old->refusal;
  error.message.insert(0, "old rules: ");
  error.detail = fmt::format("There is no routing on {} to migrate from.", job.old->version);
  throw Error(std::move(error));
}

bool tells_of_missing_input(const Finding& finding) {
  return finding.code == "not_checked" || finding.code == "incomplete_pipeline";
}

// Lists a job's findings, or counts them as ignored.
Report collector(Result& result, std::size_t job) {
  return [&result, job](const Finding& finding) {
    const Pipeline& pipeline = result.jobs[job].job.pipeline;
    if (tells_of_missing_input(finding) && result.missing_input.size() < kMostMissingInputs &&
        std::ranges::count(result.missing_input, finding.hint) == 0) {
      result.missing_input.push_back(finding.hint);
    }
    if (pipeline.can_leave_out(finding.severity) && result.options.ignored.contains(finding.code)) {
      ++result.ignored[finding.code];
    } else {
      result.findings.add(finding, job, checks::line_of(finding, pipeline.document()));
    }
  };
}

JobReport collector(Result& result) {
  return [&result](std::size_t job, const Finding& finding) { collector(result, job)(finding); };
}

// An Error gets the name of an estate's job in front.
template <typename Work>
void for_each_job(Result& result, const Work& work) {
  for (std::size_t number = 0; number < result.jobs.size(); ++number) {
    JobResult& own = result.jobs[number];
    try {
      work(own, number);
    } catch (Error& error) {
      if (result.is_estate()) error.message.insert(0, fmt::format("job {}: ", quote(own.job.name)));
      throw;
    }
  }
}

Result route_jobs(std::span<const Job> jobs, const Options& options) {
  Result result = {options};
  for (const Job& job : jobs) result.jobs.push_back({job});
  for_each_job(result, [](JobResult& own, std::size_t /*number*/) {
    const Job& job = own.job;
    check_old_pipeline_ran(job);
    route_history(own);
    if (job.tables == nullptr) return;
    own.routed = route(*job.tables, job.pipeline);
    if (job.old && !job.old->refusal) own.old_routed = route(*job.tables, *job.old);
  });
  if (looks_across(jobs, options))
    result.across = std::make_unique<AcrossJobs>(result.jobs, options);
  return result;
}

// The budget is for the whole run, so this takes the time that it uses out of `options`.
std::vector<live::KeyOutcome> check_own_keys(const JobResult& own, live::KeyOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<live::KeyOutcome> keys = live::check_keys(*own.job.source, *own.routed, options);
  options.budget -= std::chrono::steady_clock::now() - start;
  return keys;
}

bool states_version(const Job& job) {
  return job.pipeline.is_version_asked || job.pipeline.document().version ||
         (job.old && job.old->is_version_asked);
}

// Every check that needs only this job as it is now.
void check_job(JobResult& own, Options& options, const Report& report) {
  const Job& job = own.job;
  if (own.routed) own.transformed = std::make_unique<merge::TransformedTables>(*own.routed);
  if (options.check_keys && job.source != nullptr && own.routing() != nullptr) {
    own.keys = check_own_keys(own, *options.check_keys);
  }
  const Pipeline& pipeline = job.pipeline;
  if (states_version(job)) {
    checks::check_all(pipeline.rules, pipeline.asked_mode, own.transformed.get(), report,
                      own.key_outcomes());
  } else {
    checks::check_all_unstated(pipeline.rules, pipeline.asked_mode, own.transformed.get(), report,
                               own.key_outcomes(), options.ignored);
  }
  if (options.check_server && job.source != nullptr && own.routed != nullptr) {
    checks::check_source_ready(*job.source, *own.routed, report);
  }
  checks::check_input_suffices(job.pipeline.rules, own.routed.get(), report);
  if ((options.check_keys || options.check_server) && job.source == nullptr) {
    report(checks::not_checked("server", "the job has no database, so none was checked",
                               "Give the job a \"database\".", {}, Severity::kWarning));
  }
}

void plan_migration(Result& result, std::size_t number, const Options& options,
                    const Report& report) {
  JobResult& own = result.jobs[number];
  const merge::TransformedTables before(*own.old_routed);
  own.transform_changes = std::make_unique<migration::TransformChanges>(before, *own.transformed);
  checks::check_transform_changes(*own.transform_changes, before, *own.transformed, report);
  const migration::Change change = {*own.old_routed, *own.routed, own.transform_changes.get()};
  if (result.across) {
    result.across->plan(number, change, own, options);
  } else {
    own.migration.emplace(change, change.existing(options.existing, options.existing_extent));
  }
  if (own.migration && own.job.source != nullptr && !own.migration->loaded_tables.empty()) {
    own.migration->sizes =
        live::read_sizes(*own.job.source, *own.job.tables, own.migration->loaded_tables);
  }
}

// Under every id that leads to the same table downstream.
std::set<std::string_view> sinks_touched_by_change(const JobResult& own) {
  std::set<std::string_view> sinks;
  if (own.job.change == nullptr || own.routed == nullptr) return sinks;
  const inventory::RoutedTables& routed = *own.routed;
  std::vector<bool> is_changed(routed.size());
  for (const inventory::TableHistory& changed : own.job.change->tables) {
    poll_interrupt();
    if (const auto table = routed.tables.find(changed.last_id())) is_changed[*table] = true;
  }
  for (std::size_t name = 0; name < routed.arrivals().size(); ++name) {
    poll_interrupt();
    const auto arrivals = routed.arrivals()[name];
    if (std::ranges::none_of(arrivals, [&](const auto& each) { return is_changed[each.table]; }))
      continue;
    for (const inventory::Delivery& each : arrivals) sinks.insert(routed.sink(each.sink));
  }
  return sinks;
}

void audit_job(Result& result, std::size_t number) {
  JobResult& own = result.jobs[number];
  const Job& job = own.job;
  const Report report = collector(result, number);
  const std::set<std::string_view> touched = sinks_touched_by_change(own);
  const auto is_touched = [&](const Finding& finding) {
    return !finding.sink_table || touched.contains(*finding.sink_table);
  };
  // What keeps a change from being checked counts, though it was there before.
  check_job(own, result.options, [&](const Finding& finding) {
    if (job.change == nullptr || (tells_of_missing_input(finding) && is_touched(finding)) ||
        !job.pipeline.can_leave_out(finding.severity)) {
      report(finding);
    }
  });
  if (job.change != nullptr && !job.pipeline.refusal)
    check_change(job.pipeline, *job.change, report);
  Options options = result.options;
  if (result.across && !result.across->is_listed(number)) options.existing = nullptr;
  if (const inventory::RoutedTables* routed = own.routing()) {
    for (std::size_t table = 0; table < routed->size(); ++table) {
      if (is_counted(routed->tables, table))
        ++own.statuses[static_cast<int>(routed->status(table))];
    }
    if (job.old) {
      plan_migration(result, number, options, report);
    } else if (options.finds_destinations) {
      own.destinations = plan_destinations(*routed);
    }
  }
  if (job.old) {
    checks::check_sink_changes({job.old->document(), job.pipeline.document()},
                               own.migration ? &own.migration->change : nullptr, report);
    checks::check_source_changes(job.old->rules, job.pipeline.rules, report);
  }
  own.unchecked = list_unchecked(own, options);
}

// A job without tables routes those that are listed. A refused one has its errors already.
void check_expected_sinks(Result& result, const inventory::ExpectedSinks& expected) {
  std::vector<std::unique_ptr<inventory::RoutedTables>> listed;
  std::vector<const inventory::RoutedTables*> jobs;
  for (const JobResult& own : result.jobs) {
    if (own.job.pipeline.refusal) return;
    if (own.routed == nullptr) listed.push_back(route(expected.tables, own.job.pipeline));
    jobs.push_back(own.routed != nullptr ? own.routed.get() : listed.back().get());
  }
  checks::check_expectations(expected, jobs, collector(result));
}

std::vector<std::string> all_unchecked(const Result& result) {
  std::vector<std::string> sentences;
  std::map<std::string, std::vector<std::string>> jobs_of;
  for (const JobResult& job : result.jobs) {
    for (const std::string& sentence : job.unchecked) {
      std::vector<std::string>& names = jobs_of[sentence];
      if (names.empty()) sentences.push_back(sentence);
      names.push_back(quote(job.job.name));
    }
  }
  for (std::string& sentence : sentences) {
    const std::vector<std::string>& names = jobs_of[sentence];
    if (names.size() >= result.jobs.size()) continue;
    sentence.insert(0, (names.size() == 1 ? "Job " : "Jobs ") + shorten(join(names, ", ")) + ": ");
  }
  if (!result.across) return sentences;
  sentences.insert(sentences.end(), result.across->unchecked.begin(),
                   result.across->unchecked.end());
  return sentences;
}

void conclude(Result& result) {
  result.unchecked = all_unchecked(result);
  Counts& counts = result.counts;
  for (const ListedFinding& finding : result.findings) {
    ++(finding.severity == Severity::kError     ? counts.errors
       : finding.severity == Severity::kWarning ? counts.warnings
                                                : counts.infos);
  }
  for (const auto& [code, count] : result.ignored) counts.ignored += count;
  for (const JobResult& job : result.jobs) {
    if (job.migration) counts.moves += job.migration->moves.size();
  }
  if (counts.moves > 0 && !result.warns_of_moves()) result.ignored["table_moves"] = counts.moves;

  // The moves of a change of schema are listed findings.
  const bool has_moves = (counts.moves > result.known.moves && result.warns_of_moves()) ||
                         std::ranges::any_of(result.findings, [](const ListedFinding& each) {
                           return each.code == "table_moves";
                         });
  result.verdict = counts.errors > 0               ? Verdict::kNotReady
                   : has_moves                     ? Verdict::kNeedsMigration
                   : counts.warnings > 0           ? Verdict::kNeedsReview
                   : !result.missing_input.empty() ? Verdict::kPartlyChecked
                                                   : Verdict::kClean;
  const bool fails =
      result.verdict <=
      (result.options.fail_on == Severity::kError ? Verdict::kNotReady : Verdict::kNeedsReview);
  result.exit_status = fails ? 1 : 0;
}

}  // namespace

Result run(std::span<const Job> jobs, const Options& options) {
  Result result = route_jobs(jobs, options);
  for_each_job(result, [&](JobResult& /*own*/, std::size_t number) { audit_job(result, number); });
  if (result.across) result.across->check(result, collector(result));
  if (options.existing != nullptr)
    checks::check_unread_sinks(*options.existing, collector(result, 0));
  if (options.expected != nullptr) check_expected_sinks(result, *options.expected);
  leave_out_known(result);
  conclude(result);
  return result;
}

void for_each_finding(const Job& job, const Report& report, const Options& options) {
  Result result = route_jobs({&job, 1}, options);
  check_job(result.jobs.front(), result.options, report);
}

void for_each_merge_finding(const Job& job, const Report& report) {
  for_each_finding({job.pipeline}, [&](const Finding& finding) {
    if (finding.severity == Severity::kError) report(finding);
  });
  Result result = route_jobs({&job, 1}, {});
  const inventory::RoutedTables& routed = *result.jobs.front().routed;
  std::vector<bool> is_shared(routed.sinks().size());
  for (std::size_t group = 0; group < routed.arrivals().size(); ++group) {
    poll_interrupt();
    const auto arrivals = routed.arrivals()[group];
    for (const inventory::Delivery& each : arrivals) is_shared[each.sink] = arrivals.size() > 1;
  }
  check_job(result.jobs.front(), result.options, [&](const Finding& finding) {
    const auto sink = finding.sink_table ? routed.sinks().find(*finding.sink_table) : std::nullopt;
    if (sink && is_shared[*sink]) report(finding);
  });
}

Result reconcile(std::span<const Job> jobs, const Options& options) {
  Result result = route_jobs(jobs, options);
  for_each_job(result, [](JobResult& own, std::size_t /*number*/) {
    if (own.job.pipeline.refusal) throw Error(*own.job.pipeline.refusal);
  });
  if (!result.across) result.across = std::make_unique<AcrossJobs>(result.jobs, options);
  return result;
}

}  // namespace route_router::audit
