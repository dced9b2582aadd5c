// A table id as Flink CDC parses and prints it: one to three parts between dots.
#pragma once

#include <cstddef>
#include <string_view>

#include "regex/pattern.h"

namespace route_router::routing {

// A view into the text that it was parsed from.
class TableId {
 public:
  // `what` names the text in the Error thrown for an invalid or overlong id.
  explicit TableId(std::string_view text, const char* what = "table id");

  // Without empty leading or trailing parts.
  std::string_view printed() const { return subject_.text; }
  const regex::Subject& subject() const { return subject_; }
  std::size_t part_count() const { return part_count_; }
  // Part 0 is the table's own name.
  regex::Subject part_from_right(std::size_t index) const;

 private:
  regex::Subject subject_;
  std::size_t part_count_ = 1;
};

[[noreturn]] void throw_id_too_long(const char* what);

}  // namespace route_router::routing
