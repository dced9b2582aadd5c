#include "tables/merge/key_cure.h"

#include <algorithm>
#include <compare>
#include <iterator>
#include <set>
#include <string_view>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "flink/expression/words.h"
#include "tables/inventory/routed_tables.h"
#include "tables/merge/sink_key.h"
#include "tables/patterns/writer.h"

namespace route_router::merge {

// Writes a transform's `source-table` that matches some of the selected tables and no others.
class ExactPatterns {
 public:
  explicit ExactPatterns(const inventory::RoutedTables& routed)
      : routed_(routed), ids_(emitted_ids(routed)), writer_(ids_) {}

  std::string pattern_for(std::span<const std::uint32_t> tables) {
    std::set<std::uint32_t> places;
    for (const std::uint32_t table : tables) {
      poll_interrupt();
      places.insert(std::ranges::lower_bound(ids_, routed_.emitted(table)) - ids_.begin());
    }
    return writer_.transform_pattern(std::vector(places.begin(), places.end()));
  }

 private:
  static std::vector<std::string_view> emitted_ids(const inventory::RoutedTables& routed) {
    std::vector<std::string_view> ids(routed.size());
    for (std::size_t table = 0; table < ids.size(); ++table) ids[table] = routed.emitted(table);
    return sorted_distinct(ids);
  }

  const inventory::RoutedTables& routed_;
  std::vector<std::string_view> ids_;
  patterns::Writer writer_;
};

namespace {

using pipeline::Metadata;
using pipeline::RuleList;

// A part of the id, as a column of the key.
struct NameColumn {
  auto operator<=>(const NameColumn&) const = default;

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

// Sinks that have tables in common. A table has one key for all its sinks, so they change together.
struct LinkedSinks {
  std::vector<std::size_t> sinks;
  std::vector<Variant> variants;
};

// Hands out each set of linked sinks once.
class SinkLinks {
 public:
  explicit SinkLinks(const TransformedTables& job)
      : job_(job), group_of_(job.routed.sinks().size()), is_taken_(job.routed.arrivals().size()) {
    for (std::size_t group = 0; group < is_taken_.size(); ++group) {
      poll_interrupt();
      for (const inventory::Delivery& each : job.routed.arrivals()[group]) {
        group_of_[each.sink] = group;
      }
    }
  }

  // Empty if an earlier call gave the sink.
  LinkedSinks take(std::size_t first) {
    std::vector<std::size_t> sinks;
    const auto add = [&](std::size_t sink) {
      if (!is_taken_[sink]) sinks.push_back(sink);
      is_taken_[sink] = true;
    };
    add(first);
    std::vector<Contribution> tables;
    for (std::size_t done = 0; done < sinks.size(); ++done) {
      for (const inventory::Delivery& delivery : job_.routed.arrivals()[sinks[done]]) {
        poll_interrupt();
        tables.push_back({&job_, delivery});
        for (const inventory::Delivery& other : job_.routed.deliveries(delivery.table)) {
          add(group_of_[other.sink]);
        }
      }
    }
    return {std::move(sinks), variants_of(tables)};
  }

 private:
  const TransformedTables& job_;
  std::vector<std::size_t> group_of_;
  std::vector<bool> is_taken_;
};

// The fewest parts of the id, from the right, that tell the tables apart. Unset if all three do
// not.
std::optional<std::vector<NameColumn>> needed_names(std::span<const std::uint32_t> tables,
                                                    const inventory::RoutedTables& routed) {
  std::vector<NameColumn> names;
  if (tables.size() == 1) return names;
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
  return std::nullopt;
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
    alias = fmt::format("{}_{}", name.alias, number);
  }
  return alias;
}

// The commonest key, with the columns of the tables' own keys that it loses. A name that only some
// tables have is left out.
std::optional<std::vector<std::string>> common_key(std::span<const Variant> variants) {
  const std::vector<const Variant*> keyed = by_commonest_key(variants);
  if (keyed.empty()) return std::nullopt;
  const Output& usual = keyed.front()->output();
  const auto is_missed = [&](const std::string& name) {
    return std::ranges::any_of(variants, [&](const Variant& variant) {
      poll_interrupt();
      const Output& output = variant.output();
      const OutputColumn* column = usual.columns.find(name);
      const bool may_be_own =
          output.has_unknown_columns && (column == nullptr || column->origin == Origin::kSource);
      return output.columns.find(name) == nullptr && !may_be_own;
    });
  };
  std::vector<std::string> key = usual.key.value_or(std::vector<std::string>());
  std::erase_if(key, [&](const std::string& name) {
    const OutputColumn* column = usual.columns.find(name);
    return column != nullptr && column->origin == Origin::kName && is_missed(name);
  });
  for (const Variant& variant : variants) {
    const OutputColumns& columns = variant.output().columns;
    const std::optional<KeyLoss> loss = find_key_loss(variant.output(), key);
    if (!loss || !loss->is_sure) continue;
    if (loss->columns.empty()) return std::nullopt;
    for (const std::string& lost : loss->columns) {
      // A projection may drop or mask the column on purpose.
      const auto column = std::ranges::find(columns, lost, &OutputColumn::source_name);
      if (column == columns.end()) return std::nullopt;
      key.emplace_back(column->name);
    }
  }
  if (key.empty() || std::ranges::any_of(key, is_missed)) return std::nullopt;
  return key;
}

// The transforms that affect the table's columns, key or rows.
RuleList effective_rules(const Output& output, const pipeline::Transforms& transforms) {
  const pipeline::AppliedRules& rules = output.rules;
  if (!transforms.traits().first_sets_key || rules.matching.empty()) return rules.matching;
  std::set<std::uint32_t> effective(rules.for_rows.begin(), rules.for_rows.end());
  effective.insert(rules.matching.front());
  return {effective.begin(), effective.end()};
}

// The transforms, key and name columns that the cure gives some tables. Tables with an equal
// treatment share their rules.
struct Treatment {
  auto operator<=>(const Treatment&) const = default;

