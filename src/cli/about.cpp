#include "cli/about.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/error.h"
#include "base/keys.h"
#include "base/nearest_name.h"
#include "base/text.h"
#include "output/code_pages.h"

namespace route_router::cli {
namespace {

// The code that `name` misspells, or else those that it is a part of.
std::vector<std::string> codes_like(std::string_view name) {
  std::vector<std::string_view> known;
  for (const Code code : Code::all()) known.push_back(code.name());
  if (const auto nearest = nearest_name(name, known)) return {std::string(*nearest)};
  std::vector<std::string> longer;
  for (const std::string_view code : known) {
    if (contains(loose_key(code), loose_key(name))) longer.emplace_back(code);
  }
  return longer;
}

}  // namespace

// The Makefile takes the number from route_router.control.
std::string release_line() { return "route-audit (route_router) " ROUTE_ROUTER_RELEASE "\n"; }

std::string describe(std::string_view name) {
  if (name.empty()) return output::list_of_codes();
  if (name == "all") return output::pages_of_all_codes();
  return std::string(code_named(name, "--describe").page());
}

Code code_named(std::string_view name, std::string_view option) {
  name = trim(name);
  if (const std::optional<Code> code = Code::find(name)) return *code;
  std::string message = std::string(option) + ": unknown code";
  std::string hint = "\"route-audit --describe\" lists the codes.";
  // Anything but a plain word may be a connection string, and is not repeated.
  if (std::ranges::all_of(name, is_key_char)) {
    message += " " + quote(name);
    const std::vector<std::string> alike = codes_like(name);
    if (!alike.empty()) hint = fmt::format("Did you mean {}? {}", join(alike, " or "), hint);
  }
  throw Error(ErrorKind::kInvalidValue, message, hint);
}

}  // namespace route_router::cli
