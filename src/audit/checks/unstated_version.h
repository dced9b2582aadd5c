// Rules that state no version are audited for the default one, which the user may not run. So they
// are also tried on the versions that most do run, and `version_unstated` says if that matters.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "audit/findings/finding.h"
#include "audit/findings/gravest.h"
#include "tables/inventory/routed_tables.h"
#include "tables/live/key_comparison.h"

namespace route_router::checks {

class UnstatedVersion {
 public:
  // The audit on the default version. `routed` is null without tables. All must outlive this.
  struct Audited {
    const pipeline::RuleSet& rules;
    std::optional<routing::Mode> asked_mode;
    const inventory::RoutedTables* routed;
    std::span<const live::KeyOutcome> keys;
    const std::set<Code>& ignored;
  };

  explicit UnstatedVersion(const Audited& audited) : audited_(audited) {}

  // Takes each finding that check_all gives on the default version.
  void note(const Finding& finding);
  void check(const Report& report) const;

 private:
  std::string difference_on(const Version& version) const;

  Audited audited_;
  Gravest gravest_;
};

}  // namespace route_router::checks
