// The files that the command reads and writes. Each is read once, from its start, since it may be a
// pipe, and is written whole or not at all.
#pragma once

#include <functional>
#include <istream>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "output/plan_files.h"

namespace route_router::cli {

// Calls `read` on the file, or on standard input for "-". An Error gets the file's name in front.
void read_file(const std::string& path, const std::function<void(std::istream&)>& read);

// All of a file that must be UTF-8 text, and by default no larger than a pipeline may be.
std::string read_text(std::istream& file, std::size_t most_bytes = kMaxDocumentBytes);

// Writes beside the file and renames. An existing file keeps its mode, its ACL and its other
// extended attributes, and a symbolic link its target. A device or a pipe is simply written to.
// Throws Error, also if the file no longer holds `expected`.
void replace_file(const std::string& path, std::string_view content,
                  std::optional<std::string_view> expected = std::nullopt);

// Throws Error if something other than an empty folder is there.
void check_new_folder(const std::string& path);
// Makes the folder if need be, and overwrites nothing. On an Error, none of the files is left.
void write_folder(const std::string& path, std::span<const output::PlanFile> files);

}  // namespace route_router::cli
