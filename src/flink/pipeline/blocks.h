// The parts of a `rules` value: places in it, its blocks and items with the keys that they have and
// the values that may be kept, and notes on the file that it came from. The value may come from
// read_yaml or be written by hand, passwords and all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/keys.h"
#include "base/value.h"
#include "flink/connectors/connector.h"

namespace route_router::pipeline {

inline constexpr std::size_t kMaxFileNotes = 1000;

// A place in the pipeline. Checks know no file positions: the command turns a place into a span.
struct Place {
  bool operator==(const Place&) const = default;

  std::string block = {};                // "source", "route", ...; empty for the whole file
  std::optional<std::size_t> item = {};  // from 0, where the block is a list
  std::string key = {};                  // empty for the block or item itself
  bool blames_key = false;               // the key is at fault, not its value
};

// A fact about the file that is lost when it becomes JSON, such as a key that was given twice.
// read_yaml stores these in the value, and the checks judge them for each version.
struct FileNote {
  enum class Kind : std::uint8_t {
    kRepeatedKey,
    kEmptyBlock,
    kTooLong,         // for SnakeYAML
    kEscapedSlash,    // `\/` inside double quotes
    kAlias,           // as a value that routing does not need
    kUnreadDocument,  // part of a pipeline after a `---`
    kNearVersion,     // a comment that names the version in `path.key`, but does not state it
  };

  Kind kind;
  Place path;
  std::optional<int> line = {};
  std::optional<int> earlier_line = {};  // of a repeated key
};

Value write_notes(const std::vector<FileNote>& notes);
// Skips what write_notes cannot have written. `notes` may be null.
std::vector<FileNote> read_notes(const Value* notes);

// One rule of `transform:` as it was written. Each text is what Flink CDC's parser makes of the
// YAML value.
struct TransformSpec {
  std::optional<std::string> source_table;
  std::optional<std::string> projection;
  std::optional<std::string> filter;
  std::optional<std::string> primary_keys;
  std::optional<std::string> partition_keys;
  std::optional<std::string> converter;  // `converter-after-transform`
  std::vector<std::string> unknown_keys;
  // Where the rule starts in its YAML file.
  std::optional<int> line;
};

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
