// A live source on libpq.
#include <poll.h>
#include <postgresql/libpq-fe.h>

#include <cstdlib>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "cli/database.h"

namespace route_router::cli {
namespace {

using PostgresHandle = std::unique_ptr<PGconn, decltype(&PQfinish)>;
using PostgresResult = std::unique_ptr<PGresult, decltype(&PQclear)>;
using PostgresOptions = std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)>;

class PostgresConnection final : public live::Connection {
 public:
  explicit PostgresConnection(PostgresHandle handle) : handle_(std::move(handle)) {
    PQsetNoticeProcessor(
        get(), [](void*, const char*) {}, nullptr);
  }

  schema::Dialect dialect() const override { return schema::Dialect::kPostgres; }

  std::string description() const override {
    const int version = PQserverVersion(get());
    return fmt::format("database {} of PostgreSQL {}.{} at {}:{}", quote(PQdb(get())),
                       version / 10000, version % 10000, PQhost(get()), PQport(get()));
  }

  // Nothing is set for the session, which a pooler may hand to someone else.
  void in_snapshot(const std::function<void()>& read) override {
    std::string begin = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY;";
    for (const auto& [name, value] : live::kPostgresSettings) {
      begin += fmt::format("SELECT pg_catalog.set_config('{}', '{}', true);", name, value);
    }
    execute(begin + "SAVEPOINT unlocked");
    read();
    execute("ROLLBACK");
  }

  // Going back to the savepoint forgets an error, and releases the locks on the tables that were
  // read, of which there may be more than the server's lock table holds.
  void query(const std::string& sql, const live::RowHandler& on_row,
             live::Clock::time_point deadline) override {
    try {
      execute(sql + "; ROLLBACK TO unlocked", on_row, deadline);
    } catch (const Error&) {
      if (PQtransactionStatus(get()) == PQTRANS_INERROR) execute("ROLLBACK TO unlocked");
      throw;
    }
  }

 private:
  PGconn* get() const { return handle_.get(); }

  void execute(
      const std::string& sql, const live::RowHandler& on_row = [](live::Row) {},
      live::Clock::time_point deadline = live::kNoDeadline) {
    const HeldSignals held;
    check_signal_and_deadline(deadline);
    if (PQsendQuery(get(), sql.c_str()) == 0) fail(nullptr);
    PQsetSingleRowMode(get());
    PostgresResult failure(nullptr, PQclear);
    try {
      while (PostgresResult result = next_result(deadline)) {
        if (PQresultStatus(result.get()) != PGRES_FATAL_ERROR) {
          deliver(result.get(), on_row);
        } else if (!failure) {
          failure = std::move(result);
        }
      }
    } catch (...) {
      cancel();
      throw;
    }
    if (failure) fail(failure.get());
  }

  PostgresResult next_result(live::Clock::time_point deadline) {
    while (PQisBusy(get()) != 0) {
      wait_for(PQsocket(get()), POLLIN, deadline);
      if (PQconsumeInput(get()) == 0) break;
    }
    return {PQgetResult(get()), PQclear};
  }

  void deliver(const PGresult* result, const live::RowHandler& on_row) {
    row_.resize(PQnfields(result));
    for (int row = 0; row < PQntuples(result); ++row) {
      for (int column = 0; column < PQnfields(result); ++column) {
        row_[column] = PQgetisnull(result, row, column) != 0
                           ? std::string_view()
                           : std::string_view(PQgetvalue(result, row, column),
                                              PQgetlength(result, row, column));
      }
      on_row(row_);
    }
  }

  void cancel() {
    const std::unique_ptr<PGcancel, decltype(&PQfreeCancel)> request(PQgetCancel(get()),
                                                                     PQfreeCancel);
    char problem[256];
    if (request) PQcancel(request.get(), problem, sizeof problem);
    while (PGresult* result = PQgetResult(get())) PQclear(result);
  }

