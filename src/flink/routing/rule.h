// One route rule: as it was written, and as one version of Flink CDC compiles it. A compiled rule
// says whether it matches a table, and which sink it then gives.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/meter.h"
#include "flink/routing/table_id.h"
#include "flink/routing/table_pattern.h"
#include "flink/version.h"
#include "regex/pattern.h"
#include "regex/short_list.h"

namespace route_router::routing {

inline constexpr std::string_view kRuleKeys[] = {"source-table", "sink-table", "replace-symbol",
                                                 "description"};

// One rule as it was written, before any version has judged it.
struct RuleSpec {
  std::optional<std::string> source_table;
  std::optional<std::string> sink_table;
  std::optional<std::string> replace_symbol;
  std::optional<std::string> description;
  std::vector<std::string> unknown_keys;
  // Why this is no rule at all, as the end of a sentence that starts "rule 3: ".
  std::optional<std::string> malformed;
  // Where the rule starts in its YAML file.
  std::optional<int> line;
};

// A rule's `sink-table`, read as one version reads it.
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

  std::span<const Segment> segments() const { return segments_.items(); }
  bool uses_groups() const { return uses_groups_; }
  // Why expansion fails, or null. Flink notices only when a table matches the rule.
  const Error* fault() const { return fault_.get(); }

  // Appends to `sink`. Throws the fault, or Error once `sink` is too long for an id.
  void expand(const TableId& id, const regex::Captures& captures, std::string& sink) const;

 private:
  explicit SinkTemplate(std::vector<Segment> segments);

  regex::ShortList<Segment, 2> segments_;
  std::unique_ptr<Error> fault_;
  bool uses_groups_ = false;
  Footprint footprint_;
};

// Buffers that are reused from table to table, so that routing does not allocate.
struct Scratch {
  regex::Captures captures;
  std::string sink;
};

// One rule, compiled for one version.
class Rule {
 public:
  // Throws Error if the version refuses the rule, or if its answers could differ from Java's.
  Rule(const RuleSpec& spec, const Version& version);

  const TablePattern& source() const { return source_; }
  const SinkTemplate& sink() const { return sink_; }

  // Both leave in `scratch` what sink_for() needs.
  bool matches(const TableId& id, Scratch& scratch) const;
  bool selector_matches(std::size_t selector, const TableId& id, Scratch& scratch) const {
    return source_.whole() != nullptr ? matches(id, scratch)
                                      : source_.selector_matches(selector, id);
  }

  // The printed sink id, as a view into `scratch`, for the id that just matched. Throws Error.
  std::string_view sink_for(const TableId& id, Scratch& scratch) const;

 private:
  TablePattern source_;
  SinkTemplate sink_;
  bool replaces_all_ = false;
};

// The rule's `description`, or else a sentence that says what it does.
std::string describe(const RuleSpec& spec);

}  // namespace route_router::routing
