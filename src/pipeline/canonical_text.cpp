#include "pipeline/canonical_text.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "base/interrupt.h"

namespace route_router::pipeline {

std::string canonical_text(const pipeline::Document& document) {
  std::string text;
  const auto add = [&](std::string_view key, const std::optional<std::string>& value) {
    if (value) text.append(key).append(" " + std::to_string(value->size()) + " " + *value + "\n");
  };
  const auto add_block = [&](std::string_view name, const auto& connector) {
    if (!connector) return;
    add(name, connector->type);
    for (const auto& [key, value] : connector->options) add(key, value);
  };
  add_block("source", document.source);
  add_block("sink", document.sink);
  add("route-mode", document.route_mode);
  for (const routing::RuleSpec& rule : document.rules) {
    poll_interrupt();
    text += "rule\n";
    add("source-table", rule.source_table);
    add("sink-table", rule.sink_table);
    add("replace-symbol", rule.replace_symbol);
    add("description", rule.description);
    std::vector<std::string> unknown = rule.unknown_keys;
    std::sort(unknown.begin(), unknown.end());
    for (const std::string& key : unknown) add("unknown", key);
  }
  return text;
}

}  // namespace route_router::pipeline
