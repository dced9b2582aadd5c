// Rows that get one key in their sink, and so overwrite each other, and the transforms that would
// keep them apart.
#pragma once

#include "audit/checks/all.h"
#include "tables/merge/key_cure.h"
#include "tables/merge/variants.h"

namespace route_router::checks {

using Variants = std::span<const merge::Variant>;

// `key_collision`, and `not_checked` for keys; also for a sink with one table. `outcome` is null
// unless real keys were read.
void check_key_collision(Variants variants, const live::KeyOutcome* outcome,
                         const SinkReport& report);

// Says which table, sink and route the finding is about.
void locate(Finding& finding, const merge::Contribution& table);

// A pipeline's one cure for colliding keys, as the hint, the details and the edits of a finding.
// None of them holds a transform's quoted text: the edits name the rule to copy or to add to.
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
