// Matching with PCRE2. emit() writes a tree as a PCRE2 pattern, and a Program compiles and runs
// that. No text of the user's is copied: every character and class is spelled out, so PCRE2's own
// ideas of letter case, line ends and properties never apply.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/meter.h"
#include "regex/parser.h"

struct pcre2_real_code_8;

namespace route_router::regex {

// ASCII, and the other characters of this text.
CharSet alphabet_of(std::string_view text);

struct EmitOptions {
  // The characters that the text may hold. PCRE2 needs UTF mode unless they are all ASCII.
  CharSet alphabet;
  // The first match at or after the start, rather than a match of the whole text.
  bool search = false;
  bool metered = false;
  bool has_backref = false;
  // The branches of an alternation that are worth trying; all of them if unset.
  std::function<std::vector<const Node*>(const Node&)> branches;
};

// To be compiled with PCRE2_ANCHORED.
struct Emitted {
  std::string pattern;
  bool utf = false;
  // For each PCRE2 group from 1, the tree's group, or 0. Of several copies the last one set counts.
  std::vector<int> groups;

  bool operator==(const Emitted&) const = default;
};

// Throws Error if the pattern grows past what PCRE2 could compile.
Emitted emit(const Node& root, const EmitOptions& options);

// The text of the whole match and of each group; one that took no part has a null data().
using Captures = std::vector<std::string_view>;

class Program {
 public:
  enum class Result { kMatch, kNoMatch, kGaveUp };

  // Machine code costs about as much as this many interpreted matches.
  static constexpr int kRunsBeforeJit = 32;

  Program() = default;
  explicit Program(const Emitted& emitted);

  explicit operator bool() const { return code_ != nullptr; }

  // Gives up within milliseconds. `captures`, if given, has room for every group of the tree and
  // holds nothing yet. A program that has run often is compiled to machine code.
  Result try_quickly(std::string_view text, std::size_t from, Captures* captures);

  // For a program that is soon replaced: starts its count of runs again.
  void stay_interpreted() { runs_ = 0; }

  // For a metered pattern: gives up only after a large budget of steps, and can be cancelled.
  Result try_hard(std::string_view text, std::size_t from, Captures* captures);

 private:
  struct Free {
    void operator()(pcre2_real_code_8* code) const;
  };

  Result finish(int status, const std::size_t* offsets, std::string_view text,
                Captures* captures) const;

  std::unique_ptr<pcre2_real_code_8, Free> code_;
  std::vector<int> groups_;  // as in Emitted
  std::uint32_t pattern_bytes_ = 0;
  std::uint16_t runs_ = 0;
  bool jitted_ = false;
  Footprint footprint_;
};

}  // namespace route_router::regex
