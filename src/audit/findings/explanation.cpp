#include "audit/findings/explanation.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "audit/findings/explanation_families.h"
#include "base/text.h"

namespace route_router {
namespace {

constexpr const FindingFamily* kFamilies[] = {
    &kCoverageFamily,  &kFileFamily,      &kPatternFamily, &kRuleFamily,      &kProofFamily,
    &kSelectionFamily, &kRoutingFamily,   &kSinkFamily,    &kTransformFamily, &kMergeFamily,
    &kServerFamily,    &kMigrationFamily, &kEstateFamily};

std::vector<Explanation> sorted_explanations() {
  std::vector<Explanation> all;
  for (const FindingFamily* family : kFamilies) {
    all.insert(all.end(), family->explanations.begin(), family->explanations.end());
  }
  std::ranges::sort(all, {}, &Explanation::code);
  return all;
}

}  // namespace

std::span<const FindingFamily* const> finding_families() { return kFamilies; }

std::span<const Explanation> explanations() {
  static const std::vector<Explanation> all = sorted_explanations();
  return all;
}

std::string severities_of(Code code) {
  std::vector<std::string> names;
  for (std::optional<Severity> severity : code.registered().severities) {
    if (severity) names.emplace_back(name_of(*severity));
  }
  return join(names, " or ");
}

}  // namespace route_router
