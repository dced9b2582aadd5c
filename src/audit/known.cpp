#include "audit/known.h"

#include <algorithm>
#include <vector>

#include "audit/audit.h"
#include "audit/move_findings.h"
#include "base/interrupt.h"
#include "inventory/family.h"

namespace route_router::audit {
namespace {

bool can_be_known(const ListedFinding& finding, const Result& result) {
  return result.jobs[finding.job].job.pipeline.can_leave_out(finding.severity);
}

bool is_known(const ListedFinding& finding, std::string_view identity, const Result& result) {
  const auto covers = [&](const Baseline* baseline) {
    return baseline != nullptr && baseline->covers(finding.severity, identity);
  };
  return can_be_known(finding, result) &&
         (covers(result.options.baseline) || covers(result.known.old_side.get()));
}

// The old side is audited as the new one is, so that each check has its say on both.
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
    if (occurs[entry]) continue;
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
    return is_known(finding, identity, result);
  };
  known.findings = result.findings.remove_if(leaves_out);
  // The old side has no moves.
  if (baseline == nullptr) return;
  std::vector<bool> is_known_move;
  for (const ListedFinding& move : list_moves(result)) is_known_move.push_back(leaves_out(move));
  known.moves = std::count(is_known_move.begin(), is_known_move.end(), true);
  known.is_known_move = std::move(is_known_move);

  // Some checks do not run on refused rules, and their findings may well be back afterwards.
  const auto is_refused = [](const JobResult& own) { return own.job.pipeline.refusal.has_value(); };
  if (std::ranges::none_of(result.jobs, is_refused)) {
    known.gone = gone_entries(*baseline, occurs, result.options);
  }
}

Baseline baseline_of(const Result& result) {
  Baseline baseline;
  ListedIdentities identities(result);
  const auto add = [&](const ListedFinding& finding) {
    const std::string identity = identities.next(finding);
    if (can_be_known(finding, result)) baseline.add(finding.severity, identity);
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
  } while (is_known(finding, identity, result_));
  return identity;
}

std::string ListedIdentities::next_of_all(const ListedFinding& finding) {
  poll_interrupt();
  const Job& job = result_.jobs[finding.job].job;
  return identities_.next(finding, job.name, job.pipeline.document(),
                          finding.code == "mixed_merge" ? families_in_sink(finding) : 0);
}

// A sink has one mixed_merge, however many tables meet there. Counting their families lets it stay
// known when a shard is added, and be new when another kind of table is.
std::size_t ListedIdentities::families_in_sink(const ListedFinding& finding) {
  const inventory::RoutedTables* routed = result_.jobs[finding.job].routed.get();
  const auto sink =
      routed != nullptr ? routed->sinks().find(finding.sink_table.value_or("")) : std::nullopt;
  if (!sink) return 0;
  const auto for_each_delivery = [routed](const auto& put) {
    for (std::size_t table = 0; table < routed->size(); ++table) {
      for (const inventory::Delivery& each : routed->deliveries(table)) put(each.sink, each.table);
    }
  };
  const auto entry =
      tables_by_sink_.try_emplace(finding.job, routed->sinks().size(), for_each_delivery).first;
  TextPool families;
  for (const std::uint32_t table : entry->second[*sink]) {
    poll_interrupt();
    families.add(inventory::family_key(routed->tables.id(table)));
  }
  return families.size();
}

}  // namespace route_router::audit
