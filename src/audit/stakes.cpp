#include "audit/stakes.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

#include "audit/checks/column_types.h"
#include "base/interrupt.h"

namespace route_router::audit {
namespace {

void worsen(std::optional<Gravity>& worst, const std::optional<Gravity>& other) {
  if (other && (!worst || *other < *worst)) worst = other;
}

using Tally = std::map<Gravity, std::size_t>;

// The gravest first, and of those the most frequent.
std::vector<Gravity> ranked(const Tally& tally) {
  std::vector<Gravity> kinds;
  for (const auto& [kind, count] : tally) kinds.push_back(kind);
  std::ranges::stable_sort(kinds, [&](const Gravity& a, const Gravity& b) {
    return std::pair(a.first, tally.at(b)) < std::pair(b.first, tally.at(a));
  });
  return kinds;
}

class StakesFinder {
 public:
  explicit StakesFinder(const JobResult& own)
      : own_(own), routed_(*own.routed), of_rule_(routed_.rules.document().rules.size()) {
    stakes_.worst.resize(routed_.sinks().size());
  }

  void add(const ListedFinding& finding) {
    const Gravity gravity = {finding.severity, finding.code};
    tables_of_[gravity];
    const auto sink = finding.sink_table ? routed_.sinks().find(*finding.sink_table) : std::nullopt;
    const auto table = finding.table_id ? routed_.tables.find(*finding.table_id) : std::nullopt;
    if (const Value* fault = finding.advice->details.find("fault")) {
      of_fault_.emplace(to_json(*fault), gravity);
    } else if (finding.rule && (finding.code == "suffix_leak" || (!sink && !table))) {
      worsen(of_rule_[*finding.rule], gravity);
    } else if (sink) {
      worsen(stakes_.worst[*sink], gravity);
    } else if (table) {
      mark(*table, gravity);
    } else {
      stakes_.others_are_sound = false;
    }
  }

  Stakes finish() && {
    if (!of_fault_.empty()) mark_faulty_columns();
    for (std::size_t table = 0; table < routed_.size(); ++table) {
      poll_interrupt();
      for (const inventory::Delivery& each : routed_.deliveries(table)) {
        if (each.rule) worsen(stakes_.worst[each.sink], of_rule_[*each.rule]);
      }
    }
    stakes_.sinks =
        stakes_.worst.size() - std::ranges::count(stakes_.worst, std::optional<Gravity>());
    for (std::size_t table = 0; table < routed_.size() && stakes_.sinks > 0; ++table) {
      poll_interrupt();
      std::optional<Gravity> worst;
      for (const inventory::Delivery& each : routed_.deliveries(table))
        worsen(worst, stakes_.worst[each.sink]);
      if (worst) ++tables_of_[*worst];
    }
    stakes_.findings = ranked(tables_of_);
    for (const auto& [gravity, tables] : tables_of_) stakes_.tables += tables;
    return std::move(stakes_);
  }

 private:
  void mark(std::size_t table, const Gravity& gravity) {
    poll_interrupt();
    for (const inventory::Delivery& each : routed_.deliveries(table))
      worsen(stakes_.worst[each.sink], gravity);
  }

  // Such a finding names one table of many.
  void mark_faulty_columns() {
    for (const checks::FaultyColumns& faulty : checks::find_faulty_columns(*own_.transformed)) {
      const auto listed = of_fault_.find(to_json(*faulty.finding.details.find("fault")));
      if (listed == of_fault_.end()) continue;
      for (const checks::FaultyColumns::Column& column : faulty.columns) {
        for (const std::uint32_t table : column.tables) mark(table, listed->second);
      }
    }
  }

  const JobResult& own_;
  const inventory::RoutedTables& routed_;
  std::vector<std::optional<Gravity>> of_rule_;
  std::map<std::string, Gravity> of_fault_;
  Tally tables_of_;
  Stakes stakes_;
};

}  // namespace

std::optional<Gravity> Stakes::worst_of(const Destination& destination) const {
  Tally sinks;
  for (const std::uint32_t sink : destination.sink_numbers) {
    if (const std::optional<Gravity>& own = worst[sink]) ++sinks[*own];
  }
  return sinks.empty() ? std::nullopt : std::optional(ranked(sinks).front());
}

Stakes stakes_of(const Result& result, std::size_t job) {
  StakesFinder finder(result.jobs[job]);
  for (const ListedFinding& finding : result.findings) {
    poll_interrupt();
    if (finding.job == job && finding.severity != Severity::kInfo) finder.add(finding);
  }
  Stakes stakes = std::move(finder).finish();
  stakes.others_are_sound &= result.missing_input.empty();
  return stakes;
}

}  // namespace route_router::audit
