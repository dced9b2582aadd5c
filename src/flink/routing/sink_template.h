// A rule's `sink-table`, read as one version reads it.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/meter.h"
#include "flink/routing/table_id.h"
#include "regex/pattern.h"

namespace route_router::routing {

class SinkTemplate {
 public:
  static constexpr int kNothing = -1;
  static constexpr int kTableName = -2;  // the id's last part

  // Fixed text, then a group of the match, kTableName or kNothing.
  struct Segment {
    std::string text;
    int insert = kNothing;
  };

  static SinkTemplate plain(std::string_view text);
  static SinkTemplate with_symbol(std::string_view text, std::string_view symbol);
  // A Java replacement string for matches of `pattern`.
  static SinkTemplate replacement(std::string_view text, const regex::Pattern& pattern);

  const std::vector<Segment>& segments() const { return segments_; }
  bool uses_groups() const { return uses_groups_; }
  // Why expansion fails, or null. Flink notices only when a table matches the rule.
  const Error* fault() const { return fault_.get(); }

  // Appends to `sink`. Throws the fault, or Error once `sink` is too long for an id.
  void expand(const TableId& id, const regex::Captures& captures, std::string& sink) const;

 private:
  void insert(int what);
  SinkTemplate finish() &&;

  std::vector<Segment> segments_ = std::vector<Segment>(1);
  std::unique_ptr<Error> fault_;
  bool uses_groups_ = false;
  Footprint footprint_;
};

}  // namespace route_router::routing
