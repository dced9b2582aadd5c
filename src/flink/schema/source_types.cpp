#include "flink/schema/source_types.h"

#include <algorithm>
#include <charconv>
#include <span>
#include <vector>

#include "base/text.h"

namespace route_router::schema {
namespace {

using enum Root;

struct SourceTypeTraits {
  Release since;
  bool can_keep_tinyint;
  bool sized_float_is_double;
  Root timestamptz;
};

constexpr SourceTypeTraits kSourceTypeTraits[] = {
    {"3.0", false, false, kTimestampTz},
    {"3.2.1", false, true, kTimestampTz},
    {"3.3", true, true, kTimestampTz},
    {"3.7", true, true, kTimestampLtz},
};

// A type's text, taken apart: `TIMESTAMP(3) WITH TIME ZONE` has the name "timestamp with time
// zone" and one number.
struct TypeText {
  explicit TypeText(std::string_view text) {
    const std::size_t open = std::min(text.find('('), text.size());
    const std::size_t close = text.rfind(')');
    std::string words(text.substr(0, open));
    if (close != std::string_view::npos && close > open) {
      words.append(" ").append(text.substr(close + 1));
      for (std::string_view piece : split(text.substr(open + 1, close - open - 1), ',')) {
        piece = trim(piece);
        int value = 0;
        if (std::from_chars(piece.begin(), piece.end(), value).ec != std::errc()) break;
        numbers.push_back(value);
      }
    }
    words = ascii_lower(words);
    for (const std::string_view word : split(words, ' ')) {
      if (word == "collate" || word == "charset" || (word == "character" && !name.empty())) break;
      if (word == "unsigned" || word == "zerofill") {
        is_unsigned = true;
      } else if (!word.empty() && word != "signed") {
        name.append(name.empty() ? "" : " ").append(word);
      }
    }
  }

  int number(std::size_t index, int otherwise) const {
    return index < numbers.size() ? numbers[index] : otherwise;
  }

  // `names` are separated by commas.
  bool is(std::string_view names) const { return std::ranges::count(split(names, ','), name) > 0; }

