// The transform that makes a sink's key tell its tables apart, by adding their names to it.
//
// Several rules on one table conflict on most versions. So where the tables have transforms
// already, the cure is a copy of those with the names added, to stand in their place.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/value.h"
#include "merge/exact_patterns.h"
#include "merge/variants.h"

namespace route_router::merge {

struct KeyCure {
  // Items for `transform:`, to stand first in it: objects whose members are texts.
  Value rules = Value::array();
  pipeline::RuleList replaced = {};  // to remove: they match only this sink's tables
  pipeline::RuleList narrowed =
      {};  // to keep off this sink's tables, with which they would conflict
};

// The items in YAML's block style, indented to stand under `transform:`; or each on one line.
std::string block_yaml(const Value& rules);
std::string flow_yaml(const Value& rules);

// Keeps what it has learnt of one job's tables from sink to sink.
class KeyCures {
 public:
  explicit KeyCures(const TransformedTables& job);

  // The variants are all of this job. Nothing where names cannot do it: the version has no
  // transforms, two tables arrive under one id, or no key has its columns in every table.
  std::optional<KeyCure> cure(std::span<const Variant> variants);

  // A `source-table` for the transform that also takes the sink's other tables. Nothing if the
  // transform matches tables of other sinks, or another transform matches some of these.
  std::optional<std::string> widened_pattern(std::uint32_t rule, std::span<const Variant> variants);

 private:
  std::string pattern_for(std::span<const std::uint32_t> tables);

  const TransformedTables& job_;
  std::vector<std::size_t> matches_;  // how many tables each transform matches
  std::optional<ExactPatterns> patterns_;
};

}  // namespace route_router::merge
