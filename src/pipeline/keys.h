// The keys of a pipeline that bear on routing. Nothing else is kept from a pipeline file.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

#include "base/keys.h"
#include "connectors/connector.h"

namespace route_router::pipeline {

// The member that holds a block's line in its YAML file.
inline constexpr std::string_view kLineKey = "_line";

inline constexpr auto kBlockKeys =
    std::to_array<std::string_view>({"source", "sink", "route", "transform", "pipeline"});
inline constexpr auto kRuleKeys = std::to_array<std::string_view>(
    {"source-table", "sink-table", "replace-symbol", "description"});
inline constexpr auto kSourceKeys = std::to_array<std::string_view>(
    {"type", "tables", "tables.exclude", "table-id.include-database",
     "scan.binlog.newly-added-table.enabled"});
inline constexpr auto kSinkKeys = std::to_array<std::string_view>(
    {"type", connectors::kTopicKey, connectors::kTopicMappingKey, connectors::kCatalogTypeKey});
inline constexpr auto kPipelineKeys = std::to_array<std::string_view>({"route-mode"});

inline bool means_table(std::string_view key) {
  const std::string loose = loose_key(key);
  return loose == "sourcetable" || loose == "sinktable";
}

inline bool means_route(std::string_view key) {
  constexpr auto kSpellings = std::to_array<std::string_view>(
      {"route", "routes", "router", "routers", "routing", "rules", "routerules"});
  return is_one_of(loose_key(key), kSpellings);
}

inline bool means_route_mode(std::string_view key) {
  const std::string loose = loose_key(key);
  return loose == "routemode" || loose == "pipelineroutemode";
}

}  // namespace route_router::pipeline
