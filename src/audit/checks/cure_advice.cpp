#include "audit/checks/cure_advice.h"

#include <map>
#include <utility>

#include "base/interrupt.h"
#include "base/sqltext/tokenizer.h"
#include "base/text.h"

namespace route_router::checks {
namespace {

using merge::CuredRule;
using sqltext::Token;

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

const pipeline::Transform* model_of(const CuredRule& rule, const pipeline::Transforms& transforms) {
  return rule.model ? &transforms.rules()[*rule.model] : nullptr;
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

CureAdvice::CureAdvice(const merge::KeyCure& cure, const merge::TransformedTables& job) {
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
    const pipeline::Transform* model = model_of(rule, job.transforms);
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
  for (std::size_t index = 0; index < details_.keys.size(); ++index) {
    finding.details.add(details_.keys[index], details_.items[index]);
  }
}

}  // namespace route_router::checks