  RuleList rules;
  std::string key;
  std::vector<NameColumn> names;
};
using Treatments = std::map<Treatment, std::vector<std::uint32_t>>;

// `model` is one of the treatment's rules, or unset if it has none.
std::string added_columns(const Treatment& treatment, std::optional<std::uint32_t> model,
                          const pipeline::Transforms& transforms) {
  const pipeline::ParsedText* given = nullptr;
  if (model) {
    const auto& projection = transforms.rules()[*model].projection;
    if (projection) given = &*projection;
    const pipeline::AppliedRules applied = transforms.apply(treatment.rules);
    const RuleList& projecting = !applied.for_columns.empty() ? applied.for_columns
                                 : !applied.for_rows.empty()  ? applied.for_rows
                                                              : applied.matching;
    if (!projection && !std::ranges::binary_search(projecting, *model)) return "";
  }
  std::string columns;
  for (const NameColumn& name : treatment.names) {
    if (given != nullptr &&
        std::ranges::count(given->items, name.alias, &expression::SelectItem::name) > 0) {
      continue;
    }
    columns += ", " + name.metadata;
    if (name.alias != name.metadata) columns += " AS " + expression::spell_column(name.alias);
  }
  return columns;
}

// Drops the names if all its rules project them already, so that more treatments are equal.
Treatment without_given_names(Treatment treatment, const pipeline::Transforms& transforms) {
  const auto is_complete = [&](std::uint32_t rule) {
    return added_columns(treatment, rule, transforms).empty();
  };
  if (!treatment.rules.empty() && std::ranges::all_of(treatment.rules, is_complete)) {
    treatment.names.clear();
  }
  return treatment;
}

// False if the sinks cannot be mended.
bool add_treatments(std::span<const Variant> variants, const TransformedTables& job,
                    Treatments& treatments) {
  std::optional<std::vector<NameColumn>> names =
      needed_names(distinct_tables(variants), job.routed);
  std::optional<std::vector<std::string>> key = common_key(variants);
  if (!names || !key) return false;
  for (NameColumn& name : *names) {
    name.alias = choose_alias(name, variants);
    if (std::ranges::count(*key, name.alias) == 0) key->push_back(name.alias);
  }
  // A table without transforms was meant to have those of the tables that are just like it.
  std::map<const schema::Shape*, std::set<RuleList>> rules_of_shape;
  for (const Variant& variant : variants) {
    const Output& output = variant.output();
    if (output.rules.matching.empty()) continue;
    rules_of_shape[output.shape].insert(
        output.rules.drops_rows ? RuleList() : effective_rules(output, job.transforms));
  }
  for (const Variant& variant : variants) {
    RuleList rules = effective_rules(variant.output(), job.transforms);
    const std::set<RuleList>& of_same_shape = rules_of_shape[variant.output().shape];
    if (rules.empty() && of_same_shape.size() == 1) rules = *of_same_shape.begin();
    std::vector<std::uint32_t>& tables =
        treatments[without_given_names({rules, join(*key, ", "), *names}, job.transforms)];
    for (const Contribution& table : variant.tables) tables.push_back(table.delivery.table);
  }
  return true;
}

// Whether a copy that stands before the rule keeps it off the copy's tables.
bool is_hidden_by_copy(const pipeline::Transform& rule, const Version::Transform& traits) {
  return traits.several_rules == SeveralRules::kFirstRule ||
         (traits.several_rules == SeveralRules::kReachedEqual && !rule.filter);
}

}  // namespace

KeyCures::KeyCures(const TransformedTables& job)
    : job_(job), matches_(job.transforms.rules().size()) {
  job.for_each_output([&](const Output& output, std::span<const std::uint32_t> tables) {
    poll_interrupt();
    for (const std::uint32_t rule : output.rules.matching) matches_[rule] += tables.size();
  });
}

KeyCures::~KeyCures() = default;

std::string KeyCures::pattern_for(std::span<const std::uint32_t> tables) {
  if (!patterns_) patterns_ = std::make_unique<ExactPatterns>(job_.routed);
  return patterns_->pattern_for(tables);
}

KeyCure KeyCures::cure(std::span<const std::size_t> sinks) {
  const pipeline::Transforms& transforms = job_.transforms;
  KeyCure cure;
  if (sinks.empty() || transforms.traits().several_rules == SeveralRules::kNoTransforms) {
    return cure;
  }
  Treatments treatments;
  SinkLinks links(job_);
  for (const std::size_t sink : sinks) {
    const LinkedSinks linked = links.take(sink);
    if (!linked.sinks.empty() && add_treatments(linked.variants, job_, treatments)) {
      cure.sinks.insert(cure.sinks.end(), linked.sinks.begin(), linked.sinks.end());
    }
  }
  std::ranges::sort(cure.sinks);

  std::vector<bool> is_treated(job_.routed.size());
  std::map<std::uint32_t, std::vector<CuredRule>> by_model;
  std::vector<CuredRule> new_rules;
  std::set<std::uint32_t> widened;
  for (auto& [treatment, tables] : treatments) {
    std::ranges::sort(tables);
    tables.erase(std::unique(tables.begin(), tables.end()), tables.end());
    bool gains_tables = false;
    for (const std::uint32_t table : tables) {
      is_treated[table] = true;
      gains_tables = gains_tables || job_.output(table).rules.matching.empty();
    }
    if (gains_tables) widened.insert(treatment.rules.begin(), treatment.rules.end());
    const std::string pattern = pattern_for(tables);
    if (treatment.rules.empty()) {
      new_rules.push_back({{}, pattern, treatment.key, added_columns(treatment, {}, transforms)});
    }
    for (const std::uint32_t rule : treatment.rules) {
      by_model[rule].push_back(
          {rule, pattern, treatment.key, added_columns(treatment, rule, transforms)});
    }
  }

  std::map<std::uint32_t, std::vector<std::uint32_t>> untreated;
  job_.for_each_output([&](const Output& output, std::span<const std::uint32_t> tables) {
    for (const std::uint32_t rule : effective_rules(output, transforms)) {
      poll_interrupt();
      if (!by_model.contains(rule)) continue;
      std::ranges::copy_if(tables, std::back_inserter(untreated[rule]),
                           [&](std::uint32_t table) { return !is_treated[table]; });
    }
  });
  for (auto& [model, rules] : by_model) {
    std::vector<std::uint32_t>& others = untreated[model];
    std::ranges::sort(others);
    const bool has_copies = rules.size() > 1 || !others.empty();
    const bool must_narrow =
        has_copies && !is_hidden_by_copy(transforms.rules()[model], transforms.traits());
    rules.back().replaces_model = others.empty();
    if (must_narrow || (others.empty() && widened.contains(model))) {
      cure.patterns[model] = others.empty() ? rules.back().pattern : pattern_for(others);
    }
    cure.rules.insert(cure.rules.end(), rules.begin(), rules.end());
  }
  cure.rules.insert(cure.rules.end(), new_rules.begin(), new_rules.end());
  return cure;
}

std::optional<std::string> KeyCures::widened_pattern(std::uint32_t rule,
                                                     std::span<const Variant> variants) {
  const std::vector<std::uint32_t> tables = distinct_tables(variants);
  std::size_t matched = 0;
  for (const std::uint32_t table : tables) {
    poll_interrupt();
    const RuleList& matching = job_.output(table).rules.matching;
    if (!matching.empty() && matching != RuleList{rule}) return std::nullopt;
    matched += matching.size();
  }
  if (matched == 0 || matched != matches_[rule]) return std::nullopt;
  return pattern_for(tables);
}

}  // namespace route_router::merge
