#include "audit/checks/key_collision.h"

#include "audit/checks/support.h"
#include "base/sqltext/tokenizer.h"
#include "tables/merge/sink_key.h"

namespace route_router::checks {
namespace {

using live::KeyResult;
using merge::Contribution;
using merge::CuredRule;
using sqltext::Token;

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
    flaw.message += is_one_table ? fmt::format(", as {} repeats a key", one)
                                 : fmt::format(", as {} and {} have a key in common", one, other);
    if (is_one_table) flaw.hint = kHintWithinTable;
  }
  if (outcome.example_key) flaw.message += fmt::format(" ({})", shorten(*outcome.example_key));
  flaw.details.add("other_table", Value::of(outcome.other_table))
      .add("lost_rows", Value::of(outcome.lost_rows));
  return flaw;
}

Finding& add_details(Finding& finding, const Value& more) {
  for (std::size_t n = 0; n < more.keys.size(); ++n) finding.with(more.keys[n], more.items[n]);
  return finding;
}

void report_flaw(const KeyFlaw& flaw, Severity severity, Code code, const SinkReport& report) {
  const Contribution& table = flaw.table;
  const std::string key =
      flaw.key.empty() ? "" : fmt::format("({}) ", shorten(join(flaw.key, ", ")));
  Finding finding = code == "not_checked" ? not_checked("keys", "", "") : Finding{.code = code};
  finding.severity = severity;
  finding.message = fmt::format("the key {}of sink {} {}", key, quote(table.sink()), flaw.message);
  finding.hint = flaw.hint;
  add_details(finding, flaw.details).with("key", flaw.key);
  if (flaw.transform) {
    finding = about_transform(std::move(finding), table.job->transforms, *flaw.transform,
                              table.output().rules.for_key ? "primary-keys" : "projection");
  }
  locate(finding, table);
  report(table, finding);
}

// A hint is one line of a table. A longer cure is only in the details.
constexpr std::size_t kLongestCureInHint = 600;
constexpr std::size_t kLongestRepeatedCure = 4000;

// Stands for a quoted text. It is no SQL, so that no job can run with it.
constexpr std::string_view kTextPlaceholder = "<text>";

std::string on_one_line(std::string_view text) {
  return replace_all(replace_all(trim(text), "\r", " "), "\n", " ");
}

// Without its comments, since a "--" would swallow all that follows it on the line.
std::string shown_sql(std::string_view text) {
  std::string line;
  std::uint64_t last_end = 0;
  for (const Token& token : sqltext::tokenize(text, sqltext::Syntax::kCalcite)) {
    poll_interrupt();
    if (token.kind == Token::Kind::kComment || token.kind == Token::Kind::kEnd) continue;
    if (token.begin > last_end) line += ' ';
    const bool is_text = token.kind == Token::Kind::kString ||
                         token.kind == Token::Kind::kUnclosed || token.quote == '"';
    line += is_text ? kTextPlaceholder : text.substr(token.begin, token.end - token.begin);
    last_end = token.end;
  }
  return on_one_line(line);
}

// Whether a comment may run to the end of the text.
bool may_end_in_comment(std::string_view text) {
  const std::string_view last_line = trim(text).substr(trim(text).rfind('\n') + 1);
  return contains(last_line, "--") || contains(last_line, "//");
}

Value shown_rule(const CuredRule& rule, const pipeline::Transform* model) {
  Value shown = Value::object();
  shown.add("source-table", Value::of(rule.pattern));
  if (model != nullptr && model->projection) {
    shown.add("projection",
              Value::of(shown_sql(model->spec->projection.value_or("")) + rule.columns));
  } else if (!rule.columns.empty()) {
    shown.add("projection", Value::of(R"(\*)" + rule.columns));
  }
  shown.add("primary-keys", Value::of(rule.key));
  if (model == nullptr) return shown;
  const auto copy = [&](const char* name, const std::optional<std::string>& text) {
    if (text) shown.add(name, Value::of(on_one_line(*text)));
  };
  if (model->spec->filter) copy("filter", shown_sql(*model->spec->filter));
  copy("partition-keys", model->spec->partition_keys);
  copy("converter-after-transform", model->spec->converter);
  return shown;
}

