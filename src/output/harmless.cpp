#include "output/harmless.h"

#include "base/keys.h"
#include "base/text.h"
#include "base/yaml/variables.h"
#include "flink/connectors/kept_values.h"
#include "flink/pipeline/keys.h"

namespace route_router::output {

bool has_harmless_value(std::string_view key) {
  using namespace pipeline;
  return (is_one_of(key, kRuleKeys) && key != "description") ||
         (is_kept_of_transform(key) && key != kTableOptionsKey) || is_one_of(key, kSourceKeys) ||
         is_one_of(key, kSinkKeys) || is_one_of(key, kPipelineKeys) || connectors::keeps_value(key);
}

std::size_t harmless_bytes(std::string_view value) {
  if (contains(value, "://") || contains(value, "@")) return 0;
  std::size_t word = 0;
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (is_key_char(value[i])) continue;
    if (i + 1 < value.size() && yaml::names_secret(value.substr(word, i - word))) {
      const std::size_t next = value.find_first_not_of(" \"'", i);
      if (next != std::string_view::npos && contains(":=", value.substr(next, 1))) return next + 1;
    }
    word = i + 1;
  }
  return value.size();
}

}  // namespace route_router::output
