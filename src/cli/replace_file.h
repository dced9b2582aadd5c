// Writes a file whole or not at all.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace route_router::cli {

// Writes beside the file and renames. An existing file keeps its mode, its ACL and its other
// extended attributes, and a symbolic link its target. A device or a pipe is simply written to.
// Throws Error, also if the file no longer holds `expected`.
void replace_file(const std::string& path, std::string_view content,
                  std::optional<std::string_view> expected = std::nullopt);

}  // namespace route_router::cli
