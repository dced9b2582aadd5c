// Numbers and verdicts in words, the same in every format that people read.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "audit/result.h"

namespace route_router::output {

// "a, b, c and 4 more".
std::string first_few(std::vector<std::string> items);

struct VerdictText {
  std::string headline;  // "Clean: no errors and no warnings."
  std::string rest;      // what the headline leaves out, and last the version
};

VerdictText verdict_text(const audit::Result& result);

// Lines that name the entries of the baseline that no longer occur. None if all do.
std::vector<std::string> gone_notes(const audit::Result& result);

}  // namespace route_router::output
