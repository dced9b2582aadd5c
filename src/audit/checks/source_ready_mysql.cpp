// What a MySQL source needs: a binary log of full rows, the right time zone, and three privileges.
#include <algorithm>
#include <cstdlib>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "audit/checks/readiness.h"
#include "audit/checks/source_ready.h"
#include "base/text.h"
#include "tables/live/time_zone.h"

namespace route_router::checks {
namespace {

struct MySqlSourceTraits {
  Release since;
  bool checks_row_value_options;
  bool needs_show_master_status;
};
constexpr MySqlSourceTraits kMySqlSourceTraits[] = {
    {"3.0", false, true},
    {"3.1", true, true},
    {"3.6", true, false},
};

void check_mysql_version(const live::MySqlState& server, const MySqlSourceTraits& traits,
                         const Readiness& ready) {
  const std::string version(server.variable("version"));
  if (!server.release()) return;
  if (server.release() < std::pair(5, 6)) {
    ready.unmet(
        {.requirement = "version",
         .message = fmt::format("the server is {}, and the source needs 5.6 or later", version),
         .advice = "Upgrade the server."});
  } else if (traits.needs_show_master_status && !server.has_master_status()) {
    ready.unmet({.requirement = "version",
                 .message = fmt::format("the server is MySQL {}, which lacks the SHOW MASTER "
                                        "STATUS that this version's source runs",
                                        version),
                 .advice = "Use Flink CDC 3.6 or later."});
  }
}

void check_binary_log(const live::MySqlState& server, const MySqlSourceTraits& traits,
                      const Readiness& ready) {
  if (server.variable("log_bin") != "ON") {
    ready.unmet({.requirement = "log_bin",
                 .message = "the server's binary log is off",
                 .advice = "Put log_bin and server_id=1 (or another unused id) under [mysqld] in "
                           "its option file, and restart it."});
  }
  const auto require = [&](const std::string& name, const std::string& wanted) {
    const std::string_view value = server.variable(name);
    if (value.empty() || equal_ignoring_case(value, wanted)) return;
    ready.unmet({.requirement = name,
                 .message = fmt::format("{} is {}, and the source needs {}", name, value,
                                        wanted.empty() ? "it empty" : wanted),
                 .statement = fmt::format("SET GLOBAL {} = '{}';", name, wanted),
                 .advice = "Set it in the server's option file too, and let writers reconnect."});
  };
  require("binlog_format", "ROW");
  require("binlog_row_image", "FULL");
  if (traits.checks_row_value_options) require("binlog_row_value_options", "");
}

// Once for each database. Beside binlog-do-db, the server ignores binlog-ignore-db.
void check_binlog_filters(const live::MySqlState& server, const Readiness& ready) {
  const bool lists_logged = !server.logged_databases.empty();
  const std::string& list = lists_logged ? server.logged_databases : server.ignored_databases;
  if (list.empty() || !ready.reads_changes()) return;
  const std::string option = lists_logged ? "binlog-do-db" : "binlog-ignore-db";
  std::set<std::string> seen;
  for (std::size_t table = 0; table < ready.routed().size(); ++table) {
    if (!ready.is_selected(table)) continue;
    const std::string id(ready.routed().tables.id(table));
    const std::string database = live::TableName::of_id(id).schema;
    if (!seen.insert(database).second ||
        contains(fmt::format(",{},", list), fmt::format(",{},", database)) == lists_logged)
      continue;
    ready.unmet({.requirement = option,
                 .message = fmt::format(
                     "{} keeps database {} out of the binary log, so its changes never arrive",
                     option, quote(database)),
                 .advice = (lists_logged ? "Add the database to " : "Take the database out of ") +
                           option + " in the server's option file, and restart it.",
                 .table_id = id});
  }
}

// Flink CDC allows half an hour either way, and a server that stays on standard time in summer.
void check_time_zone(const live::MySqlState& server, const Readiness& ready) {
  const std::string_view name = ready.option("server-time-zone");
  const std::optional<live::ZoneOffset> zone = live::offset_of_zone(name);
  const auto is_near = [&](int seconds) { return std::abs(server.utc_offset - seconds) <= 1800; };
  if (!zone || is_near(zone->seconds) || (zone->is_summer && is_near(zone->seconds - 3600))) return;
  const std::string actual = live::name_of_offset(server.utc_offset);
  ready.unmet(
      {.requirement = "time_zone",
       .message = fmt::format("the server's time zone is at {}, but server-time-zone {} is at {}",
                              actual, quote(name), live::name_of_offset(zone->seconds)),
       .advice = fmt::format("Set server-time-zone to the server's zone, or to {}.", quote(actual)),
       .option = "server-time-zone"});
}

void check_mysql_privileges(const live::MySqlState& server, const Readiness& ready) {
  const std::string account = ready.in_sql(server.user) + "@" + ready.in_sql(server.host);
  const std::string subject = "account " + quote(server.user + "@" + server.host);
  const auto has = [&](std::string_view privilege) {
    return server.global_privileges.contains(privilege) ||
           server.global_privileges.contains("ALL PRIVILEGES");
  };
  const auto lacks = [&](const std::string& privilege) {
    ready.unmet({.requirement = privilege,
                 .message = subject + " lacks the privilege " + privilege,
                 .statement = fmt::format("GRANT {} ON *.* TO {};", privilege, account)});
  };
  if (!has("REPLICATION SLAVE")) lacks("REPLICATION SLAVE");
  // BINLOG MONITOR is MariaDB's name for it.
  if (!has("REPLICATION CLIENT") && !has("BINLOG MONITOR") && !has("SUPER")) {
    lacks("REPLICATION CLIENT");
  }
  if (!ready.takes_snapshot()) return;
  const auto may_not_read = [&](const live::TableName& table) {
    if (const auto id = ready.selected(table)) {
      ready.unmet(
          {.requirement = "SELECT",
           .message = subject + " may not read table " + quote(*id),
           .statement = fmt::format("GRANT SELECT ON {} TO {};", ready.in_sql(table), account),
           .table_id = id});
    }
  };
  std::ranges::for_each(server.unreadable_tables, may_not_read);
  // A list or a dump may have tables that the account does not even see.
  if (!server.visible_tables || has("SELECT")) return;
  for (const std::string_view id : ready.routed().tables.ids()) {
    if (!server.visible_tables->contains(id)) may_not_read(live::TableName::of_id(id));
  }
}

}  // namespace

void check_source_ready(const live::MySqlState& server, const inventory::RoutedTables& routed,
                        const Report& report) {
  const Readiness ready(routed, report, sqltext::Syntax::kMySql);
  const MySqlSourceTraits& traits = row_for(kMySqlSourceTraits, routed.rules.version());
  check_mysql_version(server, traits, ready);
  check_binary_log(server, traits, ready);
  check_binlog_filters(server, ready);
  check_time_zone(server, ready);
  check_mysql_privileges(server, ready);
  if (server.unanswered) ready.unchecked(*server.unanswered);
}

}  // namespace route_router::checks
