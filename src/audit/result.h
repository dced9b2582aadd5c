// All that an audit found. Each output format reads this and decides nothing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/across_jobs.h"
#include "audit/destinations.h"
#include "audit/findings/list.h"
#include "audit/job.h"
#include "audit/migration/causes.h"
#include "audit/migration/plan.h"
#include "tables/inventory/routed_tables.h"
#include "tables/live/key_outcome.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::audit {

// What becomes of a table in a migration. The first five are moves.
enum class Transition : std::uint8_t {
  kStartsToFail,
  kNoLongerRead,
  kNoLongerFails,
  kNewlyRead,
  kChangesSinks,
  kKeepsSinks,
  kNeverRead,
  kAlwaysFails,
};

struct Migration {
  Migration(const migration::Change& change, const migration::ExistingTables& existing,
            std::span<const std::string_view> of_other_jobs = {}, std::size_t job_number = 0);

  migration::Change change;
  std::vector<migration::Move> moves;
  // Every table is counted once. Those that do not move have no causes.
  std::map<std::pair<Transition, migration::Causes>, std::size_t> transitions;
  std::vector<Destination> destinations;
  migration::Plan plan;
};

struct JobResult {
  bool is_migration() const { return job.tables != nullptr && job.old; }
  // Null without tables, and while the pipeline is refused: no destination could then be trusted.
  const inventory::RoutedTables* routing() const {
    return job.pipeline.refusal ? nullptr : routed.get();
  }
  // Whether the columns and keys of sinks can be shown.
  bool has_sinks() const { return routing() != nullptr && job.tables->has_definitions(); }
  std::span<const live::KeyOutcome> key_outcomes() const {
    return keys ? *keys : std::span<const live::KeyOutcome>();
  }
  std::size_t tables_that_are(pipeline::Status status) const {
    return statuses[static_cast<int>(status)];
  }

  Job job;
  std::unique_ptr<inventory::RoutedTables> routed = {};
  std::unique_ptr<inventory::RoutedTables> old_routed = {};
  std::vector<std::unique_ptr<inventory::RoutedTables>> past_routed = {};
  std::unique_ptr<merge::TransformedTables> transformed = {};  // of `routed`
  std::array<std::size_t, 4> statuses = {};
  std::vector<Destination> destinations = {};  // unless it is a migration
  std::optional<Migration> migration = {};
  // For each shared sink, if real key values were compared.
  std::optional<std::vector<live::KeyOutcome>> keys = {};
  // Sentences on what the audit cannot vouch for.
  std::vector<std::string> unchecked = {};
};

struct Counts {
  // Of the findings that are listed. Moves are not among them.
  std::size_t errors = 0;
  std::size_t warnings = 0;
  std::size_t infos = 0;
  std::size_t ignored = 0;
  std::size_t moves = 0;
};

// What baselines have left out.
struct Known {
  std::size_t findings = 0;
  std::size_t moves = 0;            // these are still listed, and count as no warning
  std::vector<bool> is_known_move;  // for the moves of all jobs in turn, or empty
  std::vector<std::string> gone;    // the lines of the baseline that no longer occur
  std::unique_ptr<Baseline> old_side;
};

// The gravest first.
enum class Verdict : std::uint8_t {
  kNotReady,
  kNeedsMigration,
  kNeedsReview,
  kPartlyChecked,
  kClean,
};

constexpr std::string_view name_of(Verdict verdict) {
  constexpr std::string_view kNames[] = {"not ready", "needs migration", "needs review",
                                         "partly checked", "clean"};
  return kNames[static_cast<int>(verdict)];
}

struct Result {
  // Whether each table that moves counts as a warning, table_moves.
  bool warns_of_moves() const { return !options.ignored.contains("table_moves"); }
  bool is_estate() const { return !jobs.front().job.name.empty(); }
  // Null unless it was asked for and could be worked out.
  const std::vector<estate::ReconciledSink>* reconciliation() const {
    return across && across->reconciliation ? &*across->reconciliation : nullptr;
  }

  Options options;
  std::vector<JobResult> jobs = {};
  std::unique_ptr<AcrossJobs> across = {};  // only if looks_across()
  FindingList findings = {};
  std::map<Code, std::size_t> ignored = {};  // how many of each code, table_moves too
  // What to give so that every check can be made. To ignore a gap does not close it, so this has
  // the hints of ignored and known findings too.
  std::vector<std::string> missing_input = {};
  Known known = {};
  Counts counts = {};
  Verdict verdict = Verdict::kClean;
  int exit_status = 0;
};

// Each sentence on what the audit cannot vouch for, once. One that holds only for some of the jobs
// starts with their names.
std::vector<std::string> all_unchecked(const Result& result);

}  // namespace route_router::audit
