// All that an audit found. Each output format reads this and decides nothing. What can have a row
// for each table, and only some formats show, is visited or built on first use.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/across_jobs.h"
#include "audit/findings/finding.h"
#include "audit/job.h"
#include "audit/migration/alternatives.h"
#include "audit/migration/change.h"
#include "audit/migration/plan.h"
#include "flink/connectors/sources.h"
#include "tables/inventory/family.h"
#include "tables/inventory/routed_tables.h"
#include "tables/live/key_comparison.h"
#include "tables/live/sizes.h"
#include "tables/merge/sink.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::audit {

// Rules from 0, and none for the tables that no rule routes.
using RuleNumbers = std::set<std::optional<std::uint32_t>>;

// Any number of tables are folded into the few destinations that most of them reach. A destination
// is a family of sinks, or has a label such as "No longer read".
struct Destination {
  std::string_view label;  // if set, it stands in place of `sinks`
  bool is_rest = false;    // all the destinations that are not listed
  std::size_t tables = 0;
  std::vector<inventory::Family> sources;
  std::vector<inventory::Family> sinks;
  RuleNumbers rules;
  std::vector<std::size_t> examples;        // tables
  std::vector<std::uint32_t> sink_numbers;  // all of `sinks`, as the routing numbers them
  // These are for tables that move.
  std::vector<inventory::Family> old_sinks;
  RuleNumbers old_rules;
  migration::Causes causes = 0;
};

// Both give the largest destinations, and then all the others as one.
std::vector<Destination> plan_destinations(const inventory::RoutedTables& routed);
// A table that moves flows to the sinks that it gains. If it gains none, it flows to a label.
std::vector<Destination> move_destinations(const migration::Change& change,
                                           std::span<const migration::Move> moves);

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

  // These take a rewrite and further routings, so they are found on first use.
  const migration::Alternatives& alternatives() const;
  // Of some of `loaded_tables`. Unset without a live source.
  std::optional<live::Size> size_of(std::span<const std::uint32_t> tables) const;

  migration::Change change;
  std::vector<migration::Move> moves;
  // Every table is counted once. Those that do not move have no causes.
  std::map<std::pair<Transition, migration::Causes>, std::size_t> transitions;
  std::vector<Destination> destinations;
  migration::Plan plan;
  std::vector<std::uint32_t> loaded_tables;
  std::vector<live::Size> sizes;                                      // by table, or empty
  mutable std::optional<migration::Alternatives> found_alternatives;  // use alternatives()
};

// Tables of one sink that are alike, and how they differ from the sink's usual table.
struct Shape {
  std::vector<std::string_view> tables;
  std::optional<std::vector<std::string>> other_key;  // empty if they have no key
  std::vector<std::string> other_columns;             // a phrase for each difference
};

std::vector<Shape> shapes_of(const merge::SinkRow& sink);

struct JobResult {
  bool is_migration() const { return job.tables != nullptr && job.old; }
  // Null without tables, and while the pipeline is refused: no destination could then be trusted.
  const inventory::RoutedTables* routing() const {
    return job.pipeline.refusal ? nullptr : routed.get();
  }
  // The columns and key of each sink that has so many tables at least; none without definitions. A
  // row lasts only for its visit.
  void for_each_sink(std::size_t least_tables,
                     const std::function<void(const merge::SinkRow&)>& visit) const;
  std::span<const live::KeyOutcome> key_outcomes() const {
    return keys ? *keys : std::span<const live::KeyOutcome>();
  }
  // The source of the new pipeline or, if that names none, of the live server; else PostgreSQL.
  const connectors::SourceTraits& source_traits() const;
  std::size_t tables_that_are(pipeline::Status status) const {
    return statuses[static_cast<int>(status)];
  }

  Job job;
  std::unique_ptr<inventory::RoutedTables> routed = {};
  std::unique_ptr<inventory::RoutedTables> old_routed = {};
  std::vector<std::unique_ptr<inventory::RoutedTables>> past_routed = {};
  std::unique_ptr<merge::TransformedTables> transformed = {};  // of `routed`
  std::unique_ptr<migration::TransformChanges> transform_changes = {};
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
  bool is_migration() const { return std::ranges::any_of(jobs, &JobResult::is_migration); }
  // The moves that count as warnings, as findings with the code table_moves. There can be a
  // million, so they are built on first use.
  const FindingList& move_findings() const;
  // Null unless it was asked for and could be worked out.
  const std::vector<estate::ReconciledSink>* reconciliation() const {
    return across && across->reconciliation ? &*across->reconciliation : nullptr;
  }

  Options options;
  std::vector<JobResult> jobs = {};
  std::unique_ptr<AcrossJobs> across = {};  // only if looks_across()
  FindingList findings = {};
  std::map<Code, std::size_t> ignored = {};  // how many of each code, table_moves too
  // What to give so that every check can be made. A check stays unmade if its finding is left out,
  // so this has the hints of ignored and known findings too.
  std::vector<std::string> missing_input = {};
  // Each sentence on what the audit cannot vouch for, once. One that holds only for some of the
  // jobs starts with their names.
  std::vector<std::string> unchecked = {};
  Known known = {};
  Counts counts = {};
  Verdict verdict = Verdict::kClean;
  int exit_status = 0;
  mutable std::optional<FindingList> built_move_findings = {};  // use move_findings()
};

// What Result::move_findings() gives, built afresh.
FindingList list_moves(const Result& result);

}  // namespace route_router::audit