  std::string name;
  std::vector<int> numbers;
  bool is_unsigned = false;
};

struct TypeRow {
  std::string_view names;
  Root root;
  int usual_size = -1;  // where the text gives none; -1 if the text's number does not count
};

Type look_up_type(const TypeText& text, std::span<const TypeRow> rows) {
  for (const TypeRow& row : rows) {
    if (!text.is(row.names)) continue;
    if (row.usual_size >= 0) {
      return {row.root, text.number(0, row.usual_size),
              row.root == kDecimal ? text.number(1, 0) : 0};
    }
    return {row.root, row.root == kVarChar || row.root == kVarBinary ? kUnboundedLength : 0};
  }
  return {};
}

Type nested_type(std::string printed) { return {.root = kNested, .nested = std::move(printed)}; }

bool is_valid_decimal(const Type& type) {
  return type.size > 0 && type.size <= kMaxDecimalDigits && type.scale >= 0 &&
         type.scale <= type.size;
}

Type from_mysql(const TypeText& text, const TypeOptions& options) {
  constexpr TypeRow kRows[] = {
      {"int,integer", kInt},
      {"bigint", kBigInt},
      {"varchar,character varying,nvarchar", kVarChar, kUnboundedLength},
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
  if (text.is("mediumint,year")) return {kInt};
  if (text.is("set")) return nested_type("ARRAY<STRING>");
  if (text.is("bit")) {
    const int bits = text.number(0, 1);
    return bits <= 1 ? Type{kBoolean} : Type{kBinary, (bits - 1) / 8 + 1};
  }
  Type type = look_up_type(text, kRows);
  if (text.is("serial") || (type.root == kBigInt && text.is_unsigned)) return {kDecimal, 20};
  if (type.is_integer() && text.is_unsigned) {
    return {static_cast<Root>(static_cast<int>(type.root) + 1)};
  }
  if (type.root == kTinyInt && text.number(0, 0) == 1 && options.tinyint_is_boolean) {
    return {kBoolean};
  }
  if (type.root == kFloat && !text.numbers.empty() && options.sized_float_is_double) {
    return {kDouble};
  }
  if (type.root == kDecimal && !is_valid_decimal(type)) return string_type();
  return type.root == kVarChar && type.size == 0 ? string_type() : type;
}

Type from_postgres(const TypeText& text, const TypeOptions& options) {
  const TypeRow rows[] = {
      {"integer,int,int4,serial", kInt},
      {"bigint,int8,bigserial,oid", kBigInt},
      {"character varying,varchar", kVarChar, kUnboundedLength},
      {"timestamp without time zone,timestamp", kTimestamp, 6},
      {"timestamp with time zone,timestamptz", options.timestamptz, 6},
      {"boolean,bool", kBoolean},
      {"smallint,int2,smallserial", kSmallInt},
      {"real,float4", kFloat},
      {"double precision,float8,float", kDouble},
      {"character,char,\"char\"", kChar, 1},
      {"bpchar", kChar, kUnboundedLength},
      {"date", kDate},
      {"time without time zone,time", kTime, 6},
      {"bytea", options.binary_is_text ? kVarChar : kVarBinary},
  };
  if (Type type = look_up_type(text, rows); type.is_known()) return type;
  if (text.is("numeric,decimal,money")) {
    if (options.decimal != kDecimal)
      return options.decimal == kDouble ? Type{kDouble} : string_type();
    if (text.is("money")) return {kDecimal, kMaxDecimalDigits, 2};
    const Type type{kDecimal, text.number(0, 0), text.number(1, 0)};
    if (type.size <= 0 || type.size > kMaxDecimalDigits) return {kDecimal, kMaxDecimalDigits};
    return is_valid_decimal(type) ? type : Type{};
  }
  if (text.is("bit,bit varying,varbit")) {
    const int bits = text.number(0, text.is("bit") ? 1 : kUnboundedLength);
    return bits == 1 ? Type{kBoolean} : Type{kBinary, bits};
  }
  if (text.is("interval") || text.name.starts_with("interval ")) {
    return options.interval_is_text ? string_type() : Type{kBigInt};
  }
  if (text.is("hstore") && options.hstore_is_map) return nested_type("MAP<STRING, STRING>");
  const bool unread = text.is(
      "time with time zone,timetz,tsvector,tsquery,line,lseg,box,path,polygon,circle,name,pg_lsn,"
      "regclass,jsonpath,vector");
  return unread || text.name.empty() ? Type{} : string_type();
}

Type from_flink(std::string_view spelled) {
  constexpr TypeRow kRows[] = {
      {"int,integer", kInt},
      {"bigint", kBigInt},
      {"string", kVarChar},
      {"varchar", kVarChar, 1},
      {"decimal", kDecimal, 10},
      {"timestamp,timestamp without time zone", kTimestamp, 6},
      {"timestamp_ltz,timestamp with local time zone", kTimestampLtz, 6},
      {"timestamp_tz,timestamp with time zone", kTimestampTz, 6},
      {"boolean", kBoolean},
      {"tinyint", kTinyInt},
      {"smallint", kSmallInt},
      {"float", kFloat},
      {"double", kDouble},
      {"char", kChar, 1},
      {"binary", kBinary, 1},
      {"varbinary", kVarBinary, 1},
      {"bytes", kVarBinary},
      {"date", kDate},
      {"time", kTime, 0},
  };
  if (contains(spelled, "<") || equal_ignoring_case(spelled, "variant")) {
    return nested_type(std::string(spelled));
  }
  Type type = look_up_type(TypeText(spelled), kRows);
  return type.root == kDecimal && !is_valid_decimal(type) ? Type{} : type;
}

}  // namespace

TypeOptions::TypeOptions(const Version& version)
    : can_keep_tinyint(row_for(kSourceTypeTraits, version).can_keep_tinyint),
      sized_float_is_double(row_for(kSourceTypeTraits, version).sized_float_is_double),
      timestamptz(row_for(kSourceTypeTraits, version).timestamptz) {}

Type flink_type(std::string_view spelled, Dialect dialect, const TypeOptions& options) {
  spelled = trim(spelled);
  if (dialect == Dialect::kFlink) return from_flink(spelled);
  if (dialect == Dialect::kMySql) return from_mysql(TypeText(spelled), options);
  if (!spelled.ends_with("[]")) return from_postgres(TypeText(spelled), options);
  const Type element = from_postgres(TypeText(spelled.substr(0, spelled.find("[]"))), options);
  return element.is_known() ? nested_type(fmt::format("ARRAY<{}>", name_of(element))) : Type{};
}

}  // namespace route_router::schema
