// Each table's part in a migration, as rows that SQL can group by sink.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "migration/change.h"

namespace route_router::migration {

struct LinkEnd {
  std::optional<std::string_view> sink;
  std::optional<std::string> name;  // downstream
  // True in one of the table's links for each name, so that counting these counts the sources.
  bool counts = false;
};

struct Link {
  LinkEnd from;
  LinkEnd to;
  bool needs_step = false;
  // True once for each name that the table leaves and each name that it has afterwards.
  bool follows = false;
};

// For each table of a clean inventory: a link from each sink that it keeps to itself, and from each
// that it loses to each that it has afterwards. A gain without a loss, a loss without a gain and a
// failure have an open end. A table that stays is left out if no step could touch its sinks.
void for_each_link(const Change& change, std::span<const std::string_view> tables,
                   const std::function<void(const TableChange&, const Link&)>& visit);

}  // namespace route_router::migration
