#include "base/sqltext/input.h"

#include <algorithm>
#include <climits>

#include "base/error.h"
#include "base/interrupt.h"

namespace route_router::sqltext {

// A line ends at LF, at CR LF, or at a lone CR.
void Input::skip(std::size_t count) {
  poll_interrupt();
  count = std::min(count, window_.size());
  for (const char *at = window_.data(), *end = at + count; at != end; ++at) {
    if ((*at == '\r' || (*at == '\n' && !after_return_)) && line_ < INT_MAX) ++line_;
    after_return_ = *at == '\r';
  }
  window_.remove_prefix(count);
  offset_ += count;
}

std::string Input::take_line(std::size_t most) {
  std::string line;
  while (!at_end()) {
    std::size_t size = 0;
    const char* bytes = window_.data();
    const std::size_t available = window_.size();
    while (size < available && bytes[size] != '\n' && bytes[size] != '\r') ++size;
    line.append(bytes, std::min(size, most - line.size()));
    skip(size);
    if (size < available) break;
  }
  skip(starts_with("\r\n") ? 2 : 1);
  return line;
}

void Input::refill(std::size_t size) {
  constexpr std::size_t kBlockBytes = std::size_t{64} << 10;
  buffer_.erase(0, buffer_.size() - window_.size());
  const std::size_t kept = buffer_.size();
  buffer_.resize(std::max(size, kBlockBytes));
  stream_->read(buffer_.data() + kept, static_cast<std::streamsize>(buffer_.size() - kept));
  if (stream_->bad()) throw Error(ErrorKind::kInvalidValue, "the file cannot be read");
  buffer_.resize(kept + static_cast<std::size_t>(stream_->gcount()));
  if (!stream_->good()) stream_ = nullptr;
  window_ = buffer_;
}

}  // namespace route_router::sqltext
