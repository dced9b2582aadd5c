// One rule of `transform:` as it was written, before any version has judged it.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace route_router::pipeline {

// Each text is what Flink CDC's parser makes of the YAML value.
struct TransformSpec {
  std::optional<std::string> source_table;
  std::optional<std::string> projection;
  std::optional<std::string> filter;
  std::optional<std::string> primary_keys;
  std::optional<std::string> partition_keys;
  std::optional<std::string> converter;  // `converter-after-transform`
  std::vector<std::string> unknown_keys;
  // Where the rule starts in its YAML file.
  std::optional<int> line;
};

}  // namespace route_router::pipeline
