#include "flink/expression/functions.h"

#include <map>
#include <span>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::expression {
namespace {

using schema::Root;

// A later row for a name replaces an earlier one. A blank within a name is written as ".".
constexpr Function kFunctions[] = {
    {"AND OR", "boolean boolean...", "Boolean"},
    {"NOT IS.TRUE IS.FALSE IS.NOT.TRUE IS.NOT.FALSE", "boolean", "Boolean"},
    {"IS.NULL IS.NOT.NULL IS.UNKNOWN IS.NOT.UNKNOWN", "any", "Boolean"},
    {"= <> < <= > >= + - * / %", "any any", ""},
    {"IN NOT.IN BETWEEN NOT.BETWEEN CASE COALESCE", "any...", ""},
    {"IF", "boolean any any", ""},
    {"LIKE NOT.LIKE", "string string|string string string", "Boolean"},
    {"ABS", "number", "#1"},
    {"CEIL FLOOR", "number", ""},
    {"ROUND", "number|number integer", ""},
    {"CONCAT ||", "string...", "String"},
    {"UPPER LOWER", "text", "String"},
    {"TRIM", "text|any text|any any text", "String"},
    {"CHAR_LENGTH", "text", "Integer"},
    {"REGEXP_REPLACE", "string string string", "String"},
    {"SUBSTR", "text integer|text integer integer", "String"},
    {"UUID", "", "String"},
    {"CURRENT_DATE", "", "Date"},
    {"CURRENT_TIME LOCALTIME", "", "Time"},
    {"LOCALTIMESTAMP CURRENT_TIMESTAMP", "", "Timestamp(0)"},
    {"NOW", "|integer", "Instant"},
    {"DATE_FORMAT", "timestamp string|string string", "String"},
    {"TO_DATE", "string|string string", "Date"},
    {"TO_TIMESTAMP", "text|text text", "Timestamp"},
    {"TIMESTAMP_DIFF", "any timestamp timestamp", "Integer"},

    {"CAST", "any", "", "3.2"},
    {"LOCALTIMESTAMP", "", "Timestamp", "3.2"},
    {"CURRENT_TIMESTAMP", "", "Instant", "3.2"},
    {"SUBSTRING", "string integer|string integer integer", "String", "3.2.1"},

    {"TIMESTAMPADD", "any integer timestamp", "#3", "3.3"},
    {"TIMESTAMPDIFF", "any timestamp timestamp", "Integer", "3.3"},
    {"UNIX_TIMESTAMP", "|text|text text", "Long", "3.3"},
    {"FROM_UNIXTIME", "integer|integer text", "String", "3.3"},

    {"DATE_FORMAT", "timestamp string|date string|time string|string string", "String", "3.6"},
    {"DATE_FORMAT_TZ", "timestamp text|timestamp text text", "String", "3.6"},
    {"DATE_ADD", "timestamp integer|date integer|text integer", "String", "3.6"},
    {"TO_TIMESTAMP_LTZ", "integer|integer integer|text|text text|text text text", "Instant", "3.6"},
    {"ITEM PARSE_JSON TRY_PARSE_JSON", "", "?", "3.6"},

    {"TO_DATE", "string|string string|timestamp", "Date", "3.7"},
    {"IFNULL NULLIF", "any any", "", "3.7"},
    {"TRY_CAST", "any", "#1", "3.7"},
    {"IS.DISTINCT.FROM IS.NOT.DISTINCT.FROM", "any any", "", "3.7"},
    {"SIMILAR.TO NOT.SIMILAR.TO", "string string|string string string", "Boolean", "3.7"},
    {"LTRIM RTRIM BTRIM", "text|text text", "String", "3.7"},
    {"LEFT RIGHT REPEAT", "text integer", "String", "3.7"},
    {"LPAD RPAD", "text integer text", "String", "3.7"},
    {"REPLACE", "text text text", "String", "3.7"},
    {"CONCAT_WS", "text text...", "String", "3.7"},
    {"OVERLAY", "text text integer|text text integer integer", "String", "3.7"},
    {"LOCATE POSITION", "text text|text text integer", "Integer", "3.7"},
    {"INSTR REGEXP_COUNT REGEXP_INSTR", "text text", "Integer", "3.7"},
    {"REGEXP_SUBSTR", "text text", "String", "3.7"},
    {"REGEXP_EXTRACT", "text text|text text integer", "String", "3.7"},
    {"STARTSWITH ENDSWITH", "text text|binary binary", "Boolean", "3.7"},
    {"TO_BASE64", "text|binary", "String", "3.7"},
    {"FROM_BASE64", "text", "String", "3.7"},
    {"FROM_BASE64_BINARY", "text", "Bytes", "3.7"},
    {"EXTRACT", "any datetime", "Long", "3.7"},
    {"YEAR QUARTER MONTH WEEK DAYOFYEAR DAYOFMONTH DAYOFWEEK HOUR MINUTE SECOND", "datetime",
     "Long", "3.7"},
    {"ARRAY MAP ROW ARRAY_CONTAINS ARRAY_POSITION CARDINALITY ELEMENT REGEXP_EXTRACT_ALL "
     "AI_COMPLETE AI_EMBED",
     "", "?", "3.7"},
};

constexpr std::string_view kNumbers = "Byte Short Integer Long Float Double";
constexpr std::string_view kNumbersAndDecimal = "Byte Short Integer Long Float Double Decimal";
constexpr std::string_view kTimestamps = "Timestamp Instant";

// Without the time and the time zone, which Flink CDC passes by itself. Java's own operators and
// the methods that take any object are in calls.cpp.
constexpr Method kMethods[] = {
    {"IN NOT.IN", "T! T...", "boolean", "String Short Integer Long Float Double Decimal", "3.1",
     "3.5"},
    {"IN NOT.IN", "T T...", "boolean", "String Byte Short Integer Long Float Double Decimal",
     "3.6"},
    {"BETWEEN NOT.BETWEEN", "Byte byte byte", "boolean", "", "3.6"},
    {"BETWEEN NOT.BETWEEN", "T t t", "boolean", "Short Integer Long Float Double"},
    {"BETWEEN NOT.BETWEEN", "T T! T!", "boolean", "String Decimal"},
    {"LIKE NOT.LIKE", "String! String!", "boolean"},
    {"LIKE NOT.LIKE SIMILAR.TO NOT.SIMILAR.TO", "String String String", "Boolean", "", "3.7"},
    {"SIMILAR.TO NOT.SIMILAR.TO", "String String", "Boolean"},

    {"ABS ROUND", "t", "t", kNumbers, "3.1", "3.3"},
    {"CEIL FLOOR", "t", "t", "Float Double", "3.1", "3.3"},
    {"ROUND", "t int", "t", kNumbers, "3.1", "3.3"},
    {"ROUND", "Decimal!", "Decimal", "", "3.1", "3.3"},
    {"ROUND", "Decimal! int", "Decimal", "", "3.1", "3.3"},
    {"ABS CEIL FLOOR", "T", "T", kNumbersAndDecimal, "3.4"},
    {"ROUND", "T int", "T", kNumbersAndDecimal, "3.4"},

    {"CONCAT ||", "String...", "String"},
    {"UPPER LOWER TRIM", "String!", "String"},
    {"TRIM", "Object String!", "String"},
    {"TRIM", "Object Object String!", "String"},
    {"CHAR_LENGTH", "String!", "int"},
    {"SUBSTR SUBSTRING", "String! int", "String"},
    {"SUBSTR SUBSTRING", "String! int int", "String"},
    {"REGEXP_REPLACE REPLACE", "String String String", "String"},
    {"UUID", "", "String"},
    {"UUID", "Bytes!", "String"},
    {"CONCAT_WS", "String String...", "String"},
    {"LTRIM RTRIM BTRIM FROM_BASE64", "String", "String"},
    {"LTRIM RTRIM BTRIM REGEXP_SUBSTR REGEXP_EXTRACT", "String String", "String"},
    {"REGEXP_EXTRACT OVERLAY", "String String Number", "String"},
    {"OVERLAY", "String String Number Number", "String"},
    {"LEFT RIGHT REPEAT", "String Number", "String"},
    {"LPAD RPAD", "String Number String", "String"},
    {"LOCATE POSITION INSTR REGEXP_COUNT REGEXP_INSTR", "String String", "Integer"},
    {"LOCATE POSITION", "String String Number", "Integer"},
    {"STARTSWITH ENDSWITH", "T T", "Boolean", "String Bytes"},
    {"TO_BASE64", "T", "String", "String Bytes"},
    {"FROM_BASE64_BINARY", "String", "Bytes"},

    {"CURRENT_DATE", "", "Date"},
    {"CURRENT_TIME LOCALTIME", "", "Time"},
    {"LOCALTIMESTAMP", "", "Timestamp"},
    {"CURRENT_TIMESTAMP", "", "Timestamp", "", "3.1", "3.1.1"},
    {"NOW", "Object", "Instant", "", "3.1", "3.1.1"},
    {"NOW CURRENT_TIMESTAMP", "", "Instant"},
    {"DATE_FORMAT", "T! String!", "String", kTimestamps, "3.1", "3.1.1"},
    {"DATE_FORMAT", "Timestamp! String!", "String", "", "3.2", "3.3"},
    {"DATE_FORMAT", "T String!", "String", kTimestamps, "3.4", "3.5"},
    {"DATE_FORMAT", "T String!", "String", "Date Time Timestamp Instant", "3.6"},
    {"DATE_FORMAT_TZ", "T String!", "String", kTimestamps},
    {"DATE_FORMAT_TZ", "T String! String!", "String", kTimestamps},
    {"DATE_ADD", "T int", "String", "Timestamp Instant Date String"},
    {"TO_DATE", "String!", "Date", "", "3.1", "3.5"},
    {"TO_DATE", "String! String!", "Date", "", "3.1", "3.5"},
    {"TO_DATE", "String", "Date", "", "3.6"},
    {"TO_DATE", "T", "Date", kTimestamps, "3.7"},
    {"TO_DATE", "String String", "Date", "", "3.6"},
    {"TO_TIMESTAMP", "String!", "Timestamp"},
    {"TO_TIMESTAMP", "String! String!", "Timestamp"},
    {"TO_TIMESTAMP_LTZ", "Long", "Instant"},
    {"TO_TIMESTAMP_LTZ", "Long Integer!", "Instant"},
    {"TO_TIMESTAMP_LTZ", "String!...", "Instant"},
    {"UNIX_TIMESTAMP", "", "long"},
    {"UNIX_TIMESTAMP", "String!", "long"},
    {"UNIX_TIMESTAMP", "String! String!", "long"},
    {"FROM_UNIXTIME", "long", "String", "", "3.3", "3.5"},
    {"FROM_UNIXTIME", "long String!", "String", "", "3.3", "3.5"},
    {"FROM_UNIXTIME", "T", "String", "Integer Long", "3.6"},
    {"FROM_UNIXTIME", "T String!", "String", "Integer Long", "3.6"},
    {"TIMESTAMP_DIFF", "String Timestamp! T!", "int", kTimestamps, "3.1", "3.2.1"},
    {"TIMESTAMP_DIFF", "String Instant! T!", "int", kTimestamps, "3.1", "3.2.1"},
    {"TIMESTAMP_DIFF TIMESTAMPDIFF", "String Timestamp T", "Integer", kTimestamps, "3.3"},
    {"TIMESTAMP_DIFF TIMESTAMPDIFF", "String Instant T", "Integer", kTimestamps, "3.3"},
    {"TIMESTAMPADD", "String Integer T", "T", kTimestamps},
    {"EXTRACT", "String Temporal", "Long"},
    {"YEAR QUARTER MONTH WEEK DAYOFYEAR DAYOFMONTH DAYOFWEEK HOUR MINUTE SECOND", "Temporal",
     "Long"},
};

constexpr std::pair<std::string_view, std::string_view> kSubstitutes[] = {
    {"IFNULL NVL ISNULL", "Write COALESCE."},
    {"NULLIF", "Write CASE WHEN a = b THEN NULL ELSE a END."},
    {"LENGTH LEN CHARACTER_LENGTH", "Write CHAR_LENGTH."},
    {"MOD", "Write a % b."},
    {"SUBSTRING LEFT MID", "Write SUBSTR."},
    {"REPLACE", "Write REGEXP_REPLACE."},
    {"CONCAT_WS", "Write CONCAT."},
    {"DATE STR_TO_DATE", "TO_DATE makes a date from text, and DATE_FORMAT text from a timestamp."},
    {"YEAR MONTH DAY DAYOFMONTH HOUR MINUTE SECOND EXTRACT",
     "Write DATE_FORMAT, with a pattern such as 'yyyy'."},
    {"DATEDIFF", "Write TIMESTAMP_DIFF('DAY', from, to)."},
    {"DATE_ADD DATE_SUB ADDDATE", "Write TIMESTAMPADD(DAY, count, timestamp)."},
    {"CURDATE", "Write CURRENT_DATE."},
    {"SYSDATE GETDATE", "Write NOW()."},
    {"CONVERT TRY_CAST", "Write CAST(value AS type)."},
};

// The rows of the table that list the name, in order.
template <const auto& kTable>
auto rows_of(std::string_view name) {
  using Rows = std::vector<decltype(&kTable[0])>;
  static const auto index = [] {
    std::map<std::string, Rows, std::less<>> rows;
    for (const auto& row : kTable) {
      for (const std::string_view each : split(row.names, ' ')) {
        rows[replace_all(each, ".", " ")].push_back(&row);
      }
    }
    return rows;
  }();
  const auto found = index.find(name);
  return found == index.end() ? std::span<const typename Rows::value_type>() : found->second;
}

JavaClass read_class(std::string_view word, std::string_view each) {
  const bool throws = word.ends_with('!');
  if (throws) word.remove_suffix(1);
  const bool is_primitive = word[0] == ascii_lower(word[0]);
  return {type_of_class(word.size() == 1 ? each : word), word, is_primitive,
          throws || is_primitive};
}

}  // namespace

