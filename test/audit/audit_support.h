// Audits of a pipeline's text, for the tests that need no server.
#pragma once

#include <deque>
#include <string_view>
#include <vector>

#include "audit/audit.h"
#include "flink/pipeline/yaml.h"
#include "tables/inventory/reader.h"

namespace route_router {

// Owns what its results refer to.
class Auditor {
 public:
  audit::Pipeline pipeline(std::string_view yaml, std::string_view version = "3.7") {
    return {rules_.emplace_back(pipeline::read_document(pipeline::read_yaml(yaml, {})),
                                parse_version_argument(version)),
            std::nullopt, version};
  }

  const inventory::Inventory* tables(const std::vector<std::string_view>& ids) {
    return &tables_.emplace_back(ids);
  }

  audit::Result audit(std::string_view yaml, const std::vector<std::string_view>& ids,
                      const audit::Options& options = {}) {
    const audit::Job job = {.pipeline = pipeline(yaml), .tables = tables(ids)};
    return audit::run({&job, 1}, options);
  }

  // `content` is a dump or a list, or empty for no tables. The version is the pipeline's own.
  audit::Result audit_file(std::string_view yaml, std::string_view content,
                           const audit::Options& options = {}) {
    audit::Job job = {.pipeline = pipeline(yaml, "PIPELINE")};
    if (!content.empty())
      job.tables = &tables_.emplace_back(inventory::read_inventory(content, ""));
    return audit::run({&job, 1}, options);
  }

  audit::Result migrate(std::string_view old_yaml, std::string_view yaml,
                        const std::vector<std::string_view>& ids,
                        const audit::Options& options = {}) {
    const audit::Job job = {
        .pipeline = pipeline(yaml), .tables = tables(ids), .old = pipeline(old_yaml)};
    return audit::run({&job, 1}, options);
  }

 private:
  std::deque<pipeline::RuleSet> rules_;
  std::deque<inventory::Inventory> tables_;
};

}  // namespace route_router
