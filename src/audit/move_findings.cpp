#include "audit/move_findings.h"

#include <algorithm>
#include <string>
#include <vector>

#include "audit/checks/all.h"
#include "audit/checks/wrong_sinks.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::audit {
namespace {

// Sorted, since the order of the rules is no part of a move.
std::vector<std::string_view> sorted_sinks(const inventory::RoutedTables& side, std::size_t table) {
  auto sinks = migration::sinks_of(side, table).value_or(std::vector<std::string_view>());
  std::ranges::sort(sinks);
  return sinks;
}

Finding describe_move(const migration::Change& change, const migration::Move& move,
                      checks::WrongSinks& suspects) {
  const std::string_view id = change.after.tables.id(move.table);
  const std::vector<std::string_view> before = sorted_sinks(change.before, move.table);
  const std::vector<std::string_view> after = sorted_sinks(change.after, move.table);
  std::vector<std::string> causes;
  for (const migration::Cause& cause : migration::list_causes(move.causes)) {
    causes.emplace_back(cause.meaning);
  }
  Finding finding{.severity = Severity::kWarning,
                  .code = "table_moves",
                  .table_id = std::string(id),
                  .message = fmt::format("table {} moves from {} to {}: {}", quote(id),
                                         checks::sinks_in_words(before),
                                         checks::sinks_in_words(after), join(causes, "; ")),
                  .hint = "If this is meant, follow the steps of the Markdown report."};
  finding.details.add("old_sinks", Value::of(before)).add("sinks", Value::of(after));
  // With a sink, its identity does not depend on the rule that is blamed.
  if (!after.empty() || !before.empty()) finding.sink_table = (after.empty() ? before : after)[0];

  std::vector<checks::WrongSinks::Wanted> wanted;
  for (const inventory::Delivery& delivery : change.before.deliveries(move.table)) {
    checks::WrongSinks::Wanted& sink =
        wanted.emplace_back(checks::WrongSinks::Wanted{change.before.sink(delivery.sink)});
    if (!delivery.rule) continue;
    const routing::RuleSpec& rule = change.before.rules.document().rules[*delivery.rule];
    if (rule.sink_table) sink.written = *rule.sink_table;
  }
  suspects.blame(finding, move.table, wanted);
  return finding;
}

}  // namespace

FindingList list_moves(const Result& result) {
  FindingList list;
  const std::vector<bool>& is_known = result.known.is_known_move;
  std::size_t number = 0;
  for (std::size_t job = 0; result.warns_of_moves() && job < result.jobs.size(); ++job) {
    const std::optional<Migration>& migration = result.jobs[job].migration;
    if (!migration) continue;
    const migration::Change& change = migration->change;
    checks::WrongSinks suspects(change.after, &change.before.rules.document());
    for (const migration::Move& move : migration->moves) {
      poll_interrupt();
      if (!is_known.empty() && is_known[number++]) continue;
      const Finding finding = describe_move(change, move, suspects);
      list.add(finding, job, checks::line_of(finding, change.after.rules.document()));
    }
  }
  return list;
}

}  // namespace route_router::audit
