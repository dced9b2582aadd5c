#include "base/yaml/spelling.h"

#include <cstdio>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/yaml/scalar.h"
#include "base/yaml/tree.h"
#include "base/yaml/variables.h"

namespace route_router::yaml {
namespace {

// Whether the character may stand for itself on one line. Those outside the Basic Multilingual
// Plane may not, because SnakeYAML 1.x can split a surrogate pair at the end of its buffer.
bool is_printable(char32_t c) {
  return (c >= ' ' && c <= '~') || (c > 0xA0 && c < 0xFDD0 && c != 0x2028 && c != 0x2029) ||
         (c > 0xFEFF && c <= 0xFFFD);
}

bool is_printable(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    poll_interrupt();
    if (!is_printable(next_char(text, at))) return false;
  }
  return true;
}

bool can_be_plain(std::string_view text) {
  constexpr std::string_view kIndicators = "-?:,[]{}#&*!|>'\"%@`= ";
  return !is_typed_scalar(text) && kIndicators.find(text.front()) == std::string_view::npos &&
         text != "<<" && !text.ends_with(' ') && !text.ends_with(':') && !contains(text, ": ") &&
         !contains(text, " #") && !find_lookalike(text, 0);
}

std::string double_quoted(std::string_view text) {
  std::string result = "\"";
  for (std::size_t at = 0; at < text.size();) {
    poll_interrupt();
    const char32_t c = next_char(text, at);
    if (c == '"' || c == '\\') result += '\\';
    if (c == '\n') {
      result += "\\n";
    } else if (is_printable(c)) {
      append_char(result, c);
    } else {
      char escape[sizeof "\\U0010FFFF"];
      std::snprintf(escape, sizeof escape, c > 0xFFFF ? "\\U%08X" : "\\u%04X",
                    static_cast<unsigned>(c));
      result += escape;
    }
  }
  return result + '"';
}

}  // namespace

std::string spell(std::string_view text, Quoting least, bool in_brackets) {
  if (least == Quoting::kDouble || !is_printable(text)) return double_quoted(text);
  const bool ends_early =
      in_brackets && mask_variables(text).find_first_of(",[]{}?:") != std::string::npos;
  if (least == Quoting::kNone && can_be_plain(text) && !ends_early) return std::string(text);
  return std::string("'").append(replace_all(text, "'", "''")).append("'");
}

}  // namespace route_router::yaml
