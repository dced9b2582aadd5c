// The settings of a server and the rights of an account that change capture depends on. These are
// only facts;
// audit/checks/source_ready.h judges them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tables/live/catalog.h"
#include "tables/live/connection.h"

namespace route_router::live {

// A question that the server would not answer, for want of a right or because of a lock.
struct Unanswered {
  std::string subject;  // such as "the publication"
  std::string reason;
};

struct MySqlState {
  std::string_view variable(std::string_view name) const;  // empty if it has none
  std::optional<std::pair<int, int>> release() const;
  bool has_master_status() const;  // MySQL 8.4 removed SHOW MASTER STATUS

  std::map<std::string, std::string, std::less<>> variables;  // those that matter, if it has them
  int utc_offset = 0;                                         // of its time zone, in seconds
  std::string user;
  std::string host;                                      // the account's, such as "%"
  std::set<std::string, std::less<>> global_privileges;  // as SHOW GRANTS spells them
  std::vector<TableName> unreadable_tables;
  std::optional<std::set<std::string, std::less<>>> visible_tables = {};  // by id
  std::string logged_databases = {};   // binlog-do-db, with commas
  std::string ignored_databases = {};  // binlog-ignore-db
  std::optional<Unanswered> unanswered = {};
};

struct PostgresState {
  struct Slot {
    std::string name;
    bool is_for_this_database;
    bool is_active;
    std::string plugin = {};
    bool has_lost_wal = false;
  };

  // How the job's publication has a table.
  enum class Published : std::uint8_t { kWhole, kNot, kAsItsRoot, kSomeRows, kSomeColumns };

  struct Table {
    TableName name;
    bool is_readable;
    schema::Logging logging;
    bool has_hidden_rows = false;  // from this role, by row-level security
    Published published = Published::kWhole;
  };

  int major_version = 0;
  bool is_standby = false;
  std::string wal_level;
  int max_slots = 0;
  int max_senders = 0;
  int senders = 0;
  std::vector<Slot> slots;
  std::string role;
  bool may_replicate = false;
  bool is_administrator = false;  // a superuser, or what a hosted service has in place of one
  bool has_publication = false;
  std::vector<std::string> unpublished_actions;  // of insert, update and delete
  bool publishes_truncate = false;
  std::vector<Table> tables;
  // The questions end at the first that is refused, and the rest is then incomplete.
  std::optional<Unanswered> unanswered;
};

MySqlState read_mysql_state(Connection& connection);
PostgresState read_postgres_state(Connection& connection, std::string_view publication);

// How far a time zone is from UTC today, to compare a pipeline's zone with the server's.
struct ZoneOffset {
  int seconds;  // east of Greenwich
  bool is_summer;
};

// Takes a zone as Java names it: "Asia/Shanghai", "UTC", "GMT+8" and "+08:00". Unset for a zone
// that this system lacks. For the command only: it changes the process's time zone for a moment.
std::optional<ZoneOffset> offset_of_zone(std::string_view name);

// "+08:00".
std::string name_of_offset(int seconds);

}  // namespace route_router::live
