// A pipeline's one cure for colliding keys, as the hint, the details and the edits of a finding.
// None of them holds a transform's quoted text: the edits name the rule to copy or to add to.
#pragma once

#include <string>
#include <vector>

#include "audit/findings/finding.h"
#include "tables/merge/key_cure.h"

namespace route_router::checks {

class CureAdvice {
 public:
  CureAdvice(const merge::KeyCure& cure, const merge::TransformedTables& job);

  // A cure too long to repeat goes only to the first finding, and the others say so.
  void add_to(Finding& finding);

 private:
  std::string hint_;
  Value details_ = Value::object();
  std::vector<Edit> edits_;
  bool is_long_ = false;
  bool was_given_ = false;
};

}  // namespace route_router::checks
