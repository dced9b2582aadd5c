#include "pg/this_database.h"

#include <algorithm>
#include <chrono>
#include <climits>
#include <string_view>
#include <vector>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/live/catalog.h"
// PostgreSQL's headers come last.
#include "pg/datum.h"
#include "pg/errors.h"

extern "C" {
#include <commands/dbcommands.h>
#include <executor/spi.h>
#include <utils/lsyscache.h>
#include <utils/resowner.h>
}

namespace route_router::pg {
namespace {

constexpr long kRowsPerFetch = 2000;

// Until the innermost GUC nest level ends, as a function's SET clause does.
void set_for_now(const char* name, const char* value) {
  set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

// Raises PostgreSQL's errors, and owns nothing with a destructor. Leaves SPI open when it fails,
// which the end of the transaction or subtransaction cleans up.
class Cursor {
 public:
  void open(const char* sql) {
    SPI_connect();
    portal_ = SPI_cursor_open_with_args(nullptr, sql, 0, nullptr, nullptr, nullptr,
                                        /*read_only=*/true, CURSOR_OPT_NO_SCROLL);
    // NOLINTNEXTLINE(bugprone-*): PostgreSQL's macros.
    batch_ = AllocSetContextCreate(CurrentMemoryContext, "route_router rows", ALLOCSET_SMALL_SIZES);
    MemoryContextSwitchTo(batch_);
  }

  // Replaces `cells` with the next rows, one after the other. False at the end.
  bool fetch() {
    MemoryContextReset(batch_);
    SPI_cursor_fetch(portal_, true, kRowsPerFetch);
    MemoryContextSwitchTo(batch_);
    SPITupleTable* table = SPI_tuptable;
    rows = SPI_processed;
    width = table->tupdesc->natts;
    cells = static_cast<char**>(palloc(rows * width * sizeof(char*)));
    for (std::size_t column = 0; column < width; ++column) convert(*table, column);
    SPI_freetuptable(table);
    return rows > 0;
  }

  void close() {
    SPI_cursor_close(portal_);
    SPI_finish();
  }

  std::size_t rows = 0;
  std::size_t width = 0;
  char** cells = nullptr;

 private:
  void convert(const SPITupleTable& table, std::size_t column) const {
    const int number = static_cast<int>(column) + 1;
    Oid function = InvalidOid;
    bool is_varlena = false;
    getTypeOutputInfo(SPI_gettypeid(table.tupdesc, number), &function, &is_varlena);
    FmgrInfo output;
    fmgr_info(function, &output);
    for (std::size_t row = 0; row < rows; ++row) {
      bool is_null = false;
      const Datum value = SPI_getbinval(table.vals[row], table.tupdesc, number, &is_null);
      cells[row * width + column] = is_null ? nullptr : OutputFunctionCall(&output, value);
    }
  }

  Portal portal_ = nullptr;
  MemoryContext batch_ = nullptr;
};

// Always rolled back. That releases the locks on the tables that were read, of which there may be
// more than the server's lock table holds.
class Subtransaction {
 public:
  Subtransaction() {
    pg_call([] { BeginInternalSubTransaction(nullptr); });
  }
  Subtransaction(const Subtransaction&) = delete;
  Subtransaction& operator=(const Subtransaction&) = delete;

  ~Subtransaction() {
    try {
      pg_call([] { RollbackAndReleaseCurrentSubTransaction(); });
    } catch (...) {
      // The session cannot go on in a subtransaction that nobody knows of.
      elog(FATAL, "route_router could not end a subtransaction");
    }
    MemoryContextSwitchTo(memory_);
    CurrentResourceOwner = owner_;
  }

 private:
  MemoryContext memory_ = CurrentMemoryContext;
  ResourceOwner owner_ = CurrentResourceOwner;
};

// As pg_call, within a Subtransaction. The errors that a caller can live with become exceptions.
template <typename Action>
void attempt(const Action& action) {
  MemoryContext memory = CurrentMemoryContext;
  ErrorData* error = pg_call([&] {
    ErrorData* volatile caught = nullptr;
    PG_TRY();
    { action(); }
    PG_CATCH();
    {
      const int code = geterrcode();
      if (code != ERRCODE_LOCK_NOT_AVAILABLE && !live::is_refusal(unpack_sql_state(code))) {
        PG_RE_THROW();
      }
      MemoryContextSwitchTo(memory);
      caught = CopyErrorData();
      FlushErrorState();
    }
    PG_END_TRY();
    return static_cast<ErrorData*>(caught);
  });
  if (error == nullptr) return;
  if (error->sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE) throw live::OutOfTime();
  throw live::Refused(std::string(to_utf8(error->message)));
}

// `run` is pg_call or attempt.
template <typename Run>
void stream_rows(const std::string& sql, const live::RowHandler& on_row,
                 live::Clock::time_point deadline, const Run& run) {
  const char* server_sql = from_utf8(sql).data();
  Cursor cursor;
  run([&] { cursor.open(server_sql); });
  std::vector<std::string_view> row;
  for (bool more = true; more;) {
    if (live::Clock::now() >= deadline) throw live::OutOfTime();
    run([&] { more = cursor.fetch(); });
    row.resize(cursor.width);
    for (char** cell = cursor.cells; cell != cursor.cells + cursor.rows * cursor.width;) {
      poll_interrupt();
      for (std::string_view& value : row) {
        value = *cell == nullptr ? std::string_view() : to_utf8(*cell);
        ++cell;
      }
      on_row(row);
    }
  }
  run([&] { cursor.close(); });
}

}  // namespace

std::string ThisDatabase::description() const {
  return "database " + quote(to_utf8(pg_call([] { return get_database_name(MyDatabaseId); })));
}

// If `read` throws, the statement fails, and that restores the settings.
void ThisDatabase::in_snapshot(const std::function<void()>& read) {
  const int level = pg_call([] {
    const int new_level = NewGUCNestLevel();
    for (const auto& [name, value] : live::kPostgresSettings) set_for_now(name, value);
    return new_level;
  });
  read();
  pg_call([&] { AtEOXact_GUC(false, level); });
}

void ThisDatabase::query(const std::string& sql, const live::RowHandler& on_row,
                         live::Clock::time_point deadline) {
  if (deadline == live::kNoDeadline) {
    stream_rows(sql, on_row, deadline, [](const auto& action) { pg_call(action); });
    return;
  }
  const Subtransaction subtransaction;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - live::Clock::now());
  const std::string timeout = std::to_string(std::clamp<std::int64_t>(left.count(), 1, INT_MAX));
  pg_call([&] { set_for_now("lock_timeout", timeout.c_str()); });
  stream_rows(sql, on_row, deadline, [](const auto& action) { attempt(action); });
}

std::optional<std::uint32_t> Relids::find(std::optional<std::string_view> table_id) const {
  const auto number = table_id ? ids_.find(*table_id) : std::nullopt;
  return number ? std::optional(oids_[*number]) : std::nullopt;
}

inventory::Inventory read_this_catalog(Relids* relids) {
  ThisDatabase database;
  return live::read_catalog(database,
                            [&](const live::TableName& name, const schema::Definition& table) {
                              if (relids != nullptr) relids->add(table.id, name.oid);
                            });
}

}  // namespace route_router::pg
