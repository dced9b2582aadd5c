// The findings on transforms, one rule or one table at a time. audit/checks/merges.h has the entry
// points.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "audit/findings/finding.h"
#include "flink/pipeline/transforms.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::checks {

// "transform 2"
std::string transform_name(std::uint32_t rule);

// Gives the finding the transform's line and place, and `transform_no` and `key` as details.
Finding about_transform(Finding finding, const pipeline::Transforms& transforms, std::uint32_t rule,
                        std::string_view key);

Finding finding_of(const merge::OutputFault& fault, const pipeline::Transforms& transforms);

// The faults that any table would show under this rule. Lint reports them, so the checks of tables
// leave them out.
std::vector<merge::OutputFault> faults_of_any_table(const pipeline::Transforms& transforms,
                                                    std::uint32_t rule);

// Whether rules count for any of the tables that they match.
class TransformUse {
 public:
  explicit TransformUse(const pipeline::Transforms& transforms);

  void add(const pipeline::AppliedRules& applied);
  // Adds each set of rules that spell their `source-table` alike: any table of one has them all.
  void add_twins();

  bool is_matched(std::uint32_t rule) const { return uses_[rule].is_matched; }
  // `shadowed_transform`, if the rule's rows or its key never count.
  std::optional<Finding> shadowing(std::uint32_t rule) const;

 private:
  struct Use {
    bool is_matched = false;
    bool takes_rows = false;
    bool gives_key = false;
    std::uint32_t loses_rows_to = 0;
    std::uint32_t loses_key_to = 0;
  };

  const pipeline::Transforms& transforms_;
  std::vector<Use> uses_;
};

// `unused_transform` and `shadowed_transform`.
void check_transform_use(const merge::TransformedTables& job, const Report& report);

// What each table's own columns and key show: `missing_column`, `filter_type`, `no_primary_key`,
// and transforms that conflict.
void check_outputs(const merge::TransformedTables& job, const Report& report);

}  // namespace route_router::checks
