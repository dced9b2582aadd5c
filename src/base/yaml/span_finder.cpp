#include "base/yaml/span_finder.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::yaml {

SpanFinder::SpanFinder(std::string_view text, std::string_view file, std::size_t start)
    : text_(text), file_(file), in_file_(start) {
  enter_line();
}

bool SpanFinder::convert(Node& node) {
  node.span.begin = byte_of(node.span.begin);
  for (Node& item : node.items) convert(item);
  if (node.span.end == Span::kWithLastItem) {
    node.span.end = node.items.empty() ? node.span.begin : node.items.back().span.end;
    return in_step_;
  }
  // The parser counts the blank lines after a `|` or `>` block as part of it.
  const std::uint32_t end = byte_of(node.span.end);
  const std::string_view written = file_.substr(node.span.begin, end - node.span.begin);
  node.span.end = node.span.begin + (written.find_last_not_of(" \r\n") + 1);
  return in_step_;
}

std::uint32_t SpanFinder::byte_of(std::size_t character) {
  for (; in_step_ && character_ < character && in_text_ < text_.size(); ++character_) {
    if (text_[in_text_] == '\n') {
      ++in_text_;
      in_file_ = start_of_next_line(file_, in_file_);
      enter_line();
    } else {
      const char32_t parsed = next_char(text_, in_text_);
      const char32_t written = next_char(file_, in_file_);
      in_step_ = parsed == written || written == '{' || written == '}';  // masked
    }
  }
  return static_cast<std::uint32_t>(in_file_);
}

// Skips the characters that the file's line has before the text's line starts.
void SpanFinder::enter_line() {
  poll_interrupt();
  const auto rest_of_line = [](std::string_view all, std::size_t at) {
    return count_chars(all.substr(at, end_of_line(all, at) - at));
  };
  const std::size_t parsed = rest_of_line(text_, in_text_);
  std::size_t written = rest_of_line(file_, in_file_);
  if (written < parsed) in_step_ = false;
  for (; parsed > 0 && written > parsed; --written) next_char(file_, in_file_);
}

void share_span(Node& node, Span enclosing) {
  poll_interrupt();
  node.span = enclosing;
  node.has_own_span = false;
  for (Node& item : node.items) share_span(item, enclosing);
}

std::size_t end_of_line(std::string_view file, std::size_t at) {
  const auto is_break = [](char c) { return c == '\n' || c == '\r'; };
  return std::find_if(file.begin() + at, file.end(), is_break) - file.begin();
}

std::size_t start_of_next_line(std::string_view file, std::size_t at) {
  const std::size_t end = end_of_line(file, at);
  return file.substr(end).starts_with("\r\n") ? end + 2 : std::min(end + 1, file.size());
}

}  // namespace route_router::yaml
