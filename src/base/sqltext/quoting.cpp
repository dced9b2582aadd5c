#include "base/sqltext/quoting.h"

#include "base/text.h"

namespace route_router::sqltext {
namespace {

std::string enclose(std::string_view text, const std::string& mark) {
  return mark + replace_all(text, mark, mark + mark) + mark;
}

}  // namespace

std::string quote_name(std::string_view name, Syntax syntax) {
  return enclose(name, syntax == Syntax::kPostgres ? "\"" : "`");
}

std::string quote_literal(std::string_view text, Syntax syntax) {
  if (syntax == Syntax::kCalcite || !contains(text, "\\")) return enclose(text, "'");
  if (syntax == Syntax::kPostgres) return "E" + enclose(replace_all(text, "\\", "\\\\"), "'");
  std::string digits;
  for (const unsigned char byte : text) digits += fmt::format("{:02X}", byte);
  return fmt::format("_utf8mb4 X'{}'", digits);
}

}  // namespace route_router::sqltext
