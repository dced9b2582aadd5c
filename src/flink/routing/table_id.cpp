#include "flink/routing/table_id.h"

#include <algorithm>
#include <string>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/words.h"

namespace route_router::routing {
namespace {

struct Survey {
  std::size_t dots = 0;
  bool ascii = true;
};

Survey survey(std::string_view text) {
  std::size_t size = text.size();
  if (size < sizeof(Word))
    return {static_cast<std::size_t>(std::count(text.begin(), text.end(), '.')), is_ascii(text)};
  std::size_t dots = 0;
  Word bits = 0;
  auto take = [&](Word word) {
    bits |= word;
    dots += ((bytes_equal(word, '.') >> 7) * each_byte(1)) >> 56;
  };
  for (std::size_t at = 0; at + sizeof(Word) <= size; at += sizeof(Word))
    take(load_word(text.data() + at));
  take(load_word(text.end() - sizeof(Word)) & ~first_bytes(sizeof(Word) - size % sizeof(Word)));
  return {dots, (bits & each_byte(0x80)) == 0};
}

[[noreturn, gnu::noinline]] void throw_invalid(std::string_view text, const char* what,
                                               std::size_t parts) {
  throw Error(ErrorKind::kInvalidValue, fmt::format("invalid {} {}", what, quote(text)), {},
              fmt::format("An id has one to three parts between dots, and this has {}.",
                          parts == 0 ? "none" : std::to_string(parts)));
}

}  // namespace

TableId::TableId(std::string_view text, const char* what) : subject_(text, true) {
  if (text.size() > kMaxTableIdBytes) throw_id_too_long(what);
  std::string_view& printed = subject_.text;
  while (printed.ends_with('.')) printed.remove_suffix(1);
  auto [dots, ascii] = survey(printed);
  if (dots > 2 || (printed.empty() && !text.empty())) {
    throw_invalid(text, what, printed.empty() ? 0 : dots + 1);
  }
  for (; printed.starts_with('.'); --dots) printed.remove_prefix(1);
  subject_.ascii = ascii;
  part_count_ = dots + 1;
}

regex::Subject TableId::part_from_right(std::size_t index) const {
  std::string_view rest = printed();
  for (; index > 0; --index) rest = rest.substr(0, rest.rfind('.'));
  return {rest.substr(rest.rfind('.') + 1), subject_.ascii};
}

void throw_id_too_long(const char* what) {
  throw Error(ErrorKind::kLimit, fmt::format("{} is longer than {} bytes", what, kMaxTableIdBytes));
}

}  // namespace route_router::routing
