#include "findings/registry.h"

#include <iterator>

namespace route_router {

std::vector<Code> Code::all() {
  std::vector<Code> codes;
  for (Code code; code.index_ < std::size(kRegistry); ++code.index_) codes.push_back(code);
  return codes;
}

std::optional<Code> Code::find(std::string_view name) {
  for (Code code : all()) {
    if (code.name() == name) return code;
  }
  return std::nullopt;
}

}  // namespace route_router
