#include "flink/pipeline/transforms.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/meter.h"
#include "base/text.h"
#include "flink/connectors/option_values.h"
#include "flink/connectors/options.h"

namespace route_router::pipeline {
namespace {

struct MetadataRow {
  std::string_view name;
  Metadata meaning;
  Release since;
  std::string_view source = {};  // the one type that has it, if any
};

constexpr MetadataRow kMetadataRows[] = {
    {"__namespace_name__", Metadata::kNamespace, "3.1"},
    {"__schema_name__", Metadata::kSchema, "3.1"},
    {"__table_name__", Metadata::kTable, "3.1"},
    {"__data_event_type__", Metadata::kEventType, "3.2"},
    {"op_ts", Metadata::kTimestamp, "3.3", "mysql"},
    {"op_ts", Metadata::kTimestamp, "3.3", "values"},
    {"op_ts", Metadata::kTimestamp, "3.3", "unknown"},
    {"op_ts", Metadata::kTimestamp, "3.6", "postgres"},
    {"database_name", Metadata::kNamespace, "3.6", "postgres"},
    {"schema_name", Metadata::kSchema, "3.6", "postgres"},
    {"table_name", Metadata::kTable, "3.6", "postgres"},
};

bool has_text(const std::optional<std::string>& text) { return text && !trim(*text).empty(); }

bool is_refused(const std::optional<ParsedText>& text) {
  return text && text->fault && text->fault->is_refused;
}

std::vector<std::string> split_keys(const std::optional<std::string>& text) {
  std::vector<std::string> keys;
  if (!text || trim(*text).empty()) return keys;
  for (const std::string_view piece : split_as_java(*text, ',')) keys.emplace_back(trim(piece));
  return keys;
}

bool is_vendors(const std::optional<connectors::Connector>& connector,
                std::span<const connectors::ConnectorOptions> known) {
  return connector && !connector->type.empty() &&
         std::ranges::count(known, connector->type, &connectors::ConnectorOptions::type) == 0;
}

// A fragment may leave out the user-defined functions, and a vendor's connector may come with a
// Flink CDC that has more built in.
expression::Language read_language(const Document& document, const Version& version) {
  expression::Language language{&version};
  language.may_have_more_functions =
      (!document.setting_keys && !(document.source && document.sink)) ||
      is_vendors(document.source, connectors::known_sources()) ||
      is_vendors(document.sink, connectors::known_sinks());
  for (const auto& [list, key] :
       {std::pair(&document.functions, "name"), std::pair(&document.models, "model-name")}) {
    if (!*list) continue;
    for (const Item& item : (*list)->items) {
      poll_interrupt();
      const auto name = item.values.find(key);
      if (name == item.values.end()) continue;
      if (connectors::is_unfilled(name->second)) language.may_have_more_functions = true;
      language.user_functions.insert(ascii_upper(name->second));
    }
  }
  const auto mode = document.settings.find("transform.decimal.precision.mode");
  if (version.expression.has_precision_mode && mode != document.settings.end() &&
      equal_ignoring_case(mode->second, "UP_TO_38")) {
    language.max_decimal_digits = schema::kMaxDecimalDigits;
  }
  return language;
}

}  // namespace

Transforms::Transforms(const Document& document, const Version& version)
    : version_(version),
      language_(read_language(document, version)),
      are_stored_(!document.is_routing_only),
      source_type_(document.source && !document.source->type.empty() ? document.source->type
                                                                     : "unknown") {
  if (traits().several_rules == SeveralRules::kNoTransforms) return;
  const CompiledSizeLimit size_limit;
  std::vector<const routing::TablePattern*> patterns;
  for (const TransformSpec& spec : document.transforms) {
    poll_interrupt();
    const Transform& rule = rules_.emplace_back(compile(spec));
    size_limit.check();
    patterns.push_back(rule.pattern ? &*rule.pattern : nullptr);
    if (!first_refused_ && (!rule.pattern || is_refused(rule.projection) ||
                            is_refused(rule.filter) || rule.has_unknown_converter)) {
      first_refused_ = rules_.size() - 1;
    }
  }
  if (!patterns.empty()) index_.emplace(std::move(patterns));
}

Transform Transforms::compile(const TransformSpec& spec) const {
  Transform rule{&spec};
  try {
    if (spec.source_table) {
      rule.pattern.emplace(
          routing::compile_option("source-table", *spec.source_table, transform_reading(version_)));
    }
  } catch (const Error& error) {
    rule.refusal = error;
  }
  try {
    if (has_text(spec.projection)) rule.projection = expression::parse_projection(*spec.projection);
    if (has_text(spec.filter)) rule.filter = expression::parse_filter(*spec.filter);
  } catch (Error& error) {
    error.message = fmt::format("transform {}: {}", rules_.size() + 1, error.message);
    throw;
  }
  rule.primary_keys = split_keys(spec.primary_keys);
  rule.partition_keys = split_keys(spec.partition_keys);
  rule.has_unknown_converter =
      traits().has_converter && has_text(spec.converter) && spec.converter != kSoftDelete &&
      (rule.projection || rule.filter || traits().several_rules == SeveralRules::kFirstRule);
  if (rule.projection && traits().reserves_metadata) {
    const auto reserved = std::ranges::find_if(
        rule.projection->items,
        [&](const expression::SelectItem& item) { return item.has_alias && metadata(item.name); });
    if (reserved != rule.projection->items.end()) {
      rule.projection =
          ParsedText{{},
                     expression::SyntaxFault{
                         true, "gives a column the name of the metadata " + quote(reserved->name),
                         "Choose another name, or leave out the AS."}};
    }
  }
  return rule;
}

RuleList Transforms::matching(std::string_view emitted) const {
  RuleList found;
  if (!index_) return found;
  const routing::TableId id(emitted);
  for (const std::uint32_t number : index_->find(id)) {
    const std::uint32_t rule = index_->candidate(number).pattern;
    if (!found.empty() && found.back() == rule) continue;
    try {
      if (index_->matches(number, id)) found.push_back(rule);
    } catch (Error& error) {
      std::string cause = error.message;
      error.message =
          fmt::format("transform {}: {}, for table {}", rule + 1, error.message, quote(emitted));
      throw TransformMatchError{std::move(error), rule, std::move(cause)};
    }
  }
  return found;
}

AppliedRules Transforms::apply(RuleList matching) const {
  using enum SeveralRules;
  const SeveralRules several = traits().several_rules;
  AppliedRules applied;
  bool rows_left = true;  // some may have failed every filter so far
  for (const std::uint32_t number : matching) {
    poll_interrupt();
    const Transform& rule = rules_[number];
    const bool is_first = number == matching.front();
    if ((is_first || !traits().first_sets_key) &&
        (rule.projection || !traits().key_needs_projection)) {
      if (!rule.primary_keys.empty()) applied.for_key = number;
      if (!rule.partition_keys.empty()) applied.for_partitions = number;
    }
    if (several == kFirstRule ? !is_first : !rule.projection && !rule.filter) continue;
    const bool gives_columns = several == kFirstProjection ? applied.for_columns.empty()
                                                           : rows_left || several != kReachedEqual;
    if (gives_columns && (rule.projection || traits().implies_star)) {
      applied.for_columns.push_back(number);
    }
    if (rows_left) applied.for_rows.push_back(number);
    rows_left = rows_left && rule.filter;
  }
  applied.drops_rows = rows_left && !applied.for_rows.empty();
  applied.matching = std::move(matching);
  return applied;
}

std::optional<Metadata> Transforms::metadata(std::string_view name) const {
  for (const MetadataRow& row : kMetadataRows) {
    if (row.name == name && row.since <= version_.release &&
        (row.source.empty() || row.source == source_type_)) {
      return row.meaning;
    }
  }
  return std::nullopt;
}

expression::Column Transforms::metadata_column(std::string_view name) const {
  const std::optional<Metadata> meaning = metadata(name);
  if (!meaning) return {};
  if (meaning == Metadata::kTimestamp) return {{schema::Root::kBigInt}};
  return {schema::string_type(), meaning == Metadata::kNamespace && source_type_ == "mysql"};
}

Version transform_reading(Version version) {
  version.dialect = routing::Dialect::kParts;
  version.ignores_case = true;
  return version;
}

std::optional<std::string_view> name_part(Metadata part, std::string_view emitted) {
  for (int skipped = static_cast<int>(part); skipped < static_cast<int>(Metadata::kTable);
       ++skipped) {
    const std::size_t dot = emitted.rfind('.');
    if (dot == std::string_view::npos) return std::nullopt;
    emitted = emitted.substr(0, dot);
  }
  return emitted.substr(emitted.rfind('.') + 1);
}

}  // namespace route_router::pipeline
