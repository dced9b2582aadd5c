// What each `source.type` does. A source is one file in flink/sources that fills in a SourceTraits.
// docs/flink-cdc.md says where the facts come from.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/keys.h"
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

  // Keys and columns
  bool splits_snapshot_by_key = false;
  std::optional<schema::Dialect> dialect = std::nullopt;  // if definitions can be in its SQL
  schema::Type (*type_of)(std::string_view spelled, const schema::TypeOptions&) = nullptr;

  Server server = {};
};

const SourceTraits& source_traits_of(const std::optional<Connector>& source);
// The source that reads tables so defined.
const SourceTraits& source_traits_of(schema::Dialect dialect);

}  // namespace route_router::connectors
