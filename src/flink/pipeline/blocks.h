// Reads one block of a `rules` value: which keys it has, and the values that may be kept. The value
// may come from read_yaml or be written by hand, passwords and all.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/keys.h"
#include "base/value.h"
#include "flink/connectors/connector.h"
#include "flink/pipeline/transform_spec.h"

namespace route_router::pipeline {

using Shape = connectors::GivenKey::Shape;

// A transform, a function or a model, as it was written.
struct Item {
  // What parts the `table-options` of a transform, on a version that lets it choose.
  std::string delimiter() const;

  Shape shape = Shape::kMapping;
  std::optional<int> line;
  connectors::GivenKeys keys;
  connectors::OptionValues values;  // those that are kept, as Jackson's asText() has them
  connectors::OptionValues lists;   // those of them that are written as lists, with commas
};

struct ItemList {
  Shape shape = Shape::kList;
  std::optional<int> line;
  std::vector<Item> items;  // for a mapping in the list's place, that mapping
};

// Nothing unless `value` is a whole number from 1.
std::optional<int> positive_number(const Value* value);
// The line of a block, or of a list's first element.
std::optional<int> line_of(const Value& block);

connectors::GivenKeys given_keys(const Value& block);
// The values of the `needed` keys, and of those that connectors::kept_value allows.
connectors::OptionValues kept_options(const Value& block, Keys needed);

// The text with "_" for each name and value, so that only its separators are left. Empty if it is
// blank or holds a variable. `delimiter` may be null.
std::string outline_of_table_options(std::string_view text, const Value* delimiter);

// Throws only past kMaxRules.
ItemList read_item_list(const Value& list);
TransformSpec transform_of(const Item& item);

}  // namespace route_router::pipeline
