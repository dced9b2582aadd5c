#include "pipeline/blocks.h"

#include <charconv>
#include <string>
#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "connectors/kept_values.h"
#include "pipeline/document.h"
#include "pipeline/keys.h"

namespace route_router::pipeline {
namespace {

Shape written_shape(const Value& value) {
  if (value.is_null()) return Shape::kEmpty;
  if (value.is_array()) return Shape::kList;
  return value.is_object() ? Shape::kMapping : Shape::kText;
}

Item item_of(const Value& value) {
  Item item = {written_shape(value), line_of(value), given_keys(value), {}};
  for (const auto& [key, given] : item.keys) {
    poll_interrupt();
    if (!is_one_of(key, kTransformTexts) && key != "name" && key != "model-name") continue;
    // Jackson's asText() is "null" for no value, and empty for a list or a mapping.
    const Value* member = value.find(key);
    item.values[key] = member == nullptr ? "null" : member->text;
  }
  return item;
}

}  // namespace

std::optional<int> positive_number(const Value* value) {
  if (value == nullptr || value->type != Value::Type::kNumber) return std::nullopt;
  int number = 0;
  const char* end = value->text.data() + value->text.size();
  if (std::from_chars(value->text.data(), end, number).ptr != end || number < 1) {
    return std::nullopt;
  }
  return number;
}

std::optional<int> line_of(const Value& block) {
  const Value& holder = block.is_array() && !block.items.empty() ? block.items.front() : block;
  return positive_number(holder.find(kLineKey));
}

connectors::GivenKeys given_keys(const Value& block) {
  connectors::GivenKeys keys;
  if (const Value* lines = block.find(kKeysKey)) {
    for (std::size_t i = 0; i < lines->keys.size(); ++i) {
      poll_interrupt();
      keys[lines->keys[i]].line = positive_number(&lines->items[i]);
    }
  }
  for (std::size_t i = 0; i < block.keys.size(); ++i) {
    poll_interrupt();
    const std::string& key = block.keys[i];
    // In JSON written by hand, a null is a key that is absent.
    if (is_added_member(key) || (block.items[i].is_null() && !keys.contains(key))) continue;
    keys[key].shape = written_shape(block.items[i]);
  }
  return keys;
}

connectors::OptionValues kept_options(const Value& block, Keys needed) {
  connectors::OptionValues options;
  for (std::size_t i = 0; i < block.keys.size(); ++i) {
    poll_interrupt();
    const std::string& key = block.keys[i];
    const Value& value = block.items[i];
    if (lists_schema_changes(key)) {
      std::vector<std::string> tags;
      tags.reserve(value.items.size());
      for (const Value& tag : value.items) {
        if (value.is_array()) tags.push_back(tag.text);
      }
      options[key] = join(tags, ",");
    } else if (!value.is_scalar()) {
      continue;
    } else if (is_one_of(key, needed)) {
      options[key] = value.text;
    } else if (std::optional<std::string> kept = connectors::kept_value(key, value.text)) {
      options[key] = std::move(*kept);
    }
  }
  // read_yaml keeps only the name of a list of schema changes that is written as text.
  const Value* lines = block.find(kKeysKey);
  for (std::string_view key : {connectors::kIncludeChangesKey, connectors::kExcludeChangesKey}) {
    if (lines != nullptr && lines->find(key) != nullptr) options.emplace(key, "");
  }
  return options;
}

ItemList read_item_list(const Value& list) {
  ItemList result = {written_shape(list), line_of(list), {}};
  if (list.is_object()) result.items.push_back(item_of(list));
  if (!list.is_array()) return result;
  if (list.items.size() > kMaxRules) throw too_many_rules();
  for (const Value& item : list.items) {
    poll_interrupt();
    result.items.push_back(item_of(item));
  }
  return result;
}

TransformSpec transform_of(const Item& item) {
  const auto text = [&](std::string_view key) -> std::optional<std::string> {
    const auto found = item.values.find(key);
    return found == item.values.end() ? std::nullopt : std::optional(found->second);
  };
  TransformSpec spec;
  spec.source_table = text("source-table");
  spec.projection = text("projection");
  spec.filter = text("filter");
  spec.primary_keys = text("primary-keys");
  spec.partition_keys = text("partition-keys");
  spec.converter = text("converter-after-transform");
  spec.line = item.line;
  for (const auto& [key, given] : item.keys) {
    poll_interrupt();
    if (!is_one_of(key, kTransformTexts) && !is_one_of(key, kOtherTransformKeys)) {
      spec.unknown_keys.push_back(key);
    }
  }
  return spec;
}

}  // namespace route_router::pipeline
