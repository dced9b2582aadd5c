// Lines of the pipeline file that are safe to show: under a finding, or in a diff.
//
// A password can stand anywhere: under a misspelt key, in a comment, in a URL, or beside the value
// at fault in a one-line mapping. So a line is not searched for secrets. It shows only the values
// that are known to be harmless, and any other becomes ***.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "audit/findings/finding.h"
#include "output/remarks.h"

namespace route_router::output {

// A line to show under a finding, ready for a terminal. It is built from the parsed file, and has
// no comments. A long line is cut to the part around `marked`.
struct Excerpt {
  std::string before;
  std::string marked;
  std::string after;
};

// Of the location's first line. `place` is the finding's, whose key its message names anyway.
// Nothing where the file does not have the pipeline line by line.
std::optional<Excerpt> excerpt_at(const Location& location, const Place& place);

// The changes to a pipeline file, for `patch -p1` or `git apply`.
struct UnifiedDiff {
  std::string text;  // empty if nothing changes
  // A changed line could hold a credential. That part is hidden, so the diff cannot be applied.
  bool is_masked = false;
  // A change has no line of context below it, which git takes for the end of the file.
  bool lacks_context = false;
};

// The context around a change ends before any line that could hold a credential.
UnifiedDiff unified_diff(std::string_view path, std::string_view before, std::string_view after);

}  // namespace route_router::output
