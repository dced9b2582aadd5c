// A job's position in the source's log holds for one server, one database and one slot.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "flink/pipeline/rule_set.h"

namespace route_router::migration {

struct SourceChange {
  std::string_view key;  // the option that differs
  std::string what;      // as in: the slot changes from "a" to "b"
  // False for another address, which may be a new name for the same server.
  bool loses_position = true;
};

// Nothing where a file does not tell.
std::optional<SourceChange> find_source_change(const pipeline::RuleSet& before,
                                               const pipeline::RuleSet& after);

}  // namespace route_router::migration
