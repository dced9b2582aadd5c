#include "audit/job.h"

#include "base/sha256.h"
#include "flink/pipeline/canonical_text.h"

namespace route_router::audit {

Pipeline::Pipeline(const pipeline::RuleSet& rules, std::optional<routing::Mode> asked_mode,
                   std::string_view version)
    : rules(rules),
      asked_mode(asked_mode),
      is_version_asked(parse_version_argument(version) != nullptr),
      version(is_version_asked ? version : pipeline::own_version(rules.document())),
      sha256(Sha256().add(pipeline::canonical_text(rules.document())).finish()) {
  try {
    mode = routing::effective_mode(asked_mode, document().route_mode, rules.version());
    rules.check();
    rules.check_selection();
  } catch (const Error& error) {
    refusal = error;
  }
}

}  // namespace route_router::audit
