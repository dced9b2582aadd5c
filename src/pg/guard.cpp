// The guard: as a transaction with DDL commits, it is judged against each stored pipeline.
//
// The event trigger only says that there is DDL. Which tables it touched, partitions too, is told
// by PostgreSQL's own invalidations of its caches. What they were before is read with a snapshot
// that sees nothing of this transaction. So savepoints need no bookkeeping, and no table is locked.
#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "audit/algorithms.h"
#include "audit/worsening.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/inventory.h"
#include "tables/live/catalog.h"
// PostgreSQL's headers come last.
#include "pg/call.h"
#include "pg/stored_pipelines.h"
#include "pg/this_database.h"

extern "C" {
#include <access/genam.h>
#include <access/table.h>
#include <catalog/pg_class.h>
#include <catalog/pg_namespace.h>
#include <commands/event_trigger.h>
#include <storage/lmgr.h>
#include <utils/fmgroids.h>
#include <utils/inval.h>
#include <utils/resowner.h>
#include <utils/snapmgr.h>
#include <utils/syscache.h>
}

namespace route_router::pg {
namespace {

using Level = StoredPipeline::Level;

// What the current transaction may have changed. Other sessions' changes can be among it, and do no
// harm: both snapshots see them.
struct Touched {
  bool has_ddl = false;
  bool has_schemas = false;
  std::set<Oid> relations;
  bool is_incomplete = false;  // for lack of memory
} touched;

// The catalog as it is now, with or without this transaction's own changes.
struct Snapshots {
  Snapshots() {
    pg_call([this] {
      after = RegisterSnapshot(GetLatestSnapshot());
      PushCopiedSnapshot(after);
      GetActiveSnapshot()->curcid = FirstCommandId;
      before = RegisterSnapshot(GetActiveSnapshot());
      PopActiveSnapshot();
    });
  }

  Snapshot before = nullptr;
  Snapshot after = nullptr;
};

// Visits the rows of a catalog: all, or the one with that OID.
template <typename Row, typename Visit>
void scan_catalog(Oid catalog, Oid index, Oid oid, Snapshot snapshot, const Visit& visit) {
  Relation relation = nullptr;
  ScanKeyData key;
  SysScanDesc scan = pg_call([&] {
    relation = table_open(catalog, AccessShareLock);
    ScanKeyInit(&key, 1, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(oid));
    return systable_beginscan(relation, index, OidIsValid(oid), snapshot, OidIsValid(oid) ? 1 : 0,
                              &key);
  });
  while (HeapTuple row = pg_call([scan] { return systable_getnext(scan); })) {
    poll_interrupt();
    visit(*reinterpret_cast<const Row*>(GETSTRUCT(row)));
  }
  pg_call([&] {
    systable_endscan(scan);
    table_close(relation, AccessShareLock);
  });
}

std::string schema_name(Oid schema, Snapshot snapshot) {
  std::string name;
  scan_catalog<FormData_pg_namespace>(
      NamespaceRelationId, NamespaceOidIndexId, schema, snapshot,
      [&](const auto& row) { name = to_utf8(NameStr(row.nspname)); });
  return name;
}

// Empty unless it is a lasting table in that snapshot. This is all that most DDL pays for, so it
// runs no query.
std::string table_id(Oid relation, Snapshot snapshot) {
  std::string id;
  scan_catalog<FormData_pg_class>(
      RelationRelationId, ClassOidIndexId, relation, snapshot, [&](const auto& row) {
        if ((row.relkind == RELKIND_RELATION || row.relkind == RELKIND_FOREIGN_TABLE) &&
            row.relpersistence != RELPERSISTENCE_TEMP) {
          id = inventory::join_id(
              {schema_name(row.relnamespace, snapshot), to_utf8(NameStr(row.relname))});
        }
      });
  return id;
}

// To rename a schema invalidates none of its tables.
void add_tables_of_renamed_schemas(const Snapshots& snapshots, std::set<Oid>& relations) {
  std::map<Oid, std::string> names;
  std::set<Oid> renamed;
  scan_catalog<FormData_pg_namespace>(
      NamespaceRelationId, InvalidOid, InvalidOid, snapshots.before,
      [&](const auto& row) { names[row.oid] = NameStr(row.nspname); });
  scan_catalog<FormData_pg_namespace>(
      NamespaceRelationId, InvalidOid, InvalidOid, snapshots.after, [&](const auto& row) {
        const auto old = names.find(row.oid);
        if (old != names.end() && old->second != NameStr(row.nspname)) renamed.insert(row.oid);
      });
  if (renamed.empty()) return;
  scan_catalog<FormData_pg_class>(RelationRelationId, InvalidOid, InvalidOid, snapshots.after,
                                  [&](const auto& row) {
                                    if (renamed.contains(row.relnamespace))
                                      relations.insert(row.oid);
                                  });
}

// The tables that the transaction touched. What costs a query is read only when it is asked for.
class TransactionChange {
 public:
  TransactionChange(Touched seen, const Snapshots& snapshots) : snapshots_(snapshots) {
    if (seen.has_schemas) add_tables_of_renamed_schemas(snapshots, seen.relations);
    for (const Oid relation : seen.relations) {
      audit::ChangedTable table = {table_id(relation, snapshots.before),
                                   table_id(relation, snapshots.after)};
      if (table.before.empty() && table.after.empty()) continue;
      oids_.push_back(relation);
      tables_.push_back(std::move(table));
    }
  }

