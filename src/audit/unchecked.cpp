#include "audit/unchecked.h"

#include "checks/merges.h"
#include "connectors/sink_facts.h"

namespace route_router::audit {
namespace {

std::vector<std::string> live_caveats(const JobResult& result, const Options& options) {
  const live::Connection* source = result.job.source;
  std::vector<std::string> sentences = {
      result.keys ? "Key values were compared in one snapshot of " + source->description() +
                        ". Rows that are written later may collide."
                  : "No rows were read. Tables that share a sink overwrite each other where their "
                    "keys are equal."};
  if (options.check_server) {
    sentences.push_back(source == nullptr
                            ? "No server was given, so none was checked."
                            : "Settings and privileges were checked on " + source->description() +
                                  ", for this connection's account. The pipeline's own host and "
                                  "account were not tried.");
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
  add({job.tables == nullptr ? "No tables were given, so only the rules were checked."
       : job.pipeline.refusal
           ? "The rules have errors, so no destinations are shown. Findings on tables leave out "
             "the refused rules."
           : "Tables that are not in the inventory, or are created later, were not routed."});
  if (job.tables != nullptr) add(job.tables->caveats);
  if (job.tables == nullptr || !job.tables->has_definitions()) {
    add({"The columns and primary keys of tables that share a sink were not compared."});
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
