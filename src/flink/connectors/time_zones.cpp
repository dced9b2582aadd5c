#include "flink/connectors/time_zones.h"

#include <algorithm>

#include "base/keys.h"
#include "base/text.h"

namespace route_router::connectors {
namespace {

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
  if (slash == std::string_view::npos) return is_one_of(text, split(kZonesWithoutArea, ' '));
  const std::string_view place = text.substr(slash + 1);
  return is_one_of(text.substr(0, slash), split(kZoneAreas, ' ')) && text != kBeijing &&
         !place.empty() && place.front() >= 'A' && place.front() <= 'Z' &&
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
  if (!is_one_of(offset.prefix, split(" GMT UTC UT", ' ')) ||
      !is_one_of(offset.shape, split("9 99 9:99 9999 99:99 999999 99:99:99", ' '))) {
    return std::nullopt;
  }
  if (digits.size() % 2 == 1) digits.insert(0, "0");
  digits.resize(4, '0');
  if (std::stoi(digits) > kMostHours * 100 || digits[2] > '5') return std::nullopt;
  offset.with_gmt = std::string("GMT") + text[sign] + digits.insert(2, ":");
  return offset;
}

}  // namespace

bool may_be_zone_id(std::string_view text) {
  const std::optional<ZoneOffset> offset = read_zone_offset(text);
  return offset ? offset->shape != "9:99" : text == "Z" || text == "UT" || may_be_place(text);
}

bool may_be_local_time_zone(std::string_view text) {
  const std::optional<ZoneOffset> offset = read_zone_offset(text);
  if (offset) return offset->prefix == "GMT" && offset->shape != "9:99";
  return text == "systemDefault" || may_be_place(text);
}

std::optional<std::string> mend_time_zone(std::string_view text) {
  const std::string upper = ascii_upper(trim(text));
  if (const std::optional<ZoneOffset> offset = read_zone_offset(upper)) return offset->with_gmt;
  if (upper == "UTC" || upper == "Z" || upper == "UT" || upper == "GMT") return "UTC";
  if (upper == ascii_upper(kBeijing)) return "Asia/Shanghai";
  return std::nullopt;
}

}  // namespace route_router::connectors
