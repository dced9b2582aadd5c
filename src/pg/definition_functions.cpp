// Table definitions in SQL: from a file's content to ids or jsonb, and from jsonb to an inventory.
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "flink/schema/definition_json.h"
#include "tables/inventory/reader.h"
// PostgreSQL's headers come last.
#include "pg/call.h"
#include "pg/definitions.h"
#include "pg/rows.h"

namespace route_router::pg {
namespace {

// What PostgreSQL allocates while this lives goes into a context of its own, and is freed with it.
class ScratchMemory {
 public:
  ScratchMemory()
      : scratch_(pg_call([] {
          return AllocSetContextCreate(CurrentMemoryContext, "route_router definitions",
                                       ALLOCSET_DEFAULT_SIZES);
        })),
        outer_(MemoryContextSwitchTo(scratch_)) {}
  ScratchMemory(const ScratchMemory&) = delete;
  ScratchMemory& operator=(const ScratchMemory&) = delete;
  ~ScratchMemory() {
    MemoryContextSwitchTo(outer_);
    MemoryContextDelete(scratch_);
  }

  void free_all() { MemoryContextReset(scratch_); }

 private:
  MemoryContext scratch_;
  MemoryContext outer_;
};

void warn_of(const inventory::UnreadStatement& statement) {
  const std::string message(from_utf8(inventory::describe(statement)));
  pg_call([&] { ereport(WARNING, errmsg_internal("%s", message.c_str())); });
}

}  // namespace

inventory::Inventory read_tables(Datum array) {
  const ScratchMemory memory;
  return inventory::Inventory(read_text_array(array));
}

inventory::Inventory read_definitions(Datum array) {
  Datum* elements = nullptr;
  bool* nulls = nullptr;
  int count = 0;
  pg_call([&] {
    deconstruct_array(DatumGetArrayTypeP(array), JSONBOID, -1, false, TYPALIGN_INT, &elements,
                      &nulls, &count);
  });
  inventory::InventoryBuilder builder;
  ScratchMemory memory;
  for (int i = 0; i < count; ++i) {
    if (nulls[i]) continue;
    try {
      builder.add(schema::read_definition(read_json(elements[i])));
    } catch (Error& error) {
      error.message.insert(0, fmt::format("element {} of the definitions: ", i + 1));
      throw;
    }
    memory.free_all();
  }
  return std::move(builder).finish();
}

SQL_FUNCTION(route_inventory) {
  const auto [ids, unread] = inventory::read_table_ids(call.text(0));
  for (const inventory::UnreadStatement& statement : unread) warn_of(statement);
  return text_array_datum(std::vector<std::string_view>(ids.begin(), ids.end()));
}

SQL_FUNCTION(route_definitions) {
  const inventory::Inventory tables = inventory::read_inventory(call.text(0), call.text(1));
  for (const inventory::UnreadStatement& statement : tables.unread) warn_of(statement);
  Rows rows(call.fcinfo);
  for (std::size_t table = 0; table < tables.size(); ++table) {
    rows.add(schema::to_value(tables.definition(table)));
  }
  return Rows::kDone;
}

}  // namespace route_router::pg
