#include "audit/findings/registry.h"

#include <iterator>

#include "base/text.h"

namespace route_router {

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

}  // namespace route_router
