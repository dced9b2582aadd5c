#include "cli/files.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "tables/inventory/file_errors.h"

namespace route_router::cli {
namespace {

// An argument that names no file may be a connection string, or a password that a space cut off.
std::string missing_name(const std::string& path) {
  const bool like_file = path.find_first_of("./") != std::string::npos &&
                         path.find_first_of("@=:") == std::string::npos;
  return like_file ? path : "an argument that is not shown, as it may hold a password";
}

}  // namespace

void read_file(const std::string& path, const std::function<void(std::istream&)>& read) {
  static bool input_was_read = false;
  std::ifstream file;
  if (path != "-") {
    if (file.open(path, std::ios::binary); !file) {
      const std::string cause =
          errno == ENOENT ? "no such file" : ascii_lower(std::strerror(errno));
      throw Error(ErrorKind::kInvalidValue, missing_name(path) + ": " + cause);
    }
    if (std::filesystem::is_directory(path))
      throw Error(ErrorKind::kInvalidValue, path + ": is a directory");
  } else if (std::exchange(input_was_read, true)) {
    throw Error(ErrorKind::kInvalidValue, "only one file can be standard input");
  }
  std::istream& stream = path == "-" ? std::cin : file;
  try {
    read(stream);
    if (stream.bad()) throw Error(ErrorKind::kInvalidValue, "could not be read");
  } catch (Error& error) {
    error.message.insert(0, (path == "-" ? "standard input" : path) + ": ");
    throw;
  }
}

std::string read_text(std::istream& file, std::size_t most_bytes) {
  std::string text;
  for (char block[1 << 16]; file.read(block, sizeof block).gcount() > 0;) {
    if (text.append(block, file.gcount()).size() > most_bytes) {
      throw Error(ErrorKind::kLimit, fmt::format("is larger than {} MB", most_bytes >> 20));
    }
  }
  inventory::refuse_utf16(text);
  const std::string_view valid = std::string_view(text).substr(0, valid_utf8_prefix(text));
  if (valid.size() < text.size()) {
    throw Error(ErrorKind::kInvalidValue,
                fmt::format("line {} is not UTF-8 text", std::ranges::count(valid, '\n') + 1),
                "Save the file as UTF-8.");
  }
  return text;
}

}  // namespace route_router::cli
