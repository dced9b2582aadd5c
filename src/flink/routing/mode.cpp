#include "flink/routing/mode.h"

#include "base/error.h"
#include "base/text.h"

namespace route_router::routing {
namespace {

using enum Mode;

std::optional<Mode> named_mode(std::string_view text) {
  for (Mode mode : {kAllMatch, kFirstMatch}) {
    if (equal_ignoring_case(text, name_of(mode))) return mode;
  }
  return std::nullopt;
}

}  // namespace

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
