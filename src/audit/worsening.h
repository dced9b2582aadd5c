// What a change of schema makes worse for a running job. The tables are audited before and after
// it, and only what is new about a table counts. The guard and --change both ask this.
#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/findings/finding.h"
#include "audit/job.h"
#include "tables/inventory/inventory.h"

namespace route_router::audit {

// One table that the change touches, by its ids. One is empty if it is created or dropped.
struct ChangedTable {
  std::string before;
  std::string after;
};

struct SchemaChange {
  const inventory::Inventory& before;
  const inventory::Inventory& after;
  std::span<const ChangedTable> tables;
};

// `cause` is an index of the change's tables, and the finding's table_id is never unset.
using WorseningReport = std::function<void(const Finding&, std::size_t cause)>;

// The new errors and warnings about tables, `table_moves` and `no_longer_read`. A dropped table and
// a rule that falls idle give nothing. The pipeline must not be refused.
void for_each_worsening(const Pipeline& pipeline, const SchemaChange& change,
                        const std::set<Code>& ignored, const WorseningReport& report);

// The findings on migration files, each at its statement: those that were not read or checked, what
// the running job does with the others, and what they make worse as a whole. The pipeline must not
// be refused.
void check_change(const Pipeline& pipeline, const inventory::AppliedChange& change,
                  const Report& report);

// A quick test that needs no other table. False if the source reads neither this table nor one that
// differs from it in a number, so that nothing done to it can make the job worse.
bool may_concern(const Pipeline& pipeline, std::string_view id);

// Those of `names` that reach a sink with a changed table. Only their definitions bear on the
// change.
std::vector<std::size_t> tables_beside(const Pipeline& pipeline, const inventory::Inventory& names,
                                       std::span<const ChangedTable> changed);

}  // namespace route_router::audit
