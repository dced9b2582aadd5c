// Facts about a pipeline file that are lost when it becomes JSON, such as a key that was given
// twice. read_yaml stores them in the value, and the checks judge them for each version.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/value.h"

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

}  // namespace route_router::pipeline
