// The part of an audit that looks beyond one routing of one job: at the other jobs, at the past,
// and at the tables that the sink has.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/estate/estate.h"
#include "audit/estate/reconciliation.h"
#include "audit/findings/finding.h"
#include "audit/job.h"
#include "audit/migration/change.h"
#include "audit/migration/existing_tables.h"
#include "tables/live/key_comparison.h"

namespace route_router::audit {

struct JobResult;
struct Result;

// Whether the jobs have names, a history, or a complete list of the sink's tables.
bool looks_across(std::span<const Job> jobs, const Options& options);

// Throws Error if the pipeline is refused: it cannot then be a part of a history.
void refuse_dead_past(const Pipeline& past);

// Routes each of a job's past pipelines into `own.past_routed`. Throws Error if the job has no
// tables, or one of them could not have run.
void route_history(JobResult& own);

class AcrossJobs {
 public:
  // The jobs have been routed, in all their periods. Their routings must outlive this.
  AcrossJobs(std::span<const JobResult> jobs, const Options& options);

  // Whether the list of existing tables is that of this job's sink.
  bool is_listed(std::size_t job) const { return listing_.describes_job(job); }
  // Plans the job's migration around the sinks of the others, and those of its own past.
  void plan(std::size_t job, const migration::Change& change, JobResult& own,
            const Options& options) const;

  // Once each job has had its own checks. Reports none of their findings again.
  void check(Result& result, const JobReport& report);

  // Unset if what some job writes is not known.
  std::optional<std::vector<estate::ReconciledSink>> reconciliation;
  // For each sink that jobs share, if real key values were compared.
  std::vector<live::KeyOutcome> keys;
  // Sentences on what the audit cannot vouch for.
  std::vector<std::string> unchecked;

 private:
  void list_unchecked(const Options& options);

  estate::Estate estate_;
  estate::Listing listing_;
  std::vector<std::vector<std::string_view>> sinks_of_others_;  // for each job, in a migration
};

}  // namespace route_router::audit
