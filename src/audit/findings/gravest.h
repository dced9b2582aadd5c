// The gravest severity that one audit gave to each subject, by which another audit's findings are
// old or new. A subject is some parts of a finding, of which only a hash is kept.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <unordered_map>

#include "audit/findings/registry.h"

namespace route_router {

class Gravest {
 public:
  template <typename... Parts>
  static std::uint64_t subject(const Parts&... parts) {
    std::uint64_t hash = 0;
    ((hash = hash * 1099511628211 + std::hash<Parts>()(parts)), ...);
    return hash;
  }

  void note(std::uint64_t subject, Severity severity) {
    Severity& gravest = by_subject_.try_emplace(subject, severity).first->second;
    gravest = std::min(gravest, severity);
  }

  // Whether the subject was noted as at least that grave.
  bool covers(std::uint64_t subject, Severity severity) const {
    const auto known = by_subject_.find(subject);
    return known != by_subject_.end() && known->second <= severity;
  }

 private:
  std::unordered_map<std::uint64_t, Severity> by_subject_;
};

}  // namespace route_router
