#include "flink/connectors/options.h"

#include <initializer_list>

namespace route_router::connectors {
namespace {

using enum Presence;
using enum Release;
using enum Syntax;

constexpr Option kPipelineOptions[] = {
    {"name"},
    {"parallelism", kInt},
    {"local-time-zone", kLocalTimeZone},
    {"schema.change.behavior", kChoice, k3_0_0, kOptional, "evolve ignore exception"},
    {"schema.change.behavior", kChoice, k3_2_0, kOptional,
     "lenient evolve try_evolve ignore exception"},
    {"schema.operator.uid"},
    {"schema-operator.rpc-timeout", kDuration, k3_1_0},
    {"user-defined-function", kText, k3_2_0},
    {"model", kText, k3_3_0},
    {"execution.runtime-mode", kChoice, k3_4_0, kOptional, "STREAMING BATCH"},
    {"operator.uid.prefix", kText, k3_5_0},
    {"route-mode"},  // routing::effective_mode judges it
    {"sink.partitioning.strategy", kChoice, k3_7_0, kOptional, "SINK_DEFINED PRIMARY_KEY TABLE_ID"},
    {"transform.decimal.precision.mode", kChoice, k3_7_0, kOptional, "UP_TO_19 UP_TO_38"},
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

const Option* ConnectorOptions::find(std::string_view key, const routing::Version& version) const {
  const Option* found = nullptr;
  for_each_row(*this, [&](const Option& row) {
    if (row.key == key && row.since <= version.release) found = &row;
  });
  return found != nullptr && found->presence == kRefused ? nullptr : found;
}

std::vector<const Option*> ConnectorOptions::all(const routing::Version& version) const {
  std::vector<const Option*> rows;
  for_each_row(*this, [&](const Option& row) {
    if (find(row.key, version) == &row) rows.push_back(&row);
  });
  return rows;
}

std::optional<Release> ConnectorOptions::added_after(std::string_view key,
                                                     const routing::Version& version) const {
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

std::string_view name_of(Release release) {
  constexpr std::string_view kNames[] = {"3.0", "3.1", "3.1.1", "3.2", "3.2.1",
                                         "3.3", "3.4", "3.5",   "3.6", "3.7"};
  static_assert(std::size(kNames) == static_cast<std::size_t>(k3_7_0) + 1);
  return kNames[static_cast<std::size_t>(release)];
}

}  // namespace route_router::connectors
