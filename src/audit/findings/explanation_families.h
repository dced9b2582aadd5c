// The families of findings. Each is defined in a file of its own, explanation_NAME.cpp.
#pragma once

#include "audit/findings/explanation.h"

namespace route_router {

extern const FindingFamily kCoverageFamily;
extern const FindingFamily kFileFamily;
extern const FindingFamily kPatternFamily;
extern const FindingFamily kRuleFamily;
extern const FindingFamily kProofFamily;
extern const FindingFamily kSelectionFamily;
extern const FindingFamily kRoutingFamily;
extern const FindingFamily kSinkFamily;
extern const FindingFamily kTransformFamily;
extern const FindingFamily kMergeFamily;
extern const FindingFamily kServerFamily;
extern const FindingFamily kMigrationFamily;
extern const FindingFamily kEstateFamily;

}  // namespace route_router
