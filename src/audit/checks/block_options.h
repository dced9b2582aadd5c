// Findings on the options of one block, each taken alone or with the one that it needs or excludes.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "audit/findings/finding.h"
#include "flink/connectors/connector.h"
#include "flink/connectors/options.h"
#include "flink/pipeline/document.h"
#include "flink/version.h"

namespace route_router::checks {

struct OptionBlock {
  // The value as written, else the default of a choice. Nothing if the version lacks the option, or
  // if its value is not known.
  std::optional<std::string_view> value(std::string_view key, const Version& version) const;
  std::optional<int> line_of(std::string_view key) const;

  std::string_view name;  // "source", "sink" or "pipeline"
  const connectors::GivenKeys& keys;
  const connectors::OptionValues& values;
  std::optional<int> line;
  // Null for a connector that is not known, of which only the shape can be checked.
  const connectors::ConnectorOptions* known;
};

void check_block_options(const OptionBlock& block, const pipeline::Document& document,
                         const Version& version, std::vector<Finding>& findings);

}  // namespace route_router::checks
