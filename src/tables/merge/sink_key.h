// The key that a table gives its sink, and whether that keeps the table's own rows apart.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tables/merge/transformed_tables.h"

namespace route_router::merge {

// That of its Output, with the partition columns that Paimon adds (PaimonMetadataApplier).
std::optional<std::vector<std::string>> sink_key(const Contribution& table);

// Whether transforms give the table another key than its own, or compute the values of that.
bool changes_key(const Output& output);

struct KeyLoss {
  bool is_sure = false;              // else that depends on the data, or on a user's function
  std::vector<std::string> columns;  // of the table's own key
  bool is_fixed = false;             // all its rows get one key
};

// Nothing if `key` keeps the table's own key, or may vary and there is none to compare it with.
std::optional<KeyLoss> find_key_loss(const Output& output, const std::vector<std::string>& key);

// Whether UUID() gives each row a value of its own there.
bool is_random(const OutputColumn& column);

}  // namespace route_router::merge
