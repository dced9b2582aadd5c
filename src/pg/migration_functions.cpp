// The functions on a change: route_diff, route_rewrite, and those under the plan and its report.
#include <optional>
#include <string>
#include <vector>

#include "audit/destinations.h"
#include "migration/causes.h"
#include "migration/links.h"
#include "migration/rewrite.h"
#include "migration/schedule.h"
// PostgreSQL's headers come last.
#include "pg/call.h"
#include "pg/rows.h"

namespace route_router::pg {
namespace {

using migration::Change;
using migration::TableChange;

// An Error says which side it is about.
migration::Side side_of(Call& call, const std::string& label, RuleArguments arguments) {
  try {
    auto [rules, mode] = call.routing(arguments);
    rules.check_selection();
    return {rules, mode};
  } catch (Error& error) {
    error.message.insert(0, label + ": ");
    throw;
  }
}

Change change_of(Call& call) {
  return {side_of(call, "old rules", {.rules = 1, .mode = 5, .version = 3}),
          side_of(call, "new rules", {.rules = 2, .mode = 6, .version = 4})};
}

std::vector<migration::Pair> pairs_of(const Call& call) {
  const std::vector<std::string_view> from = read_text_array(call.datum(0));
  const std::vector<std::string_view> to = read_text_array(call.datum(1));
  const std::vector<std::string_view> actions = read_text_array(call.datum(2));
  if (from.size() != actions.size() || to.size() != actions.size()) {
    throw Error(ErrorKind::kInvalidValue, "sinks and actions differ in number");
  }
  const auto unless_null = [](std::string_view text) {
    return text.data() == nullptr ? std::nullopt : std::optional(text);
  };
  std::vector<migration::Pair> pairs;
  pairs.reserve(actions.size());
  for (std::size_t i = 0; i < actions.size(); ++i) {
    pairs.push_back(
        {unless_null(from[i]), unless_null(to[i]), !actions[i].empty(), actions[i] == "rename"});
  }
  return pairs;
}

}  // namespace

SQL_FUNCTION(route_diff) {
  const Change change = change_of(call);
  migration::CauseFinder finder(change);
  Rows rows(call.fcinfo);
  for_each_table_change(change, read_table_ids(call.datum(0)), [&](const TableChange& fate) {
    if (!fate.moves()) return;
    rows.add(fate.table, migration::sinks_of(fate.before), migration::sinks_of(fate.after),
             finder.causes_of(fate), fate.error());
  });
  return Rows::kDone;
}

SQL_FUNCTION(route_move_destinations) {
  return json_datum(audit::move_destinations(read_table_ids(call.datum(0)), change_of(call),
                                             DatumGetUInt32(call.datum(7))));
}

SQL_FUNCTION(route_links) {
  const Change change = change_of(call);
  Rows rows(call.fcinfo);
  std::size_t number = 0;
  for_each_link(change, read_table_ids(call.datum(0)),
                [&](const TableChange& fate, const migration::Link& link) {
                  const bool in_state = !migration::fails(fate.before) &&
                                        fate.before.emitted() == fate.after.emitted();
                  rows.add(++number, link.needs_step ? std::optional(fate.table) : std::nullopt,
                           link.from.sink, link.to.sink, link.from.name, link.to.name,
                           link.from.counts, link.to.counts, link.follows, in_state,
                           migration::fails(fate.after), fate.error());
                });
  return Rows::kDone;
}

SQL_FUNCTION(route_schedule) {
  const auto& before = call.lenient_rules({.rules = 4, .mode = -1, .version = 6}).document();
  const auto& after = call.lenient_rules({.rules = 5, .mode = -1, .version = 7}).document();
  const std::vector<migration::Pair> pairs = pairs_of(call);
  const std::vector<migration::Verdict> verdicts =
      schedule(pairs, read_table_ids(call.datum(3)), before, after);
  Rows rows(call.fcinfo);
  constexpr auto kNull = std::nullopt;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (!pairs[i].moves) continue;
    const migration::Verdict& verdict = verdicts[i];
    const auto add = [&](const auto&... rename) {
      rows.add(i + 1, rename..., verdict.obstacle, verdict.target, verdict.stale, verdict.in_state,
               verdict.from_stays, verdict.from_refused);
    };
    if (verdict.renames.empty()) add(verdict.wave, pairs[i].from, pairs[i].to, kNull, kNull);
    for (const migration::Rename& rename : verdict.renames) {
      add(rename.turn, rename.from, rename.to, rename.statement, rename.undo);
    }
  }
  return Rows::kDone;
}

SQL_FUNCTION(route_rewrite) {
  auto [rules, mode] = call.routing({.rules = 1, .mode = 4, .version = 2});
  rules.check_selection();
  const Datum result = json_datum(migration::rewrite(
      read_json(call.datum(1)), {rules, mode}, routing::find_version(call.text(3)),
      routing::parse_mode_argument(call.text(4)), read_table_ids(call.datum(0))));
  check_document_size(result, "the rewritten rules are");
  return result;
}

}  // namespace route_router::pg
