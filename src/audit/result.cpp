#include "audit/result.h"

#include <span>

namespace route_router::audit {
namespace {

Transition transition_of(const migration::Change& change, std::size_t table, bool moves) {
  using enum pipeline::Status;
  const pipeline::Status before = change.before.status(table);
  const pipeline::Status after = change.after.status(table);
  if (after == kError) return moves ? Transition::kStartsToFail : Transition::kAlwaysFails;
  if (after == kExcluded) return moves ? Transition::kNoLongerRead : Transition::kNeverRead;
  if (before == kError) return Transition::kNoLongerFails;
  if (before == kExcluded) return Transition::kNewlyRead;
  return moves ? Transition::kChangesSinks : Transition::kKeepsSinks;
}

}  // namespace

Migration::Migration(const migration::Change& change, const Options& options)
    : change(change),
      moves(migration::find_moves(change)),
      destinations(move_destinations(change, moves)),
      plan(change, change.existing(options.existing, options.existing_extent)) {
  auto next = moves.begin();
  for (std::size_t table = 0; table < change.after.size(); ++table) {
    poll_interrupt();
    const bool moved = next != moves.end() && next->table == table;
    ++transitions[{transition_of(change, table, moved), moved ? next++->causes : 0}];
  }
}

}  // namespace route_router::audit
