// One thing that an audit has to say: what is wrong, where in the pipeline, and how to mend it.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/findings/registry.h"
#include "base/error.h"
#include "base/value.h"
#include "flink/pipeline/file_notes.h"

namespace route_router {

using pipeline::Place;

struct Edit {
  enum class Kind {
    kSet,     // `text` becomes the value; a key that is absent is added
    kRename,  // `text` becomes the key
    kRemove,
    kAppend,  // `text` is added to the value, which thus need not be repeated here
    // A new item with `changes` made to it: a copy of the place's item, which it stands before, or
    // else an empty one at the end of the block.
    kAddItem,
  };

  bool operator==(const Edit&) const = default;

  Place place;
  Kind kind = Kind::kSet;
  std::string text = {};
  std::vector<Edit> changes = {};  // of their places only the key counts
};

struct Finding {
  Severity severity = Severity::kError;
  Code code;
  std::optional<std::size_t> rule = {};  // from 0
  std::optional<int> line = {};          // if unset, the rule's line is reported
  std::optional<std::string> table_id = {};
  std::optional<std::string> sink_table = {};
  std::string message = {};  // starts in lower case and has no full stop
  std::string hint = {};     // sentences, or empty
  // A pattern that the hint suggests is also here, whole, as "source-table" or "sink-table".
  Value details = Value::object();
  // If unset, the `source-table` of `rule`, or else the source's `tables`.
  Place place = {};
  // What the hint suggests, as edits that belong together. Empty if it takes a person.
  std::vector<Edit> fix = {};
};

using Report = std::function<void(const Finding&)>;

// An error that routing would raise.
inline Finding finding_of(Code code, const Error& error) {
  const char* space = error.detail.empty() || error.hint.empty() ? "" : " ";
  Finding finding{
      .code = code, .message = error.message, .hint = error.detail + space + error.hint};
  finding.details.add("sqlstate", Value::string(sqlstate(error.kind)));
  return finding;
}

// Details that name the key of a rule or a block.
inline Value about_key(std::string_view key) {
  return Value::object().add("key", Value::string(std::string(key)));
}

inline Value rule_number(std::size_t index) {
  return Value::number(static_cast<std::int64_t>(index) + 1);
}

}  // namespace route_router
