#include "cli/replace_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <tuple>

#include "base/error.h"
#include "base/text.h"

namespace route_router::cli {
namespace {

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

bool replace_regular_file(const std::string& path, std::string_view content, mode_t mode,
                          uid_t owner = -1, gid_t group = -1) {
  std::error_code unresolved;
  const std::string target = std::filesystem::weakly_canonical(path, unresolved);
  errno = unresolved.value();
  std::string temporary = target + ".XXXXXX";
  const int file = unresolved ? -1 : mkstemp(temporary.data());
  if (file < 0) return false;
  // Only root may give a file away, as it must in a container that has the user's checkout.
  if (fchown(file, owner, group) != 0) std::ignore = fchown(file, -1, group);
  if (write_and_close(file, content, true) && chmod(temporary.c_str(), mode) == 0 &&
      std::rename(temporary.c_str(), target.c_str()) == 0) {
    return true;
  }
  const int cause = errno;
  unlink(temporary.c_str());
  errno = cause;
  return false;
}

}  // namespace

void replace_file(const std::string& path, std::string_view content) {
  struct stat old = {};
  bool written = false;
  if (stat(path.c_str(), &old) != 0) {
    const mode_t mask = umask(0);
    umask(mask);
    written = replace_regular_file(path, content, 0666 & ~mask);
  } else if (S_ISREG(old.st_mode)) {
    written = access(path.c_str(), W_OK) == 0 &&
              replace_regular_file(path, content, old.st_mode & 07777, old.st_uid, old.st_gid);
  } else if (const int file = open(path.c_str(), O_WRONLY); file >= 0) {
    written = write_and_close(file, content, false);
  }
  if (written) return;
  throw Error(ErrorKind::kInvalidValue,
              path + ": could not be written: " + ascii_lower(std::strerror(errno)));
}

}  // namespace route_router::cli
