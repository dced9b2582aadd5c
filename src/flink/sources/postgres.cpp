// The PostgreSQL source (PostgresDataSourceFactory).
#include <algorithm>

#include "base/text.h"
#include "flink/connectors/sources.h"
#include "flink/sources/database.h"

namespace route_router::connectors::postgres {
namespace {

using enum KeptKey::Content;
using enum Presence;
using enum Syntax;

using schema::Root;
using schema::Type;
using schema::TypeOptions;
using schema::TypeRow;
using schema::TypeText;

// The factory reads scan.incremental.snapshot.chunk.key-column, but does not declare it.
constexpr Option kOptions[] = {
    {"slot.name", kText, "3.5", kRequired},
    {"tables.exclude"},
    {"decoding.plugin.name"},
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
constexpr KeptKey kKept[] = {{"hostname", kOtherAddress},
                             {"slot.name"},
                             {"decoding.plugin.name"},
                             {"debezium.binary.handling.mode"},
                             {"debezium.decimal.handling.mode"},
                             {"debezium.hstore.handling.mode"},
                             {"debezium.interval.handling.mode"},
                             {"debezium.time.precision.mode"},
                             {"debezium.include.unknown.datatypes"},
                             {"debezium.publication.name"},
                             {"debezium.publication.autocreate.mode"},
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

// PostgresTypeUtils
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
      {"bytea", options.binary_is_text ? kVarChar : kVarBinary},
  };
  if (Type type = look_up_type(text, rows); type.is_known()) return type;
  if (text.is("numeric,decimal,money")) {
    if (options.decimal != kDecimal)
      return options.decimal == kDouble ? Type{kDouble} : schema::string_type();
    if (text.is("money")) return {kDecimal, schema::kMaxDecimalDigits, 2};
    const Type type{kDecimal, text.number(0, 0), text.number(1, 0)};
    if (type.size <= 0 || type.size > schema::kMaxDecimalDigits)
      return {kDecimal, schema::kMaxDecimalDigits};
    return is_valid_decimal(type) ? type : Type{};
  }
  if (text.is("bit,bit varying,varbit")) {
    const int bits = text.number(0, text.is("bit") ? 1 : schema::kUnboundedLength);
    return bits == 1 ? Type{kBoolean} : Type{kBinary, bits};
  }
  if (text.is("interval") || text.name.starts_with("interval ")) {
    return options.interval_is_text ? schema::string_type() : Type{kBigInt};
  }
  if (text.is("hstore") && options.hstore_is_map) return schema::nested_type("MAP<STRING, STRING>");
  const bool unread = text.is(
      "time with time zone,timetz,tsvector,tsquery,line,lseg,box,path,polygon,circle,name,pg_lsn,"
      "regclass,jsonpath,vector");
  return unread || text.name.empty() ? Type{} : schema::string_type();
}

Type type_of(std::string_view spelled, const TypeOptions& options) {
  if (!spelled.ends_with("[]")) return scalar_type(TypeText(spelled), options);
  const Type element = scalar_type(TypeText(spelled.substr(0, spelled.find("[]"))), options);
  return element.is_known() ? schema::nested_type(fmt::format("ARRAY<{}>", name_of(element)))
                            : Type{};
}

constexpr SourceTraits kTraits = {
    .factory = {.type = "postgres",
                .since = "3.5",
                .options = kOptions,
                .shared_options = kDatabaseOptions,
                .prefixes = kDatabasePrefixes,
                .kept = kKept},
    .default_port = "5432",
    .ids = SourceTraits::Ids::kSchemaTable,
    .names_one_database = true,
    .database_case_matters = true,
    .broken_database_rule = database_rule,
    .takes_bare_names = true,
    .keeps_ids_since = kNever,
    .own_flag = kIncludeDatabaseKey,
    .splits_snapshot_by_key = true,
    .dialect = schema::Dialect::kPostgres,
    .type_of = type_of,
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::postgres
