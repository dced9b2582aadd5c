// The limits on a file of tables, and the errors that all its forms share.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "flink/schema/definition.h"

namespace route_router::inventory {

inline constexpr std::size_t kMaxListBytes = std::size_t{240} << 20;
// A statement about a table, a definition, or a row of an export. A dump's rows have no limit.
inline constexpr std::size_t kMaxEntryBytes = std::size_t{4} << 20;
inline constexpr std::size_t kMaxDefinedTables = 1000000;
// The memory of the definitions, where equal shapes count once.
inline constexpr std::size_t kMaxDefinitionBytes = std::size_t{500} << 20;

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

std::size_t bytes_of(std::span<const schema::Column> columns);
// Throws Error past kMaxDefinedTables or kMaxDefinitionBytes.
void check_definition_limits(std::size_t tables, std::size_t bytes);

}  // namespace route_router::inventory
