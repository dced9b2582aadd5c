#include "pipeline/yaml_writer.h"

#include <algorithm>
#include <cstdio>
#include <optional>
#include <string_view>

#include "base/interrupt.h"
#include "base/text.h"
#include "yaml/scalar.h"
#include "yaml/tree.h"

namespace route_router::pipeline {
namespace {

// Whether the character may stand for itself on one line. Those outside the Basic Multilingual
// Plane may not, because SnakeYAML 1.x can split a surrogate pair at the end of its buffer.
bool is_printable(char32_t c) {
  return (c >= ' ' && c <= '~') || (c > 0xA0 && c < 0xFDD0 && c != 0x2028 && c != 0x2029) ||
         (c > 0xFEFF && c <= 0xFFFD);
}

bool is_printable(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    poll_interrupt();
    if (!is_printable(next_char(text, at))) return false;
  }
  return true;
}

bool can_be_plain(std::string_view text) {
  constexpr std::string_view kIndicators = "-?:,[]{}#&*!|>'\"%@`= ";
  return !yaml::is_typed_scalar(text) && kIndicators.find(text.front()) == std::string_view::npos &&
         text != "<<" && !text.ends_with(' ') && !text.ends_with(':') && !contains(text, ": ") &&
         !contains(text, " #") && !yaml::find_lookalike(text, 0);
}

std::string double_quoted(std::string_view text) {
  std::string result = "\"";
  for (std::size_t at = 0; at < text.size();) {
    poll_interrupt();
    const char32_t c = next_char(text, at);
    if (c == '"' || c == '\\') result += '\\';
    if (c == '\n') {
      result += "\\n";
    } else if (is_printable(c)) {
      append_char(result, c);
    } else {
      char escape[sizeof "\\U0010FFFF"];
      std::snprintf(escape, sizeof escape, c > 0xFFFF ? "\\U%08X" : "\\u%04X",
                    static_cast<unsigned>(c));
      result += escape;
    }
  }
  return result + '"';
}

std::string scalar(std::string_view text) {
  if (!is_printable(text)) return double_quoted(text);
  if (can_be_plain(text)) return std::string(text);
  std::string result = "'";
  return result.append(replace_all(text, "'", "''")).append("'");
}

void append_rule(std::string& yaml, const routing::RuleSpec& rule) {
  const char* indent = "  - ";
  const auto append = [&](std::string_view key, const std::optional<std::string>& value) {
    if (!value) return;
    const char* tag = value->empty() && key == "replace-symbol" ? "!!str " : "";
    yaml.append(indent).append(key).append(": ").append(tag).append(scalar(*value)).append("\n");
    indent = "    ";
  };
  append("source-table", rule.source_table);
  append("sink-table", rule.sink_table);
  append("replace-symbol", rule.replace_symbol);
  append("description", rule.description);
}

}  // namespace

std::string write_route_block(const Document& document) {
  for (const StructureFault& fault : document.faults) {
    if (fault.fatal) throw fault.error;
  }
  std::string yaml = document.rules.empty() ? "route: []\n" : "route:\n";
  std::size_t number = 0;
  for (const routing::RuleSpec& rule : document.rules) {
    ++number;
    if (rule.malformed || !rule.source_table || !rule.sink_table) {
      const char* missing =
          rule.source_table ? R"("sink-table" is missing)" : R"("source-table" is missing)";
      throw Error(ErrorKind::kInvalidValue,
                  "rule " + std::to_string(number) + ": " + rule.malformed.value_or(missing));
    }
    append_rule(yaml, rule);
  }
  if (document.route_mode) {
    yaml += "# Keep under \"pipeline\": route-mode: " + scalar(*document.route_mode) + "\n";
  }
  return yaml;
}

}  // namespace route_router::pipeline
