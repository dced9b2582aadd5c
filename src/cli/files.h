// The files that the command reads. Each is read once, from its start, since it may be a pipe.
#pragma once

#include <functional>
#include <istream>
#include <string>

#include "base/limits.h"

namespace route_router::cli {

// Calls `read` on the file, or on standard input for "-". An Error gets the file's name in front.
void read_file(const std::string& path, const std::function<void(std::istream&)>& read);

// All of a file that must be UTF-8 text, and by default no larger than a pipeline may be.
std::string read_text(std::istream& file, std::size_t most_bytes = kMaxDocumentBytes);

}  // namespace route_router::cli
