// Writes a file whole or not at all.
#pragma once

#include <string>
#include <string_view>

namespace route_router::cli {

// Writes beside the file and renames. An existing file keeps its mode, and a symbolic link its
// target. A device or a pipe is simply written to. Throws Error.
void replace_file(const std::string& path, std::string_view content);

}  // namespace route_router::cli
