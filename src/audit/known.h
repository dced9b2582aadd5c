// Baselines in an audit: which findings are known already, and so neither listed nor failed on.
#pragma once

#include <string>

#include "audit/finding_members.h"
#include "audit/findings/baseline.h"
#include "audit/result.h"

namespace route_router::audit {

// A check that was asked for and not made. It may hide any fault, so it is never known.
inline bool is_failed_check(const ListedFinding& finding) {
  return finding.code == "not_checked" && finding.severity == Severity::kError;
}

// Takes out of the result what Options::baseline or, with Options::new_only, the old side has. What
// has become worse stays, and so does an error that cannot be ignored.
void leave_out_known(Result& result);

// Of the listed findings and the moves. An error that no baseline can hide is not in it.
Baseline baseline_of(const Result& result);

// Gives the identities of a result's findings and moves, each asked for once and in order. They are
// the same whether or not a baseline has left others out.
class ListedIdentities {
 public:
  explicit ListedIdentities(const Result& result) : result_(result), members_(result) {}

  std::string next(const ListedFinding& finding);
  // For findings that no baseline has been applied to yet.
  std::string next_of_all(const ListedFinding& finding);
  // Whether a baseline has the finding, with all its tables and no fewer lost rows.
  bool is_known(const ListedFinding& finding, const std::string& identity);

 private:
  const Result& result_;
  // Findings with the same objects, as on two equal rules, are told apart by ` repeat=2` and so on.
  TextPool seen_;
  std::vector<std::uint32_t> repeats_;  // in step with `seen_`
  FindingMembers members_;
};

}  // namespace route_router::audit
