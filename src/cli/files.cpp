#include "cli/files.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <tuple>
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

// From errno.
Error not_written(const std::string& path) {
  return {ErrorKind::kInvalidValue,
          fmt::format("{}: could not be written: {}", path, ascii_lower(std::strerror(errno)))};
}

// Closes the file. False, with errno set, if anything fails.
bool write_and_close(int file, std::string_view content, bool syncs) {
  while (!content.empty()) {
    const ssize_t written = write(file, content.data(), content.size());
    if (written < 0) break;
    content.remove_prefix(written);
  }
  const bool is_whole = content.empty() && (!syncs || fsync(file) == 0);
  return close(file) == 0 && is_whole;
}

// False, with errno set, if the ACL cannot be kept: without it, the mode would give the file's
// group what the ACL gave to single users. Other attributes may need rights that the owner lacks.
bool copy_attributes(const std::string& from, int to) {
  constexpr const char* kAcl = "system.posix_acl_access";
  // The folder's default ACL may have given the new file one.
  fremovexattr(to, kAcl);
  std::string names(XATTR_LIST_MAX, '\0');
  std::string value(XATTR_SIZE_MAX, '\0');
  const ssize_t listed = listxattr(from.c_str(), names.data(), names.size());
  if (listed < 0) return errno == ENOTSUP;
  for (const char* name = names.data(); name < names.data() + listed;
       name += std::strlen(name) + 1) {
    const ssize_t size = getxattr(from.c_str(), name, value.data(), value.size());
    const bool is_copied = size >= 0 && fsetxattr(to, name, value.data(), size, 0) == 0;
    if (!is_copied && std::string_view(name).starts_with("system.")) return false;
  }
  return true;
}

bool holds(const std::string& path, std::string_view expected) {
  std::ifstream file(path, std::ios::binary);
  return file &&
         std::ranges::equal(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>(),
                            expected.begin(), expected.end());
}

// `old` is null for a new file.
bool replace_regular_file(const std::string& path, std::string_view content, const struct stat* old,
                          std::optional<std::string_view> expected) {
  std::error_code unresolved;
  const std::string target = std::filesystem::weakly_canonical(path, unresolved);
  errno = unresolved.value();
  std::string temporary = target + ".XXXXXX";
  const int file = unresolved ? -1 : mkstemp(temporary.data());
  if (file < 0) return false;
  const mode_t mask = umask(0);
  umask(mask);
  // Only root may give a file away, as it must in a container that has the user's checkout.
  if (old != nullptr && fchown(file, old->st_uid, old->st_gid) != 0)
    std::ignore = fchown(file, -1, old->st_gid);
  const bool has_attributes = old == nullptr || copy_attributes(target, file);
  const bool is_ready =
      write_and_close(file, content, true) && has_attributes &&
      chmod(temporary.c_str(), old != nullptr ? old->st_mode & 07777 : 0666 & ~mask) == 0;
  // As late as can be, since no lock binds an editor.
  const bool has_changed = is_ready && expected && !holds(target, *expected);
  if (is_ready && !has_changed && std::rename(temporary.c_str(), target.c_str()) == 0) return true;
  const int cause = errno;
  unlink(temporary.c_str());
  if (has_changed) {
    throw Error(ErrorKind::kInvalidValue,
                path + ": has changed since it was read, so it was not written",
                "Run the command again.");
  }
  errno = cause;
  return false;
}

}  // namespace

void read_file(const std::string& path, const std::function<void(std::istream&)>& read) {
  static bool input_was_read = false;
  std::ifstream file;
  if (path != "-") {
    if (file.open(path, std::ios::binary); !file) {
      const std::string cause =
          errno == ENOENT ? "no such file" : ascii_lower(std::strerror(errno));
      throw Error(ErrorKind::kInvalidValue, fmt::format("{}: {}", missing_name(path), cause));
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
  inventory::check_utf8(text, 1);
  return text;
}

void replace_file(const std::string& path, std::string_view content,
                  std::optional<std::string_view> expected) {
  struct stat old = {};
  bool written = false;
  if (stat(path.c_str(), &old) != 0) {
    written = replace_regular_file(path, content, nullptr, expected);
  } else if (S_ISREG(old.st_mode)) {
    written =
        access(path.c_str(), W_OK) == 0 && replace_regular_file(path, content, &old, expected);
  } else if (const int file = open(path.c_str(), O_WRONLY); file >= 0) {
    written = write_and_close(file, content, false);
  }
  if (!written) throw not_written(path);
}

void check_new_folder(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code unreadable;
  if (fs::exists(path, unreadable) &&
      !(fs::is_directory(path, unreadable) && fs::is_empty(path, unreadable))) {
    throw Error(ErrorKind::kInvalidValue, path + ": is not a new or empty folder",
                "A plan that has been begun needs its own undo.sql, so none is overwritten.");
  }
}

void write_folder(const std::string& path, std::span<const output::PlanFile> files) {
  std::vector<std::filesystem::path> made;
  for (const output::PlanFile& each : files) {
    const std::filesystem::path target = std::filesystem::path(path) / each.path;
    std::error_code shows_in_open;
    std::filesystem::create_directories(target.parent_path(), shows_in_open);
    const int file =
        open(target.c_str(), O_WRONLY | O_CREAT | O_EXCL, each.is_private ? 0600 : 0666);
    if (file >= 0) made.push_back(target);
    if (file >= 0 && write_and_close(file, each.content, false)) continue;
    const Error error = not_written(target);
    for (const std::filesystem::path& own : made) unlink(own.c_str());
    throw Error(error);
  }
}

}  // namespace route_router::cli
