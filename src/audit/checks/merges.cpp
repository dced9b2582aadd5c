// How the tables that share a sink differ in columns, key and transform. Each finding holds for any
// order in which the tables arrive.

#include "audit/checks/key_collision.h"
#include "audit/checks/support.h"
#include "tables/merge/key_demands.h"
#include "tables/merge/sink.h"

namespace route_router::checks {
namespace {

using merge::ColumnRisk;
using merge::Contribution;
using merge::Output;
using merge::Variant;

constexpr std::size_t kMostColumnsInMessage = 5;

// Flink CDC merges only the tables that one job sends to one sink id.
using Stream = std::pair<const TransformedTables*, std::uint32_t>;
Stream stream_of(const Variant& variant) {
  return {variant.first().job, variant.first().delivery.sink};
}

// The finding's message is what follows the table's name.
void report_variant(const Variant& variant, Finding finding, const SinkReport& report) {
  const std::string after = finding.message;
  for (const Contribution& table : variant.tables) {
    poll_interrupt();
    locate(finding, table);
    finding.message = "table " + quote(table.table_id()) + after;
    report(table, finding);
  }
}

std::string shares_with(const Variant& other) {
  return fmt::format(" shares its sink with {}, but ", quote(other.first().table_id()));
}

std::optional<Finding> find_column_differences(const Variant& variant, const Variant& usual,
                                               merge::ColumnRisks& risks) {
  const TransformedTables& job = *variant.first().job;
  std::vector<std::string> phrases;
  Value columns = Value::object();
  ColumnRisk worst;
  for (const auto& difference : compare_columns(variant.output(), usual.output())) {
    poll_interrupt();
    const ColumnRisk risk =
        !job.document().is_routing_only ? risks.risk_of(difference.name) : ColumnRisk();
    if (difference.is_only_not_null() && risk.level < ColumnRisk::Level::kLosesData) continue;
    if (risk.level > worst.level) worst = risk;
    if (phrases.size() < kMostColumnsInMessage) phrases.push_back(difference.describe());
    columns.add(std::string(difference.name),
                Value::object()
                    .add("type", Value::of(difference.type()))
                    .add("other_type", Value::of(difference.usual_type())));
  }
  if (phrases.empty()) return std::nullopt;
  if (columns.keys.size() > phrases.size()) {
    phrases.push_back("differs in " + amount(columns.keys.size() - phrases.size(), "more column"));
  }
  const bool stops = worst.level == ColumnRisk::Level::kStopsJob;
  if (!worst.outcome.empty()) {
    phrases.push_back(
        fmt::format("under schema.change.behavior {}, {}", job.evolution.behavior, worst.outcome));
  }
  Finding finding{.severity = stops ? Severity::kError : Severity::kWarning,
                  .code = "merge_columns",
                  .message = shares_with(usual) + join(phrases, "; "),
                  .hint =
                      "Give the tables the same columns, in the source or with a transform's "
                      "projection, or give them sinks of their own."};
  if (stream_of(variant) != stream_of(usual)) {
    finding.hint += " Flink CDC does not merge these two, as they differ in sink id or job.";
  }
  return finding.with("other_table", usual.first().table_id()).with("columns", columns);
}

bool lacks_key_of(const Output& output, const Output& keyed) {
  return output.is_complete() && keyed.key &&
         std::ranges::any_of(*keyed.key, [&](const std::string& name) {
           return output.columns.find(name) == nullptr;
         });
}

// The first transform that gives the table other columns than its own.
std::optional<std::uint32_t> reshaping_rule(const Variant& variant) {
  for (const std::uint32_t rule : variant.output().rules.for_columns) {
    const auto& projection = variant.first().job->transforms.rules()[rule].projection;
    if (projection && (projection->items.size() != 1 || !projection->items[0].name.empty())) {
      return rule;
    }
  }
  return std::nullopt;
}

bool have_same_names(const Output& a, const Output& b) {
  return a.is_complete() && b.is_complete() && a.columns.size() == b.columns.size() &&
         std::ranges::all_of(a.columns, [&](const merge::OutputColumn& column) {
           return b.columns.find(column.name) != nullptr;
         });
}

// Compares each table with the first of those that have the commonest columns.
void check_merged_columns(Variants variants, const SinkReport& report) {
  const Variant* usual = variants.size() > 1 ? usual_columns(variants) : nullptr;
  if (usual == nullptr) return;
  std::map<Stream, merge::ColumnRisks> risks;
  for (const Variant& variant : variants) {
    if (!variant.output().is_complete()) continue;
    risks.try_emplace(stream_of(variant), *variant.first().job).first->second.add(variant.output());
  }
  for (const Variant& variant : variants) {
    if (!variant.output().is_complete()) continue;
    if (auto finding = find_column_differences(variant, *usual, risks.at(stream_of(variant)))) {
      report_variant(variant, std::move(*finding), report);
    }
  }
}

// Compares each table with the first of those that have the commonest key.
void check_merged_keys(Variants variants, const SinkReport& report) {
  const std::vector<const Variant*> keyed = by_commonest_key(variants);
  const Variant* usual = keyed.empty() ? nullptr : keyed.front();
  const auto usual_key =
      usual != nullptr ? sorted_key(usual->output()) : std::vector<std::string>();
  for (const Variant& variant : variants) {
    poll_interrupt();
    const Output& output = variant.output();
    const std::vector<std::string> key = sorted_key(output);
    if (!output.key || (!key.empty() && key == usual_key)) continue;
    Finding finding{.severity = Severity::kWarning,
                    .code = "merge_key",
                    .message = " shares its sink, and has no primary key",
                    .hint =
                        "Give the tables the same primary key, with values that are unique "
                        "across them all. The sink keeps the key of the table that arrives "
                        "first, or its lack of one."};
    if (usual != nullptr && !key.empty()) {
      finding.message = fmt::format("{}its primary key is ({}), not ({})", shares_with(*usual),
                                    shorten(join(key, ", ")), shorten(join(usual_key, ", ")));
    }
    if (usual != nullptr &&
        (lacks_key_of(output, usual->output()) || lacks_key_of(usual->output(), output))) {
      finding.message += "; a table without the sink's key columns writes NULL keys";
    }
    const TransformedTables& job = *variant.first().job;
    if (const auto refusal = keyless_refusal(output, job);
        refusal && !job.document().is_routing_only) {
      finding.severity = Severity::kError;
      finding.message += "; the job stops if it arrives first, as " + *refusal;
    }
    finding.with("key", key.empty() ? Value() : Value::of(key))
        .with("other_key", usual != nullptr ? Value::of(usual_key) : Value())
        .with("other_table", usual != nullptr ? Value::of(usual->first().table_id()) : Value());
    report_variant(variant, std::move(finding), report);
  }
}

// `cures` is that of the variants' one job, or null.
void check_transform_gap(Variants variants, merge::KeyCures* cures, const SinkReport& report) {
  const auto keyed = std::ranges::find_if(
      variants, [](const Variant& each) { return each.output().rules.for_key.has_value(); });
  const auto reshaped = std::ranges::find_if(
      variants, [](const Variant& each) { return reshaping_rule(each).has_value(); });
  std::map<std::uint32_t, std::optional<std::string>> patterns;
  for (const Variant& variant : variants) {
    poll_interrupt();
    // A transform may be there just to make an odd shard like the rest.
    const Output& output = variant.output();
    const bool lacks_key = keyed != variants.end() && !output.rules.for_key &&
                           sorted_key(output) != sorted_key(keyed->output());
    const bool lacks_columns = reshaped != variants.end() && !reshaping_rule(variant) &&
                               !have_same_names(output, reshaped->output());
    if (!lacks_key && !lacks_columns) continue;
    const Variant& other = lacks_key ? *keyed : *reshaped;
    const std::uint32_t rule =
        (lacks_key ? other.output().rules.for_key : reshaping_rule(other)).value_or(0);
    const bool is_own_rule = other.first().job == variant.first().job;
    Finding finding{
        .severity = Severity::kWarning,
        .code = "transform_gap",
        .message = fmt::format("{}does not get the {} that {}{} gives that table",
                               shares_with(other), lacks_key ? "key" : "columns",
                               transform_name(rule), is_own_rule ? "" : " of another job"),
        .hint = "Give every table of the sink the same transform."};
    finding.with("other_table", other.first().table_id());
    if (is_own_rule) {
      finding =
          about_transform(std::move(finding), other.first().job->transforms, rule, "source-table");
    }
    if (cures != nullptr && !patterns.contains(rule)) {
      patterns[rule] = cures->widened_pattern(rule, variants);
    }
    if (const auto& pattern = patterns[rule]) {
      finding.hint += fmt::format(" Write {} as its source-table.", quote(*pattern));
      finding.with("source-table", *pattern);
    }
    report_variant(variant, std::move(finding), report);
  }
}

// Visits the number and the contributions of each table downstream that has several, or one with a
// transform.
template <typename Visit>
void for_each_sink_to_check(const TransformedTables& job, const Visit& visit) {
  const bool trusts_unrouted = are_routes_known(job.routed.rules);
  for (std::size_t group = 0; group < job.routed.arrivals().size(); ++group) {
    poll_interrupt();
    const std::span<const Delivery> arrivals = job.routed.arrivals()[group];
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
  const bool are_known = std::ranges::all_of(variants, [](const merge::Variant& variant) {
    return variant.first().job->transforms.are_known();
  });
  if (tables.size() > 1) {
    if (are_known) check_transform_gap(variants, cures, report);
    check_merged_columns(variants, report);
    check_merged_keys(variants, report);
  }
  if (are_known || keys != nullptr) check_key_collision(variants, keys, report);
}

}  // namespace

void check_merges(const TransformedTables& job, std::span<const live::KeyOutcome> keys,
                  const Report& report) {
  if (job.knows_nothing() && keys.empty()) return;
  if (!job.document().is_routing_only && job.routed.rules.is_readable()) {
    check_transforms(job, report);
    check_table_keys(job, report);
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

}  // namespace route_router::checks