  [[noreturn]] void fail(const PGresult* result) const {
    const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const std::string message(trim(primary != nullptr ? primary : PQerrorMessage(get())));
    if (state != nullptr && live::is_refusal(state)) throw live::Refused(message);
    const bool is_lost = PQstatus(get()) == CONNECTION_BAD;
    throw Error(ErrorKind::kInvalidValue,
                (is_lost ? "the connection was lost: " : "a query failed: ") + message);
  }

  PostgresHandle handle_;
  std::vector<std::string_view> row_;
};

// A later keyword overrides what `dbname` expands to, and a null value counts as absent.
PostgresHandle open_postgres(const std::string& target, const char* password) {
  const char* keywords[] = {"dbname", "password", "client_encoding", "fallback_application_name",
                            nullptr};
  const char* values[] = {target.c_str(), password, "UTF8", "route-audit", nullptr};
  return {PQconnectdbParams(keywords, values, /*expand_dbname=*/1), PQfinish};
}

// The settings in force, which may also come from the environment or a service file.
Attempt attempt_of(PGconn* connection) {
  Attempt attempt;
  const PostgresOptions options(PQconninfo(connection), PQconninfoFree);
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val == nullptr) continue;
    const std::string_view key = option->keyword;
    const std::string_view value = option->val;
    if (option->compiled != nullptr && value == option->compiled) continue;
    if (key == "password") {
      attempt.password = value;
    } else if (key == "dbname") {
      // It defaults to the user's name, and is then hidden with that.
      attempt.names.emplace_back(value);
    } else if (key == "host" || key == "hostaddr" || key == "port") {
      for (std::string_view item : split(value, ',')) {
        auto& hosts = item.starts_with('/') ? attempt.paths : attempt.names;
        (key == "port" ? attempt.ports : hosts).emplace_back(item);
      }
    } else if (value.starts_with('/') && key != "user") {
      attempt.paths.emplace_back(value);
    } else if (key != "sslpassword") {
      attempt.hidden.emplace_back(value);
    }
  }
  return attempt;
}

// libpq takes the first @ or / for the end of the password. It would look up the rest as a host.
bool has_unescaped_password(std::string_view uri) {
  uri.remove_prefix(uri.find("://") + 3);
  const std::size_t last_at = uri.rfind('@');
  if (last_at == std::string_view::npos || uri.find_first_of("@/") == last_at) return false;
  // An @ may also stand in a parameter's value.
  const std::size_t query = uri.find('?');
  const bool in_parameter = query < last_at && uri.find('=', query) < last_at;
  return uri.find(':') < last_at && !in_parameter;
}

}  // namespace

std::unique_ptr<live::Connection> connect_to_postgres(const std::string& target) {
  const bool is_uri = target.starts_with("postgresql://") || target.starts_with("postgres://");
  if (is_uri && has_unescaped_password(target)) throw unreadable_target("has an @ out of place");
  if ((is_uri || contains(target, "=")) &&
      !PostgresOptions(PQconninfoParse(target.c_str(), nullptr), PQconninfoFree)) {
    throw unreadable_target(is_uri ? "is not a URI that PostgreSQL takes"
                                   : "is not a list of PostgreSQL's keyword=value settings");
  }
  setenv("PGCONNECT_TIMEOUT", "10", /*overwrite=*/0);
  PostgresHandle handle = open_postgres(target, nullptr);
  if (PQstatus(handle.get()) != CONNECTION_OK && PQconnectionNeedsPassword(handle.get()) != 0) {
    if (const auto password = ask_password()) handle = open_postgres(target, password->c_str());
  }
  if (!handle) throw std::bad_alloc();
  if (PQstatus(handle.get()) != CONNECTION_OK) {
    throw connection_failure(PQerrorMessage(handle.get()), attempt_of(handle.get()));
  }
  return std::make_unique<PostgresConnection>(std::move(handle));
}

}  // namespace route_router::cli
