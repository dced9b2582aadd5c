// A line of the pipeline file, to show under a finding.
//
// A password can stand anywhere: under a misspelt key, in a comment, in a URL, or beside the value
// at fault in a one-line mapping. So the line is not copied and then cleaned. It is built from the
// parsed file, out of punctuation and the keys and values that are known to be harmless. Any other
// becomes ***, and comments are left out.
#pragma once

#include <optional>
#include <string>

#include "audit/findings/finding.h"
#include "output/locations.h"

namespace route_router::output {

// Ready for a terminal. A long line is cut to the part around `marked`.
struct Excerpt {
  std::string before;
  std::string marked;
  std::string after;
};

// Of the location's first line. `place` is the finding's, whose key its message names anyway.
// Nothing where the file does not have the pipeline line by line.
std::optional<Excerpt> excerpt_at(const Location& location, const Place& place);

}  // namespace route_router::output
