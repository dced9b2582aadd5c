// Most rules are a plain chain of literals and repeated classes, such as `db_\d+\.(.*)`. Those are
// matched here without PCRE2: a thousand of them share one loop and take a few cache lines each,
// where a thousand pieces of machine code would crowd each other out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/meter.h"
#include "base/words.h"
#include "regex/parser.h"
#include "regex/program.h"
#include "regex/short_list.h"

namespace route_router::regex {

class Chain {
 public:
  Chain() = default;
  // If the tree is no chain, takes() is false of every text.
  explicit Chain(const Tree& tree);

  // Whether match() can decide such a text. Classes are known only for ASCII.
  bool takes(bool ascii_text) const {
    return !steps_.items().empty() && (ascii_text || only_literals_);
  }

  // As Program::try_quickly.
  Program::Result match(std::string_view text, bool search, std::size_t from,
                        Captures* captures) const;

 private:
  static constexpr std::size_t kMaxSteps = 64;
  static constexpr int kMaxGroups = 7;

  struct Step {
    // A literal has up to eight bytes, and 0x20 where letter case is free. A class has its bitmap.
    Word low = 0;
    Word high = 0;
    std::uint16_t min = 0;
    std::uint16_t max = 0;
    bool literal = false;
    bool gives_back = false;  // taking fewer characters could help
    bool takes_printable = false;
    std::uint8_t leaves = 0;  // what it would have to give back anyway, for the later steps

    bool has(unsigned char c) const { return ((c < 64 ? low : high) >> (c & 63) & 1) != 0; }
    bool starts(const char* text) const {
      return ((load_word(text) | high) & first_bytes(min)) == low;
    }
  };

  bool add(const Node& node, std::vector<Step>& steps);
  static void add_literal(const Node& node, std::vector<Step>& steps);
  Step class_step(const CharSet& set, int min, int max, bool gives_back);
  static void settle_choices(std::vector<Step>& steps);
  Program::Result run(const char* text, std::size_t size, bool whole, std::size_t* starts,
                      int& retries) const;

  ShortList<Step, 8> steps_;
  std::uint8_t groups_[kMaxGroups][2] = {};  // from group 1: the steps where it starts and ends
  std::uint8_t group_count_ = 0;
  bool only_literals_ = true;
  Footprint footprint_;
};

}  // namespace route_router::regex
