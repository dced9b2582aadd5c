#include "flink/version.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace route_router::routing {
namespace {

using enum BinlogTables;
using enum Dialect;
using enum Expansion;
using enum Mode;
using enum Release;

// A release with a row of its own stands before its series.
// clang-format off
constexpr Version kVersions[] = {
  //       release dialect   collapse  any case  mode          symbol  $1           sink first  keys    exclude database binlog
  {"3.0",   k3_0_0, kParts,   true,    true,     kFirstMatch,  false,  kPlainText,  true,       false, {false, false,   kNoOption}},
  {"3.1.0", k3_1_0, kParts,   true,    true,     kFirstMatch,  false,  kPlainText,  true,       false, {true,  false,   kNoOption}},
  {"3.1",   k3_1_1, kParts,   false,   true,     kFirstMatch,  false,  kPlainText,  true,       false, {true,  false,   kNoOption}},
  {"3.2.0", k3_2_0, kParts,   false,   true,     kAllMatch,    true,   kPlainText,  false,      false, {true,  false,   kNoOption}},
  {"3.2",   k3_2_1, kParts,   false,   true,     kAllMatch,    true,   kPlainText,  false,      false, {true,  false,   kNoOption}},
  {"3.3",   k3_3_0, kParts,   false,   true,     kAllMatch,    true,   kPlainText,  false,      false, {true,  false,   kOneRegex}},
  {"3.4",   k3_4_0, kParts,   false,   true,     kAllMatch,    true,   kPlainText,  false,      false, {true,  false,   kList}},
  {"3.5",   k3_5_0, kParts,   false,   true,     kAllMatch,    true,   kPlainText,  false,      false, {true,  false,   kTrimmedList}},
  {"3.6",   k3_6_0, kWholeId, false,   false,    std::nullopt, true,   kReplaceAll, false,      true,  {true,  true,    kTrimmedList}},
  {"3.7",   k3_7_0, kWholeId, false,   true,     std::nullopt, true,   kFullMatch,  false,      true,  {true,  true,    kTrimmedList}},
};
// clang-format on

// The name without its patch number, if it has a proper one.
std::string_view series_of(std::string_view name) {
  std::size_t dot = name.rfind('.');
  if (dot == name.find('.')) return name;
  std::string_view patch = name.substr(dot + 1);
  bool proper = (patch.size() == 1 || (patch.size() == 2 && patch.front() != '0')) &&
                std::all_of(patch.begin(), patch.end(), is_digit);
  return proper ? name.substr(0, dot) : name;
}

std::optional<Mode> named_mode(std::string_view text) {
  for (Mode mode : {kAllMatch, kFirstMatch}) {
    if (equal_ignoring_case(text, name_of(mode))) return mode;
  }
  return std::nullopt;
}

}  // namespace

const Version& find_version(std::string_view name) {
  std::string_view series = series_of(name);
  for (const Version& version : kVersions) {
    if (version.name == name || (version.name == series && series_of(series) == series)) {
      return version;
    }
  }
  throw Error(ErrorKind::kInvalidValue, "unknown Flink CDC version " + quote(name),
              named_mode(name) ? "The mode comes before the version."
                               : "Use 3.0 to 3.7, with or without a patch number.");
}

const Version* parse_version_argument(std::string_view text) {
  return equal_ignoring_case(text, kAsInPipeline) ? nullptr : &find_version(text);
}

std::optional<Mode> parse_mode_argument(std::string_view text) {
  std::optional<Mode> mode = named_mode(text);
  if (mode || equal_ignoring_case(text, kAsInPipeline)) return mode;
  throw Error(ErrorKind::kInvalidValue, "unknown mode " + quote(text),
              text.starts_with("3.") ? "The mode comes before the version; write version => '...'."
                                     : "Use ALL_MATCH, FIRST_MATCH or PIPELINE.");
}

Mode effective_mode(std::optional<Mode> argument, const std::optional<std::string>& route_mode,
                    const Version& version) {
  if (version.fixed_mode) return *version.fixed_mode;
  if (argument || !route_mode) return argument.value_or(kAllMatch);
  if (std::optional<Mode> mode = named_mode(*route_mode)) return *mode;
  throw Error(ErrorKind::kInvalidValue, "unknown route-mode " + quote(*route_mode),
              "Use ALL_MATCH or FIRST_MATCH.");
}

}  // namespace route_router::routing
