// What Calcite, as Flink CDC sets it up, refuses at a glance: no grammar is needed to tell.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/sqltext/tokenizer.h"
#include "flink/pipeline/transform_expression.h"

namespace route_router::pipeline {

// Whether Calcite takes the word for a name only in backticks. The list has those words of the
// grammar below, and those that columns are often named after.
bool is_reserved_word(std::string_view word);

// The last token is kEnd.
std::optional<SyntaxFault> find_sure_fault(std::span<const sqltext::Token> tokens);

}  // namespace route_router::pipeline
