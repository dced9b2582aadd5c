// The explanations of the finding codes, laid out for reading.
#pragma once

#include <string>

#include "audit/findings/registry.h"

namespace route_router::output {

// Plain text: each code with its summary, by family.
std::string list_of_codes();

// Markdown: the index, and then each page.
std::string pages_of_all_codes();

}  // namespace route_router::output
