// What each Flink CDC version does. A Version's members start as 3.0 has them, and version.cpp
// lists what each later release changed. Code asks for a member, never for a number. What only one
// connector does is in that connector's file, with the Release from which it holds.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace route_router {

// A release, written as "3.2" for 3.2.0, or as "3.2.1".
struct Release {
  constexpr Release(const char* text) : name(text) {}

  // One digit for each part keeps the order of the texts that of the releases.
  constexpr auto operator<=>(const Release&) const = default;

  std::string_view name;
};

namespace routing {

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

}  // namespace routing

// Where a table's columns come from, if several transforms match it.
enum class SeveralRules : std::uint8_t {
  kNoTransforms,
  kFirstProjection,
  kAllWidened,    // their names must agree; their types are merged
  kAllUnited,     // as if they were tables of one sink
  kAllEqual,      // their names and types must agree
  kReachedEqual,  // the same, but only up to the first rule without a filter
  kFirstRule,     // no other counts, even for the rows that its filter drops
};

// What becomes of two types that meet in one column of a sink.
enum class TypeMerging : std::uint8_t {
  kNone,        // the first table's type stays
  kFamilies,    // integers, texts and floats, each to its widest; NOT NULL is a difference
  kWiderType,   // also decimals and timestamps
  kCommonType,  // any two types, as far as STRING
};

// What a restored job does with a table that its state knows. The worst comes last.
enum class Restore : std::uint8_t {
  kUnaffected,
  kAnnouncesSink,     // it goes to a sink that the job never created, and that works
  kSwitchesSilently,  // it goes to another sink that the job created
  kFailsAtFirstRow,
  kFails,
  kWrongTable,  // the state's sink of that name is gone, or is another table by then
  kOtherLog,    // the state's position is in another database's log, or another slot's
};

struct Version {
  // What YamlPipelineDefinitionParser reads and refuses.
  struct Parser {
    bool reads_transforms = false;
    bool reads_change_lists = false;      // `include.schema.changes` and `exclude.schema.changes`
    bool lenient_excludes_drops = false;  // unless the sink has an `exclude.schema.changes`
    bool always_includes_create = false;  // whatever `include.schema.changes` lists
    bool takes_empty_options = false;     // a key without a value
    bool needs_pipeline_block = false;    // without one it fails
    bool takes_empty_pipeline = true;     // `pipeline:` and nothing under it
    bool is_strict = false;  // unknown keys, and anything but a list where one belongs, stop it
    bool takes_single_model = false;     // a mapping in place of the list
    bool has_python_and_models = false;  // Python functions, and models given by `name` and `type`
  };

  struct Source {
    bool has_exclude = false;
    bool has_include_database = false;
    bool has_snapshot_mode = false;  // a job can end after its snapshot
    routing::BinlogTables binlog_tables = routing::BinlogTables::kNoOption;
  };

  struct Transform {
    SeveralRules several_rules = SeveralRules::kNoTransforms;
    bool first_sets_key = false;           // else the last rule with `primary-keys` does
    bool key_needs_projection = false;     // without one, `primary-keys` is ignored
    bool implies_star = false;             // a rule without a projection has the columns of `*`
    bool runs_every_filter = false;        // also those of rules that no row reaches
    bool filter_sees_all_aliases = false;  // else only those of its own rule
    bool alias_keeps_type = false;  // else a renamed column is nullable, and any text is STRING
    bool makes_key_not_null = false;
    bool reserves_metadata = false;  // a metadata column's name is refused as an alias
    bool has_converter = false;
    bool runs_bare_converter = false;    // also in a rule without a projection or a filter
    bool deletes_filtered_rows = false;  // when an update takes a row out of the filter
  };

