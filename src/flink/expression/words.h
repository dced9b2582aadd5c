// The words that Calcite and Java keep for themselves.
#pragma once

#include <string>
#include <string_view>

namespace route_router::expression {

// Whether Calcite takes the word for a name only in backticks.
bool is_reserved_word(std::string_view word);

// Whether Java takes the name for that of a variable.
bool is_java_name(std::string_view name);

// The name as a projection must spell it.
std::string spell_column(std::string_view name);

}  // namespace route_router::expression
