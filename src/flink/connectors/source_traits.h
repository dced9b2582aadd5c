// One row of facts for each `source.type`. docs/flink-cdc.md names their sources.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/keys.h"
#include "flink/connectors/connector.h"
#include "flink/version.h"

namespace route_router::connectors {

inline constexpr std::string_view kTablesKey = "tables";
inline constexpr std::string_view kExcludeKey = "tables.exclude";
inline constexpr std::string_view kIncludeDatabaseKey = "table-id.include-database";
inline constexpr std::string_view kBinlogTablesKey = "scan.binlog.newly-added-table.enabled";

struct SourceTraits {
  enum class Ids : std::uint8_t {
    kAsListed,
    kDatabaseTable,
    kSchemaTable,  // the database is left out, unless an option says otherwise
    kDatabaseSchemaTable,
  };

  std::string_view type;
  Ids ids = Ids::kAsListed;
  bool has_exclude = true;
  bool names_one_database = false;  // `tables` is database.schema.table
  bool database_case_matters = false;
  bool database_is_identifier = false;
  bool takes_bare_names = false;  // in `tables`, where they match nothing
  // Up to this release, a row's id is read from the name of Debezium's topic.
  std::optional<Release> ids_from_topic_until = std::nullopt;
  std::string_view own_flag = {};
  Keys hidden_databases = {};
};

// What changed in the sources from release to release.
struct SourceHabits {
  Release since;
  std::string_view database_marks;  // what a database's name may hold beside letters and digits
  bool exclusion_reaches_binlog;
};

const SourceTraits& source_traits_of(const std::optional<Connector>& source);
const SourceHabits& source_habits_of(const Version& version);

}  // namespace route_router::connectors