const Function* find_function(std::string_view name, Release release) {
  const Function* found = nullptr;
  for (const Function* function : rows_of<kFunctions>(name)) {
    if (function->since <= release) found = function;
  }
  return found;
}

bool is_in_some_release(std::string_view name) { return !rows_of<kFunctions>(name).empty(); }

std::string hint_at_function(std::string_view name) {
  for (const auto& [names, hint] : kSubstitutes) {
    if (is_listed(name, names)) return std::string(hint);
  }
  return is_in_some_release(name)
             ? "Do without it."
             : "Use a built-in function, or declare this one under pipeline.user-defined-function.";
}

std::optional<std::vector<std::string_view>> expand(std::string_view form, std::size_t count) {
  std::vector<std::string_view> words;
  if (!form.empty()) words = split(form, ' ');
  if (form.ends_with("...") && count >= words.size()) {
    words.back().remove_suffix(3);
    words.resize(count, std::string_view(words.back()));
  }
  return words.size() == count ? std::optional(std::move(words)) : std::nullopt;
}

schema::Type type_of_class(std::string_view name) {
  constexpr std::pair<std::string_view, Root> kClasses[] = {
      {"boolean", Root::kBoolean},     {"byte", Root::kTinyInt},
      {"short", Root::kSmallInt},      {"int integer", Root::kInt},
      {"long", Root::kBigInt},         {"float", Root::kFloat},
      {"double", Root::kDouble},       {"decimal", Root::kDecimal},
      {"date", Root::kDate},           {"time", Root::kTime},
      {"timestamp", Root::kTimestamp}, {"instant", Root::kTimestampLtz}};
  if (name == "String") return schema::string_type();
  if (name == "Timestamp(0)") return {Root::kTimestamp};
  if (name == "Bytes") return schema::bytes_type();
  for (const auto& [names, root] : kClasses) {
    if (is_listed(ascii_lower(name), names)) return {root, root >= Root::kTimestamp ? 3 : 0};
  }
  return {};
}

std::vector<Overload> find_overloads(std::string_view name, std::size_t count, Release release) {
  std::vector<Overload> overloads;
  for (const Method* method : rows_of<kMethods>(name)) {
    if (release < method->since || release > method->last) continue;
    const auto words = expand(method->parameters, count);
    if (!words) continue;
    for (const std::string_view each : split(method->each, ' ')) {
      Overload& overload = overloads.emplace_back(Overload{{}, read_class(method->result, each)});
      for (const std::string_view word : *words) {
        poll_interrupt();
        overload.parameters.push_back(read_class(word, each));
      }
    }
  }
  return overloads;
}

}  // namespace route_router::expression
