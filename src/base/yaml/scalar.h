// Reading and writing YAML scalars as Flink CDC sees them: Jackson types a plain scalar by YAML
// 1.1's rules, and Flink turns the result back into text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/yaml/tree.h"
#include "base/yaml/variables.h"

namespace route_router::yaml {

// The value of `key`, which routing needs. Throws Error where Flink would read something else than
// its author can have meant, and where the value has swallowed another option.
std::string read_needed_value(std::string_view key, const Node& value, Variables& variables);

// A description changes no answer, so what cannot be read is left out and not refused. It is
// cut short where a credential may start.
std::optional<std::string> read_description(const Node& value, Variables& variables);

// The value of an option that routing does not need. Nothing if it is no text, if Java would
// respell it, or if it may hold a credential. Cut short at a stray line.
std::optional<std::string> read_option_value(const Node& value, Variables& variables);

// A transform's value as Jackson's asText() has it: a list or a mapping is empty, and no value is
// "null". Cut short where it has swallowed a credential's option. Never refuses.
std::string read_transform_value(const Node& value, bool is_sql, Variables& variables);

// Throws Error if the node is an alias. `what` names it in the message.
void refuse_alias(const std::string& what, const Node& node);

enum class Quoting : std::uint8_t { kNone, kSingle, kDouble };

// A scalar that Flink CDC reads back as `text`: on one line, with the least quoting from `least` on
// that will do. `in_brackets` is for the inside of { } and [ ].
std::string spell(std::string_view text, Quoting least = Quoting::kNone, bool in_brackets = false);

}  // namespace route_router::yaml
