// A list of rules, compiled for one version: where it sends each table. The mode says whether a
// table takes every rule that matches it, or only the first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/meter.h"
#include "flink/routing/rule.h"
#include "flink/routing/table_pattern.h"
#include "flink/version.h"

namespace route_router::routing {

// Reads the `mode` argument; nothing for PIPELINE. Throws Error.
std::optional<Mode> parse_mode_argument(std::string_view text);

// The mode in force, given the argument and the pipeline's `route-mode`. Throws Error.
Mode effective_mode(std::optional<Mode> argument, const std::optional<std::string>& route_mode,
                    const Version& version);

constexpr std::string_view name_of(Mode mode) {
  return mode == Mode::kAllMatch ? "ALL_MATCH" : "FIRST_MATCH";
}

// An Error whose message starts with the rule's number and line.
struct RuleError : Error {
  RuleError(Error cause, std::size_t index, const RuleSpec& spec);

  std::size_t index;  // from 0
};

class Router {
 public:
  // A rule that the version refuses is listed in faults(), and matches nothing. `specs` must
  // outlive the router.
  Router(const std::vector<RuleSpec>& specs, const Version& version);
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;

  const Version& version() const { return version_; }
  const std::vector<RuleSpec>& specs() const { return specs_; }
  const std::vector<RuleError>& faults() const { return faults_; }
  // Null for a refused rule.
  const Rule* rule(std::size_t index) const { return rules_[index] ? &*rules_[index] : nullptr; }

  // Calls `deliver(index, sink)` for each rule that applies, in order, and returns their number.
  // A table with none keeps its id. `sink` lasts until `deliver` returns, which must not use this
  // router. Throws RuleError if routing this table fails.
  template <typename Deliver>
  std::size_t route(const TableId& id, Mode mode, const Deliver& deliver) const {
    std::size_t count = 0;
    std::uint32_t applied = UINT32_MAX;
    for (std::uint32_t number : index_.find(id)) {
      poll_interrupt();
      PatternIndex::Candidate candidate = index_.candidate(number);
      if (candidate.pattern == applied) continue;
      std::optional<std::string_view> sink = apply(candidate, id);
      if (!sink) continue;
      applied = candidate.pattern;
      deliver(std::size_t{applied}, *sink);
      ++count;
      if (mode == Mode::kFirstMatch) break;
    }
    return count;
  }

  // The sinks of route(), or else the printed id.
  std::vector<std::string> resolve(const TableId& id, Mode mode) const;

 private:
  std::vector<const TablePattern*> compile();
  std::optional<std::string_view> apply(PatternIndex::Candidate candidate, const TableId& id) const;

  const std::vector<RuleSpec>& specs_;
  Version version_;
  Footprint footprint_;
  std::vector<std::optional<Rule>> rules_;
  std::vector<RuleError> faults_;
  PatternIndex index_;
  mutable Scratch scratch_;
};

}  // namespace route_router::routing
