// Finds, for each rule, the most general replacement that does on the inventory what the rule did:
// the rule as typed, a translation, a translation with exceptions, or a list of its tables.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "audit/migration/change.h"
#include "audit/migration/listing.h"
#include "audit/migration/trial.h"

namespace route_router::migration {

// Nothing for a rule that stays as typed.
using Replacement = std::optional<std::vector<routing::RuleSpec>>;

struct Search {
  // One for each rule, and one more for the goals that want a rule past the last. With `sparing`, a
  // rule stays as typed if the only tables that it treats differently do not move.
  std::vector<Replacement> run(bool sparing) const;

  const inventory::RoutedTables& like;
  const Version& version;
  routing::Mode mode;
  std::span<const Goal> goals;
  const Lister& lister;
};

}  // namespace route_router::migration
