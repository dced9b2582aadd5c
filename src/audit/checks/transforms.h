// What the checks on transforms share with those on the tables that transforms produce.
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

// What each table's own columns and key show: `missing_column`, `no_primary_key`, expressions that
// fail, and transforms that conflict.
void check_outputs(const merge::TransformedTables& job, const Report& report);

}  // namespace route_router::checks
