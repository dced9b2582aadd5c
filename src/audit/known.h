// Baselines in an audit: which findings are known already, and so neither listed nor failed on.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "audit/result.h"
#include "findings/baseline.h"
#include "findings/identity.h"

namespace route_router::audit {

// Takes out of the result what Options::baseline or, with Options::new_only, the old side has. What
// has become worse stays, and so does an error that cannot be ignored.
void leave_out_known(Result& result);

// Of the listed findings and the moves. An error that no baseline can hide is not in it.
Baseline baseline_of(const Result& result);

// Gives the identities of a result's findings and moves, each asked for once and in order. They are
// the same whether or not a baseline has left others out.
class ListedIdentities {
 public:
  explicit ListedIdentities(const Result& result) : result_(result) {}

  std::string next(const ListedFinding& finding);
  // For findings that no baseline has been applied to yet.
  std::string next_of_all(const ListedFinding& finding);

 private:
  std::size_t families_in_sink(const ListedFinding& finding);

  const Result& result_;
  Identities identities_;
  std::map<std::uint32_t, Groups<std::uint32_t>> tables_by_sink_;  // by job, when first needed
};

}  // namespace route_router::audit
