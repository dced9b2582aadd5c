#include "flink/pipeline/blocks.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "flink/connectors/option_values.h"
#include "flink/connectors/options.h"
#include "flink/pipeline/document.h"
#include "flink/pipeline/keys.h"

namespace route_router::pipeline {
namespace {

Shape written_shape(const Value& value) {
  if (value.is_null()) return Shape::kEmpty;
  if (value.is_array()) return Shape::kList;
  return value.is_object() ? Shape::kMapping : Shape::kText;
}

std::string joined_texts(const Value& list, std::string_view separator) {
  std::vector<std::string> texts;
  texts.reserve(list.items.size());
  for (const Value& item : list.items) {
    if (list.is_array()) texts.push_back(item.text);
  }
  return join(texts, separator);
}

Item item_of(const Value& value) {
  Item item = {written_shape(value), line_of(value), given_keys(value), {}, {}};
  for (const auto& [key, given] : item.keys) {
    poll_interrupt();
    const Value* member = value.find(key);
    if (!is_kept_of_transform(key) && !names_item(key)) continue;
    if (key == kTableOptionsKey) {
      if (member == nullptr) continue;
      item.values[key] = outline_of_table_options(member->text, value.find(kDelimiterKey));
    } else if (member != nullptr) {
      item.values[key] = member->text;
      if (member->is_array() && !member->items.empty())
        item.lists[key] = joined_texts(*member, ", ");
    }
  }
  return item;
}

// In the order of FileNote::Kind. Users store these names, so they never change.
constexpr auto kNoteNames =
    std::to_array<std::string_view>({"repeated key", "empty block", "too long", "escaped slash",
                                     "alias", "unread document", "near version"});

}  // namespace

std::optional<int> positive_number(const Value* value) {
  if (value == nullptr || value->type != Value::Type::kNumber) return std::nullopt;
  const std::optional<int> number = connectors::parse_java_int(value->text);
  return number >= 1 ? number : std::nullopt;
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
      if (!value.is_null()) options[key] = joined_texts(value, ",");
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

std::string Item::delimiter() const {
  const auto given = values.find(kDelimiterKey);
  return given == values.end() || given->second.empty() ? "," : given->second;
}

std::string outline_of_table_options(std::string_view text, const Value* delimiter) {
  const std::string_view own = delimiter == nullptr ? "" : std::string_view(delimiter->text);
  if (trim(text).empty() || connectors::is_unfilled(text) || connectors::is_unfilled(own))
    return "";
  std::string outline;
  while (!text.empty()) {
    poll_interrupt();
    const bool at_delimiter = !own.empty() && text.starts_with(own);
    if (at_delimiter) {
      outline += own;
    } else if (text.front() == '=' || text.front() == ',') {
      outline += text.front();
    } else if (!outline.ends_with('_')) {
      outline += '_';
    }
    text.remove_prefix(at_delimiter ? own.size() : 1);
  }
  return outline;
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
  // A value that is missing, or a pattern that is no text, has a finding on its shape instead.
  const auto pattern = item.keys.find("source-table");
  if (pattern != item.keys.end() && pattern->second.shape == Shape::kText) {
    spec.source_table = text("source-table");
  }
  spec.projection = text("projection");
  spec.filter = text("filter");
  spec.primary_keys = text("primary-keys");
  spec.partition_keys = text("partition-keys");
  spec.converter = text("converter-after-transform");
  spec.line = item.line;
  for (const auto& [key, given] : item.keys) {
    poll_interrupt();
    if (!is_kept_of_transform(key) && key != "description") {
      spec.unknown_keys.push_back(key);
    }
  }
  return spec;
}

Value write_notes(const std::vector<FileNote>& notes) {
  Value list = Value::array();
  for (const FileNote& note : notes) {
    Value& entry = list.items.emplace_back(Value::object());
    entry.add("note", Value::of(kNoteNames[static_cast<std::size_t>(note.kind)]));
    if (!note.path.block.empty()) entry.add("block", Value::of(note.path.block));
    if (note.path.item) entry.add("item", Value::of(*note.path.item + 1));
    if (!note.path.key.empty()) entry.add("key", Value::of(note.path.key));
    if (note.line) entry.add("line", Value::of(note.line));
    if (note.earlier_line) entry.add("earlier_line", Value::of(note.earlier_line));
  }
  return list;
}

std::vector<FileNote> read_notes(const Value* notes) {
  std::vector<FileNote> result;
  if (notes == nullptr) return result;
  for (const Value& entry : notes->items) {
    poll_interrupt();
    const auto text = [&](std::string_view key) {
      const Value* member = entry.find(key);
      return member == nullptr ? std::string() : member->text;
    };
    const auto* name = std::ranges::find(kNoteNames, text("note"));
    if (name == kNoteNames.end()) continue;
    FileNote note = {static_cast<FileNote::Kind>(name - kNoteNames.begin()),
                     {.block = text("block"), .key = text("key")},
                     positive_number(entry.find("line")),
                     positive_number(entry.find("earlier_line"))};
    if (const auto item = positive_number(entry.find("item"))) note.path.item = *item - 1;
    result.push_back(std::move(note));
  }
  return result;
}

}  // namespace route_router::pipeline
