// The table route_router.pipelines. It belongs to the database's owner and not to the extension, so
// pg_dump keeps it. That owner could hang any code on it, and so nothing here runs a query on it as
// another role: it is read without the executor, and written as its owner.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "audit/job.h"
// PostgreSQL's headers come last.
#include "pg/cache.h"

extern "C" {
#include <utils/snapshot.h>
}

namespace route_router::pg {

struct StoredPipeline {
  enum class Level { kOff, kWarn, kRefuse };

  std::string name;
  Datum rules;  // in the current memory context
  Level level;
  std::set<Code> ignored;
};

// Rules from the backend's cache, which live as long as this does.
struct CompiledPipeline {
  explicit CompiledPipeline(Datum rules)
      : entry(cache.get(rules, nullptr)), pipeline(entry->rules, std::nullopt, kAsInPipeline) {}

  std::shared_ptr<CacheEntry> entry;
  audit::Pipeline pipeline;
};

// Whether the event trigger that tells the guard of DDL is there, and enabled.
bool is_guard_on();

// InvalidOid until the first pipeline is stored.
Oid pipelines_table();
// Whether the current role may read that table.
bool may_read_pipelines(Oid table);
// By name, whatever the current role may read. Throws Error if the table has lost its columns.
std::vector<StoredPipeline> read_pipelines(Oid table, Snapshot snapshot);

}  // namespace route_router::pg