void add_edits(const CuredRule& rule, const pipeline::Transform* model, std::vector<Edit>& edits) {
  std::vector<Edit> changes;
  const auto change = [&](const char* key, Edit::Kind kind, std::string text) {
    changes.push_back({{"transform", rule.model, key}, kind, std::move(text)});
  };
  if (!rule.replaces_model) change("source-table", Edit::Kind::kSet, rule.pattern);
  if (!rule.columns.empty() && model != nullptr && model->projection) {
    const char* line_end = may_end_in_comment(model->spec->projection.value_or("")) ? "\n" : "";
    change("projection", Edit::Kind::kAppend, line_end + rule.columns);
  } else if (!rule.columns.empty()) {
    change("projection", Edit::Kind::kSet, R"(\*)" + rule.columns);
  }
  change("primary-keys", Edit::Kind::kSet, rule.key);
  if (rule.replaces_model) {
    edits.insert(edits.end(), changes.begin(), changes.end());
  } else {
    edits.push_back({{"transform", rule.model}, Edit::Kind::kAddItem, "", std::move(changes)});
  }
}

std::string yaml_members_of(const Value& rule, std::string_view separator) {
  std::vector<std::string> members;
  members.reserve(rule.keys.size());
  for (std::size_t index = 0; index < rule.keys.size(); ++index) {
    members.push_back(
        fmt::format("{}: '{}'", rule.keys[index], replace_all(rule.items[index].text, "'", "''")));
  }
  return join(members, separator);
}

// "transform 2", "transforms 2, 3"
std::string transform_names(const Value& numbers) {
  std::vector<std::string> texts;
  for (const Value& number : numbers.items) texts.push_back(number.text);
  return (texts.size() == 1 ? "transform " : "transforms ") + shorten(join(texts, ", "));
}

}  // namespace

void locate(Finding& finding, const Contribution& table) {
  finding.table_id = table.table_id();
  finding.sink_table = table.sink();
  if (finding.place.block == "transform") return;
  finding.rule = table.delivery.rule;
  finding.place = table.delivery.rule ? sink_table_place(*table.delivery.rule) : Place();
}

void check_key_collision(Variants variants, const live::KeyOutcome* outcome,
                         const SinkReport& report) {
  if (outcome != nullptr && outcome->result == KeyResult::kCollide) {
    return report_flaw(flaw_of(*outcome, variants), Severity::kError, "key_collision", report);
  }
  std::optional<KeyFlaw> flaw = find_flaw(variants);
  if (outcome != nullptr && outcome->result == KeyResult::kDisjoint) {
    if (flaw && !outcome->saw_rows) {
      KeyFlaw doubt = *flaw;
      doubt.message += "; there are no rows to compare";
      doubt.hint = "Compare the keys in a database that has the rows.";
      report_flaw(doubt, Severity::kInfo, "not_checked", report);
    }
    if (!flaw || !flaw->is_likely || !flaw->is_lasting) return;
    flaw->message += "; the values are distinct today, but nothing known keeps them so";
    return report_flaw(*flaw, Severity::kInfo, "key_collision", report);
  }
  if (flaw && flaw->is_likely) {
    flaw->message += "; rows with equal keys overwrite each other";
    report_flaw(*flaw, Severity::kWarning, "key_collision", report);
  } else if (flaw && outcome == nullptr) {
    flaw->message += "; the real values were not compared";
    flaw->hint = "Compare the keys with -d and --check-keys, or with route_key_collisions.";
    report_flaw(*flaw, Severity::kInfo, "not_checked", report);
  }
  // A key that is sound by its definition needs no values.
  if (outcome == nullptr || (!flaw && !outcome->was_prevented && has_known_keys(variants))) return;
  const KeyFlaw doubt = {
      .table = variants.front().first(),
      .key = outcome->key,
      .message =
          "was not checked on real values: " + outcome->reason.value_or("they were not read"),
      .hint = outcome->was_prevented
                  ? "Give an account that may SELECT all rows, and time enough with --key-budget."
                  : "Give the sink a key that holds each table's own key and its name."};
  report_flaw(doubt, outcome->was_prevented ? Severity::kError : Severity::kWarning, "not_checked",
              report);
}

