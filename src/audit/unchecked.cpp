#include "audit/unchecked.h"

#include <algorithm>

#include "audit/checks/merges.h"
#include "base/text.h"
#include "flink/connectors/sink_facts.h"

namespace route_router::audit {
namespace {

std::vector<std::string> live_caveats(const JobResult& result, const Options& options) {
  const live::Connection* source = result.job.source;
  std::vector<std::string> sentences;
  if (std::ranges::any_of(result.key_outcomes(), [](const live::KeyOutcome& outcome) {
        return outcome.result == live::KeyResult::kDisjoint;
      })) {
    sentences.push_back(fmt::format(
        "Key values were compared in one snapshot of {}. Rows that are written later may collide.",
        source->description()));
  }
  if (options.check_server && source != nullptr) {
    sentences.push_back(
        fmt::format("Settings and privileges were checked on {}, for this connection's account. "
                    "The pipeline's own host and account were not tried.",
                    source->description()));
  }
  return sentences;
}

}  // namespace

std::vector<std::string> list_unchecked(const JobResult& result, const Options& options) {
  const Job& job = result.job;
  std::vector<std::string> sentences;
  const auto add = [&](const std::vector<std::string>& more) {
    sentences.insert(sentences.end(), more.begin(), more.end());
  };
  if (job.tables != nullptr) {
    add({job.pipeline.refusal
             ? "The rules have errors, so no destinations are shown. Findings on tables leave out "
               "the refused rules."
             : "Tables that are not in the inventory, or are created later, were not routed."});
    add(job.tables->caveats);
  }
  add(live_caveats(result, options));
  add(checks::unchecked_merges(job.pipeline.rules, result.transformed.get()));
  if (job.old && !job.old->document().keeps_all) {
    add({"The old rules value keeps no transforms, so changes to them were not looked for."});
  }
  add({"No Flink job was run."});
  if (result.is_migration()) {
    if (options.existing == nullptr) {
      add(
          {"No list of the sink's tables was given. A new name is taken to be free unless the old "
           "routing writes to it."});
    }
    add({"No statement was run, and no savepoint was read."});
  }
  add(connectors::unchecked_for(job.pipeline.document().sink));
  std::erase(sentences, "");
  return sentences;
}

}  // namespace route_router::audit
