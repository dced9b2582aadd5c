// Whether a sink's key keeps all rows apart, as far as the definitions show.
//
// Rows with equal keys overwrite each other. Within one table, that happens if a transform's key
// loses a part of the table's own key: a KeyLoss. Between tables, it happens if nothing in the key
// tells them apart: a KeyOverlap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tables/merge/transformed_tables.h"
#include "tables/merge/variants.h"

namespace route_router::merge {

// The key that a table gives its sink: that of its Output, with the partition columns that Paimon
// adds (PaimonMetadataApplier).
std::optional<std::vector<std::string>> sink_key(const Contribution& table);

// Whether transforms give the table another key than its own, or compute the values of that.
bool changes_key(const Output& output);

// Rows of one table that may get equal keys.
struct KeyLoss {
  bool is_sure = false;              // else that depends on the data, or on a user's function
  std::vector<std::string> columns;  // of the table's own key
  bool is_fixed = false;             // all its rows get one key
};

// Unset if `key` keeps the table's own key. Also unset if the table has no key to compare with,
// unless `key` has the same value in all its rows.
std::optional<KeyLoss> find_key_loss(const Output& output, const std::vector<std::string>& key);

// Whether UUID() gives each row a value of its own in the column.
bool is_random(const OutputColumn& column);

// Tables of one sink that may have rows with equal keys.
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
