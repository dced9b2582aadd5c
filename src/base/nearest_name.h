// The known name that a misspelt one most likely stands for.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/keys.h"

namespace route_router {

// A name that people write for another, because some other tool has it.
struct OtherName {
  std::string_view written;
  std::string_view meant;
};

// The name that differs only in letter case and punctuation; else one that `others` gives for it;
// else the nearest within a slip or two of the fingers. Short names get one slip only, so that
// "kudu" is no "hudi".
std::optional<std::string_view> nearest_name(std::string_view written, Keys known,
                                             std::span<const OtherName> others = {});

}  // namespace route_router
