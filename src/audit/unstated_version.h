// Rules that state no version are audited for the default one, which the user may not run. So they
// are also tried on the versions that most do run, and `version_unstated` says if that matters.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "audit/findings/finding.h"
#include "audit/result.h"

namespace route_router::audit {

class UnstatedVersion {
 public:
  static bool applies_to(const Job& job);

  // Takes each finding that checks::check_all gives on the default version.
  void note(const Finding& finding);
  void check(const JobResult& own, const Options& options, const Report& report) const;

 private:
  bool is_new(const Finding& finding) const;
  std::string difference_on(const Version& version, const JobResult& own,
                            const Options& options) const;

  std::unordered_map<std::uint64_t, Severity> gravest_;  // by a hash of what a finding is about
};

}  // namespace route_router::audit
