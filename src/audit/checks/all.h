// Every check of the audit, listed by the file that defines it, with the codes that it reports.
// A check is a function that hands its findings to a Report.
//
// To add a finding, write its check and declare it here, call it in all.cpp, and give its code a
// page in docs/findings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "audit/estate/reconciliation.h"
#include "audit/findings/finding.h"
#include "audit/migration/change.h"
#include "audit/migration/sink_changes.h"
#include "flink/pipeline/rule_set.h"
#include "tables/inventory/applied_change.h"
#include "tables/inventory/expected_sinks.h"
#include "tables/inventory/routed_tables.h"
#include "tables/live/key_comparison.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::checks {

// all.cpp: the checks of one job, in the order in which their findings are listed.

// Without `tables`, only the pipeline itself is checked. `keys` is what real key values showed.
// Never throws over bad rules.
void check_all(const pipeline::RuleSet& rules, std::optional<routing::Mode> asked_mode,
               const merge::TransformedTables* tables, const Report& report,
               std::span<const live::KeyOutcome> keys = {});

// The part of check_all() that needs no tables, sorted: the findings on the pipeline, then by rule.
std::vector<Finding> lint_rules(const pipeline::RuleSet& rules,
                                std::optional<routing::Mode> asked_mode);

// The part that needs only the tables' names, and takes each table alone. Refused rules route
// nothing, and what follows from that alone is not reported.
void check_inventory(const inventory::RoutedTables& routed, const Report& report);

// The mode in force, or the default where the pipeline names an unknown one.
routing::Mode lenient_mode(const pipeline::RuleSet& rules, std::optional<routing::Mode> asked_mode);

// The finding's own line, or else that of its rule.
inline std::optional<int> line_of(const Finding& finding, const pipeline::Document& document) {
  return finding.line || !finding.rule ? finding.line : document.rules[*finding.rule].line;
}

// unstated_version.cpp: version_unstated.

// check_all() for rules that state no version. Then says whether the versions that most users run
// would give other sinks, or findings that are not `ignored`.
void check_all_unstated(const pipeline::RuleSet& rules, std::optional<routing::Mode> asked_mode,
                        const merge::TransformedTables* tables, const Report& report,
                        std::span<const live::KeyOutcome> keys, const std::set<Code>& ignored);

// pipeline_structure.cpp: pipeline_structure, duplicate_key, ignored_setting, incomplete_pipeline.

// Includes check_connector_options(), so that a misplaced block is not also reported as missing.
void check_file(const pipeline::Document& document, const Version& version, const Report& report);

// options.cpp: invalid_option, unknown_connector, ignored_setting.

void check_connector_options(const pipeline::Document& document, const Version& version,
                             const Report& report);
void check_route_mode(const pipeline::RuleSet& rules, std::optional<routing::Mode> argument,
                      const Report& report);

// patterns.cpp: reversed_dot, doubled_backslash, loose_separator, comma_in_pattern, placeholder.

void check_source_patterns(const pipeline::RuleSet& rules, const Report& report);

// pitfalls.cpp: bracketed_words, unguarded_drop, work_table, and some of invalid_option,
// ignored_setting and sink_name.

// Those that the pipeline alone shows.
void lint_pitfalls(const pipeline::RuleSet& rules, const Report& report);

// The rules whose sinks are refused whatever the tables are. With tables, check_table_routes()
// judges the sinks that they reach instead.
void check_written_sinks(const pipeline::RuleSet& rules, const Report& report);

void check_work_tables(const inventory::RoutedTables& routed, const Report& report);

// route_rules.cpp: invalid_rule, invalid_sink, capture_with_symbol, placeholder.

void check_route_rules(const pipeline::RuleSet& rules, const Report& report);

// proofs.cpp: suffix_leak, overlap, shadowed, unproven.

// Reports in rule order. `mode` is the one in force. Refused rules are passed over.
void prove_rules(const routing::Router& router, routing::Mode mode, const Report& report);

// For a rule that was proved to leak: those of `tables` that it leaks, or may.
std::vector<std::uint32_t> leaking_tables(const inventory::RoutedTables& routed, std::size_t rule,
                                          std::span<const std::uint32_t> tables);

// table_routes.cpp: unrouted, nothing_routed, unused_rule, route_error, case_mismatch, fan_out,
// duplicate_delivery, sink_name.

// Reports on the tables in their order, then on the rules. Some table must be selected.
void check_table_routes(const inventory::RoutedTables& routed, const Report& report);

// selectors.cpp: unused_selector, nothing_selected.

// Reports each entry of a list that matches nothing. Some table must be selected.
void check_selectors(const inventory::RoutedTables& routed, const Report& report);

// For a source that selects no table: one finding, with what the entries show of the cause.
Finding nothing_selected(const inventory::RoutedTables& routed);

// not_read.cpp: not_read.

// Reports each table that `tables` misses and `tables.exclude` does not name, where others of its
// family are read by a pattern for the numbers in which they differ.
void check_missed_shards(const inventory::RoutedTables& routed, const Report& report);

