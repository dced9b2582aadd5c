#include "output/visible.h"

#include <unicode/uchar.h>

#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::output {
namespace {

// A fixed list, so that a report does not depend on the version of Unicode.
constexpr bool is_hidden(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0xA0) || c == 0xAD || c == 0x61C ||
         (c >= 0x200B && c <= 0x200F) || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2060 && c <= 0x206F) || c == 0xFEFF;
}

}  // namespace

std::string visible(std::string_view text, std::string_view kept) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    poll_interrupt();
    const bool keep = kept.find(text[at]) != std::string_view::npos;
    const char32_t c = next_char(text, at);
    if (keep || !is_hidden(c)) {
      append_char(result, c);
      continue;
    }
    result += fmt::format("\\u{:04X}", static_cast<unsigned>(c));
  }
  return result;
}

std::string log_line(std::string_view text) {
  std::string line = replace_all(visible(text), "##[", "##\\u005B");
  for (std::size_t at = 0; at < line.size();) {
    if (line.compare(at, 2, "::") == 0) return line.replace(at, 1, "\\u003A");
    if (u_isUWhiteSpace(static_cast<UChar32>(next_char(line, at))) == 0) break;
  }
  return line;
}

std::size_t terminal_width(std::string_view text) {
  std::size_t width = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto c = static_cast<UChar32>(next_char(text, at));
    const int size = u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH);
    if (u_charType(c) == U_NON_SPACING_MARK) continue;
    width += size == U_EA_WIDE || size == U_EA_FULLWIDTH ? 2 : 1;
  }
  return width;
}

}  // namespace route_router::output
