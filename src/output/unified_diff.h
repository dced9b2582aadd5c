// The changes to a pipeline file, for `patch -p1` or `git apply`.
#pragma once

#include <string>
#include <string_view>

namespace route_router::output {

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
