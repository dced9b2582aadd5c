#include "flink/connectors/option_values.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <vector>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/keys.h"
#include "base/text.h"
#include "flink/routing/table_pattern.h"

namespace route_router::connectors {
namespace {

constexpr std::string_view kDurationUnits =
    "d day days h hour hours m min minute minutes s sec secs second seconds ms milli millis "
    "millisecond milliseconds \u00B5s micro micros microsecond microseconds ns nano nanos "
    "nanosecond nanoseconds";
constexpr std::string_view kMemoryUnits =
    "b bytes k kb kibibytes m mb mebibytes g gb gibibytes t tb tebibytes";

constexpr OtherName kOtherChoices[] = {
    {"latest", "latest-offset"},      {"earliest", "earliest-offset"},
    {"schema_only", "latest-offset"}, {"initial_only", "snapshot"},
    {"stream", "STREAMING"},          {"canal", "canal-json"},
    {"debezium", "debezium-json"},
};

template <typename Number>
std::optional<Number> parse_java_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

bool is_double_between(std::string_view text, double low, double high) {
  text = trim(text);
  if (!text.empty() && contains("dDfF", text.back())) text.remove_suffix(1);
  const std::optional<double> number = parse_java_number<double>(text);
  return number && *number >= low && *number <= high;
}

bool is_number_with_unit(std::string_view text, std::string_view units) {
  text = trim(text);
  const std::size_t digits = std::min(text.find_first_not_of(kDecimalDigits), text.size());
  const std::string unit = ascii_lower(trim(text.substr(digits)));
  return parse_java_number<std::int64_t>(text.substr(0, digits)) &&
         (unit.empty() || is_listed(unit, units));
}

std::optional<ValueFault> unless(bool is_taken, std::string expected) {
  return is_taken ? std::nullopt : std::optional(ValueFault{std::move(expected)});
}

std::optional<ValueFault> judge_choice(std::string_view choices, std::string_view value) {
  const std::vector<std::string_view> known = split(choices, ' ');
  if (std::ranges::any_of(known, [&](auto choice) { return equal_ignoring_case(choice, value); })) {
    return std::nullopt;
  }
  ValueFault fault = {(known.size() > 1 ? "one of " : "") + replace_all(choices, " ", ", ")};
  if (const auto nearest = nearest_name(value, known, kOtherChoices)) fault.suggestion = *nearest;
  return fault;
}

std::optional<ValueFault> judge_choice_list(std::string_view choices, std::string_view value) {
  if (trim(value).empty()) return std::nullopt;
  const std::vector<std::string_view> known = split(choices, ' ');
  std::vector<std::string> mended;
  bool is_taken = true;
  bool can_mend = true;
  for (std::string_view piece : split_as_java(value, ',')) {
    poll_interrupt();
    is_taken = is_taken && is_one_of(trim(piece), known);
    const auto nearest = nearest_name(trim(piece), known);
    can_mend = can_mend && nearest;
    if (nearest) mended.emplace_back(*nearest);
  }
  if (is_taken) return std::nullopt;
  return ValueFault{
      fmt::format("some of {}, with commas between them", replace_all(choices, " ", ", ")),
      can_mend ? std::optional(join(mended, ",")) : std::nullopt};
}

bool is_table_pattern(std::string_view text) {
  try {
    // These patterns are matched part by part on every version, as 3.3 matches a route's.
    routing::TablePattern(text, find_version("3.3"));
  } catch (const Error& error) {
    return error.kind == ErrorKind::kUnsupported || error.kind == ErrorKind::kLimit;
  }
  return true;
}

bool are_pairs(Syntax syntax, std::string_view value) {
  if (value.empty()) return true;
  return std::ranges::all_of(split_as_java(value, ';'), [&](std::string_view entry) {
    poll_interrupt();
    if (syntax == kBucketKeys || syntax == kBucketCounts) {
      const std::size_t colon = entry.find(':');
      if (colon == std::string_view::npos) return trim(entry).empty();
      return syntax == kBucketKeys || parse_java_int(trim(entry.substr(colon + 1)));
    }
    const std::vector<std::string_view> sides = split_as_java(entry, ':');
    return sides.size() == 2 && (syntax == kTablePairs || is_table_pattern(sides[0]));
  });
}

std::optional<ValueFault> judge_pairs(Syntax syntax, std::string_view value) {
  if (are_pairs(syntax, value)) return std::nullopt;
  ValueFault fault = {R"(each entry as "database.table:value", with ";" between entries)"};
  if (syntax == kPatternPairs) fault.expected += ", where the table is a valid pattern";
  const std::string with_colons = replace_all(trim(value), "=", ":");
  for (const std::string& mended : {with_colons, replace_all(with_colons, ",", ";")}) {
    if (!fault.suggestion && !mended.empty() && are_pairs(syntax, mended)) {
      fault.suggestion = mended;
    }
  }
  return fault;
}

std::optional<ValueFault> judge_boolean(std::string_view value) {
  if (is_listed(ascii_lower(value), "true false")) return std::nullopt;
  constexpr OtherName kOtherBooleans[] = {{"1", "true"},  {"yes", "true"}, {"on", "true"},
                                          {"0", "false"}, {"no", "false"}, {"off", "false"}};
  ValueFault fault = {"true or false"};
  if (const auto meant = nearest_name(value, split("true false", ' '), kOtherBooleans)) {
    fault.suggestion = *meant;
  }
  return fault;
}

// Java's list of places grows with each release, so a place is judged by its form and its area
// alone: no list on this machine need be the one where the job runs.
constexpr std::string_view kZoneAreas =
    "Africa America Antarctica Arctic Asia Atlantic Australia Brazil Canada Chile Etc Europe "
    "Indian Mexico Pacific SystemV US";
constexpr std::string_view kZonesWithoutArea =
    "CET CST6CDT Cuba EET EST5EDT Egypt Eire GB GB-Eire GMT GMT0 Greenwich Hongkong Iceland Iran "
    "Israel Jamaica Japan Kwajalein Libya MET MST7MDT NZ NZ-CHAT Navajo PRC PST8PDT Poland "
    "Portugal ROK Singapore Turkey UCT UTC Universal W-SU WET Zulu";
// Often written, and in no release of the time zone database.
constexpr std::string_view kBeijing = "Asia/Beijing";

bool may_be_place(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return is_listed(text, kZonesWithoutArea);
  const std::string_view place = text.substr(slash + 1);
  return is_listed(text.substr(0, slash), kZoneAreas) && text != kBeijing && !place.empty() &&
         place.front() >= 'A' && place.front() <= 'Z' &&
         std::ranges::all_of(place, [](char c) { return is_key_char(c) || c == '/' || c == '+'; });
}

struct ZoneOffset {
  std::string_view prefix;  // "GMT", "UTC", "UT" or nothing
  std::string shape;        // the rest after the sign, with 9 for each digit
  std::string with_gmt;     // as "GMT+08:00"
};

std::optional<ZoneOffset> read_zone_offset(std::string_view text) {
  constexpr int kMostHours = 18;
  const std::size_t sign = text.find_first_of("+-");
  if (sign == std::string_view::npos) return std::nullopt;
  ZoneOffset offset = {text.substr(0, sign), std::string(text.substr(sign + 1)), {}};
  std::string digits = replace_all(offset.shape, ":", "");
  std::ranges::replace_if(offset.shape, is_digit, '9');
  if (!(offset.prefix.empty() || is_listed(offset.prefix, "GMT UTC UT")) ||
      !is_listed(offset.shape, "9 99 9:99 9999 99:99 999999 99:99:99")) {
    return std::nullopt;
  }
  if (digits.size() % 2 == 1) digits.insert(0, "0");
  digits.resize(4, '0');
  if (std::stoi(digits) > kMostHours * 100 || digits[2] > '5') return std::nullopt;
  offset.with_gmt = std::string("GMT") + text[sign] + digits.insert(2, ":");
  return offset;
}

// False if ZoneId.of surely refuses it.
bool may_be_zone_id(std::string_view text) {
  const std::optional<ZoneOffset> offset = read_zone_offset(text);
  return offset ? offset->shape != "9:99" : text == "Z" || text == "UT" || may_be_place(text);
}

// The same for `local-time-zone`, which TimeZone.getTimeZone must also read as that zone.
bool may_be_local_time_zone(std::string_view text) {
  const std::optional<ZoneOffset> offset = read_zone_offset(text);
  if (offset) return offset->prefix == "GMT" && offset->shape != "9:99";
  return text == "systemDefault" || may_be_place(text);
}

// What the author of a refused zone meant, in a form that both take.
std::optional<std::string> mend_time_zone(std::string_view text) {
  const std::string upper = ascii_upper(trim(text));
  if (const std::optional<ZoneOffset> offset = read_zone_offset(upper)) return offset->with_gmt;
  if (is_listed(upper, "UTC Z UT GMT")) return "UTC";
  if (upper == ascii_upper(kBeijing)) return "Asia/Shanghai";
  return std::nullopt;
}

std::optional<ValueFault> judge_zone(bool is_taken, std::string_view value) {
  if (is_taken) return std::nullopt;
  return ValueFault{"a zone such as Asia/Shanghai, UTC or GMT+08:00", mend_time_zone(value)};
}

std::optional<ValueFault> judge_slot_name(std::string_view value) {
  constexpr std::size_t kMaxBytes = 63;
  std::string mended = ascii_lower(value.substr(0, kMaxBytes));
  std::ranges::replace_if(
      mended, [](char c) { return !is_ascii_alnum(c); }, '_');
  if (mended == value) return std::nullopt;
  return ValueFault{"up to 63 lower-case letters, digits and underscores", mended};
}

}  // namespace

bool is_unfilled(std::string_view value) {
  return value.starts_with('$') || contains(value, "${") || contains(value, "{{");
}

std::optional<std::int32_t> parse_java_int(std::string_view text) {
  return parse_java_number<std::int32_t>(text);
}

std::optional<std::pair<std::int32_t, std::int32_t>> parse_server_ids(std::string_view text) {
  const std::vector<std::string_view> ends = split_as_java(text, '-');
  const bool is_range = contains(text, "-");
  if (is_range && ends.size() != 2) return std::nullopt;
  const auto first = parse_java_int(is_range ? trim(ends[0]) : text);
  const auto last = is_range ? parse_java_int(trim(ends[1])) : first;
  if (!first || !last) return std::nullopt;
  return std::pair(*first, *last);
}

std::optional<ValueFault> judge_value(const Option& option, std::string_view value) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (is_unfilled(value)) return std::nullopt;
  switch (option.syntax) {
    case kText:
      break;
    case kBoolean:
      return judge_boolean(value);
    case kInt:
      return unless(parse_java_int(value).has_value(), "a whole number up to 2147483647");
    case kIntFromOne:
      return unless(parse_java_int(value) >= 1, "a whole number from 1");
    case kIntFromTwo:
      return unless(parse_java_int(value) >= 2, "a whole number from 2");
    case kLong:
      return unless(parse_java_number<std::int64_t>(value).has_value(), "a whole number");
    case kFraction:
      return unless(is_double_between(value, 0, 1), "a number from 0 to 1");
    case kDoubleFromOne:
      return unless(is_double_between(value, 1, kInfinity), "a number from 1");
    case kDuration:
      return unless(is_number_with_unit(value, kDurationUnits),
                    "a whole number and a unit, such as 30s, 5min or 1h");
    case kMemorySize:
      return unless(is_number_with_unit(value, kMemoryUnits),
                    "a whole number and a unit, such as 64MB");
    case kChoice:
      return judge_choice(option.choices, value);
    case kChoiceList:
      return judge_choice_list(option.choices, value);
    case kServerIds:
      return unless(parse_server_ids(value).has_value(),
                    "a whole number up to 2147483647, or a range such as 5400-5404");
    case kZoneId:
      return judge_zone(may_be_zone_id(value), value);
    case kLocalTimeZone:
      return judge_zone(may_be_local_time_zone(value), value);
    case kTablePairs:
    case kPatternPairs:
    case kBucketKeys:
    case kBucketCounts:
      return judge_pairs(option.syntax, value);
    case kSlotName:
      return judge_slot_name(value);
    case kIndexSeparator:
      return unless(ascii_lower(value) == value &&
                        value.find_first_of("\\/*?\"<>| ,#") == std::string_view::npos,
                    R"(lower-case text without a space or any of \ / * ? " < > | , #)");
  }
  return std::nullopt;
}

}  // namespace route_router::connectors
