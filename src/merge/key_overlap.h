// Whether a sink's key can tell its tables apart.
//
// Some key columns hold one value for a whole table: its name, or a constant. Those values are the
// table's label. Tables with different labels can never have equal keys; tables with the same label
// have only their own data to keep them apart.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "merge/variants.h"

namespace route_router::merge {

struct KeyOverlap {
  std::vector<std::string> key;
  // The first two tables with one label, and how many tables share theirs with an earlier one.
  Contribution table;
  Contribution other;
  std::size_t repeats = 1;
  bool is_generated = false;  // else the key has a name column, which was meant to suffice
};

// Only where there is reason to expect equal keys. Any table may arrive first and give the sink its
// key, so each of the commonest keys is tried.
std::optional<KeyOverlap> find_key_overlap(std::span<const Variant> variants);

}  // namespace route_router::merge
