#include "cli/streams.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "output/visible.h"

namespace route_router::cli {
namespace {

bool reader_left = false;

void check_write(bool succeeded) {
  if (succeeded) return;
  reader_left = errno == EPIPE;
  if (reader_left) return;
  throw Error(ErrorKind::kInvalidValue,
              std::string("could not write the output: ") + std::strerror(errno));
}

}  // namespace

void print(std::string_view text) {
  if (!reader_left) check_write(std::fwrite(text.data(), 1, text.size(), stdout) == text.size());
}

// Some file systems report a failed write only when the file is closed.
void finish_output() {
  if (!reader_left) check_write(std::fclose(stdout) == 0);
}

void tell(std::string_view message) {
  std::string text = "route-audit: ";
  for (const std::string_view line : split(message, '\n')) {
    text.append(output::log_line(replace_all(line, "\t", "  "))).append("\n");
  }
  std::fputs(text.c_str(), stderr);
}

}  // namespace route_router::cli
