#include "flink/pipeline/yaml_writer.h"

#include <optional>
#include <string_view>

#include "base/text.h"
#include "base/yaml/spelling.h"
#include "flink/pipeline/stated_version.h"
#include "flink/version.h"

namespace route_router::pipeline {
namespace {

void append_rule(std::string& yaml, const routing::RuleSpec& rule) {
  const char* indent = "  - ";
  const auto append = [&](std::string_view key, const std::optional<std::string>& value) {
    if (!value) return;
    const char* tag = value->empty() && key == "replace-symbol" ? "!!str " : "";
    yaml.append(indent)
        .append(key)
        .append(": ")
        .append(tag)
        .append(yaml::spell(*value))
        .append("\n");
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
  std::string yaml;
  if (document.version) {
    find_version(*document.version);
    yaml = version_comment(*document.version) + "\n";
  }
  yaml += document.rules.empty() ? "route: []\n" : "route:\n";
  std::size_t number = 0;
  for (const routing::RuleSpec& rule : document.rules) {
    ++number;
    if (rule.malformed || !rule.source_table || !rule.sink_table) {
      const char* missing =
          rule.source_table ? R"("sink-table" is missing)" : R"("source-table" is missing)";
      throw Error(ErrorKind::kInvalidValue,
                  fmt::format("rule {}: {}", number, rule.malformed.value_or(missing)));
    }
    append_rule(yaml, rule);
  }
  if (document.route_mode) {
    yaml += fmt::format("# Keep under \"pipeline\": route-mode: {}\n",
                        yaml::spell(*document.route_mode));
  }
  return yaml;
}

}  // namespace route_router::pipeline
