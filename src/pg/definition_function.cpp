// route_definition. To read one table costs as much as some dozens among all, and a query often
// asks for every table. So one that keeps asking has the whole catalog read.
#include <cstddef>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "base/error.h"
#include "base/interrupt.h"
#include "flink/schema/definition.h"
#include "tables/live/catalog.h"
// PostgreSQL's headers come last.
#include "pg/call.h"
#include "pg/this_database.h"

extern "C" {
#include <access/table.h>
#include <catalog/pg_class.h>
#include <storage/bufmgr.h>
#include <utils/snapmgr.h>
}

namespace route_router::pg {
namespace {

// Equal for two calls only if they see the same catalog. While `xmax` stays, transactions can only
// leave a snapshot's lists, so their lengths tell them apart.
auto visible_state() {
  const SnapshotData& snapshot = *GetActiveSnapshot();
  return std::tuple(snapshot.xmin, snapshot.xmax, snapshot.xcnt, snapshot.subxcnt, snapshot.curcid,
                    GetTopTransactionIdIfAny(), GetCurrentSubTransactionId());
}

// By then, the single tables have cost about a fifth of the whole catalog.
std::size_t calls_before_reading_all() {
  constexpr std::size_t kPagesForOneCall = 32;
  return 2 + pg_call([] {
               Relation classes = table_open(RelationRelationId, AccessShareLock);
               const BlockNumber pages = RelationGetNumberOfBlocks(classes);
               table_close(classes, AccessShareLock);
               return pages;
             }) / kPagesForOneCall;
}

// What one place in a query has read. It lives in fn_extra, which can outlast a statement.
class Definitions {
 public:
  static Definitions& of(FmgrInfo& function) {
    if (function.fn_extra == nullptr) {
      auto* made = new Definitions;
      function.fn_extra = made->cleanup_.arg = made;
      made->cleanup_.func = [](void* own) { delete static_cast<Definitions*>(own); };
      MemoryContextRegisterResetCallback(function.fn_mcxt, &made->cleanup_);
    }
    return *static_cast<Definitions*>(function.fn_extra);
  }

  std::optional<schema::Definition> find(Oid relid) {
    if (seen_.state != visible_state()) seen_ = {visible_state(), calls_before_reading_all()};
    // In SQL_ASCII, the name of a table that nobody asks for could fail to be UTF-8.
    if (--seen_.calls_left == 0 && GetDatabaseEncoding() != PG_SQL_ASCII) read_all();
    const auto table = seen_.table_of.find(relid);
    if (table != seen_.table_of.end()) return seen_.tables.definition(table->second);
    ThisDatabase database;
    return live::read_definition(database, relid);
  }

 private:
  void read_all() {
    Relids relids;
    // A catalog that is past the limit on memory is still read table by table.
    ThisDatabase().in_snapshot([&] {
      try {
        seen_.tables = read_this_catalog(&relids);
      } catch (const Error& error) {
        if (error.kind != ErrorKind::kLimit) throw;
      }
    });
    for (std::size_t table = 0; table < seen_.tables.size(); ++table) {
      poll_interrupt();
      seen_.table_of[relids.find(seen_.tables.id(table)).value()] = table;
    }
  }

  struct {
    decltype(visible_state()) state = {};
    std::size_t calls_left = 0;
    inventory::Inventory tables = {};
    std::unordered_map<Oid, std::size_t> table_of = {};
  } seen_;
  MemoryContextCallback cleanup_ = {};
};

}  // namespace

// NULL for an index, a sequence or a table that is gone, as PostgreSQL's own functions give.
SQL_FUNCTION(route_definition) {
  const auto definition =
      Definitions::of(*call.fcinfo->flinfo).find(DatumGetObjectId(call.datum(0)));
  call.fcinfo->isnull = !definition;
  return definition ? json_datum(schema::to_value(*definition)) : 0;
}

}  // namespace route_router::pg
