// Whether a sink's key can tell its tables apart.
//
// Some parts of a key hold one value for a whole table: its name, or a constant. Those values are
// the table's label. Tables with different labels can never have equal keys; tables with the same
// label have only their own data to keep them apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tables/merge/variants.h"

namespace route_router::merge {

struct KeyOverlap {
  enum class Cause : std::uint8_t {
    kGenerated,    // each table counts its own values
    kSameNames,    // the key has a name, which was meant to suffice
    kRunTogether,  // "t_1" and 11 join into the same text as "t_11" and 1
    kUnknown,      // it depends on the data
  };

  std::vector<std::string> key;
  // The first two tables that may share a key, and how many may share one with another table.
  Contribution table;
  Contribution other;
  Cause cause = Cause::kUnknown;
  std::size_t repeats = 1;
};

// Nothing if the key tells the tables apart, or is not known. Any table may arrive first and give
// the sink its key, so each of the commonest keys is tried.
std::optional<KeyOverlap> find_key_overlap(std::span<const Variant> variants);

}  // namespace route_router::merge
