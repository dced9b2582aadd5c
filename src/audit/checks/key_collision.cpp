// `key_collision`: rows that get one key in their sink. `not_checked`, where that stays unknown.
#include <algorithm>
#include <utility>

#include "audit/checks/shared_sink.h"
#include "audit/checks/transforms.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "tables/merge/key_overlap.h"
#include "tables/merge/sink_key.h"

namespace route_router::checks {
namespace {

using live::KeyResult;
using merge::Contribution;
using Cause = merge::KeyOverlap::Cause;

// What is, or may be, wrong with a sink's key.
struct KeyFlaw {
  Contribution table;
  std::vector<std::string> key;
  std::string message;  // follows "the key (id) of sink X"
  std::string hint;
  bool is_likely = true;   // else it takes the real values to tell
  bool is_lasting = true;  // values that are disjoint today do not rule it out
  Value details = Value::object();
  std::optional<std::uint32_t> transform = {};  // if one is to blame
};

constexpr const char* kHintAcrossTables =
    "Give the sink a key that is unique across its tables, such as their own and a column that "
    "names where each row came from.";
constexpr const char* kHintWithinTable =
    "Keep the table's own key columns in the projection and in primary-keys.";

KeyFlaw flaw_of(const merge::KeyOverlap& overlap) {
  constexpr const char* kCauses[] = {
      ", and each table generates its own values", ", as the names in it are the same",
      ", as no separator keeps the parts of its text apart", ", unless their values do"};
  const std::string more =
      overlap.repeats > 1 ? ", nor " + amount(overlap.repeats - 1, "more table") : "";
  return {.table = overlap.table,
          .key = overlap.key,
          .message = fmt::format("cannot tell {} from {}{}{}", quote(overlap.table.table_id()),
                                 quote(overlap.other.table_id()), more,
                                 kCauses[static_cast<int>(overlap.cause)]),
          .hint = kHintAcrossTables,
          .is_likely = overlap.cause != Cause::kUnknown,
          .is_lasting = overlap.cause == Cause::kGenerated || overlap.cause == Cause::kRunTogether,
          .details = Value::object().add("other_table", Value::of(overlap.other.table_id()))};
}

// The first sure loss, or else the first.
std::optional<KeyFlaw> find_loss(Variants variants) {
  std::optional<KeyFlaw> flaw;
  for (const merge::Variant& variant : variants) {
    poll_interrupt();
    const merge::Output& output = variant.output();
    const auto key = sink_key(variant.first());
    const auto loss = key ? find_key_loss(output, *key) : std::nullopt;
    if (!loss || (flaw && !loss->is_sure)) continue;
    flaw = {.table = variant.first(),
            .key = *key,
            .message =
                fmt::format("{}{}) of the key of {}",
                            loss->is_sure ? "drops or blurs (" : "is computed, and may blur (",
                            shorten(join(loss->columns, ", ")), quote(variant.first().table_id())),
            .hint = std::string(kHintWithinTable) +
                    " If the new key is unique too, --check-keys shows that.",
            .is_likely = loss->is_sure,
            .details = Value::object().add("lost_columns", Value::of(loss->columns)),
            .transform = output.rules.for_key.value_or(output.rules.matching.front())};
    if (loss->is_fixed) {
      flaw->message = "is the same for all rows of " + quote(variant.first().table_id());
      flaw->hint = kHintWithinTable;
    }
    if (loss->is_sure) break;
  }
  return flaw;
}

// What the definitions show.
std::optional<KeyFlaw> find_flaw(Variants variants) {
  const std::optional<merge::KeyOverlap> overlap = find_key_overlap(variants);
  if (overlap && overlap->cause != Cause::kUnknown) return flaw_of(*overlap);
  std::optional<KeyFlaw> loss = find_loss(variants);
  return overlap && !(loss && loss->is_likely) ? flaw_of(*overlap) : loss;
}

// Whether the definitions show all that there is to know of the key.
bool has_known_keys(Variants variants) {
  return std::ranges::all_of(variants, [](const merge::Variant& variant) {
    const merge::Output& output = variant.output();
    if (output.shape == nullptr || !output.is_understood || !output.key || output.key->empty())
      return false;
    return !output.shape->unique_key.empty() ||
           (output.shape->primary_key && !output.shape->primary_key->empty());
  });
}

const Contribution& find_contribution(Variants variants, std::string_view id) {
  for (const merge::Variant& variant : variants) {
    const auto found = std::ranges::find(variant.tables, id, &Contribution::table_id);
    if (found != variant.tables.end()) return *found;
  }
  return variants.front().first();
}

KeyFlaw flaw_of(const live::KeyOutcome& outcome, Variants variants) {
  KeyFlaw flaw = {.table = find_contribution(variants, outcome.table_id.value_or("")),
                  .key = outcome.key,
                  .message = fmt::format("is not unique: {} would be overwritten",
                                         amount(outcome.lost_rows.value_or(0), "row")),
                  .hint = kHintAcrossTables};
  if (outcome.table_id && outcome.other_table) {
    const auto name = [](const std::string& table, const std::string& job) {
      return quote(table) + (job.empty() ? "" : " of job " + quote(job));
    };
    const std::string one = name(*outcome.table_id, outcome.job);
    const std::string other = name(*outcome.other_table, outcome.other_job);
    const bool is_one_table =
        outcome.table_id == outcome.other_table && outcome.job == outcome.other_job;
    flaw.message +=
        ", as " + one +
        (is_one_table ? " repeats a key" : fmt::format(" and {} have a key in common", other));
    if (is_one_table) flaw.hint = kHintWithinTable;
  }
  if (outcome.example_key) flaw.message += fmt::format(" ({})", shorten(*outcome.example_key));
  flaw.details.add("other_table", Value::of(outcome.other_table))
      .add("lost_rows", Value::of(outcome.lost_rows));
  return flaw;
}

void report_flaw(KeyFlaw flaw, Code code, Severity severity, const SinkReport& report) {
  const Contribution& table = flaw.table;
  const std::string key =
      flaw.key.empty() ? "" : fmt::format("({}) ", shorten(join(flaw.key, ", ")));
  Finding finding{
      .severity = severity,
      .code = code,
      .message = fmt::format("the key {}of sink {} {}", key, quote(table.sink()), flaw.message),
      .hint = std::move(flaw.hint),
      .details = std::move(flaw.details)};
  finding.details.add("key", Value::of(flaw.key));
  if (code == "not_checked") finding.details.add("check", Value::of("keys"));
  if (flaw.transform) {
    finding = about_transform(std::move(finding), table.job->transforms, *flaw.transform,
                              table.output().rules.for_key ? "primary-keys" : "projection");
  }
  locate(finding, table);
  report(table, finding);
}

void report_undecided(const live::KeyOutcome& outcome, const Contribution& table,
                      const SinkReport& report) {
  report_flaw(
      {.table = table,
       .key = outcome.key,
       .message =
           "was not checked on real values: " + outcome.reason.value_or("they were not read"),
       .hint = outcome.was_prevented
                   ? "Give an account that may SELECT all rows, and time enough with --key-budget."
                   : "Give the sink a key that holds each table's own key and its name."},
      "not_checked", outcome.was_prevented ? Severity::kError : Severity::kWarning, report);
}

}  // namespace

void check_key_collision(Variants variants, const live::KeyOutcome* outcome,
                         const SinkReport& report) {
  const KeyResult result = outcome != nullptr ? outcome->result : KeyResult::kUndecided;
  if (outcome != nullptr && result == KeyResult::kCollide) {
    return report_flaw(flaw_of(*outcome, variants), "key_collision", Severity::kError, report);
  }
  std::optional<KeyFlaw> flaw = find_flaw(variants);
  if (result == KeyResult::kDisjoint) {
    if (!flaw || !flaw->is_likely || !flaw->is_lasting) return;
    flaw->message += "; the values are distinct today, but nothing known keeps them so";
    return report_flaw(std::move(*flaw), "key_collision", Severity::kInfo, report);
  }
  if (flaw && flaw->is_likely) {
    flaw->message += "; rows with equal keys overwrite each other";
    report_flaw(*flaw, "key_collision", Severity::kWarning, report);
  } else if (flaw && outcome == nullptr) {
    flaw->message += "; the real values were not compared";
    flaw->hint = "Compare them with -d and --check-keys, or with route_key_collisions.";
    report_flaw(*flaw, "not_checked", Severity::kInfo, report);
  }
  // A key that is sound by its definition needs no values.
  if (outcome != nullptr && (flaw || outcome->was_prevented || !has_known_keys(variants))) {
    report_undecided(*outcome, variants.front().first(), report);
  }
}

}  // namespace route_router::checks
