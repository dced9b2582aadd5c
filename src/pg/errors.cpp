#include <exception>
#include <new>
#include <string>
#include <utility>

#include "base/error.h"
// PostgreSQL's headers come last.
#include "pg/datum.h"
#include "pg/errors.h"

namespace route_router::pg {
namespace {

struct PostgresError {};

// Outlives the handler that fills it; moving into it does not allocate.
Error last_error(ErrorKind::kInvalidValue, {});

const char* in_server_encoding(const std::string& utf8) {
  return pg_any_to_server(utf8.c_str(), static_cast<int>(strlen(utf8.c_str())), PG_UTF8);
}

Datum run_with_encodable_errors(Datum (*body)(FunctionCallInfo), FunctionCallInfo fcinfo) {
  try {
    return body(fcinfo);
  } catch (Error& error) {
    for (std::string* text : {&error.message, &error.detail, &error.hint}) *text = encodable(*text);
    throw;
  }
}

void send_message(int level, int code, const std::string& message, const std::string& hint,
                  const std::string& detail) {
  const char* texts[] = {in_server_encoding(message), in_server_encoding(hint),
                         in_server_encoding(detail)};
  ereport(level, errcode(code), errmsg_internal("%s", texts[0]),
          hint.empty() ? 0 : errhint("%s", texts[1]),
          detail.empty() ? 0 : errdetail_internal("%s", texts[2]));
}

}  // namespace

void catch_longjmp(void (*action)(const void*), const void* argument) {
  MemoryContext context = CurrentMemoryContext;
  volatile bool failed = false;
  PG_TRY();
  { action(argument); }
  PG_CATCH();
  { failed = true; }
  PG_END_TRY();
  if (!failed) return;
  // The error stays on PostgreSQL's stack while C++ unwinds: copying it could fail in turn.
  MemoryContextSwitchTo(context);
  throw PostgresError{};
}

void tell_client(int level, int code, const std::string& message, const std::string& hint,
                 const std::string& detail) {
  const std::string texts[] = {encodable(message), encodable(hint), encodable(detail)};
  pg_call([&] { send_message(level, code, texts[0], texts[1], texts[2]); });
}

Datum run_body(Datum (*body)(FunctionCallInfo), FunctionCallInfo fcinfo) {
  enum { kPostgres, kInput, kMemory, kInternal } failure = kInternal;
  char what[128];
  try {
    return run_with_encodable_errors(body, fcinfo);
  } catch (const PostgresError&) {
    failure = kPostgres;
  } catch (Error& error) {
    last_error = std::move(error);
    failure = kInput;
  } catch (const std::bad_alloc&) {
    failure = kMemory;
  } catch (const std::exception& error) {
    strlcpy(what, error.what(), sizeof what);
  } catch (...) {
    strlcpy(what, "unknown exception", sizeof what);
  }
  if (failure == kPostgres) PG_RE_THROW();
  if (failure == kInput) {
    const char* state = sqlstate(last_error.kind);
    send_message(ERROR, MAKE_SQLSTATE(state[0], state[1], state[2], state[3], state[4]),
                 last_error.message, last_error.hint, last_error.detail);
  }
  if (failure == kMemory) ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
  elog(ERROR, "internal error in route_router: %s", what);
  pg_unreachable();
}

}  // namespace route_router::pg
