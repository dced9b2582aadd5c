#include "audit/findings/registry.h"

#include <iterator>

#include "base/text.h"

namespace route_router {
namespace {

// In the registry's order, and last the index.
constexpr std::string_view kPages[] = {
#include "finding_pages.inc"
};
static_assert(std::size(kPages) == std::size(kRegistry) + 1, "a page does not begin as it must");

}  // namespace

std::vector<Code> Code::all() {
  std::vector<Code> codes;
  for (Code code; code.index_ < std::size(kRegistry); ++code.index_) codes.push_back(code);
  return codes;
}

std::optional<Code> Code::find(std::string_view name) {
  for (Code code : all()) {
    if (equal_ignoring_case(code.name(), trim(name))) return code;
  }
  return std::nullopt;
}

std::string Code::severities() const {
  std::vector<std::string> names;
  for (const std::optional<Severity> severity : registered().severities) {
    if (severity) names.emplace_back(name_of(*severity));
  }
  return join(names, " or ");
}

std::string_view Code::page() const { return kPages[index_]; }

std::string_view Code::summary() const {
  const std::string_view line = split(page(), '\n').at(2);
  return trim(line.substr(line.find(".**") + 3));
}

std::string_view Code::help() const { return split(page(), '\n').at(3); }

std::string_view index_of_codes() { return kPages[std::size(kRegistry)]; }

}  // namespace route_router
