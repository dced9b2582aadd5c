#include "audit/checks/merges.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "audit/checks/cure_advice.h"
#include "audit/checks/shared_sink.h"
#include "audit/checks/transforms.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/pipeline/transform_functions.h"

namespace route_router::checks {
namespace {

using merge::Contribution;
using merge::Output;
using merge::TransformedTables;

constexpr std::size_t kMostUncheckedNames = 5;

// Visits the number and the contributions of each table downstream that has several, or one with a
// transform. While a route is refused, a table that seems unrouted may not be.
template <typename Visit>
void for_each_sink_to_check(const TransformedTables& job, const Visit& visit) {
  const pipeline::RuleSet& rules = job.routed.rules;
  const bool trusts_unrouted = rules.is_readable() && rules.router().faults().empty();
  for (std::size_t group = 0; group < job.routed.arrivals().size(); ++group) {
    poll_interrupt();
    const std::span<const inventory::Delivery> arrivals = job.routed.arrivals()[group];
    if (arrivals.size() == 1 && job.output(arrivals.front().table).rules.matching.empty()) continue;
    std::vector<Contribution> tables = contributions_of(job, arrivals);
    if (!trusts_unrouted) {
      std::erase_if(tables, [](const Contribution& table) { return !table.delivery.rule; });
    }
    if (!tables.empty()) visit(group, tables);
  }
}

void check_variants(std::span<const Contribution> tables, const live::KeyOutcome* keys,
                    merge::KeyCures* cures, const SinkReport& report) {
  const std::vector<merge::Variant> variants = variants_of(tables);
  // Without all of its transforms, what a job's tables seem to lack may be there.
  const bool knows_transforms = std::ranges::all_of(variants, [](const merge::Variant& variant) {
    const TransformedTables& job = *variant.first().job;
    return job.document().keeps_all && !job.transforms.first_refused();
  });
  if (tables.size() > 1) {
    if (knows_transforms) check_transform_gap(variants, cures, report);
    check_merged_columns(variants, report);
    check_merged_keys(variants, report);
  }
  if (knows_transforms || keys != nullptr) check_key_collision(variants, keys, report);
}

// One sentence for a few names, and how many more there are.
void add_unchecked(std::vector<std::string>& sentences, const std::string& opening,
                   const std::set<std::string>& names) {
  if (names.empty()) return;
  std::vector<std::string> shown(names.begin(), names.end());
  if (shown.size() > kMostUncheckedNames) {
    shown.resize(kMostUncheckedNames);
    shown.push_back(fmt::format("and {} more", names.size() - kMostUncheckedNames));
  }
  sentences.push_back(fmt::format("{}: {}.", opening, join(shown, "; ")));
}

}  // namespace

void check_merges(const TransformedTables& job, std::span<const live::KeyOutcome> keys,
                  const Report& report) {
  if (job.knows_nothing() && keys.empty()) return;
  if (job.document().keeps_all) {
    check_transform_use(job, report);
    if (job.routed.rules.is_readable()) check_outputs(job, report);
  } else if (job.routed.tables.has_definitions()) {
    report({.severity = Severity::kInfo,
            .code = "incomplete_pipeline",
            .message = "this rules value keeps no transforms or options, so keys and what stops "
                       "the job were not checked",
            .hint = "It was stored by route_router 0.1.0. Read the pipeline file again."});
  }
  std::map<std::string_view, const live::KeyOutcome*> outcomes;
  for (const live::KeyOutcome& outcome : keys) outcomes[outcome.sink_table] = &outcome;
  merge::KeyCures cures(job);
  // The collisions wait for their one cure.
  std::vector<std::size_t> colliding_sinks;
  std::vector<Finding> collisions;
  for_each_sink_to_check(job, [&](std::size_t sink, std::span<const Contribution> tables) {
    const auto outcome = outcomes.find(tables.front().sink());
    check_variants(tables, outcome == outcomes.end() ? nullptr : outcome->second, &cures,
                   [&](const Contribution& /*table*/, const Finding& finding) {
                     if (finding.code != "key_collision") return report(finding);
                     colliding_sinks.push_back(sink);
                     collisions.push_back(finding);
                   });
  });
  const merge::KeyCure cure = cures.cure(colliding_sinks);
  CureAdvice advice(cure, job);
  for (std::size_t index = 0; index < collisions.size(); ++index) {
    poll_interrupt();
    Finding finding = std::move(collisions[index]);
    if (std::ranges::binary_search(cure.sinks, colliding_sinks[index])) advice.add_to(finding);
    report(finding);
  }
}

void check_shared_sink(std::span<const Contribution> tables, const live::KeyOutcome* keys,
                       const SinkReport& report) {
  if (tables.size() > 1) check_variants(tables, keys, nullptr, report);
}

std::vector<std::string> unchecked_merges(const pipeline::RuleSet& rules,
                                          const TransformedTables* job) {
  const pipeline::Document& document = rules.document();
  if (!document.keeps_all) {
    return {
        "Transforms, and what a merge does to columns and keys, were not checked: this rules "
        "value was stored by route_router 0.1.0. Read the pipeline file again."};
  }
  std::vector<std::string> sentences;
  if (!document.transforms.empty()) {
    sentences.emplace_back(pipeline::shows_all_functions(document)
                               ? "The expressions of transforms were not evaluated, nor the "
                                 "arguments of functions checked."
                               : "The expressions of transforms were not evaluated, and the "
                                 "functions that they call were "
                                 "not looked up.");
  }
  if (job == nullptr || job->knows_nothing()) return sentences;

  std::set<std::string> unknown_types;
  job->for_each_output([&](const Output& output, std::span<const std::uint32_t> /*tables*/) {
    for (const merge::OutputColumn& column : output.columns) {
      poll_interrupt();
      if (column.source != nullptr && !column.type.is_known()) {
        unknown_types.insert(quote(column.source->type));
      }
    }
  });
  add_unchecked(sentences, "Flink CDC is not known to read these types, and may stop at them",
                unknown_types);
  const auto mode = document.settings.find("execution.runtime-mode");
  if (mode != document.settings.end() && equal_ignoring_case(mode->second, "batch")) {
    sentences.emplace_back(
        "Batch mode merges columns by rule. Sinks were worked out as in streaming mode.");
  }
  return sentences;
}

}  // namespace route_router::checks
