// The findings in a Markdown report, folded so that any number of them fit a page or two.
#pragma once

#include <string>

#include "audit/result.h"
#include "output/markdown_blocks.h"

namespace route_router::output {

// A line each for the errors, the warnings and what was ignored, with their counts by code.
Pieces findings_summary(const audit::Result& result);

// A subsection for each code and severity.
std::string findings_sections(const audit::Result& result);

}  // namespace route_router::output
