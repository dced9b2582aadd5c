// The changes to a pipeline's transforms that give its sinks sound keys: each table's own key, and
// its name where tables share a sink.
//
// Several rules on one table conflict on most versions. So where the tables have a transform
// already, the cure changes that, or a copy of it if it serves other tables too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tables/merge/variants.h"

namespace route_router::merge {

class ExactPatterns;

struct CuredRule {
  std::optional<std::uint32_t> model;  // the transform that it is made from
  std::string pattern;                 // matches just its tables
  std::string key;
  // What its projection gains, such as ", __table_name__ AS src_table". One that the model lacks
  // starts as `\*`.
  std::string columns;
  bool replaces_model = false;  // else it stands before the model, or last if there is none
};

struct KeyCure {
  std::vector<CuredRule> rules;  // in the order in which they are to stand
  // The transforms whose `source-table` must change, and to what.
  std::map<std::uint32_t, std::string> patterns;
  // Numbers of RoutedTables::arrivals(), in order.
  std::vector<std::size_t> sinks;
};

// Keeps what it has learnt of one job's tables from sink to sink.
class KeyCures {
 public:
  explicit KeyCures(const TransformedTables& job);
  ~KeyCures();

  // One cure for these numbers of RoutedTables::arrivals(). It leaves out a sink that it cannot
  // mend: the version has no transforms, two tables arrive under one id, no key has its columns in
  // every table, or a projection leaves out the table's own key.
  KeyCure cure(std::span<const std::size_t> sinks);

  // A `source-table` for the transform that also takes the sink's other tables. Nothing if the
  // transform matches tables of other sinks, or another transform matches some of these.
  std::optional<std::string> widened_pattern(std::uint32_t rule, std::span<const Variant> variants);

 private:
  std::string pattern_for(std::span<const std::uint32_t> tables);

  const TransformedTables& job_;
  std::vector<std::size_t> matches_;         // how many tables each transform matches
  std::unique_ptr<ExactPatterns> patterns_;  // made on first use
};

}  // namespace route_router::merge
