// The limits on a file of tables, and the errors that the readers of all its formats share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/error.h"

namespace route_router::inventory {

inline constexpr std::size_t kMaxListBytes = std::size_t{240} << 20;
// A statement about a table, a definition, or a row of an export. A dump's rows have no limit.
inline constexpr std::size_t kMaxEntryBytes = std::size_t{4} << 20;

// Never quotes the bytes, which may be of a password.
Error not_utf8(int line);
// Throws Error if the start of a file has the byte order mark of UTF-16.
void refuse_utf16(std::string_view head);
// Throws not_utf8 unless the text, which starts on that line, is UTF-8 without a NUL.
void check_utf8(std::string_view text, int line);

// "line N: `problem`, so the file is cut short or damaged".
Error cut_short(int line, const std::string& problem);

// `entry` is "statement", "definition" or "row".
Error entry_too_large(std::string_view entry, int line);

}  // namespace route_router::inventory
