// The keys of a pipeline, and the members that read_yaml adds to say what JSON cannot.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "base/keys.h"
#include "flink/connectors/connector.h"
#include "flink/routing/rule.h"
#include "flink/version.h"

namespace route_router::pipeline {

// The member that holds a block's line in its YAML file.
inline constexpr std::string_view kLineKey = "_line";
// The member that holds the line of each key of a block. A key that is only there has a value that
// was not kept. 0.1.0 did not write this member.
inline constexpr std::string_view kKeysKey = "_keys";
// The top-level member that lists the FileNotes (blocks.h).
inline constexpr std::string_view kNotesKey = "_notes";

// The top-level member whose text is the stated version.
inline constexpr std::string_view kVersionKey = "flink-cdc";
// Where a block of that name, which is unknown to Flink CDC, is kept beside a version.
inline constexpr std::string_view kDisplacedBlockKey = "flink-cdc:";

inline bool is_added_member(std::string_view key) {
  return key == kLineKey || key == kKeysKey || key == kNotesKey;
}

inline constexpr std::string_view kFunctionsKey = "user-defined-function";
inline constexpr std::string_view kModelsKey = "model";

inline constexpr auto kBlockKeys =
    std::to_array<std::string_view>({"source", "sink", "route", "transform", "pipeline"});
using routing::kRuleKeys;
inline constexpr std::string_view kTableOptionsKey = "table-options";
inline constexpr std::string_view kDelimiterKey = "table-options.delimiter";

// All keys of a transform but its `description`.
inline bool is_kept_of_transform(std::string_view key) {
  return key != "description" && std::ranges::count(kTransformKeys, key, &KnownName::name) > 0;
}

// Of a function or a model only the name is kept: a model's other keys hold its API key.
inline bool names_item(std::string_view key) { return key == "name" || key == "model-name"; }

// The options that routing needs. A file in which one cannot be read is refused.
inline constexpr auto kSourceKeys = std::to_array<std::string_view>(
    {"type", "tables", "tables.exclude", "table-id.include-database",
     "scan.binlog.newly-added-table.enabled"});
inline constexpr auto kSinkKeys = std::to_array<std::string_view>(
    {"type", connectors::kTopicKey, connectors::kTopicMappingKey, connectors::kCatalogTypeKey});
inline constexpr auto kPipelineKeys = std::to_array<std::string_view>({"route-mode"});

inline bool lists_schema_changes(std::string_view key) {
  return key == connectors::kIncludeChangesKey || key == connectors::kExcludeChangesKey;
}

inline bool means_table(std::string_view key) {
  return is_listed(loose_key(key), "sourcetable sinktable");
}

inline bool means_route(std::string_view key) {
  return is_listed(loose_key(key), "route routes router routers routing rules routerules");
}

inline bool means_route_mode(std::string_view key) {
  return is_listed(loose_key(key), "routemode pipelineroutemode");
}

}  // namespace route_router::pipeline
