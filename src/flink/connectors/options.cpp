#include "flink/connectors/options.h"

#include <initializer_list>

namespace route_router::connectors {
namespace {

using enum Presence;
using enum Syntax;

constexpr Option kPipelineOptions[] = {
    {"name"},
    {"parallelism", kInt},
    {"local-time-zone", kLocalTimeZone},
    {"schema.change.behavior", kChoice, "3.0", kOptional, "evolve ignore exception"},
    {"schema.change.behavior", kChoice, "3.2", kOptional,
     "lenient evolve try_evolve ignore exception"},
    {"schema.operator.uid"},
    {"schema-operator.rpc-timeout", kDuration, "3.1"},
    {"user-defined-function", kText, "3.2"},
    {"model", kText, "3.3"},
    {"execution.runtime-mode", kChoice, "3.4", kOptional, "STREAMING BATCH"},
    {"operator.uid.prefix", kText, "3.5"},
    {"route-mode"},  // routing::effective_mode judges it
    {"sink.partitioning.strategy", kChoice, "3.7", kOptional, "SINK_DEFINED PRIMARY_KEY TABLE_ID"},
    {"transform.decimal.precision.mode", kChoice, "3.7", kOptional, "UP_TO_19 UP_TO_38"},
};
constexpr OptionPair kPipelinePairs[] = {
    {"operator.uid.prefix", "", OptionPair::Kind::kExcludes, "schema.operator.uid"}};
constexpr ConnectorOptions kPipelineBlock = {.type = "pipeline",
                                             .options = kPipelineOptions,
                                             .pairs = kPipelinePairs,
                                             .validates_since = std::nullopt};

template <typename Visit>
void for_each_row(const ConnectorOptions& connector, Visit visit) {
  for (const Option& row : connector.shared_options) visit(row);
  for (const Option& row : connector.options) visit(row);
}

}  // namespace

const Option* ConnectorOptions::find(std::string_view key, const Version& version) const {
  const Option* found = nullptr;
  for_each_row(*this, [&](const Option& row) {
    if (row.key == key && row.since <= version.release) found = &row;
  });
  return found != nullptr && found->presence == kRefused ? nullptr : found;
}

std::vector<const Option*> ConnectorOptions::all(const Version& version) const {
  std::vector<const Option*> rows;
  for_each_row(*this, [&](const Option& row) {
    if (find(row.key, version) == &row) rows.push_back(&row);
  });
  return rows;
}

std::optional<Release> ConnectorOptions::added_after(std::string_view key,
                                                     const Version& version) const {
  std::optional<Release> first;
  for_each_row(*this, [&](const Option& row) {
    if (!first && row.key == key && row.since > version.release && row.presence != kRefused) {
      first = row.since;
    }
  });
  return first;
}

const ConnectorOptions& pipeline_options() { return kPipelineBlock; }

bool has_fixed_syntax(std::string_view key) {
  bool found = false;
  for (const auto& group : {known_sources(), known_sinks(), std::span(&kPipelineBlock, 1)}) {
    for (const ConnectorOptions& connector : group) {
      for_each_row(connector, [&](const Option& row) {
        found = found || (row.syntax != kText && row.key == key);
      });
    }
  }
  return found;
}

}  // namespace route_router::connectors