  bool is_empty() const { return tables_.empty(); }

  void for_each_worsening(const audit::Pipeline& pipeline, const std::set<Code>& ignored,
                          const Report& report) {
    const auto concerns = [&](const audit::ChangedTable& table) {
      if (table.after.empty()) return false;
      const bool is_renamed = !table.before.empty() && table.before != table.after;
      return audit::may_concern(pipeline, table.after) ||
             (is_renamed && audit::may_concern(pipeline, table.before));
    };
    if (std::ranges::none_of(tables_, concerns)) return;
    if (!is_read_) read_and_drop_unchanged();
    if (std::ranges::none_of(tables_, concerns)) return;
    const std::vector<Oid> beside = tables_beside(pipeline);
    const Definitions neighbours = definitions(beside, snapshots_.after);
    // Whether a table has a sequence to itself depends on the others.
    const bool has_counters =
        std::ranges::any_of(old_, has_counter) || std::ranges::any_of(new_, has_counter);
    inventory::Inventory before =
        inventory_of(has_counters ? definitions(beside, snapshots_.before) : neighbours, old_);
    inventory::Inventory after = inventory_of(neighbours, new_);
    if (has_partition(neighbours) || has_partition(new_)) {
      before.parents_and_children = read_in(snapshots_.before, live::read_inheritance);
      after.parents_and_children = read_in(snapshots_.after, live::read_inheritance);
    }
    audit::for_each_worsening(
        pipeline, {before, after, tables_}, ignored,
        [&](const Finding& finding, std::size_t /*cause*/) { report(finding); });
  }

 private:
  using Definitions = std::vector<schema::Definition>;

  static bool has_counter(const schema::Definition& table) {
    return table.shape &&
           std::ranges::any_of(table.shape->columns, [](const schema::Column& column) {
             return column.generated || !column.sequence.empty();
           });
  }

  static bool has_partition(const Definitions& tables) {
    return std::ranges::count(tables, schema::Kind::kPartition, &schema::Definition::kind) > 0;
  }

  // A GRANT or an ANALYZE invalidates a table too.
  void read_and_drop_unchanged() {
    is_read_ = true;
    old_ = definitions(oids_, snapshots_.before);
    new_ = definitions(oids_, snapshots_.after);
    const auto by_id = [](const Definitions& tables) {
      std::map<std::string_view, const schema::Definition*> index;
      for (const schema::Definition& table : tables) index[table.id] = &table;
      return index;
    };
    auto old = by_id(old_);
    auto now = by_id(new_);
    std::erase_if(tables_, [&](const audit::ChangedTable& table) {
      const schema::Definition* was = old[table.before];
      const schema::Definition* is = now[table.after];
      return was == nullptr || is == nullptr ? was == is
                                             : std::tie(was->id, was->kind, was->shape) ==
                                                   std::tie(is->id, is->kind, is->shape);
    });
  }