// Reports each table that no job reads though its family is read, in the job that reads a shard
// beside it. Nothing is said of a server that a refused pipeline may read.
void check_unread_shards(const estate::Estate& estate, const JobReport& report);

// source_limits.cpp: altered_id, later_tables, ignored_setting.

// An exclusion that the binlog reader does not know of.
void check_binlog_exclusion(const pipeline::RuleSet& rules, const Report& report);

// Reports each table whose rows come under another id than its own.
void check_altered_ids(const inventory::RoutedTables& routed, const Report& report);

// Reports once, if `tables` would take a further shard and the running job would miss it.
void check_later_tables(const inventory::RoutedTables& routed, const Report& report);

// source_ready.cpp: source_not_ready. See source_ready.h.

// sink_collision.cpp: sink_collision, mixed_merge.

// Reports in the order of the tables.
void check_sink_clashes(const inventory::RoutedTables& routed, const Report& report);

// transforms.cpp: invalid_transform, unused_transform, shadowed_transform, missing_column,
// stale_rows, and the doubts about expressions.

// What shows without tables.
void lint_transforms(const pipeline::RuleSet& rules, const Report& report);

// Expressions that fail on some table's columns, and transforms that match no table or never count.
void check_transforms(const merge::TransformedTables& job, const Report& report);

// table_keys.cpp: no_primary_key, and some of missing_column and merge_key.

void check_table_keys(const merge::TransformedTables& job, const Report& report);

// column_types.cpp: column_type. See column_types.h.

// merges.cpp: merge_columns, merge_key, transform_gap. key_collision.cpp: key_collision.

// As much as the tables' names, and their definitions if there are any, can show. Includes
// check_transforms(), check_table_keys(), and check_shared_sink() for each table downstream. `keys`
// is empty unless real key values were compared.
void check_merges(const merge::TransformedTables& job, std::span<const live::KeyOutcome> keys,
                  const Report& report);

// Takes a finding with the contribution that it is about, whose job its `rule` and `place` are in.
using SinkReport = std::function<void(const merge::Contribution&, const Finding&)>;

// For the tables that are one table downstream. They may have several sink ids and come from
// several jobs. `keys` may be null.
void check_shared_sink(std::span<const merge::Contribution> tables, const live::KeyOutcome* keys,
                       const SinkReport& report);

// not_checked.cpp: not_checked, incomplete_pipeline, unread_statement.

// Every not_checked finding starts here. `check` names what was not checked, for programs.
Finding not_checked(std::string_view check, std::string message, std::string hint, Place place = {},
                    Severity severity = Severity::kInfo);

// `routed` is null if no tables were given.
void check_input_suffices(const pipeline::RuleSet& rules, const inventory::RoutedTables* routed,
                          const Report& report);

// What the reader of a dump had to leave out. The lines are the dump's, not the pipeline's.
void check_unread_statements(const inventory::Inventory& tables, const Report& report);

// The same for a dump of the sink's tables. Only their names are used, so a statement that leaves
// just one table's columns unknown is not reported.
void check_unread_sinks(const inventory::Inventory& existing, const Report& report);

// wrong_sinks.cpp: unexpected_sink, table_moves.

// The sinks that all the jobs together give a listed table must be the listed ones. There is at
// least one job.
void check_expectations(const inventory::ExpectedSinks& expected,
                        std::span<const inventory::RoutedTables* const> jobs,
                        const JobReport& report);

void check_moves(const migration::Change& change, std::span<const migration::Move> moves,
                 const Report& report);

// Sorted, since the order of the rules is no part of a move.
std::vector<std::string_view> sorted_sinks(const inventory::RoutedTables& side, std::size_t table);
// `"a" and "b"`, or `no sink`.
std::string sinks_in_words(std::span<const std::string_view> sinks);

// migrations.cpp: transform_changes, sink_changes, source_changes.

// For the tables that both read. They have the same inventory.
void check_transform_changes(const migration::TransformChanges& changes,
                             const merge::TransformedTables& before,
                             const merge::TransformedTables& after, const Report& report);

// Without tables `change` is null, and only the options are compared.
void check_sink_changes(const migration::SinkChange& sinks, const migration::Change* change,
                        const Report& report);

void check_source_changes(const pipeline::RuleSet& before, const pipeline::RuleSet& after,
                          const Report& report);

// schema_change.cpp: schema_change.

// What the running job does with the statements of migration files. Each finding has its
// `statement`. The rules must not be refused.
void check_schema_changes(const pipeline::RuleSet& rules, routing::Mode mode,
                          const inventory::AppliedChange& change, const Report& report);

// estate_sinks.cpp: shared_across_jobs, read_twice, stale_sink.

void check_sharing(const estate::Estate& estate, const estate::SharedSink& sink,
                   const JobReport& report);

// Reports a sink that is abandoned, or has frozen rows or a gap.
void check_stale_sink(const estate::ReconciledSink& sink, const JobReport& report);

}  // namespace route_router::checks
