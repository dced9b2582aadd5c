// Tells from the start of a file which form its tables have.
#pragma once

#include <optional>
#include <string_view>

#include "base/sqltext/token.h"

namespace route_router::inventory {

// Throws Error for a compressed file or an archive, and says how to make text of it.
void refuse_archive(std::string_view head);

bool is_json(std::string_view head);
// A comment or a code fence, which may stand between definitions.
bool is_json_remark(std::string_view line);

// The dialect, if it is a SQL script. The first word or mark that only one dialect has decides;
// without any, it is MySQL.
std::optional<sqltext::Syntax> script_syntax(std::string_view head);

}  // namespace route_router::inventory
