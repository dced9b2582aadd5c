// Puts rewritten rules (audit/migration/rewrite.h) into the pipeline's text. A rule that changes
// gets its new values in place, and the rules that are added for it stand after it.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/value.h"

namespace route_router::fix {

// `rewrite` takes the pipeline as a value and gives the new one. The result has been read back and
// found equal to that. Throws Error if the file cannot be edited so.
std::string with_rewritten_rules(std::string_view text, const Value& variables,
                                 const std::function<Value(const Value&)>& rewrite);

}  // namespace route_router::fix
