// `${NAME}` in a pipeline file. Variables are filled in after parsing and only in the values that
// are kept, so their text is never read as YAML and those of other options are never looked at.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/value.h"
#include "base/yaml/credentials.h"
#include "base/yaml/tree.h"

namespace route_router::yaml {

// Replaces the braces of each `${NAME}` with Unicode noncharacters, so that it stays one plain
// scalar inside `{ }` and `[ ]`, as it would once a deployment platform had filled it in.
std::string mask_variables(std::string_view text);

// Copies masked text, and calls `replace(copy, name)` in place of each variable.
std::string replace_masked(std::string_view masked,
                           const std::function<void(std::string&, std::string_view)>& replace);

class Variables {
 public:
  // `values` must outlive this. Throws Error unless it is null or an object of scalars.
  Variables(const Value& values, const Node& pipeline);

  struct Filled {
    std::string text;
    std::optional<std::string> withheld;  // a credential's variable, which was left as typed
  };
  // Unmasks the text and fills in the variables that have a value. Throws Error once all the
  // results together pass kMaxDocumentBytes.
  Filled fill(std::string_view masked);

 private:
  void find_secrets(const Node& node);

  std::map<std::string_view, std::string_view> values_;
  std::set<std::string, std::less<>> secrets_;
  std::size_t bytes_ = 0;
};

}  // namespace route_router::yaml
