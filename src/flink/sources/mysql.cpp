// The MySQL source (MySqlDataSourceFactory).
#include "base/text.h"
#include "flink/connectors/sources.h"
#include "flink/sources/database.h"

namespace route_router::connectors::mysql {
namespace {

using schema::Type;
using schema::TypeOptions;
using schema::TypeRow;
using schema::TypeText;

constexpr Option kOptions[] = {
    {"tables.exclude", kText, "3.1"},
    {"server-id", kServerIds},
    {"heartbeat.interval", kDuration},
    {"schema-change.enabled", kBoolean},
    {"scan.startup.mode", kChoice, "3.0", kOptional,
     "initial earliest-offset latest-offset specific-offset timestamp"},
    {"scan.startup.mode", kChoice, "3.1", kOptional,
     "initial snapshot earliest-offset latest-offset specific-offset timestamp"},
    {"scan.startup.specific-offset.file"},
    {"scan.startup.specific-offset.pos", kLong},
    {"scan.startup.specific-offset.gtid-set"},
    {"scan.startup.specific-offset.skip-events", kLong},
    {"scan.startup.specific-offset.skip-rows", kLong},
    {"scan.startup.timestamp-millis", kLong},
    {"scan.incremental.snapshot.chunk.key-column", kPatternPairs, "3.2"},
    {"scan.newly-added-table.enabled", kBoolean, "3.2"},
    {"scan.binlog.newly-added-table.enabled", kText, "3.3"},  // Selection judges it
    {"metadata.list", kChoiceList, "3.3", kOptional, "op_ts table_name database_name row_kind"},
    {"include-comments.enabled", kBoolean, "3.3"},
    {"use.legacy.json.format", kBoolean, "3.3"},
    {"treat-tinyint1-as-boolean.enabled", kBoolean, "3.3"},
    // 3.3 documents and reads this one, but does not declare it.
    {"scan.parse.online.schema.changes.enabled", kBoolean, "3.4"},
    {"scan.incremental.snapshot.unbounded-chunk-first.enabled", kBoolean, "3.4"},
};
constexpr OptionPair kPairs[] = {
    {"scan.binlog.newly-added-table.enabled", "true", kExcludes, "scan.newly-added-table.enabled"},
    {"scan.startup.mode", "timestamp", kNeeds, "scan.startup.timestamp-millis"},
    {"scan.startup.mode", "specific-offset", kNeeds,
     "scan.startup.specific-offset.file scan.startup.specific-offset.gtid-set"},
    {"scan.startup.mode", "specific-offset", kNeeds,
     "scan.startup.specific-offset.pos scan.startup.specific-offset.gtid-set"},
};
constexpr OptionTrap kTraps[] = {
    column_filter("debezium.column.exclude.list"),
    column_filter("debezium.column.include.list"),
    {.key = "debezium.table.exclude.list",
     .is_ignored = true,
     .problem = "keeps no table out",
     .hint = "Narrow tables instead or, from 3.1, use tables.exclude."},
};
constexpr KeptKey kKept[] = {{"hostname", kOtherAddress},
                             {"jdbc.properties.tinyInt1isBit"},
                             {"debezium.bigint.unsigned.handling.mode"}};

constexpr std::string_view kSystemDatabases[] = {"information_schema", "mysql",
                                                 "performance_schema", "sys"};

// MySqlTypeUtils
Type type_of(std::string_view spelled, const TypeOptions& options) {
  using enum Root;
  constexpr TypeRow kRows[] = {
      {"int,integer", kInt},
      {"bigint", kBigInt},
      {"varchar,character varying,nvarchar", kVarChar, schema::kUnboundedLength},
      {"datetime", kTimestamp, 0},
      {"decimal,numeric,fixed,dec", kDecimal, 10},
      {"tinyint", kTinyInt},
      {"timestamp", kTimestampLtz, 0},
      {"char,character,nchar", kChar, 1},
      {"text,tinytext,mediumtext,longtext,long,long varchar,json,enum", kVarChar},
      {"smallint", kSmallInt},
      {"bool,boolean", kBoolean},
      {"float", kFloat},
      {"double,double precision,real", kDouble},
      {"date", kDate},
      {"time", kTime, 0},
      {"binary", kBinary, 1},
      {"varbinary", kVarBinary, 1},
      {"blob,tinyblob,mediumblob,longblob", kVarBinary},
      {"geometry,point,linestring,polygon,geometrycollection,geomcollection,multipoint,"
       "multipolygon,multilinestring",
       kVarChar},
  };
  const TypeText text(spelled);
  if (text.is("mediumint,year")) return {kInt};
  if (text.is("set")) return schema::nested_type("ARRAY<STRING>");
  if (text.is("bit")) {
    const int bits = text.number(0, 1);
    return bits <= 1 ? Type{kBoolean} : Type{kBinary, (bits - 1) / 8 + 1};
  }
  Type type = look_up_type(text, kRows);
  if (text.is("serial") || (type.root == kBigInt && text.is_unsigned)) return {kDecimal, 20};
  if (type.is_integer() && text.is_unsigned) {
    return {static_cast<Root>(static_cast<int>(type.root) + 1)};
  }
  if (type.root == kTinyInt && text.number(0, 0) == 1 &&
      !(options.release >= "3.3" && options.has("treat-tinyint1-as-boolean.enabled", "false"))) {
    return {kBoolean};
  }
  if (type.root == kFloat && !text.numbers.empty() && options.release >= "3.2.1") {
    return {kDouble};
  }
  const bool is_empty = type.size == 0 && text.number(0, 1) == 0;
  if (is_empty && (type.root == kVarBinary || (type.root == kVarChar && options.release < "3.5")))
    return {};
  if (type.root == kDecimal && !is_valid_decimal(type)) return schema::string_type();
  return type.root == kVarChar && type.size == 0 ? schema::string_type() : type;
}

std::optional<ColumnFault> judge_column(const schema::Column& column, const TypeOptions& options) {
  const TypeText text(column.type);
  const Type type = type_of(column.type, options);
  if (!type.is_known()) {
    const bool is_empty = text.is("varchar,varbinary");
    const std::string name = is_empty ? text.name + "(0)" : text.name;
    if (!is_empty && !text.is("vector,uuid,inet4,inet6")) {
      return ColumnFault{.harm = Harm::kNotKnown,
                         .subject = name,
                         .problem = "is not known to read the type " + quote(name)};
    }
    return ColumnFault{.subject = name,
                       .problem = "refuses the type " + name,
                       .mended_in = text.is("varchar") ? "3.5" : kNever};
  }
  if (text.is("set")) {
    return ColumnFault{
        .subject = "set",
        .problem = "declares a SET as an ARRAY and fills it with text, which no sink can read"};
  }
  // DebeziumSchemaDataTypeInference
  if (type.root == Root::kDecimal && type.scale > 36 && options.release >= "3.6") {
    return ColumnFault{
        .harm = Harm::kSpoilsData,
        .subject = "scale",
        .problem = "fills a DECIMAL with text if it has over 36 digits after the point"};
  }
  return std::nullopt;
}

// DefaultValueParserListener. It passes no expression on.
std::optional<std::string> default_of(const schema::Column& column, const Type& /*type*/) {
  std::string_view sql = column.default_value;
  if (sql.starts_with("b'")) sql.remove_prefix(1);
  if (sql.size() >= 2 && sql.starts_with('\'') && sql.ends_with('\'')) {
    return std::string(sql.substr(1, sql.size() - 2));
  }
  if (sql.starts_with("current_timestamp") || sql.starts_with("now(")) return "1970-01-01 00:00:00";
  const bool is_literal = sql == "true" || sql == "false" ||
                          sql.find_first_not_of("0123456789.+-") == std::string_view::npos;
  return is_literal ? std::optional<std::string>(sql) : std::nullopt;
}

std::string_view other_type(const schema::Column& column, const TypeOptions& options) {
  return column.type.starts_with("tinyint(1)") && options.release >= "3.3" &&
                 type_of(column.type, options).root == Root::kBoolean
             ? "set treat-tinyint1-as-boolean.enabled to false"
             : "";
}

constexpr SourceTraits kTraits = {
    .factory = {.type = "mysql",
                .other_names = "mysql-cdc",
                .options = kOptions,
                .shared_options = kDatabaseOptions,
                .prefixes = kDatabasePrefixes,
                .pairs = kPairs,
                .traps = kTraps,
                .kept = kKept,
                .is_batch_only_as_snapshot = true},
    .default_port = "3306",
    .ids = SourceTraits::Ids::kDatabaseTable,
    .keeps_ids_since = "3.5",
    .own_flag = kBinlogTablesKey,
    .excludes_from_binlog_since = "3.4",
    .hidden_databases = kSystemDatabases,
    .has_work_tables = true,
    .splits_snapshot_by_key = true,
    .dialect = schema::Dialect::kMySql,
    .type_of = type_of,
    .judge_column = judge_column,
    .default_of = default_of,
    .other_type = other_type,
    .server = {.checks_row_value_options_since = "3.1", .does_without_master_status_since = "3.6"},
    .restart_advice = kRestartAtTimestamp,
    .log_advice =
        "While the job is stopped its binlog may expire, and then every table needs a new "
        "snapshot. This query on the source shows how long a binlog is kept; 0 in both is for "
        "ever. A hosted service may purge sooner, as RDS does by \"binlog retention hours\".",
    .log_query =
        "SHOW GLOBAL VARIABLES\n"
        "WHERE Variable_name IN ('binlog_expire_logs_seconds', 'expire_logs_days');",
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::mysql