  // The other untouched tables are mere names, which matter only if a name changes.
  inventory::Inventory inventory_of(const Definitions& neighbours, const Definitions& own) const {
    inventory::InventoryBuilder builder;
    const auto keeps_name = [](const audit::ChangedTable& table) {
      return table.before == table.after;
    };
    if (!std::ranges::all_of(tables_, keeps_name)) {
      for (const live::ListedTable& table : untouched_) builder.add({table.id, table.kind});
    }
    for (const schema::Definition& definition : neighbours) builder.add(definition);
    for (const schema::Definition& definition : own) builder.add(definition);
    return std::move(builder).finish();
  }

  template <typename Read>
  static std::invoke_result_t<Read&, ThisDatabase&> read_in(Snapshot snapshot, const Read& read) {
    ThisDatabase database;
    pg_call([snapshot] { PushActiveSnapshot(snapshot); });
    auto result = read(database);
    pg_call([] { PopActiveSnapshot(); });
    return result;
  }

  static std::vector<schema::Definition> definitions(const std::vector<Oid>& oids,
                                                     Snapshot snapshot) {
    return read_in(snapshot, [&](live::Connection& database) {
      return live::read_definitions(database, oids);
    });
  }

  std::vector<Oid> tables_beside(const audit::Pipeline& pipeline) {
    if (untouched_.empty()) {
      untouched_ = read_in(snapshots_.after, live::list_tables);
      std::erase_if(untouched_, [&](const live::ListedTable& table) {
        return !is_captured(table.kind) || std::ranges::binary_search(oids_, table.oid);
      });
    }
    std::vector<std::string_view> ids;
    std::unordered_map<std::string_view, Oid> oid_of;
    for (const live::ListedTable& table : untouched_) {
      poll_interrupt();
      ids.push_back(table.id);
      oid_of[table.id] = table.oid;
    }
    for (const audit::ChangedTable& table : tables_)
      ids.insert(ids.end(), {table.before, table.after});
    const inventory::Inventory names(ids);
    std::vector<Oid> beside;
    for (const std::size_t table : audit::tables_beside(pipeline, names, tables_)) {
      beside.push_back(oid_of.at(names.id(table)));
    }
    return beside;
  }