CureAdvice::CureAdvice(const merge::KeyCure& cure, const TransformedTables& job) {
  const std::optional<pipeline::ItemList>& written = job.document().written_transforms;
  Value rules = Value::array();
  Value replaced = Value::array();
  Value narrowed = Value::array();
  std::string block;
  std::vector<std::string> one_liners;
  bool has_table_options = false;  // their values are not kept
  std::map<std::uint32_t, std::string> to_narrow = cure.patterns;
  for (const CuredRule& rule : cure.rules) {
    poll_interrupt();
    const pipeline::Transform* model = rule.model ? &job.transforms.rules()[*rule.model] : nullptr;
    const Value& shown = rules.items.emplace_back(shown_rule(rule, model));
    block += fmt::format("  - {}\n", yaml_members_of(shown, "\n    "));
    one_liners.push_back(fmt::format("{{{}}}", yaml_members_of(shown, ", ")));
    add_edits(rule, model, edits_);
    if (!rule.model) continue;
    has_table_options = has_table_options ||
                        (written && written->items[*rule.model].keys.contains("table-options"));
    if (rule.replaces_model) {
      replaced.items.push_back(rule_number(*rule.model));
      to_narrow.erase(*rule.model);
    }
  }
  for (const auto& [rule, pattern] : cure.patterns) {
    edits_.push_back({{"transform", rule, "source-table"}, Edit::Kind::kSet, pattern});
    if (to_narrow.contains(rule)) narrowed.items.push_back(rule_number(rule));
  }

  std::string words =
      "Before the sink tables are created, key them by each table's own key and name. "
      "--fix --unsafe-fixes does that for the whole pipeline.";
  if (!replaced.items.empty())
    words += fmt::format(" By hand, remove {}.", transform_names(replaced));
  if (!narrowed.items.empty()) {
    words += fmt::format(" Narrow {} to leave these tables out.", transform_names(narrowed));
  }
  if (has_table_options) words += " Copy their table-options into the new transforms.";
  if (contains(block, kTextPlaceholder)) {
    words += fmt::format(" Put your own quoted text in place of each {}.", kTextPlaceholder);
  }
  words +=
      written ? " Put this first among the transforms, once" : " Add this block to the file, once";

  // One line can hold a whole block, but only one item of a block that is there already.
  const std::string items = join(one_liners, ", ");
  if (items.size() > kLongestCureInHint || (written && one_liners.size() > 1)) {
    hint_ = words + R"(: the "yaml" of the details)" + (written ? "." : R"(, under "transform:".)");
  } else {
    hint_ = words + (written ? ": - " + items : fmt::format(": transform: [{}]", items));
  }
  is_long_ = block.size() > kLongestRepeatedCure;
  details_.add("instruction", Value::of(words));
  if (!written) details_.add("new_block", Value::of(true));
  details_.add("transform", std::move(rules))
      .add("yaml", Value::of(block))
      .add("replaces", std::move(replaced))
      .add("narrows", std::move(narrowed));
}

void CureAdvice::add_to(Finding& finding) {
  if (is_long_ && std::exchange(was_given_, true)) {
    finding.hint =
        "The cure in the first key_collision covers this sink too. --fix --unsafe-fixes applies "
        "it.";
    return;
  }
  finding.hint = hint_;
  finding.fix = edits_;
  add_details(finding, details_);
}

}  // namespace route_router::checks
