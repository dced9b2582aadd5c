// Options that say how to partition one sink, which they name by its id. A table that is created
// under another name gets none of them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flink/connectors/connector.h"

namespace route_router::connectors {

// Whether it is one of Doris's options for automatic partitions.
bool is_auto_partition_key(std::string_view key);

struct RestatedOptions {
  OptionValues values;               // to put in place of the sink's own, or beside them
  std::vector<std::string> unknown;  // options whose values are not known, as with a variable
};

// What a job that writes only `other` needs, to create it as it would create `id`.
RestatedOptions restate_options(const std::optional<Connector>& sink, std::string_view id,
                                std::string_view other);

}  // namespace route_router::connectors