  const Snapshots& snapshots_;
  std::vector<Oid> oids_;  // sorted
  std::vector<audit::ChangedTable> tables_;
  bool is_read_ = false;
  Definitions old_;  // of `oids_`
  Definitions new_;
  std::vector<live::ListedTable> untouched_;
};

void warn(const std::string& message, const std::string& detail) {
  tell_client(WARNING, ERRCODE_WARNING, message, "", detail);
}

// A finding's own words may quote the pipeline, unless its cure is a statement on the table.
std::string explain(const Finding& finding, bool may_quote_pipeline) {
  if (may_quote_pipeline || finding.code == "source_not_ready") {
    return fmt::format("{}: {}. {}", finding.code.name(), finding.message, finding.hint);
  }
  return fmt::format("{}: {} {}", finding.code.name(), finding.code.summary(), finding.code.help());
}

std::string code_and_table(const Finding& finding) {
  return fmt::format("{} for {}", finding.code.name(), quote(finding.table_id.value()));
}

void judge(Touched seen, Oid table, const Snapshots& snapshots) {
  TransactionChange change(std::move(seen), snapshots);
  if (change.is_empty()) return;
  // To wait for whoever alters the pipelines could deadlock.
  if (!pg_call([table] { return ConditionalLockRelationOid(table, AccessShareLock); })) {
    return warn("route_router did not check this change", "Its table of pipelines is locked.");
  }
  std::vector<std::string> refusals;
  std::vector<std::string> reasons;
  for (const StoredPipeline& stored : read_pipelines(table, snapshots.after)) {
    if (stored.level == Level::kOff) continue;
    std::optional<CompiledPipeline> compiled;
    if (error_from([&] { compiled.emplace(stored.rules); }) || compiled->pipeline.refusal) {
      warn(fmt::format("pipeline {} did not check this change", quote(stored.name)),
           "Its rules cannot be read. The view route_findings says why.");
      continue;
    }
    std::map<Code, std::pair<Finding, std::size_t>> first_and_count;
    change.for_each_worsening(compiled->pipeline, stored.ignored, [&](const Finding& finding) {
      if (stored.level == Level::kWarn) {
        return warn(fmt::format("pipeline {}: {}", quote(stored.name), code_and_table(finding)),
                    explain(finding, may_read_pipelines(table)));
      }
      ++first_and_count.try_emplace(finding.code, finding, 0).first->second.second;
    });
    std::vector<std::string> offences;
    offences.reserve(first_and_count.size());
    for (const auto& [code, each] : first_and_count) {
      const auto& [first, count] = each;
      offences.push_back(code_and_table(first) +
                         (count > 1 ? fmt::format(" and {} more", count - 1) : ""));
      reasons.push_back(explain(first, may_read_pipelines(table)));
    }
    if (offences.empty()) continue;
    refusals.push_back(fmt::format("pipeline {} refuses this change: {}", quote(stored.name),
                                   join(offences, ", ")));
  }
  if (refusals.empty()) return;
  tell_client(ERROR, ERRCODE_CHECK_VIOLATION, join(refusals, "; "),
              "To let it through, the database's owner can set the pipeline's level to 'warn' in "
              "route_router.pipelines, or add the code to its ignored_codes.",
              join(reasons, "\n"));
}

// The end of the subtransaction gives back the snapshots and the lock.
Datum judge_transaction(FunctionCallInfo /*none*/) {
  if (touched.is_incomplete) throw std::bad_alloc();
  const Oid table = pipelines_table();
  // The transaction may have removed the guard itself.
  if (table == InvalidOid || !is_guard_on()) return 0;
  const Snapshots snapshots;
  pg_call([&] { PushActiveSnapshot(snapshots.after); });
  judge(touched, table, snapshots);
  return 0;
}

// Raises a refusal or a cancel. Any other error is the guard's own trouble, and is returned.
ErrorData* try_to_judge() {
  MemoryContext memory = CurrentMemoryContext;
  ResourceOwner owner = CurrentResourceOwner;
  ErrorData* volatile error = nullptr;
  BeginInternalSubTransaction(nullptr);
  PG_TRY();
  { run_body(judge_transaction, nullptr); }
  PG_CATCH();
  {
    MemoryContextSwitchTo(memory);
    error = CopyErrorData();
    FlushErrorState();
  }
  PG_END_TRY();
  RollbackAndReleaseCurrentSubTransaction();
  MemoryContextSwitchTo(memory);
  CurrentResourceOwner = owner;
  if (error != nullptr && (error->sqlerrcode == ERRCODE_CHECK_VIOLATION ||
                           error->sqlerrcode == ERRCODE_QUERY_CANCELED)) {
    ReThrowError(error);
  }
  return error;
}

void on_transaction_event(XactEvent event, void* /*none*/) {
  if (!touched.has_ddl) return;
  if (event != XACT_EVENT_PRE_COMMIT && event != XACT_EVENT_PRE_PREPARE) {
    touched = {};
    return;
  }
  // This shows the last statement's changes, and sends its invalidations.
  CommandCounterIncrement();
  // Another session can drop a type while it is read, so there is a second try.
  if (try_to_judge() == nullptr) return;
  if (const ErrorData* error = try_to_judge()) {
    ereport(WARNING, errmsg("route_router did not check this change"),
            errdetail("It failed with SQLSTATE %s.", unpack_sql_state(error->sqlerrcode)),
            errhint("The view route_findings shows the cause, or the findings."));
  }
}

void on_relation_invalidated(Datum /*none*/, Oid relation) noexcept {
  try {
    if (touched.has_ddl && OidIsValid(relation)) touched.relations.insert(relation);
  } catch (const std::bad_alloc&) {
    touched.is_incomplete = true;
  }
}

void on_schema_invalidated(Datum /*none*/, int /*cache*/, uint32 /*hash*/) noexcept {
  touched.has_schemas = touched.has_ddl;
}

}  // namespace

// The event trigger.
SQL_FUNCTION(route_watch) {
  if (!CALLED_AS_EVENT_TRIGGER(call.fcinfo))
    throw std::logic_error("not called as an event trigger");
  static bool is_listening = false;
  if (!std::exchange(is_listening, true)) {
    pg_call([] {
      RegisterXactCallback(on_transaction_event, nullptr);
      CacheRegisterRelcacheCallback(on_relation_invalidated, 0);
      CacheRegisterSyscacheCallback(NAMESPACEOID, on_schema_invalidated, 0);
    });
  }
  touched.has_ddl = true;
  return 0;
}

}  // namespace route_router::pg
