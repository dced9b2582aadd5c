#include "findings/explanation.h"

#include <vector>

#include "base/text.h"

namespace route_router {
namespace {

constexpr Explanation kExplanations[] = {
    {"invalid_rule", "The version refuses a route rule.",
     "Correct the key or the pattern that the message names."},
    {"pipeline_structure", "A block or a setting is misplaced, unknown or of the wrong shape.",
     "Move or correct it as the hint says."},
    {"comma_in_pattern", "Flink CDC splits a pattern at every comma.",
     "Spell the pattern without the comma."},
    {"reversed_dot", "A pattern uses the separator as a wildcard.",
     "A dot is the separator, and an escaped dot is any character."},
    {"loose_separator", "A pattern has a wildcard where the separator belongs.",
     "Put a plain dot between the parts of an id."},
    {"doubled_backslash", "A pattern asks for a backslash in a name.", "Write single backslashes."},
    {"placeholder", "Something that stands for a name stays as typed.",
     "Name it in replace-symbol, or give the variable a value."},
    {"capture_with_symbol", "A group reference is plain text beside replace-symbol.",
     "Drop the symbol and capture the table's name."},
    {"invalid_sink", "A sink-table gives no valid table id.",
     "Write one name of at most three parts."},
    {"ignored_setting", "This version ignores a setting.",
     "Remove it, or run a version that has it."},
    {"unknown_connector", "This version has no connector of that type.",
     "Correct the type, or run a version that has it."},
    {"invalid_option", "A connector refuses an option, or lacks a required one.",
     "Correct the option that the message names."},
    {"incomplete_pipeline", "The file is a fragment, or lacks a credential.",
     "Audit the whole file to check that the job starts."},
    {"duplicate_key", "A key is given twice, and the first is lost.", "Join the two."},
    {"suffix_leak", "On 3.6, a part of the id is left over after the sink's name.",
     "Use the pattern that the hint gives."},
    {"overlap", "Two rules can match one table.", "Narrow a pattern if only one should."},
    {"shadowed", "Earlier rules leave this one no table.", "Move it up, or remove it."},
    {"unproven", "A question about a rule could not be decided.",
     "Audit it against an inventory, or spell the pattern more plainly."},
    {"nothing_selected", "The source selects no table.",
     "Correct tables or tables.exclude, or the export."},
    {"nothing_routed", "No rule routes any selected table.", "Correct the patterns of the rules."},
    {"unused_selector", "An entry of a list of patterns matches nothing.",
     "Correct the entry, or remove it."},
    {"later_tables", "Shards created later are not read until a restart.",
     "Restart the job for them, or let the source follow new tables."},
    {"altered_id", "The source gives a table's rows under another id than its name.",
     "Rename the table, or route the altered id."},
    {"route_error", "Routing fails for a table.",
     "Mend the rule, rename the table, or do not select it."},
    {"unrouted", "A selected table matches no rule.",
     "Widen a rule, add one, or do not select the table."},
    {"case_mismatch", "A rule matches a table only if letter case is ignored.",
     "Spell the name as the table does."},
    {"unused_rule", "A rule routes no selected table.", "Correct the pattern, or remove the rule."},
    {"duplicate_delivery", "Two rules send a table to one sink.", "Narrow one of them."},
    {"fan_out", "A table reaches several sinks.", "Narrow a rule unless that is meant."},
    {"mixed_merge", "Unlike tables share a sink.", "Give each kind of table its own sink."},
    {"sink_collision", "Tables meet downstream though no rule merges them.",
     "Route them to distinct names."},
    {"sink_name", "The sink refuses a name.", "Route the table to a name that it accepts."},
    {"unread_statement", "A statement of a dump was not understood.",
     "Check that table's definition, or dump the live database."},
    {"invalid_transform", "The version refuses a transform, or several conflict.",
     "Correct the transform that the message names."},
    {"unused_transform", "A transform matches no selected table.",
     "Correct its pattern, or remove it."},
    {"shadowed_transform", "An earlier transform takes all the tables of this one.",
     "Join the two, or narrow the earlier one."},
    {"transform_gap", "A transform misses some of the tables that share a sink.",
     "Widen its pattern."},
    {"missing_column", "A projection, filter or key names a column that is not there.",
     "Correct the name, or add the column."},
    {"filter_type", "A comparison is always false or always true.",
     "Cast the value to the column's type."},
    {"no_primary_key", "The source or the sink refuses a table without a key.",
     "Give the table a key, or do not select it."},
    {"merge_columns", "Tables that share a sink differ in their columns.",
     "Align the tables, or give them separate sinks."},
    {"merge_key", "Tables that share a sink differ in their primary keys.",
     "Give them all the same key."},
    {"key_collision", "A sink's key cannot tell its tables apart.",
     "Add the table's name to the key with a transform."},
    {"source_not_ready", "A setting or a missing privilege would stop the source.",
     "Run the statement that the hint gives."},
    {"table_moves", "A table changes its sinks in a migration.", "Follow the steps of the plan."},
    {"transform_changes", "A table's columns, key or rows change in a migration.",
     "Load its sink again."},
    {"sink_changes", "The sink's type or a topic changes in a migration.",
     "Load the tables again in their new place."},
    {"shared_across_jobs", "Two jobs write one sink.",
     "Let one job write it, or keep their schemas in step."},
    {"read_twice", "Two jobs deliver one table to one sink.", "Exclude the table from one job."},
    {"not_read", "No job reads a table whose like-named shards are read.",
     "Widen the selection of a job."},
    {"stale_sink", "A sink is abandoned, or has frozen or gap sources.",
     "Load it again, or drop it."},
    {"unexpected_sink", "A table does not go where it is expected to.",
     "Correct the rules, or the expectation."},
};

}  // namespace

std::span<const Explanation> explanations() { return kExplanations; }

std::string severities_of(Code code) {
  std::vector<std::string> names;
  for (std::optional<Severity> severity : code.registered().severities) {
    if (severity) names.emplace_back(name_of(*severity));
  }
  return join(names, " or ");
}

}  // namespace route_router
