// What each `source.type` does. A source is one file in flink/sources that fills in a SourceTraits.
// docs/flink-cdc.md says where the facts come from.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/keys.h"
#include "flink/connectors/columns.h"
#include "flink/connectors/connector.h"
#include "flink/connectors/options.h"
#include "flink/schema/source_types.h"
#include "flink/version.h"

namespace route_router::connectors {

inline constexpr std::string_view kTablesKey = "tables";
inline constexpr std::string_view kExcludeKey = "tables.exclude";
inline constexpr std::string_view kIncludeDatabaseKey = "table-id.include-database";
inline constexpr std::string_view kBinlogTablesKey = "scan.binlog.newly-added-table.enabled";
inline constexpr std::string_view kChunkKeyOption = "scan.incremental.snapshot.chunk.key-column";

struct SourceTraits {
  enum class Ids : std::uint8_t {
    kAsListed,
    kDatabaseTable,
    kSchemaTable,  // the database is left out, unless an option says otherwise
    kDatabaseSchemaTable,
  };

  // What it asks of a MySQL server.
  struct Server {
    Release checks_row_value_options_since = kNever;
    Release does_without_master_status_since = "3.0";  // MySQL 8.4 has no SHOW MASTER STATUS
  };

  ConnectorOptions factory;
  std::string_view default_port = {};

  // Which tables it selects, and under which ids
  Ids ids = Ids::kAsListed;
  bool has_exclude = true;
  bool names_one_database = false;  // `tables` is database.schema.table
  bool database_case_matters = false;
  // If it refuses that name for its database, sentences on the names that it takes.
  std::string_view (*broken_database_rule)(std::string_view name, Release) = nullptr;
  bool takes_bare_names = false;  // in `tables`, where they match nothing
  // Before this release, a row's id is read from the name of Debezium's topic.
  Release keeps_ids_since = "3.0";
  std::string_view own_flag = {};  // kBinlogTablesKey or kIncludeDatabaseKey, if it has one
  Release excludes_from_binlog_since = "3.0";
  Keys hidden_databases = {};
  bool has_work_tables = false;  // gh-ost and pt-online-schema-change make them on its servers
  // Before these releases, it looks a table's columns up with LIKE, where "_" is any character.
  Release escapes_table_names_since = "3.0";
  Release escapes_schema_names_since = "3.0";

  // Keys and columns
  bool splits_snapshot_by_key = false;
  std::optional<schema::Dialect> dialect = std::nullopt;  // if definitions can be in its SQL
  schema::Type (*type_of)(std::string_view spelled, const schema::TypeOptions&) = nullptr;
  // What it has against a column of a table that it reads. If it has no type for the column, the
  // fault is there even if a transform leaves the column out.
  std::optional<ColumnFault> (*judge_column)(const schema::Column&,
                                             const schema::TypeOptions&) = nullptr;
  bool (*can_split_by)(const schema::Column&) = nullptr;  // if not by every type that it reads
  // The text that it passes on as the column's default.
  std::optional<std::string> (*default_of)(const schema::Column&, const schema::Type&) = nullptr;
  // A clause on how to make it give such a column a type that more sinks take; or empty.
  std::string_view (*other_type)(const schema::Column&, const schema::TypeOptions&) = nullptr;

  Server server = {};

  // For a migration, in sentences: how to go on without state, and what becomes of its log while
  // the job is stopped. The query shows how long there is.
  std::string_view restart_advice = {};
  std::string_view log_advice =
      "The source must keep its log from this point on, until the new job has caught up. Check how "
      "long it does.";
  std::string_view log_query = {};
  bool has_slot = false;
  // Sets the options that keep a second job from changing what this one has on the server.
  void (*set_apart)(const Connector&, const std::string& own_name, OptionValues&) = nullptr;
};

const SourceTraits& source_traits_of(const std::optional<Connector>& source);
// The source that reads tables so defined.
const SourceTraits& source_traits_of(schema::Dialect dialect);

}  // namespace route_router::connectors
