#include "merge/key_cure.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "sqltext/tokenizer.h"

namespace route_router::merge {
namespace {

using pipeline::Metadata;
using pipeline::RuleList;
using pipeline::SeveralRules;

// A part of the id, as a column of the key.
struct NameColumn {
  Metadata part;
  std::string metadata;
  std::string alias;
};

// Each table once, though it may reach the sink under two ids.
std::vector<std::uint32_t> distinct_tables(std::span<const Variant> variants) {
  std::set<std::uint32_t> tables;
  for (const Variant& variant : variants) {
    for (const Contribution& table : variant.tables) {
      poll_interrupt();
      tables.insert(table.delivery.table);
    }
  }
  return {tables.begin(), tables.end()};
}

// As few parts from the right as tell the tables apart. None if not even all do.
std::vector<NameColumn> needed_names(std::span<const std::uint32_t> tables,
                                     const inventory::RoutedTables& routed) {
  std::vector<NameColumn> names;
  for (const NameColumn& next : {NameColumn{Metadata::kTable, "__table_name__", "src_table"},
                                 {Metadata::kSchema, "__schema_name__", "src_db"},
                                 {Metadata::kNamespace, "__namespace_name__", "src_namespace"}}) {
    names.insert(names.begin(), next);
    TextPool labels;
    for (const std::uint32_t table : tables) {
      poll_interrupt();
      std::string label;
      for (const NameColumn& name : names) {
        label.append(name_part(name.part, routed.emitted(table)).value_or("")).append(".");
      }
      labels.add(label);
    }
    if (labels.size() == tables.size()) return names;
  }
  return {};
}

// The column that some transform already fills with the name, or else one that no table has.
std::string choose_alias(const NameColumn& name, std::span<const Variant> variants) {
  std::set<std::string> taken;
  for (const Variant& variant : variants) {
    for (const OutputColumn& column : variant.output().columns) {
      poll_interrupt();
      if (column.origin == Origin::kName && origin_text(column) == name.metadata) {
        return std::string(column.name);
      }
      taken.insert(ascii_lower(column.name));
    }
  }
  std::string alias = name.alias;
  for (int number = 2; taken.contains(alias); ++number) {
    alias = name.alias + "_" + std::to_string(number);
  }
  return alias;
}

// The commonest key whose own columns every table has, without its name columns.
std::optional<std::vector<std::string>> own_key(std::span<const Variant> variants) {
  const std::vector<const Variant*> keyed = by_commonest_key(variants);
  if (keyed.empty()) return std::nullopt;
  const Output& usual = keyed.front()->output();
  std::vector<std::string> key = usual.key.value_or(std::vector<std::string>());
  std::erase_if(key, [&](const std::string& name) {
    const OutputColumn* column = usual.columns.find(name);
    return column != nullptr && column->origin == Origin::kName;
  });
  for (const Variant& variant : variants) {
    const Output& output = variant.output();
    for (const std::string& name : key) {
      poll_interrupt();
      if (output.is_complete() && output.columns.find(name) == nullptr) return std::nullopt;
    }
  }
  return key.empty() ? std::nullopt : std::optional(key);
}

std::string on_one_line(std::string_view text) {
  return replace_all(replace_all(trim(text), "\r", " "), "\n", " ");
}

// Without its comments, since a "--" would swallow all that follows it on the line.
std::string sql_on_one_line(std::string_view text) {
  std::string line;
  std::uint64_t last_end = 0;
  for (const sqltext::Token& token : sqltext::tokenize(text, sqltext::Syntax::kCalcite)) {
    poll_interrupt();
    if (token.kind == sqltext::Token::Kind::kComment || token.kind == sqltext::Token::Kind::kEnd)
      continue;
    if (token.begin > last_end) line += ' ';
    line += text.substr(token.begin, token.end - token.begin);
    last_end = token.end;
  }
  return on_one_line(line);
}

// `model` is the rule that is copied, or null.
Value cured_rule(const pipeline::Transform* model, const std::string& pattern,
                 std::span<const NameColumn> names, const std::string& key) {
  const pipeline::ParsedText* given =
      model != nullptr && model->projection ? &*model->projection : nullptr;
  std::string projection = given != nullptr ? model->spec->projection.value_or("") : R"(\*)";
  projection = sql_on_one_line(projection);
  for (const NameColumn& name : names) {
    if (given != nullptr &&
        std::ranges::count(given->items, name.alias, &pipeline::SelectItem::name) > 0) {
      continue;
    }
    projection += ", " + name.metadata;
    if (name.alias != name.metadata) projection += " AS " + pipeline::spell_column(name.alias);
  }
  Value rule = Value::object();
  rule.add("source-table", Value::of(pattern))
      .add("projection", Value::of(projection))
      .add("primary-keys", Value::of(key));
  if (model == nullptr) return rule;
  const auto copy = [&](const char* name, const std::optional<std::string>& text) {
    if (text) rule.add(name, Value::of(on_one_line(*text)));
  };
  if (model->spec->filter) copy("filter", sql_on_one_line(*model->spec->filter));
  copy("partition-keys", model->spec->partition_keys);
  copy("converter-after-transform", model->spec->converter);
  return rule;
}

std::vector<std::string> yaml_members_of(const Value& rule) {
  std::vector<std::string> members;
  members.reserve(rule.keys.size());
  for (std::size_t index = 0; index < rule.keys.size(); ++index) {
    members.push_back(rule.keys[index] + ": '" + replace_all(rule.items[index].text, "'", "''") +
                      "'");
  }
  return members;
}

// How many of the sink's tables each transform matches.
std::map<std::uint32_t, std::size_t> count_rule_matches(std::span<const std::uint32_t> tables,
                                                        const TransformedTables& job) {
  std::map<std::uint32_t, std::size_t> counts;
  for (const std::uint32_t table : tables) {
    poll_interrupt();
    for (const std::uint32_t rule : job.output(table).rules.matching) ++counts[rule];
  }
  return counts;
}

}  // namespace

std::string block_yaml(const Value& rules) {
  std::string text;
  for (const Value& rule : rules.items)
    text += "  - " + join(yaml_members_of(rule), "\n    ") + "\n";
  return text;
}

std::string flow_yaml(const Value& rules) {
  std::vector<std::string> items;
  items.reserve(rules.items.size());
  for (const Value& rule : rules.items)
    items.push_back("{" + join(yaml_members_of(rule), ", ") + "}");
  return join(items, ", ");
}

KeyCures::KeyCures(const TransformedTables& job)
    : job_(job), matches_(job.transforms.rules().size()) {
  job.for_each_output([&](const Output& output, std::span<const std::uint32_t> tables) {
    poll_interrupt();
    for (const std::uint32_t rule : output.rules.matching) matches_[rule] += tables.size();
  });
}

std::string KeyCures::pattern_for(std::span<const std::uint32_t> tables) {
  if (!patterns_) patterns_.emplace(job_.routed);
  return patterns_->pattern_for(tables);
}

std::optional<KeyCure> KeyCures::cure(std::span<const Variant> variants) {
  const SeveralRules several = job_.transforms.traits().several_rules;
  const std::vector<std::uint32_t> tables = distinct_tables(variants);
  std::vector<NameColumn> names = needed_names(tables, job_.routed);
  std::optional<std::vector<std::string>> key = own_key(variants);
  if (several == SeveralRules::kNoTransforms || names.empty() || !key) return std::nullopt;
  for (NameColumn& name : names) {
    name.alias = choose_alias(name, variants);
    key->push_back(name.alias);
  }

  // Tables whose rows take the same rules keep them. If that is one set of rules, the tables
  // without any were meant to have it too.
  std::map<RuleList, std::vector<std::uint32_t>> by_rules;
  bool drops_rows = false;
  for (const std::uint32_t table : tables) {
    poll_interrupt();
    by_rules[job_.output(table).rules.for_rows].push_back(table);
    drops_rows = drops_rows || job_.output(table).rules.drops_rows;
  }
  if (by_rules.size() == 2 && by_rules.begin()->first.empty() && !drops_rows) {
    by_rules.erase(by_rules.begin());
    by_rules.begin()->second = tables;
  }

  KeyCure cure;
  for (const auto& [rules, members] : by_rules) {
    const std::string pattern = pattern_for(members);
    const auto add = [&](const pipeline::Transform* model) {
      cure.rules.items.push_back(cured_rule(model, pattern, names, join(*key, ", ")));
    };
    if (rules.empty()) add(nullptr);
    for (const std::uint32_t rule : rules) add(&job_.transforms.rules()[rule]);
  }
  const bool hides_later_rules = several == SeveralRules::kFirstRule ||
                                 (several == SeveralRules::kReachedEqual && !drops_rows);
  for (const auto& [rule, count] : count_rule_matches(tables, job_)) {
    if (count == matches_[rule]) {
      cure.replaced.push_back(rule);
    } else if (!hides_later_rules) {
      cure.narrowed.push_back(rule);
    }
  }
  return cure;
}

std::optional<std::string> KeyCures::widened_pattern(std::uint32_t rule,
                                                     std::span<const Variant> variants) {
  const std::vector<std::uint32_t> tables = distinct_tables(variants);
  const auto counts = count_rule_matches(tables, job_);
  if (counts.size() != 1 || counts.at(rule) != matches_[rule]) return std::nullopt;
  return pattern_for(tables);
}

}  // namespace route_router::merge
