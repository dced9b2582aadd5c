// The findings on the tables that are one table downstream. audit/checks/merges.h has the entry
// points.
#pragma once

#include <span>

#include "audit/checks/merges.h"
#include "tables/merge/key_cure.h"
#include "tables/merge/variants.h"

namespace route_router::checks {

using Variants = std::span<const merge::Variant>;

// Each table is compared with the first of those that have the commonest columns, or key.
void check_merged_columns(Variants variants, const SinkReport& report);
void check_merged_keys(Variants variants, const SinkReport& report);

// `cures` is that of the variants' one job, or null.
void check_transform_gap(Variants variants, merge::KeyCures* cures, const SinkReport& report);

// `key_collision`, and `not_checked` for keys; also for a sink with one table. `outcome` is null
// unless real keys were read.
void check_key_collision(Variants variants, const live::KeyOutcome* outcome,
                         const SinkReport& report);

// Says which table, sink and route the finding is about.
void locate(Finding& finding, const merge::Contribution& table);

}  // namespace route_router::checks
