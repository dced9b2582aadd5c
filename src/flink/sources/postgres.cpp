// The PostgreSQL source (PostgresDataSourceFactory).
#include <algorithm>

#include "base/text.h"
#include "flink/connectors/option_values.h"
#include "flink/connectors/sources.h"
#include "flink/sources/database.h"

namespace route_router::connectors::postgres {
namespace {

using schema::Type;
using schema::TypeOptions;
using schema::TypeRow;
using schema::TypeText;

// The factory reads scan.incremental.snapshot.chunk.key-column, but does not declare it.
constexpr Option kOptions[] = {
    {"slot.name", kSlotName, "3.5", kRequired},
    {"tables.exclude"},
    {"decoding.plugin.name", kChoice, "3.5", kOptional,
     "pgoutput decoderbufs wal2json wal2json_rds wal2json_streaming wal2json_rds_streaming"},
    {"heartbeat.interval", kDuration},
    {"scan.startup.mode", kChoice, "3.5", kOptional,
     "initial snapshot latest-offset committed-offset"},
    {"scan.lsn-commit.checkpoints-num-delay", kInt},
    {"scan.incremental.snapshot.unbounded-chunk-first.enabled", kBoolean},
    {"metadata.list", kChoiceList, "3.5", kOptional,
     "op_ts table_name schema_name database_name row_kind"},
    {"table-id.include-database", kText, "3.6"},  // Selection judges it
    {"schema-change.enabled", kBoolean, "3.6"},
};
constexpr OptionTrap kTraps[] = {column_filter("debezium.column.exclude.list"),
                                 column_filter("debezium.column.include.list")};
constexpr KeptKey kKept[] = {{"hostname", kOtherAddress},
                             {"debezium.binary.handling.mode"},
                             {"debezium.decimal.handling.mode"},
                             {"debezium.hstore.handling.mode"},
                             {"debezium.interval.handling.mode"},
                             {"debezium.time.precision.mode"},
                             {"debezium.include.unknown.datatypes"},
                             {"debezium.publication.name"},
                             {"debezium.publication.autocreate.mode"},
                             {"debezium.slot.name"},
                             {"debezium.snapshot.mode"}};

std::string_view database_rule(std::string_view name, Release release) {
  constexpr std::size_t kMaxBytes = 63;
  const auto is_allowed = [&](char c) {
    return is_ascii_alnum(c) || c == '_' || c == '$' || (c == '-' && release >= "3.6");
  };
  if (name.size() <= kMaxBytes && !is_digit(name[0]) && name[0] != '-' &&
      std::ranges::all_of(name, is_allowed)) {
    return "";
  }
  return R"(It takes up to 63 ASCII letters, digits, "_" and "$", and from 3.6 "-". A )"
         R"(digit or "-" cannot come first.)";
}

constexpr std::string_view kDecimalMode = "debezium.decimal.handling.mode";
constexpr std::string_view kBinaryMode = "debezium.binary.handling.mode";

// PostgresTypeUtils has a closed list of types. These are on it, as text.
constexpr std::string_view kReadAsText =
    "text,uuid,json,jsonb,xml,inet,cidr,macaddr,macaddr8,point,int4range,int8range,numrange,"
    "tsrange,tstzrange,daterange,ltree,citext,hstore,geometry,geography";
// These are PostgreSQL's own, or of a common extension, and are not on it.
constexpr std::string_view kNotRead =
    "time with time zone,timetz,tsvector,tsquery,line,lseg,box,path,polygon,circle,name,pg_lsn,"
    "pg_snapshot,txid_snapshot,xid,xid8,cid,tid,regclass,regtype,regproc,regprocedure,regconfig,"
    "regrole,regnamespace,jsonpath,int4multirange,int8multirange,nummultirange,tsmultirange,"
    "tstzmultirange,datemultirange,vector,halfvec,sparsevec";
// And these are the elements of the arrays that are on it.
constexpr std::string_view kReadInArrays =
    "boolean,bool,bytea,smallint,int2,integer,int,int4,bigint,int8,real,float4,double precision,"
    "float8,numeric,decimal,character,char,\"char\",bpchar,character varying,varchar,text,date,"
    "time,time without time zone,timestamp,timestamp without time zone,timestamptz,"
    "timestamp with time zone,interval,ltree,geometry";

// Unknown for a user's type too.
Type scalar_type(const TypeText& text, const TypeOptions& options) {
  using enum Root;
  const TypeRow rows[] = {
      {"integer,int,int4,serial", kInt},
      {"bigint,int8,bigserial,oid", kBigInt},
      {"character varying,varchar", kVarChar, schema::kUnboundedLength},
      {"timestamp without time zone,timestamp", kTimestamp, 6},
      {"timestamp with time zone,timestamptz",
       options.release >= "3.7" ? kTimestampLtz : kTimestampTz, 6},
      {"boolean,bool", kBoolean},
      {"smallint,int2,smallserial", kSmallInt},
      {"real,float4", kFloat},
      {"double precision,float8,float", kDouble},
      {"character,char,\"char\"", kChar, 1},
      {"bpchar", kChar, schema::kUnboundedLength},
      {"date", kDate},
      {"time without time zone,time", kTime, 6},
      {"bytea", options.has(kBinaryMode, "base64") || options.has(kBinaryMode, "hex") ? kVarChar
                                                                                      : kVarBinary},
  };
  if (Type type = look_up_type(text, rows); type.is_known()) return type;
  if (text.is("numeric,decimal,money")) {
    if (options.has(kDecimalMode, "double")) return {kDouble};
    if (options.has(kDecimalMode, "string")) return schema::string_type();
    if (text.is("money")) return {kDecimal, schema::kMaxDecimalDigits, 2};
    const Type type{kDecimal, text.number(0, 0), text.number(1, 0)};
    if (type.size <= 0 || type.size > schema::kMaxDecimalDigits) {
      return {kDecimal, schema::kMaxDecimalDigits};
    }
    return is_valid_decimal(type) ? type : Type{};
  }
  if (text.is("bit,bit varying,varbit")) {
    const int bits = text.number(0, text.is("bit") ? 1 : schema::kUnboundedLength);
    return bits == 1 ? Type{kBoolean} : Type{kBinary, bits};
  }
  if (text.is("interval") || text.name.starts_with("interval ")) {
    return options.has("debezium.interval.handling.mode", "string") ? schema::string_type()
                                                                    : Type{kBigInt};
  }
  if (text.is("hstore") && options.has("debezium.hstore.handling.mode", "map")) {
    return schema::nested_type("MAP<STRING, STRING>");
  }
  return text.is(kReadAsText) ? schema::string_type() : Type{};
}

// An enum is text, and any other such type is refused.
bool is_users_type(const TypeText& text, const TypeOptions& options) {
  return !text.name.empty() && !text.is(kNotRead) && !text.is("numeric,decimal") &&
         !scalar_type(text, options).is_known();
}

TypeText element_of(std::string_view spelled) {
  return TypeText(spelled.substr(0, spelled.find("[]")));
}

Type type_of(std::string_view spelled, const TypeOptions& options) {
  const TypeText text = element_of(spelled);
  const Type type = scalar_type(text, options);
  if (!spelled.ends_with("[]")) {
    return !type.is_known() && is_users_type(text, options) ? schema::string_type() : type;
  }
  const bool is_read = text.is(kReadInArrays) || text.name.starts_with("interval ") ||
                       (text.is("uuid") && options.release >= "3.6");
  return is_read && type.is_known() ? schema::nested_type(fmt::format("ARRAY<{}>", name_of(type)))
                                    : Type{};
}

std::optional<ColumnFault> judge_column(const schema::Column& column, const TypeOptions& options) {
  const TypeText text = element_of(column.type);
  const Type type = type_of(column.type, options);
  if (!type.is_known()) {
    const std::string name = text.is("numeric,decimal")
                                 ? column.type
                                 : text.name + (column.type.ends_with("[]") ? "[]" : "");
    return ColumnFault{.subject = name,
                       .problem = "refuses the type " + shorten(name),
                       .mended_in = name == "uuid[]" ? "3.6" : kNever};
  }
  if (column.is_enum != true && is_users_type(text, options)) {
    if (column.is_enum)
      return ColumnFault{.subject = "no enum",
                         .problem = "refuses a user's type that is no enum or domain"};
    return ColumnFault{
        .harm = Harm::kNotKnown,
        .subject = "user's type",
        .problem =
            "reads a user's type only if it is an enum or a domain, which the input does not tell"};
  }
  if (text.is("numeric,decimal") && type.root == Root::kDecimal && type.size != text.number(0, 0)) {
    return ColumnFault{.harm = Harm::kSpoilsData,
                       .subject = "numeric",
                       .problem =
                           "makes DECIMAL(38, 0) of a numeric that has no precision or one over "
                           "38, so fractions are lost",
                       .cure = fmt::format("set {} to string", kDecimalMode)};
  }
  return std::nullopt;
}

// The chunk splitter has a shorter list: the PostgresTypeUtils of the plain connector.
bool can_split_by(const schema::Column& column) {
  const TypeText text = element_of(column.type);
  return text.is("uuid,serial,bigserial,smallserial,float") ||
         (text.is(kReadInArrays) && !text.is("interval,ltree,geometry,\"char\""));
}

// The server's own text of the expression, for the types that PostgresDefaultValueConverter knows.
std::optional<std::string> default_of(const schema::Column& column, const Type& type) {
  const TypeText text(column.type);
  if (type.root == Root::kNested || text.is("bytea,oid,money") ||
      (text.is(kReadAsText) && !text.is("text,uuid,json,jsonb,xml"))) {
    return std::nullopt;
  }
  // A script written by hand lacks the casts that the server adds, and has quotes that it drops.
  const std::string& sql = column.default_value;
  const bool is_quoted = sql.size() >= 2 && sql.starts_with('\'') && sql.ends_with('\'');
  const std::string bare = is_quoted ? sql.substr(1, sql.size() - 2) : sql;
  if (bare.starts_with('-')) return fmt::format("'{}'::{}", bare, text.name);
  if (!is_quoted) return sql;
  if (type.root == Root::kBoolean) return "true";
  return type.is_exact()
             ? bare
             : fmt::format("{}::{}", sql, type.root == Root::kChar ? "bpchar" : text.name);
}

std::string_view other_type(const schema::Column& column, const TypeOptions& options) {
  const Root root = type_of(column.type, options).root;
  if (root == Root::kTimestampTz) return "run 3.7 or later";
  if (root == Root::kVarBinary) return "set debezium.binary.handling.mode to base64";
  return root == Root::kNested && column.type == "hstore"
             ? "set debezium.hstore.handling.mode to json"
             : "";
}

// Debezium's own options override the source's. Under "filtered", a job cuts its publication down
// to its own tables (PostgresReplicationConnection), and other slots then miss the rest.
void set_apart(const Connector& source, const std::string& own_name, OptionValues& values) {
  values["slot.name"] = own_name;
  if (source.keys.contains("debezium.slot.name")) values["debezium.slot.name"] = own_name;
  const std::string_view mode = trim(source.option("debezium.publication.autocreate.mode"));
  if (equal_ignoring_case(mode, "filtered") || is_unfilled(mode))
    values["debezium.publication.name"] = own_name;
}

constexpr SourceTraits kTraits = {
    .factory = {.type = "postgres",
                .other_names = "postgres-cdc pg pgsql",
                .since = "3.5",
                .options = kOptions,
                .shared_options = kDatabaseOptions,
                .prefixes = kDatabasePrefixes,
                .traps = kTraps,
                .kept = kKept},
    .default_port = "5432",
    .ids = SourceTraits::Ids::kSchemaTable,
    .names_one_database = true,
    .database_case_matters = true,
    .broken_database_rule = database_rule,
    .takes_bare_names = true,
    .keeps_ids_since = kNever,
    .own_flag = kIncludeDatabaseKey,
    .escapes_table_names_since = "3.6",
    .escapes_schema_names_since = kNever,
    .splits_snapshot_by_key = true,
    .dialect = schema::Dialect::kPostgres,
    .type_of = type_of,
    .judge_column = judge_column,
    .can_split_by = can_split_by,
    .default_of = default_of,
    .other_type = other_type,
    .restart_advice =
        "To miss no change and snapshot nothing, set the source's scan.startup.mode to "
        "\"committed-offset\", and keep the old job's slot.",
    .log_advice =
        "While the job is stopped its slot holds WAL, until the disk is full or the slot passes "
        "max_slot_wal_keep_size and is lost. This query on the source shows what is held, and how "
        "much more may be; empty is no limit. Run it twice to see how long that lasts.",
    .log_query =
        "SELECT slot_name, wal_status,\n"
        "       pg_size_pretty(pg_wal_lsn_diff(pg_current_wal_lsn(), restart_lsn)) AS held,\n"
        "       pg_size_pretty(safe_wal_size) AS until_lost\n"
        "FROM pg_replication_slots;",
    .has_slot = true,
    .set_apart = set_apart,
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::postgres
