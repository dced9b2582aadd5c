// What each of Flink CDC's pipeline connectors takes as options, release by release, and what the
// `pipeline:` block takes. The rows restate each connector's factory: its requiredOptions() and
// optionalOptions(), the prefixes that it exempts from validation, and the checks that it makes
// before it connects. source_options.cpp and sink_options.cpp hold them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "flink/version.h"

namespace route_router::connectors {

enum class Syntax : std::uint8_t {
  kText,  // anything; or a check of its own judges it
  kBoolean,
  kInt,
  kIntFromOne,
  kIntFromTwo,
  kLong,
  kFraction,  // from 0 to 1
  kDoubleFromOne,
  kDuration,
  kMemorySize,
  kChoice,      // one of `choices`, in any letter case
  kChoiceList,  // some of `choices`, with commas
  kServerIds,
  kZoneId,
  kLocalTimeZone,
  kTablePairs,    // table:value;table:value
  kPatternPairs,  // the same, where each table is a pattern
  kBucketKeys,    // as kTablePairs, but empty entries and further colons are taken
  kBucketCounts,  // the same, with whole numbers
  kIndexSeparator,
};

enum class Presence : std::uint8_t {
  kOptional,
  kRequired,
  kCredential,  // required, but people take it out of the files that they share
  kRefused,
};

// A later row for the same key replaces an earlier one from its release on.
struct Option {
  std::string_view key;
  Syntax syntax = Syntax::kText;
  Release since = "3.0";
  Presence presence = Presence::kOptional;
  std::string_view choices = {};  // with spaces between them; the default, if any, comes first
};

// Keys that start with `text` are passed on unchecked.
struct OptionPrefix {
  std::string_view text;
  Release since = "3.0";
  std::string_view chosen_by = {};  // if set, only while that option's value is `text`
};

// While `key` has `value`, the connector needs one of `others`, or refuses it.
struct OptionPair {
  enum class Kind : std::uint8_t { kNeeds, kExcludes };

  std::string_view key;
  std::string_view value;  // empty for any
  Kind kind;
  std::string_view others;  // with spaces between them; an excluded one counts if it has `value`
};

// One factory makes the `values` source and sink, so each takes the other's options.
inline constexpr Option kValuesOptions[] = {
    {"event-set.id"},
    {"failure.injection.index", Syntax::kInt},
    {"materialized.in.memory", Syntax::kBoolean},
    {"print.enabled", Syntax::kBoolean},
    {"sink.api", Syntax::kText, "3.1"},
    {"error.on.schema.change", Syntax::kBoolean, "3.2"},
    {"batch-mode.enabled", Syntax::kBoolean, "3.4"},
};

struct ConnectorOptions {
  // The row in force, or nullptr if the version does not have the option.
  const Option* find(std::string_view key, const Version& version) const;
  // The rows in force.
  std::vector<const Option*> all(const Version& version) const;
  // The first later release that has the option.
  std::optional<Release> added_after(std::string_view key, const Version& version) const;

  std::string_view type;
  Release since = "3.0";
  std::span<const Option> options = {};
  std::span<const Option> shared_options = {};
  std::span<const OptionPrefix> prefixes = {};
  std::span<const OptionPair> pairs = {};
  // From when it refuses an option that it does not declare. Some never do.
  std::optional<Release> validates_since = "3.2";
  bool is_batch_only_as_snapshot = false;  // a source
  bool hashes_rows_itself = false;         // a sink
};

std::span<const ConnectorOptions> known_sources();
std::span<const ConnectorOptions> known_sinks();
const ConnectorOptions& pipeline_options();

// Whether some block reads this option as a number, a choice or in another fixed syntax.
bool has_fixed_syntax(std::string_view key);

}  // namespace route_router::connectors
