// What each `sink.type` does. A sink is one file in flink/sinks that fills in a SinkTraits, and the
// functions here answer from those. Only confirmed facts are used (docs/flink-cdc.md): where there
// is none, nothing is claimed, and unchecked_for() says so. Ids are printed ids.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/sqltext/quoting.h"
#include "base/text_pool.h"
#include "flink/connectors/columns.h"
#include "flink/connectors/connector.h"
#include "flink/connectors/options.h"
#include "flink/version.h"

namespace route_router::connectors {

// What one name may be. The defaults allow anything.
struct NameRule {
  std::size_t max_chars = SIZE_MAX;
  std::size_t max_bytes = SIZE_MAX;
  // If set, all that is allowed beside ASCII letters and digits.
  std::optional<std::string_view> only = std::nullopt;
  bool non_ascii = false;  // allowed in spite of `only`
  std::string_view never = {};
  std::string_view never_first = {};
  std::string_view never_prefix = {};
  bool no_second_underscore = false;  // a leading "_" needs a letter or a digit after it
  bool lower_case = false;
};

// The SQL with which an operator moves a sink's tables.
struct SinkStatementForms {
  enum class Rename : std::uint8_t {
    kNone,
    kPostgres,     // ALTER TABLE "s"."a" RENAME TO "b"
    kBare,         // ALTER TABLE `d`.`a` RENAME `b`
    kQualified,    // ALTER TABLE `d`.`a` RENAME TO `d`.`b`
    kRenameTable,  // RENAME TABLE `d`.`a` TO `d`.`b`
  };

  std::optional<sqltext::Syntax> syntax = std::nullopt;  // unset if no statement is known
  Rename rename = Rename::kNone;
  bool (*can_rename)(const Connector& sink) = nullptr;  // if that depends on its options
  std::string_view create_options = {};                 // what CREATE TABLE needs after the columns
  std::string_view rename_caution = {};
};

// For Doris and StarRocks, with any number of backends.
inline constexpr std::string_view kOneBucket =
    R"( DISTRIBUTED BY HASH(n) BUCKETS 1 PROPERTIES ("replication_num" = "1"))";

// A table that is created under another id than its own.
struct StandIn {
  std::string_view id;
  std::string other;
};

// Some options say how to partition one table, which they name by its id. A table that is created
// under another name gets none of them, unless they are restated.
struct RestatedOptions {
  // Nothing if the sink lacks the option, or if its value is not known, which is noted.
  std::optional<std::string_view> read(const Connector& sink, std::string_view key);

  OptionValues values;               // to put in place of the sink's own, or beside them
  std::vector<std::string> unknown;  // options whose values are not known, as with a variable
};

// A change of schema at which a sink's MetadataApplier throws.
struct RefusedChange {
  std::string_view change;  // such as "add.column"
  Release until = kNever;
  bool is_tolerable = false;           // it throws what `try_evolve` passes over
  std::string_view unless_false = {};  // an option
};

struct SinkTraits {
  enum class Naming : std::uint8_t {
    kWholeId,
    kTopic,              // the whole id, unless the options name a topic
    kLastTwo,            // a database and a table; a namespace is dropped
    kExactlyTwo,         // a database and a table
    kNamespaceAndTable,  // the middle part is dropped
  };
  // How it reads the entries of `partition.key`: "db.a:day;db.b:day,region".
  enum class PartitionKey : std::uint8_t { kNoOption, kAsWritten, kTrimmed };

  ConnectorOptions factory;
  std::string_view product = {};  // as messages call it
  bool needs_no_options = false;

  // Names
  Naming naming = Naming::kWholeId;
  NameRule database = {};
  NameRule table = {};  // or the whole id, where that is the name
  std::optional<NameRule> table_on_older_servers = std::nullopt;
  Release refuses_namespace_since = kNever;  // in spite of kLastTwo
  // If only some catalogs refuse upper case and this is one, words such as "in a Hive metastore".
  std::string_view (*where_names_are_lower_case)(const Connector&, Release) = nullptr;

  SinkStatementForms statements = {};

  // Partitions
  PartitionKey partition_key = PartitionKey::kNoOption;
  // From then a table's key takes its partition columns, and must have some other column.
  Release partitions_join_key_since = kNever;
  // These two are for a sink with options of its own, as the functions of like names below.
  void (*restate_partitions)(const Connector&, std::span<const StandIn>,
                             RestatedOptions&) = nullptr;
  std::vector<std::string> (*partition_columns)(const Connector&, const TextPool&) = nullptr;

