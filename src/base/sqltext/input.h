// The bytes of a stream or a string, read through a window. A dump of any size takes only the
// window's memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <istream>
#include <string>
#include <string_view>

namespace route_router::sqltext {

class Input {
 public:
  // Both are borrowed.
  explicit Input(std::istream& stream) : stream_(&stream) {}
  explicit Input(std::string_view text) : window_(text) {}
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  // What comes next: at least `size` bytes, unless the input ends first. The view lasts until the
  // next look ahead. Throws Error if the stream cannot be read.
  std::string_view ahead(std::size_t size = 1) {
    if (window_.size() < size && stream_ != nullptr) refill(size);
    return window_;
  }

  bool at_end() { return ahead().empty(); }
  bool starts_with(std::string_view text) { return ahead(text.size()).starts_with(text); }

  // NUL past the end.
  char peek(std::size_t distance = 0) {
    return ahead(distance + 1).size() > distance ? window_[distance] : '\0';
  }

  // Moves past bytes that have been looked at.
  void skip(std::size_t count);

  // Moves past the next line end, and gives the line without it, cut after `most` bytes.
  std::string take_line(std::size_t most);

  int line() const { return line_; }
  std::uint64_t offset() const { return offset_; }

 private:
  void refill(std::size_t size);

  std::istream* stream_ = nullptr;  // null once it has ended
  std::string buffer_;
  std::string_view window_;
  std::uint64_t offset_ = 0;
  int line_ = 1;
  bool after_return_ = false;  // the last byte was a carriage return
};

}  // namespace route_router::sqltext
