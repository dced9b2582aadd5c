#include "flink/connectors/source_traits.h"

#include <array>

namespace route_router::connectors {
namespace {

using enum SourceTraits::Ids;

constexpr auto kMySqlDatabases =
    std::to_array<std::string_view>({"information_schema", "mysql", "performance_schema", "sys"});

constexpr SourceTraits kSources[] = {
    {.type = "mysql",
     .ids = kDatabaseTable,
     .ids_from_topic_until = "3.4",
     .own_flag = kBinlogTablesKey,
     .hidden_databases = kMySqlDatabases},
    {.type = "postgres",
     .ids = kSchemaTable,
     .names_one_database = true,
     .database_case_matters = true,
     .database_is_identifier = true,
     .takes_bare_names = true,
     .ids_from_topic_until = "3.7",
     .own_flag = kIncludeDatabaseKey},
    {.type = "oracle", .ids = kSchemaTable, .has_exclude = false, .ids_from_topic_until = "3.7"},
    {.type = "sqlserver", .ids = kDatabaseSchemaTable, .names_one_database = true},
};
constexpr SourceTraits kOtherSource = {.type = ""};

constexpr SourceHabits kSourceHabits[] = {
    {"3.0", "_$", false},
    {"3.4", "_$", true},
    {"3.6", "_$-", true},
};

}  // namespace

const SourceTraits& source_traits_of(const std::optional<Connector>& source) {
  for (const SourceTraits& traits : kSources) {
    if (source && source->type == traits.type) return traits;
  }
  return kOtherSource;
}

const SourceHabits& source_habits_of(const Version& version) {
  return row_for(kSourceHabits, version);
}

}  // namespace route_router::connectors