  // Tables without a key
  bool needs_key = false;
  // Else, if it refuses one whose first column has this type, words for that type.
  std::string_view (*refused_first_column)(const schema::Type&, Release) = nullptr;
  std::string_view keyless_loss = {};  // follows "the sink": what it does with their changes

  // Columns
  std::span<const TypeLimit> type_limits = {};
  bool refuses_nullable_key = false;
  bool column_names_ignore_case = false;
  // Appends any other faults of a column.
  void (*judge_column)(const ArrivingColumn&, const SinkSetup&,
                       std::vector<ColumnFault>&) = nullptr;
  // The type that it gives such a column.
  std::string (*type_of)(const ArrivingColumn&, const SinkSetup&) = nullptr;

  // Changes of schema
  bool obeys_change_lists = false;  // `include.schema.changes` and `exclude.schema.changes`
  bool drops_tables = false;        // and truncates them, if the lists let it
  bool ignores_drops = false;       // and truncates
  bool counts_fields = false;       // it stops at a row with more or fewer than its table has
  std::span<const RefusedChange> refused_changes = {};

  // A sentence for a report's "checks not made".
  std::string_view unchecked =
      "The sink's type is not a known one, so its naming rules were not checked and no rename is "
      "offered.";
};

const SinkTraits& traits_of(std::string_view type);
const SinkTraits& traits_of(const std::optional<Connector>& sink);

// The name that the id has downstream: two ids with one such name collide. For Kafka, where "."
// and "_" are one character, it has only "_"; ids that the options send to a topic share it by
// design and keep apart as "topic/id".
std::string downstream_name(const std::optional<Connector>& sink, std::string_view id);

// Equal for ids that are, or may be, one table downstream. Whether letter case tells two names
// apart is up to a server's settings, so names that differ only in it are never taken to be two
// tables.
std::string downstream_key(const std::optional<Connector>& sink, std::string_view id);

struct SinkNameProblem {
  std::string message;  // a whole message in an Error's style, naming the sink and the id
  std::string hint;
  bool certain = true;        // false if only older servers refuse the name
  std::string_view key = {};  // the sink's option that gives the name, if the id does not
};

// Why the sink refuses this id, if it is known to.
std::optional<SinkNameProblem> check_sink_name(const std::optional<Connector>& sink,
                                               std::string_view id,
                                               Release release = kDefaultVersion.data());
// Also what only this version's catalog refuses.
std::optional<SinkNameProblem> check_sink_name(const std::optional<Connector>& sink,
                                               std::string_view id, const Version& version);

// The statement, with its semicolon, in the sink's dialect or PostgreSQL's where there is no sink
// type. None across databases or schemas, for a name that PostgreSQL would cut, and where the sink
// is not known to rename.
std::optional<std::string> rename_statement(const std::optional<Connector>& sink,
                                            std::string_view from, std::string_view to);

// What a job that writes only these tables needs, to create each as it would under its own id.
RestatedOptions restate_options(const std::optional<Connector>& sink,
                                std::span<const StandIn> tables);

// For each id, the columns by which the options partition its table, between commas.
std::vector<std::string> partition_columns(const Connector& sink, const TextPool& ids);

// Whether `include.schema.changes` or `exclude.schema.changes` has a change such as "add.column",
// itself or as "add", "column" or "all".
bool lists_change(std::string_view list, std::string_view change);

using ColumnsBySink = std::map<std::string_view, std::vector<std::string>>;

// Set if the sink adds a table's partition columns to its key: those that `partition.key` names.
// The ids are views into `sink`.
std::optional<ColumnsBySink> partitions_in_key(const std::optional<Connector>& sink,
                                               Release release);

// Appends to `faults`.
void judge_column(const SinkTraits& traits, const SinkSetup& sink, const ArrivingColumn& column,
                  std::vector<ColumnFault>& faults);

// In the sink's own words. Nothing if that is not known, or if the sink refuses the column's type.
std::optional<std::string> sink_type_of(const std::optional<Connector>& sink, Release release,
                                        const ArrivingColumn& column);

// Sentences for a report's "checks not made".
std::vector<std::string> unchecked_for(const std::optional<Connector>& sink);

}  // namespace route_router::connectors
