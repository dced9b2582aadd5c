// How each Flink CDC version routes. Code asks for a trait, never for a number.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace route_router::routing {

enum class Mode { kAllMatch, kFirstMatch };

enum class Dialect {
  kParts,    // a regex for each part of the id
  kWholeId,  // one regex for the printed id
};

// What `$1` in a sink means.
enum class Expansion {
  kPlainText,
  kReplaceAll,  // Java's replaceAll over the id
  kFullMatch,
};

// What MySQL's `scan.binlog.newly-added-table.enabled` makes of `tables`.
enum class BinlogTables {
  kNoOption,
  kOneRegex,     // every dot is any character, and a comma is refused
  kList,         // the whole-id dialect, but spaces around a comma count
  kTrimmedList,  // the whole-id dialect
};

struct SourceOptions {
  bool has_exclude;
  bool has_include_database;
  BinlogTables binlog_tables;
};

// The releases that differ in something, oldest first. Tables of facts name them in their rows.
enum class Release {
  k3_0_0,
  k3_1_0,
  k3_1_1,
  k3_2_0,
  k3_2_1,
  k3_3_0,
  k3_4_0,
  k3_5_0,
  k3_6_0,
  k3_7_0
};

struct Version {
  std::string_view name;
  Release release;
  Dialect dialect;
  bool collapses_equal_parts;
  bool ignores_case;
  std::optional<Mode> fixed_mode;
  bool has_replace_symbol;
  Expansion expansion;
  bool checks_sink_at_start;
  bool refuses_unknown_keys;
  SourceOptions source;
};

// Takes "3.6" or "3.6.0". Equal versions give the same object. Throws Error.
const Version& find_version(std::string_view name);

// As a `version` or `mode` argument: whatever the pipeline says.
inline constexpr std::string_view kAsInPipeline = "PIPELINE";
// For rules that state no version. It never changes, since users store answers that rest on it.
inline constexpr std::string_view kDefaultVersion = "3.7";

// Reads the `version` argument; null for PIPELINE. Throws Error.
const Version* parse_version_argument(std::string_view text);

// Of rows with a member `since`, oldest first and starting at 3.0, the one that holds on `version`.
template <typename Row, std::size_t kCount>
constexpr const Row& row_for(const Row (&rows)[kCount], const Version& version) {
  std::size_t row = kCount - 1;
  while (rows[row].since > version.release) --row;
  return rows[row];
}

// Reads the `mode` argument; nothing for PIPELINE. Throws Error.
std::optional<Mode> parse_mode_argument(std::string_view text);

// The mode in force, given the argument and the pipeline's `route-mode`. Throws Error.
Mode effective_mode(std::optional<Mode> argument, const std::optional<std::string>& route_mode,
                    const Version& version);

constexpr std::string_view name_of(Mode mode) {
  return mode == Mode::kAllMatch ? "ALL_MATCH" : "FIRST_MATCH";
}

}  // namespace route_router::routing
