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

void report(const Error& error) {
  const char* state = sqlstate(error.kind);
  const char* message = in_server_encoding(error.message);
  const char* detail = in_server_encoding(error.detail);
  const char* hint = in_server_encoding(error.hint);
  ereport(ERROR, errcode(MAKE_SQLSTATE(state[0], state[1], state[2], state[3], state[4])),
          errmsg_internal("%s", message), *detail != '\0' ? errdetail_internal("%s", detail) : 0,
          *hint != '\0' ? errhint("%s", hint) : 0);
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
  if (failure == kInput) report(last_error);
  if (failure == kMemory) ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
  elog(ERROR, "internal error in route_router: %s", what);
  pg_unreachable();
}

}  // namespace route_router::pg
