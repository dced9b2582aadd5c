// Users' text as a name or a literal in SQL that we write.
#pragma once

#include <string>
#include <string_view>

#include "base/sqltext/tokenizer.h"

namespace route_router::sqltext {

// Always in quotes, so that no keyword needs to be known.
std::string quote_name(std::string_view name, Syntax syntax);

// Means the same whether or not the server takes backslashes for escapes (NO_BACKSLASH_ESCAPES,
// standard_conforming_strings). The connection's encoding must be UTF-8.
std::string quote_literal(std::string_view text, Syntax syntax);

}  // namespace route_router::sqltext
