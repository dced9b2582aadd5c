// What the author of one entry of a table list may have meant, where the entry matches nothing.
// These are guesses: the caller keeps one only if it matches a real table.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_pool.h"
#include "flink/routing/respell.h"
#include "flink/version.h"

namespace route_router::checks {

// A byte of a plain name, which stands for itself in a pattern.
bool is_name_byte(char c);

// `order_*` to `order_\.*`, and the sentence that explains it.
std::string without_globs(std::string_view typed);
inline constexpr const char* kGlobCause =
    R"("*" repeats the character before it; "\.*" is any text.)";

// How the entries of one list are read.
struct ListSyntax {
  Version version;
  routing::PartCount parts;
  char separator = ',';
  std::string database = {};  // the first of three parts, where it must be spelled out
};

// The entry with a habit from another syntax undone, or a part added; the likeliest first.
// `qualifier` is what stands before the table's own name in an earlier entry, or empty.
std::vector<routing::Respelling> guess_syntax(std::string_view entry, std::string_view qualifier,
                                              const ListSyntax& syntax);

// The words of real names, to find typing errors by.
class Vocabulary {
 public:
  // With `only_long_words`, a short word of a table's name is taken as meant: an exclusion of
  // `_bak` is no misspelling of `_bank`.
  explicit Vocabulary(bool only_long_words) : only_long_words_(only_long_words) {}

  void add(std::string_view id);
  // The entry with one of its words replaced by a known one that is one keystroke away. Gives
  // nothing once a fixed amount of work is spent.
  std::vector<routing::Respelling> guess_spelling(std::string_view entry);

 private:
  bool only_long_words_;
  TextPool words_;
  std::size_t comparisons_left_ = 20000000;
};

}  // namespace route_router::checks
