// What a server and an account have of the things that change capture needs. These are only facts;
// checks/source_ready.h judges them.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "live/connection.h"
#include "live/table_name.h"

namespace route_router::live {

struct MySqlState {
  std::map<std::string, std::string, std::less<>> variables;  // those that matter, if it has them
  int utc_offset = 0;                                         // of its time zone, in seconds
  std::string user;
  std::string host;                                      // the account's, such as "%"
  std::set<std::string, std::less<>> global_privileges;  // as SHOW GRANTS spells them
  std::vector<TableName> unreadable_tables;
};

struct PostgresState {
  struct Slot {
    std::string name;
    bool is_for_this_database;
    bool is_active;
  };

  struct Table {
    TableName name;
    bool is_readable;
    bool has_full_identity;
    bool is_published;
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
  std::vector<Table> tables;
};

MySqlState read_mysql_state(Connection& connection);
PostgresState read_postgres_state(Connection& connection, std::string_view publication);

}  // namespace route_router::live