  // How a projection or a filter runs. The functions of each release are in
  // expression/functions.cpp.
  struct Expression {
    bool has_cast = false;
    // Else Java gets a column once for each use, and of a CASE only those in the conditions.
    bool passes_each_column_once = false;
    bool counts_from_one = false;       // SUBSTR does; else from 0
    bool compares_objects = false;      // else `<` is Java's, for numbers only
    bool has_long_literals = false;     // else no integer may pass 32 bits
    bool sees_column_sizes = false;     // Calcite does; else it takes its defaults
    bool casts_leniently = false;       // else a number is parsed from the value's text, or throws
    bool keeps_metadata_apart = false;  // else metadata before a column takes its place
    bool compiles_passed_columns = false;  // else only those that have an alias
    // Else a decimal is a DecimalData, which is no number to Java. A BigDecimal is one, but equals
    // only one of its own scale.
    bool has_big_decimal = true;
    bool rounds_to_scale = true;        // else ROUND leaves a decimal's scale as it is
    bool runs_constant_filter = false;  // else a filter that names no column is ignored
    bool renames_columns = false;       // else a column's name must be one in Java too
    bool has_date_class = false;        // else a date or a time is an integer
    bool has_unicode_strings = false;   // else only ASCII stays as it is
    bool escapes_strings = false;       // else a string is pasted into Java as it is
    // Calcite types the arithmetic of filters too, and that of decimals becomes a method call.
    bool has_decimal_arithmetic = false;
    bool casts_date_to_timestamp = false;
    bool parses_dates_strictly = false;  // TO_DATE gives NULL if text is left over
    bool keeps_parentheses = false;
    bool has_null_logic = false;  // a condition may be NULL
    bool has_intervals = false;
    bool rescales_decimals = false;   // else a result's digits take the column's scale
    bool has_precision_mode = false;  // `transform.decimal.precision.mode`
  };

  struct Merge {
    TypeMerging types = TypeMerging::kNone;
    bool cuts_fraction = false;   // where a merged decimal would need more than 38 digits
    bool converts_dates = false;  // DATE and TIME values reach a column of another type unharmed
    std::string_view default_behavior = "evolve";  // of `schema.change.behavior`
    bool exception_covers_merges = false;          // not only a source's own DDL
  };

  struct Savepoint {
    Restore to_new_sink = Restore::kFails;
    bool skips_known_tables = false;  // so their schemas are not derived or merged again
    bool has_option = false;          // --from-savepoint
    bool was_run = false;             // else these facts are assumed
  };

  Release release = "3.0";
  // "3.1" for the last release of a series, and "3.1.0" for an earlier one.
  std::string_view name = {};

  routing::Dialect dialect = routing::Dialect::kParts;
  bool collapses_equal_parts = true;
  bool ignores_case = true;
  std::optional<routing::Mode> fixed_mode = routing::Mode::kFirstMatch;
  bool has_replace_symbol = false;
  routing::Expansion expansion = routing::Expansion::kPlainText;
  bool checks_sink_at_start = true;

  Parser parser = {};
  Source source = {};
  Transform transform = {};
  Expression expression = {};
  Merge merge = {};
  Savepoint restore = {};
};

// Takes "3.6" or "3.6.0". Equal versions give the same object. Throws Error.
const Version& find_version(std::string_view name);

// "3.0 to 3.7".
std::string known_versions();

// The release that follows it; null after the last.
const Version* next_version(const Version& version);

// As a `version` or `mode` argument: whatever the pipeline says.
inline constexpr std::string_view kAsInPipeline = "PIPELINE";
// For rules that state no version. It never changes, since users store answers that rest on it.
inline constexpr std::string_view kDefaultVersion = "3.7";

// Reads the `version` argument; null for PIPELINE. Throws Error.
const Version* parse_version_argument(std::string_view text);

// A key, or another name that the parser knows from some release on.
struct KnownName {
  std::string_view name;
  Release since = "3.0";
};

inline constexpr KnownName kTransformKeys[] = {
    {"source-table"},
    {"projection"},
    {"filter"},
    {"primary-keys"},
    {"partition-keys"},
    {"table-options"},
    {"description"},
    {"converter-after-transform", "3.3"},
    {"table-options.delimiter", "3.6"},
};

inline constexpr KnownName kFunctionKeys[] = {
    {"name"},
    {"classpath"},
    {"options", "3.6"},
    {"python-code", "3.7"},
    {"python-executable", "3.7"},
    {"python-files", "3.7"},
};

// What `include.schema.changes` and `exclude.schema.changes` take.
inline constexpr KnownName kSchemaChanges[] = {
    {"add.column"},
    {"alter.column.type"},
    {"create.table"},
    {"drop.column"},
    {"rename.column"},
    {"drop.table", "3.3"},
    {"truncate.table", "3.3"},
    {"alter.table.comment", "3.6"},
    // Families of the above.
    {"add"},
    {"alter"},
    {"create"},
    {"drop"},
    {"rename"},
    {"table"},
    {"column"},
    {"all"},
};

}  // namespace route_router
