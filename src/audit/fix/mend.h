// Makes the edits that findings suggest, in a pipeline's text. A pass takes the fixes that do not
// overlap; the text is then audited again, until nothing is left that may be fixed.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "audit/findings/registry.h"
#include "base/value.h"
#include "flink/version.h"
#include "tables/inventory/inventory.h"
#include "tables/live/key_comparison.h"

namespace route_router::fix {

// One way in which the file runs. A safe fix changes none of them.
struct Use {
  const Version* version;
  const inventory::Inventory* tables;     // null if safety must be proved
  bool is_audited = true;                 // false if it only decides what is safe
  live::Connection* keys_from = nullptr;  // set if real key values are to be compared
};

struct Request {
  Value variables = {};
  std::vector<Use> uses = {};
  std::set<Code> ignored = {};
  bool allows_unsafe = false;
  live::KeyOptions key_options = {};
};

struct Mended {
  std::string text;
  std::size_t fixes = 0;
  std::size_t unsafe_left = 0;
};

// Mending the result again changes nothing. Throws Error if `text` is no pipeline.
Mended mend(std::string text, const Request& request);

}  // namespace route_router::fix
