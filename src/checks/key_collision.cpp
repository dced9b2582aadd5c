// `key_collision`: rows of different tables that get one key in their sink.
#include <algorithm>
#include <utility>

#include "base/text.h"
#include "checks/shared_sink.h"
#include "merge/key_overlap.h"

namespace route_router::checks {
namespace {

using live::KeyResult;

// A hint is one line of a table. A longer cure is only in the details.
constexpr std::size_t kLongestCureInHint = 600;

std::vector<std::size_t> numbered_from_one(const pipeline::RuleList& rules) {
  std::vector<std::size_t> numbers(rules.begin(), rules.end());
  for (std::size_t& number : numbers) ++number;
  return numbers;
}

// "transform 2", "transforms 2, 3"
std::string transform_names(const pipeline::RuleList& rules) {
  std::vector<std::string> numbers;
  for (const std::size_t number : numbered_from_one(rules))
    numbers.push_back(std::to_string(number));
  return (rules.size() == 1 ? "transform " : "transforms ") + shorten(join(numbers, ", "));
}

// Their values are not kept, so the cure cannot copy them.
bool has_table_options(const pipeline::Document& document, const pipeline::RuleList& rules) {
  return document.written_transforms && std::ranges::any_of(rules, [&](std::uint32_t rule) {
           return document.written_transforms->items[rule].keys.contains("table-options");
         });
}

void suggest_cure(Finding& finding, const merge::KeyCure& cure,
                  const pipeline::Document& document) {
  std::string words = "Add the tables' names to the key, before the sink table is created.";
  if (!cure.replaced.empty()) words += " Remove " + transform_names(cure.replaced) + ".";
  if (!cure.narrowed.empty()) {
    words += " Narrow " + transform_names(cure.narrowed) + " to leave these tables out.";
  }
  if (has_table_options(document, cure.replaced) || has_table_options(document, cure.narrowed)) {
    words += " Copy their table-options into the new transform.";
  }
  const bool is_new_block = !document.written_transforms;
  words += is_new_block ? " Add this block to the file" : " Put this first among the transforms";

  // One line can hold a whole block, but only one item of a block that is there already.
  const std::string items = merge::flow_yaml(cure.rules);
  if (items.size() > kLongestCureInHint || (!is_new_block && cure.rules.items.size() > 1)) {
    finding.hint = words + R"(: the "yaml" of the details)" +
                   (is_new_block ? R"(, under "transform:".)" : ".");
  } else {
    finding.hint = words + (is_new_block ? ": transform: [" + items + "]" : ": - " + items);
  }
  finding.details.add("instruction", Value::of(words));
  if (is_new_block) finding.details.add("new_block", Value::of(true));
  finding.details.add("transform", cure.rules)
      .add("yaml", Value::of(merge::block_yaml(cure.rules)))
      .add("replaces", Value::of(numbered_from_one(cure.replaced)))
      .add("narrows", Value::of(numbered_from_one(cure.narrowed)));
}

std::string describe_overlap(const merge::KeyOverlap& overlap) {
  const std::string more =
      overlap.repeats > 1 ? ", nor " + counted(overlap.repeats - 1, "more table") : "";
  return "cannot tell " + quote(overlap.table.table_id()) + " from " +
         quote(overlap.other.table_id()) + more +
         (overlap.is_generated ? ", and each table generates its own values"
                               : ", as the names in it are the same");
}

std::string describe_collision(const live::KeyOutcome& outcome) {
  std::string text =
      "is not unique: " + counted(outcome.lost_rows.value_or(0), "row") + " would be overwritten";
  if (outcome.table_id && outcome.other_table) {
    const auto name = [](const std::string& table, const std::string& job) {
      return quote(table) + (job.empty() ? "" : " of job " + quote(job));
    };
    const std::string one = name(*outcome.table_id, outcome.job);
    const std::string other = name(*outcome.other_table, outcome.other_job);
    const bool is_one_table =
        outcome.table_id == outcome.other_table && outcome.job == outcome.other_job;
    text += ", as " + one +
            (is_one_table ? " repeats a key" : " and " + other + " have a key in common");
  }
  return outcome.example_key ? text + " (" + shorten(*outcome.example_key) + ")" : text;
}

const merge::Contribution& find_contribution(Variants variants, std::string_view id) {
  for (const merge::Variant& variant : variants) {
    const auto found = std::ranges::find(variant.tables, id, &merge::Contribution::table_id);
    if (found != variant.tables.end()) return *found;
  }
  return variants.front().first();
}

}  // namespace

void check_key_collision(Variants variants, const live::KeyOutcome* outcome, merge::KeyCures* cures,
                         const SinkReport& report) {
  const KeyResult result = outcome != nullptr ? outcome->result : KeyResult::kUndecided;
  const std::optional<merge::KeyOverlap> overlap = find_key_overlap(variants);
  Finding finding{.severity = Severity::kWarning,
                  .code = "key_collision",
                  .hint =
                      "Give the sink a key that is unique across its tables, such as their own "
                      "and a column that names where each row came from."};
  std::vector<std::string> key;
  const merge::Contribution* table = nullptr;
  if (outcome != nullptr && result == KeyResult::kCollide) {
    key = outcome->key;
    table = &find_contribution(variants, outcome->table_id.value_or(""));
    finding.severity = Severity::kError;
    finding.message = describe_collision(*outcome);
    finding.details.add("other_table", Value::of(outcome->other_table))
        .add("lost_rows", Value::of(outcome->lost_rows));
  } else if (overlap && (result != KeyResult::kDisjoint || overlap->is_generated)) {
    key = overlap->key;
    table = &overlap->table;
    finding.message = describe_overlap(*overlap);
    if (result == KeyResult::kDisjoint) {
      finding.severity = Severity::kInfo;
      finding.message += "; they are disjoint today, but nothing keeps them so";
    } else {
      finding.message += "; rows with equal keys overwrite each other";
    }
    if (outcome != nullptr && outcome->reason) {
      finding.message += " (the real values are undecided: " + *outcome->reason + ")";
    }
    finding.details.add("other_table", Value::of(overlap->other.table_id()));
  } else {
    return;
  }
  finding.message = "the key (" + shorten(join(key, ", ")) + ") of sink " + quote(table->sink()) +
                    " " + finding.message;
  finding.details.add("key", Value::of(key));
  if (const auto cure = cures != nullptr ? cures->cure(variants) : std::nullopt) {
    suggest_cure(finding, *cure, table->job->document());
  }
  locate(finding, *table);
  report(*table, finding);
}

}  // namespace route_router::checks
