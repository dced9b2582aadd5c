#include "flink/schema/source_types.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "flink/connectors/sources.h"

namespace route_router::schema {
namespace {

using enum Root;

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

bool TypeOptions::has(std::string_view key, std::string_view value) const {
  return source != nullptr && equal_ignoring_case(source->option(key), value);
}

TypeText::TypeText(std::string_view text) {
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

Type flink_type(std::string_view spelled, Dialect dialect, const TypeOptions& options) {
  spelled = trim(spelled);
  if (dialect == Dialect::kFlink) return from_flink(spelled);
  return connectors::source_traits_of(dialect).type_of(spelled, options);
}

}  // namespace route_router::schema
