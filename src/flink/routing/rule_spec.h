// One rule as it was written, before any version has judged it.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace route_router::routing {

struct RuleSpec {
  std::optional<std::string> source_table;
  std::optional<std::string> sink_table;
  std::optional<std::string> replace_symbol;
  std::optional<std::string> description;
  std::vector<std::string> unknown_keys;
  // Why this is no rule at all, as the end of a sentence that starts "rule 3: ".
  std::optional<std::string> malformed;
  // Where the rule starts in its YAML file.
  std::optional<int> line;
};

}  // namespace route_router::routing
