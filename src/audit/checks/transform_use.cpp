// Transforms that match no table, or never count for one.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "audit/checks/transforms.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/pipeline/transform_match_error.h"

namespace route_router::checks {
namespace {

// People expect a transform to see a table after its route.
std::set<std::uint32_t> transforms_matching_sinks(const merge::TransformedTables& job) {
  std::set<std::uint32_t> rules;
  for (std::size_t sink = 0; sink < job.routed.sinks().size(); ++sink) {
    poll_interrupt();
    try {
      const pipeline::RuleList matching = job.transforms.matching(job.routed.sink(sink));
      rules.insert(matching.begin(), matching.end());
    } catch (const pipeline::TransformMatchError&) {
      break;  // only a hint depends on it
    }
  }
  return rules;
}

}  // namespace

TransformUse::TransformUse(const pipeline::Transforms& transforms)
    : transforms_(transforms), uses_(transforms.rules().size()) {}

void TransformUse::add(const pipeline::AppliedRules& applied) {
  const auto& rules = transforms_.rules();
  for (const std::uint32_t rule : applied.matching) {
    poll_interrupt();
    Use& use = uses_[rule];
    use.is_matched = true;
    use.takes_rows = use.takes_rows || std::ranges::binary_search(applied.for_rows, rule);
    use.gives_key = use.gives_key || (applied.for_key && rules[*applied.for_key].primary_keys ==
                                                             rules[rule].primary_keys);
    use.loses_rows_to = applied.for_rows.empty() ? rule : applied.for_rows.back();
    use.loses_key_to = applied.for_key.value_or(applied.matching.front());
  }
}

void TransformUse::add_twins() {
  std::map<std::string_view, pipeline::RuleList> twins;
  for (std::uint32_t rule = 0; rule < uses_.size(); ++rule) {
    poll_interrupt();
    const pipeline::Transform& transform = transforms_.rules()[rule];
    if (transform.pattern && transform.spec->source_table) {
      twins[*transform.spec->source_table].push_back(rule);
    }
  }
  for (const auto& [pattern, rules] : twins) add(transforms_.apply(rules));
}

std::optional<Finding> TransformUse::shadowing(std::uint32_t number) const {
  const pipeline::Transform& rule = transforms_.rules()[number];
  const Version::Transform& traits = transforms_.traits();
  const bool first_only = traits.several_rules == SeveralRules::kFirstRule;
  const Use& use = uses_[number];
  if (!use.is_matched) return std::nullopt;
  const auto shadowed = [&](std::string_view key, std::uint32_t winner, std::string message,
                            std::string hint) {
    Finding finding{.severity = Severity::kWarning,
                    .code = "shadowed_transform",
                    .message = std::move(message),
                    .hint = std::move(hint)};
    finding.details.add("other_transform_no", rule_number(winner));
    return about_transform(std::move(finding), transforms_, number, key);
  };

  if (!use.takes_rows && (first_only || rule.projection || rule.filter)) {
    const bool drops = transforms_.rules()[use.loses_rows_to].filter.has_value();
    return shadowed("source-table", use.loses_rows_to,
                    fmt::format("no row reaches {}, since {} takes its tables first{}",
                                transform_name(number), transform_name(use.loses_rows_to),
                                drops ? " and drops the rows that fail its own filter" : ""),
                    drops ? "On this version only the first matching transform counts. Join the "
                            "two into one, with OR between their filters."
                          : "Put the narrower transform first, or join the two into one.");
  }
  if (use.gives_key || rule.primary_keys.empty() ||
      (traits.key_needs_projection && !rule.projection)) {
    return std::nullopt;
  }
  return shadowed(
      "primary-keys", use.loses_key_to,
      fmt::format("the primary-keys of {} never count, since {} decides the key of its tables",
                  transform_name(number), transform_name(use.loses_key_to)),
      fmt::format("{}{} Give the key there.", "On this version the key comes from the ",
                  traits.first_sets_key ? "first matching transform."
                                        : "last matching transform that has one."));
}

void check_transform_use(const merge::TransformedTables& job, const Report& report) {
  const pipeline::Transforms& transforms = job.transforms;
  if (transforms.rules().empty() || !job.routed.rules.is_readable()) return;
  TransformUse use(transforms);
  bool has_tables = false;
  bool is_undecided = false;
  job.for_each_output([&](const merge::Output& output, std::span<const std::uint32_t> /*tables*/) {
    use.add(output.rules);
    has_tables = true;
    is_undecided = is_undecided ||
                   std::ranges::count(output.faults, "source-table", &merge::OutputFault::key) > 0;
  });
  if (is_undecided) return;  // any rule may count for such a table
  TransformUse linted(transforms);
  linted.add_twins();
  std::optional<std::set<std::uint32_t>> matching_sinks;

  for (std::uint32_t number = 0; has_tables && number < transforms.rules().size(); ++number) {
    poll_interrupt();
    const pipeline::Transform& rule = transforms.rules()[number];
    if (const auto finding = use.shadowing(number); finding && !linted.shadowing(number)) {
      report(*finding);
    }
    if (use.is_matched(number) || !rule.pattern) continue;
    if (!matching_sinks) matching_sinks = transforms_matching_sinks(job);
    report(about_transform(
        {.severity = Severity::kWarning,
         .code = "unused_transform",
         .message =
             fmt::format("the source-table {} of {} matches no selected table",
                         quote(rule.spec->source_table.value_or("")), transform_name(number)),
         .hint =
             matching_sinks->contains(number)
                 ? "It matches a sink. Transforms run before routes, so name the source tables."
                 : R"(A transform's pattern is matched part by part on every version, with "." )"
                   R"(between the parts and "\." for any character.)"},
        transforms, number, "source-table"));
  }
}

}  // namespace route_router::checks
