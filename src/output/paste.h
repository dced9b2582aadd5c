// A hint may end in YAML to paste, on one line. Formats that have room show a block in its place.
#pragma once

#include <optional>
#include <string>

#include "audit/result.h"
#include "base/text.h"

namespace route_router::output {

struct Paste {
  std::string words;  // the hint up to the YAML
  std::string yaml;   // without the last line's end
};

inline std::optional<Paste> paste_of(const Advice& advice) {
  const Value* items = advice.details.find("yaml");
  const Value* words = advice.details.find("instruction");
  if (items == nullptr || words == nullptr) return std::nullopt;
  const bool is_new_block = advice.details.find("new_block") != nullptr;
  return Paste{words->text + ":", (is_new_block ? "transform:\n" : "") +
                                      items->text.substr(0, items->text.size() - 1)};
}

}  // namespace route_router::output
