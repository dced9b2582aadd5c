#include "audit/result.h"

#include <span>

#include "base/text.h"
#include "tables/inventory/counted.h"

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

Migration::Migration(const migration::Change& change, const migration::ExistingTables& existing,
                     std::span<const std::string_view> of_other_jobs, std::size_t job_number)
    : change(change),
      moves(migration::find_moves(change)),
      destinations(move_destinations(change, moves)),
      plan(change, existing, of_other_jobs, job_number) {
  auto next = moves.begin();
  for (std::size_t table = 0; table < change.after.size(); ++table) {
    poll_interrupt();
    if (!is_counted(change.after.tables, table)) continue;
    const bool moved = next != moves.end() && next->table == table;
    ++transitions[{transition_of(change, table, moved), moved ? next++->causes : 0}];
  }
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

}  // namespace route_router::audit
