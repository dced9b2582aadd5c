#include "flink/pipeline/canonical_text.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/value.h"

namespace route_router::pipeline {
namespace {

class CanonicalWriter {
 public:
  void add(std::string_view key, const std::optional<std::string>& value) {
    poll_interrupt();
    if (value) text_.append(key).append(fmt::format(" {} {}\n", value->size(), *value));
  }

  void add_options(const connectors::GivenKeys& keys, const connectors::OptionValues& values) {
    for (const auto& [key, given] : keys) {
      add("key", key);
      add_shape(given.shape);
    }
    for (const auto& [key, value] : values) add(key, value);
  }

  void add_connector(std::string_view name, const std::optional<connectors::Connector>& block) {
    if (!block) return;
    add(name, block->written_type);
    add_options(block->keys, block->options);
  }

  void add_items(std::string_view name, const std::optional<ItemList>& list) {
    if (!list) return;
    add(name, "");
    add_shape(list->shape);
    for (Item item : list->items) {
      add("item", "");
      add_shape(item.shape);
      item.keys.erase("description");
      add_options(item.keys, item.values);
      add_options({}, item.lists);
    }
  }

  void add_rule(const routing::RuleSpec& rule) {
    add("rule", rule.malformed.value_or(""));
    add("source-table", rule.source_table);
    add("sink-table", rule.sink_table);
    add("replace-symbol", rule.replace_symbol);
    add("description", rule.description);
    add_sorted("unknown", rule.unknown_keys);
  }

  void add_sorted(std::string_view key, std::vector<std::string> values) {
    std::ranges::sort(values);
    for (const std::string& value : values) add(key, value);
  }

  std::string take() { return std::move(text_); }

 private:
  void add_shape(Shape shape) {
    if (shape != Shape::kText) add("shape", std::to_string(static_cast<int>(shape)));
  }

  std::string text_;
};

}  // namespace

std::string canonical_text(const Document& document) {
  CanonicalWriter writer;
  if (document.is_routing_only) writer.add("partly known", "");
  writer.add_connector("source", document.source);
  writer.add_connector("sink", document.sink);
  if (document.setting_keys) {
    writer.add("pipeline", "");
    writer.add_options(*document.setting_keys, document.settings);
  }
  writer.add_items("functions", document.functions);
  writer.add_items("models", document.models);
  writer.add_items("transforms", document.written_transforms);
  for (const routing::RuleSpec& rule : document.rules) writer.add_rule(rule);

  writer.add_options(document.unknown_blocks, {});
  std::vector<std::string> misplaced;
  misplaced.reserve(document.faults.size());
  for (const StructureFault& fault : document.faults) {
    misplaced.push_back(fault.path.block + ": " + fault.path.key);
  }
  writer.add_sorted("misplaced", std::move(misplaced));

  std::vector<std::string> notes;
  notes.reserve(document.notes.size());
  for (const FileNote& note : document.notes) {
    notes.push_back(to_json(write_notes({{note.kind, note.path}})));
  }
  writer.add_sorted("note", std::move(notes));
  return writer.take();
}

}  // namespace route_router::pipeline
