// The two borders between C++ exceptions and PostgreSQL's longjmp.
#pragma once

#include <string>
#include <type_traits>

#include "pg/postgres_api.h"

namespace route_router::pg {

// Runs `action(argument)`, and turns a PostgreSQL error into an exception that only run_body()
// catches.
void catch_longjmp(void (*action)(const void*), const void* argument);

// Every call into PostgreSQL that can raise an error goes through here. The lambda must not throw,
// nor own anything with a destructor.
template <typename Action>
auto pg_call(const Action& action) {
  using Result = std::invoke_result_t<Action>;
  if constexpr (std::is_void_v<Result>) {
    catch_longjmp([](const void* erased) { (*static_cast<const Action*>(erased))(); }, &action);
  } else {
    static_assert(std::is_trivially_destructible_v<Result>);
    Result result{};
    pg_call([&] { result = action(); });
    return result;
  }
}

// Sends a warning to the client, or raises an error as pg_call does. The texts are UTF-8.
void tell_client(int level, int code, const std::string& message, const std::string& hint = {},
                 const std::string& detail = {});

// Runs `body`, and turns any exception into ereport once every C++ frame is gone.
Datum run_body(Datum (*body)(FunctionCallInfo), FunctionCallInfo fcinfo);

}  // namespace route_router::pg
