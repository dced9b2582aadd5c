// Tells where in the user's file a node is written. The parser reads a tidied text: it has no BOM,
// no CR and no indent of a paste, its variables are masked, and it may be one entry of a ConfigMap.
// None of that adds a line or changes how many characters a line ends in, so each line of that text
// is the end of one line of the file, and the two can be walked side by side.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/yaml/tree.h"

namespace route_router::yaml {

class SpanFinder {
 public:
  // The first line of `text` comes from the line of `file` that starts at byte `start`.
  SpanFinder(std::string_view text, std::string_view file, std::size_t start = 0);

  // Turns the spans that parse() gave into bytes of the file. Takes the documents in their order.
  // False if the text turns out not to be written in the file line by line.
  bool convert(Node& node);

 private:
  std::uint32_t byte_of(std::size_t character);
  void enter_line();

  std::string_view text_;
  std::string_view file_;
  std::size_t character_ = 0;  // how many the text has before `in_text_`
  std::size_t in_text_ = 0;
  std::size_t in_file_;
  bool in_step_ = true;
};

// Gives the node and all below it the span of the value that holds them.
void share_span(Node& node, Span enclosing);

// The first LF or CR from `at` on, or the end of the file; and where the line after it starts.
std::size_t end_of_line(std::string_view file, std::size_t at);
std::size_t start_of_next_line(std::string_view file, std::size_t at);

}  // namespace route_router::yaml
