// The explanations of the finding codes, laid out for reading.
#pragma once

#include <string>

#include "audit/findings/registry.h"

namespace route_router::output {

// Plain text: each code with its summary, by family.
std::string list_of_codes();

// Markdown: one code's entry, after its family's introduction.
std::string page_of_code(Code code);

// Markdown: docs/findings.md.
std::string page_of_all_codes();

}  // namespace route_router::output
