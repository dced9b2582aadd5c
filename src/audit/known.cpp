#include "audit/known.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <vector>

#include "audit/audit.h"
#include "base/interrupt.h"

namespace route_router::audit {
namespace {

bool can_be_known(const ListedFinding& finding, const Result& result) {
  return !is_failed_check(finding) &&
         result.jobs[finding.job].job.pipeline.can_leave_out(finding.severity);
}

std::uint64_t lost_rows_of(const ListedFinding& finding) {
  std::uint64_t rows = 0;
  if (const Value* lost = finding.advice->details.find("lost_rows")) {
    std::from_chars(lost->text.data(), lost->text.data() + lost->text.size(), rows);
  }
  return rows;
}

// The old side is audited as the new one is, so that every check runs on both.
Baseline baseline_of_old_side(const Result& result) {
  std::vector<Job> jobs;
  for (const JobResult& own : result.jobs) {
    const Job& job = own.job;
    if (!job.old) continue;
    jobs.push_back(
        {.pipeline = *job.old, .tables = job.tables, .name = job.name, .source = job.source});
    for (const Pipeline& past : job.history) jobs.back().history.push_back(past);
  }
  if (jobs.empty()) return {};
  Options options = result.options;
  options.baseline = nullptr;
  options.new_only = false;
  return baseline_of(run(jobs, options));
}

std::vector<std::string> gone_entries(const Baseline& baseline, const std::vector<bool>& occurs,
                                      const Options& options) {
  std::vector<std::string> gone;
  for (std::size_t entry = 0; entry < baseline.size(); ++entry) {
    poll_interrupt();
    if (occurs[baseline.finding_of(entry)]) continue;
    const std::optional<Code> code = baseline.code(entry);
    if (!code || !options.ignored.contains(*code)) gone.push_back(baseline.line(entry));
  }
  return gone;
}

}  // namespace

void leave_out_known(Result& result) {
  const Baseline* baseline = result.options.baseline;
  if (baseline == nullptr && !result.options.new_only) return;
  Known& known = result.known;
  if (result.options.new_only) {
    known.old_side = std::make_unique<Baseline>(baseline_of_old_side(result));
  }
  ListedIdentities identities(result);
  std::vector<bool> occurs(baseline != nullptr ? baseline->size() : 0);
  const auto leaves_out = [&](const ListedFinding& finding) {
    const std::string identity = identities.next_of_all(finding);
    if (baseline != nullptr) {
      if (const auto entry = baseline->find(identity)) occurs[*entry] = true;
    }
    return identities.is_known(finding, identity);
  };
  known.findings = result.findings.remove_if(leaves_out);
  // The old side has no moves.
  if (baseline == nullptr) return;
  std::vector<bool> is_known_move;
  for (const ListedFinding& move : list_moves(result)) is_known_move.push_back(leaves_out(move));
  known.moves = std::count(is_known_move.begin(), is_known_move.end(), true);
  known.is_known_move = std::move(is_known_move);

  // Some checks do not run on refused rules, and their findings may well be back afterwards. A
  // change lists only its own findings.
  const auto lists_all = [](const JobResult& own) {
    return !own.job.pipeline.refusal && own.job.change == nullptr;
  };
  if (std::ranges::all_of(result.jobs, lists_all)) {
    known.gone = gone_entries(*baseline, occurs, result.options);
  }
}

Baseline baseline_of(const Result& result) {
  Baseline baseline;
  ListedIdentities identities(result);
  FindingMembers members(result);
  const auto add = [&](const ListedFinding& finding) {
    const std::string identity = identities.next(finding);
    if (!can_be_known(finding, result)) return;
    baseline.add(finding.severity, identity, lost_rows_of(finding));
    for (const std::string& member : members.of(finding)) {
      poll_interrupt();
      baseline.add(finding.severity, with_member(identity, member));
    }
  };
  std::ranges::for_each(result.findings, add);
  std::ranges::for_each(list_moves(result), add);
  return baseline;
}

std::string ListedIdentities::next(const ListedFinding& finding) {
  // A listed finding is not known, so such an identity is that of an equal one that was left out.
  std::string identity;
  do {
    identity = next_of_all(finding);
  } while (is_known(finding, identity));
  return identity;
}

std::string ListedIdentities::next_of_all(const ListedFinding& finding) {
  poll_interrupt();
  const Job& job = result_.jobs[finding.job].job;
  std::string identity = identity_of(finding, job.name, job.pipeline.document());
  const std::uint32_t number = seen_.add(identity);
  repeats_.resize(seen_.size());
  if (++repeats_[number] > 1) identity += " repeat=" + std::to_string(repeats_[number]);
  return identity;
}

bool ListedIdentities::is_known(const ListedFinding& finding, const std::string& identity) {
  const auto covers = [&](std::string_view entry, std::uint64_t lost_rows) {
    poll_interrupt();
    const auto has_it = [&](const Baseline* each) {
      return each != nullptr && each->covers(finding.severity, entry, lost_rows);
    };
    return has_it(result_.options.baseline) || has_it(result_.known.old_side.get());
  };
  return can_be_known(finding, result_) && covers(identity, lost_rows_of(finding)) &&
         std::ranges::all_of(members_.of(finding), [&](const std::string& member) {
           return covers(with_member(identity, member), 0);
         });
}

}  // namespace route_router::audit
