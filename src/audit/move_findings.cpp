#include "audit/move_findings.h"

#include <optional>
#include <vector>

#include "audit/checks/all.h"
#include "base/interrupt.h"

namespace route_router::audit {

FindingList list_moves(const Result& result) {
  FindingList list;
  const std::vector<bool>& is_known = result.known.is_known_move;
  std::size_t number = 0;
  for (std::size_t job = 0; result.warns_of_moves() && job < result.jobs.size(); ++job) {
    const std::optional<Migration>& migration = result.jobs[job].migration;
    if (!migration) continue;
    std::vector<migration::Move> moves;
    for (const migration::Move& move : migration->moves) {
      poll_interrupt();
      if (is_known.empty() || !is_known[number++]) moves.push_back(move);
    }
    const pipeline::Document& document = migration->change.after.rules.document();
    checks::check_moves(migration->change, moves, [&](const Finding& finding) {
      list.add(finding, job, checks::line_of(finding, document));
    });
  }
  return list;
}

}  // namespace route_router::audit
