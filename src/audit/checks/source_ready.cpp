#include "audit/checks/source_ready.h"

#include <cstdlib>

#include "audit/checks/support.h"
#include "base/sqltext/quoting.h"
#include "flink/connectors/sources.h"
#include "tables/live/server_state.h"

namespace route_router::checks {
namespace {

struct Unmet {
  std::string requirement;
  std::string message;
  std::string statement = {};  // empty if no statement cures it
  std::string advice = {};
  std::optional<std::string> table_id = {};
  std::string option = "type";  // of the source, if one is at fault
};

// What the checks of both servers share: the source's options, the tables that it reads, and the
// form of a finding.
class Readiness {
 public:
  Readiness(const RoutedTables& routed, const Report& report, sqltext::Syntax syntax)
      : routed_(routed), report_(report), syntax_(syntax) {}

  void unmet(const Unmet& unmet) const {
    Finding finding{
        .code = "source_not_ready", .table_id = unmet.table_id, .message = unmet.message};
    if (!unmet.statement.empty()) finding.hint = "Run: " + unmet.statement;
    if (!unmet.advice.empty()) finding.hint += (finding.hint.empty() ? "" : " ") + unmet.advice;
    finding.with("requirement", unmet.requirement);
    finding.with("statement", unmet.statement.empty() ? Value() : Value::of(unmet.statement));
    finding.place = source_place(unmet.option);
    report_(finding);
  }

  void unchecked(const live::Unanswered& question) const {
    report_(not_checked("server",
                        fmt::format("the server was not fully checked, as {} could not be read: {}",
                                    question.subject, question.reason),
                        "Grant what is missing, or run the check again once the lock is gone.",
                        source_place("type"), Severity::kError));
  }

  // In lower case, as the sources read their choices.
  std::string choice(std::string_view key, std::string_view otherwise) const {
    const std::string_view value = option(key);
    return ascii_lower(value.empty() ? otherwise : value);
  }
  std::string_view option(std::string_view key) const {
    const auto& source = routed_.rules.document().source;
    return source ? source->option(key) : std::string_view();
  }
  std::string startup_mode() const { return choice("scan.startup.mode", "initial"); }
  bool takes_snapshot() const {
    return startup_mode() == "initial" || startup_mode() == "snapshot";
  }
  bool reads_changes() const { return !reads_only_snapshot(routed_.rules.document()); }

  const RoutedTables& routed() const { return routed_; }
  Release release() const { return routed_.rules.version().release; }
  bool is_selected(std::size_t table) const {
    poll_interrupt();
    return routed_.status(table) != Status::kExcluded;
  }
  // The table's number, if the source reads it.
  std::optional<std::size_t> selected(const live::TableName& table) const {
    const auto number = table.find_in(routed_.tables);
    return number && is_selected(*number) ? number : std::nullopt;
  }

  std::string in_sql(std::string_view name) const { return sqltext::quote_name(name, syntax_); }
  std::string in_sql(const live::TableName& table) const { return table.in_sql(syntax_); }

 private:
  const RoutedTables& routed_;
  const Report& report_;
  sqltext::Syntax syntax_;
};

// What a MySQL source needs: a binary log of full rows, the right time zone, and three privileges.

const connectors::SourceTraits::Server& mysql_needs() {
  return connectors::source_traits_of(schema::Dialect::kMySql).server;
}

void check_mysql_version(const live::MySqlState& server, const Readiness& ready) {
  const std::string version(server.variable("version"));
  if (!server.release()) return;
  if (server.release() < std::pair(5, 6)) {
    ready.unmet(
        {.requirement = "version",
         .message = fmt::format("the server is {}, and the source needs 5.6 or later", version),
         .advice = "Upgrade the server."});
  } else if (ready.release() < mysql_needs().does_without_master_status_since &&
             !server.has_master_status()) {
    ready.unmet({.requirement = "version",
                 .message = fmt::format("the server is MySQL {}, which lacks the SHOW MASTER "
                                        "STATUS that this version's source runs",
                                        version),
                 .advice = "Use Flink CDC 3.6 or later."});
  }
}

void check_binary_log(const live::MySqlState& server, const Readiness& ready) {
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
  if (ready.release() >= mysql_needs().checks_row_value_options_since) {
    require("binlog_row_value_options", "");
  }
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
        contains(fmt::format(",{},", list), fmt::format(",{},", database)) == lists_logged) {
      continue;
    }
    ready.unmet({.requirement = option,
                 .message = fmt::format(
                     "{} keeps database {} out of the binary log, so its changes never arrive",
                     option, quote(database)),
                 .advice = fmt::format(
                     "{} {} in the server's option file, and restart it.",
                     lists_logged ? "Add the database to" : "Take the database out of", option),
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
                 .message = fmt::format("{} lacks the privilege {}", subject, privilege),
                 .statement = fmt::format("GRANT {} ON *.* TO {};", privilege, account)});
  };
  if (!has("REPLICATION SLAVE")) lacks("REPLICATION SLAVE");
  // BINLOG MONITOR is MariaDB's name for it.
  if (!has("REPLICATION CLIENT") && !has("BINLOG MONITOR") && !has("SUPER")) {
    lacks("REPLICATION CLIENT");
  }
  if (!ready.takes_snapshot()) return;
  const auto may_not_read = [&](const live::TableName& table) {
    const std::optional<std::size_t> number = ready.selected(table);
    if (!number) return;
    const std::string id(ready.routed().tables.id(*number));
    ready.unmet(
        {.requirement = "SELECT",
         .message = fmt::format("{} may not read table {}", subject, quote(id)),
         .statement = fmt::format("GRANT SELECT ON {} TO {};", ready.in_sql(table), account),
         .table_id = id});
  };
  std::ranges::for_each(server.unreadable_tables, may_not_read);
  // A list or a dump may have tables that the account does not even see.
  if (!server.visible_tables || has("SELECT")) return;
  for (const std::string_view id : ready.routed().tables.ids()) {
    if (!server.visible_tables->contains(id)) may_not_read(live::TableName::of_id(id));
  }
}

// What a PostgreSQL source needs: logical decoding, a slot, a publication, and whole old rows.

using Published = live::PostgresState::Published;

std::string plugin_of(const Readiness& ready) {
  return ready.choice("decoding.plugin.name", "pgoutput");
}

void check_own_slot(const live::PostgresState::Slot& slot, const Readiness& ready) {
  const auto unusable = [&](const std::string& why) {
    ready.unmet({.requirement = "slot.name",
                 .message = "slot " + quote(slot.name) + why,
                 .advice = "Give slot.name a name that no other slot of the server has.",
                 .option = "slot.name"});
  };
  // Debezium has several names for wal2json, such as wal2json_streaming.
  const std::string plugin = plugin_of(ready);
  if (!slot.is_for_this_database) {
    unusable(" is not a logical slot of this database");
  } else if (!plugin.starts_with(slot.plugin) && !contains(plugin, "${")) {
    unusable(
        fmt::format(" decodes with {}, and the source with {}", quote(slot.plugin), quote(plugin)));
  } else if (slot.has_lost_wal) {
    unusable(" has lost changes that it had not sent, and cannot be read again");
  }
}

void check_postgres_settings(const live::PostgresState& server, const Readiness& ready) {
  const auto restart_with = [&](const std::string& setting, const std::string& value,
                                const std::string& message) {
    ready.unmet({.requirement = setting,
                 .message = message,
                 .statement = fmt::format("ALTER SYSTEM SET {} = {};", setting, value),
                 .advice = "Then restart the server."});
  };
  if (server.wal_level != "logical") {
    restart_with("wal_level", "logical",
                 fmt::format("wal_level is {}, and the source needs logical", server.wal_level));
  }
  if (server.is_standby && server.major_version < 16) {
    ready.unmet({.requirement = "primary",
                 .message = "the server is a standby, which cannot decode changes before "
                            "PostgreSQL 16",
                 .advice = "Read from the primary."});
  }
  // A job that has run has its slot, and one that is running has its sender too.
  const auto slot =
      std::ranges::find(server.slots, ready.option("slot.name"), &live::PostgresState::Slot::name);
  const bool has_slot = slot != server.slots.end();
  if (has_slot) check_own_slot(*slot, ready);
  if (!has_slot && std::cmp_greater_equal(server.slots.size(), server.max_slots)) {
    restart_with("max_replication_slots", std::to_string(server.max_slots + 10),
                 "no replication slot is free: max_replication_slots is " +
                     std::to_string(server.max_slots));
  }
  if (!(has_slot && slot->is_active) && server.senders >= server.max_senders) {
    restart_with("max_wal_senders", std::to_string(server.max_senders + 10),
                 "no WAL sender is free: max_wal_senders is " + std::to_string(server.max_senders));
  }
}

// Debezium writes the name into CREATE PUBLICATION without quotes.
std::string publication_of(const Readiness& ready) {
  return ready.choice("debezium.publication.name", "dbz_publication");
}

bool reads_publication(const Readiness& ready) {
  return plugin_of(ready) == "pgoutput" && !contains(publication_of(ready), "${") &&
         ready.reads_changes();
}

// Whether the source takes the publication's tables as it finds them. Under "filtered" it sets
// them.
bool relies_on_publication(const Readiness& ready) {
  return reads_publication(ready) &&
         ready.choice("debezium.publication.autocreate.mode", "all_tables") != "filtered";
}

void check_postgres_role(const live::PostgresState& server, const Readiness& ready) {
  if (!server.may_replicate) {
    ready.unmet(
        {.requirement = "REPLICATION",
         .message = fmt::format("role {} lacks the REPLICATION attribute", quote(server.role)),
         .statement = fmt::format("ALTER ROLE {} REPLICATION;", ready.in_sql(server.role))});
  }
  const bool is_disabled = ready.choice("debezium.publication.autocreate.mode", "") == "disabled";
  if (relies_on_publication(ready) && !server.has_publication &&
      (is_disabled || !server.is_administrator)) {
    const std::string name = publication_of(ready);
    ready.unmet(
        {.requirement = "publication",
         .message = fmt::format("publication {} does not exist, and {}", quote(name),
                                is_disabled ? "the source is set not to create it"
                                            : "only a superuser can create it for all tables"),
         .statement = fmt::format("CREATE PUBLICATION {} FOR ALL TABLES;", ready.in_sql(name)),
         .advice = "Or list the tables; once one is published, it needs a replica identity "
                   "to take an UPDATE or a DELETE."});
  }
}

void check_published_actions(const live::PostgresState& server, const Readiness& ready) {
  if (server.unpublished_actions.empty() || !reads_publication(ready)) return;
  const std::string name = publication_of(ready);
  ready.unmet({.requirement = "publish",
               .message = fmt::format("publication {} leaves out every {}, so those never arrive",
                                      quote(name), join(server.unpublished_actions, " and ")),
               .statement = fmt::format(
                   "ALTER PUBLICATION {} SET (publish = 'insert, update, delete{}",
                   ready.in_sql(name), server.publishes_truncate ? ", truncate');" : "');")});
}

void check_published_table(const live::PostgresState::Table& table, const std::string& id,
                           const Readiness& ready) {
  const std::string alter = "ALTER PUBLICATION " + ready.in_sql(publication_of(ready));
  const std::string add = fmt::format("{} ADD TABLE {};", alter, ready.in_sql(table.name));
  const std::string add_anew =
      fmt::format("BEGIN; {} DROP TABLE {}; {} COMMIT;", alter, ready.in_sql(table.name), add);
  // `what` has {} for the table.
  const auto unmet = [&](const char* requirement, const char* what, const std::string& statement) {
    ready.unmet({.requirement = requirement,
                 .message = fmt::format("publication {} {}", quote(publication_of(ready)),
                                        replace_all(what, "{}", quote(id))),
                 .statement = statement,
                 .table_id = id});
  };
  switch (table.published) {
    case Published::kWhole:
      return;
    case Published::kNot:
      return unmet("publication", "lacks table {}, so its changes never arrive", add);
    case Published::kAsItsRoot:
      return unmet("publish_via_partition_root",
                   "gives the changes of partition {} as its parent's, so they never arrive",
                   alter + " SET (publish_via_partition_root = false);");
    case Published::kSomeRows:
      return unmet("publication", "filters the rows of table {}, so some changes never arrive",
                   add_anew);
    case Published::kSomeColumns:
      return unmet("publication", "leaves out columns of table {}", add_anew);
  }
}

bool is_unlogged(const schema::Logging& logging) { return logging.is_logged == false; }
bool lacks_old_rows(const schema::Logging& logging) {
  return logging.replica_identity && logging.replica_identity != schema::ReplicaIdentity::kFull;
}

// `reported` is what check_tables_ready has judged of the table.
void check_logging(std::string_view id, const schema::Logging& logging,
                   const schema::Logging& reported, const Readiness& ready) {
  const auto unmet = [&](const char* requirement, const std::string& message, const char* action) {
    ready.unmet({.requirement = requirement,
                 .message = message,
                 .statement = "ALTER TABLE " + ready.in_sql(live::TableName::of_id(id)) + action,
                 .table_id = std::string(id)});
  };
  if (is_unlogged(logging) && !is_unlogged(reported)) {
    unmet("LOGGED", fmt::format("table {} is unlogged, so its changes never arrive", quote(id)),
          " SET LOGGED;");
  }
  if (lacks_old_rows(logging) && !lacks_old_rows(reported)) {
    unmet("REPLICA IDENTITY",
          fmt::format(
              "the replica identity of table {} is not FULL, so its first UPDATE stops the source",
              quote(id)),
          " REPLICA IDENTITY FULL;");
  }
}

// What the inventory tells, if the source is known to be postgres.
schema::Logging defined_logging(const RoutedTables& routed, std::size_t table) {
  const auto& source = routed.rules.document().source;
  const schema::Shape* shape = routed.tables.shape(table);
  return connectors::source_traits_of(source).dialect == schema::Dialect::kPostgres &&
                 shape != nullptr
             ? shape->logging
             : schema::Logging();
}

void check_snapshot_rights(const live::PostgresState& server,
                           const live::PostgresState::Table& table, const std::string& id,
                           const Readiness& ready) {
  const std::string role = ready.in_sql(server.role);
  if (!table.is_readable) {
    ready.unmet(
        {.requirement = "SELECT",
         .message = fmt::format("role {} may not read table {}", quote(server.role), quote(id)),
         .statement =
             fmt::format("GRANT USAGE ON SCHEMA {} TO {}; GRANT SELECT ON {} TO {};",
                         ready.in_sql(table.name.schema), role, ready.in_sql(table.name), role),
         .table_id = id});
  }
  if (table.has_hidden_rows) {
    ready.unmet(
        {.requirement = "BYPASSRLS",
         .message = fmt::format(
             "row-level security hides rows of table {} from role {}, so the snapshot lacks them",
             quote(id), quote(server.role)),
         .statement = fmt::format("ALTER ROLE {} BYPASSRLS;", role),
         .advice = "Or give the role a policy of USING (true), and no restrictive one.",
         .table_id = id});
  }
}

void check_postgres_table(const live::PostgresState& server,
                          const live::PostgresState::Table& table, const Readiness& ready) {
  const std::optional<std::size_t> number = ready.selected(table.name);
  if (!number) return;
  const std::string id(ready.routed().tables.id(*number));
  if (ready.takes_snapshot()) check_snapshot_rights(server, table, id, ready);
  if (ready.reads_changes()) {
    check_logging(id, table.logging, defined_logging(ready.routed(), *number), ready);
  }
  // No publication can hold an unlogged table.
  if (server.has_publication && relies_on_publication(ready) && !is_unlogged(table.logging)) {
    check_published_table(table, id, ready);
  }
}

}  // namespace

void check_source_ready(const live::MySqlState& server, const RoutedTables& routed,
                        const Report& report) {
  const Readiness ready(routed, report, sqltext::Syntax::kMySql);
  check_mysql_version(server, ready);
  check_binary_log(server, ready);
  check_binlog_filters(server, ready);
  check_time_zone(server, ready);
  check_mysql_privileges(server, ready);
  if (server.unanswered) ready.unchecked(*server.unanswered);
}

void check_tables_ready(const RoutedTables& routed, const Report& report) {
  const Readiness ready(routed, report, sqltext::Syntax::kPostgres);
  if (!routed.tables.has_definitions() || !routed.rules.is_readable() || !ready.reads_changes()) {
    return;
  }
  for (std::size_t table = 0; table < routed.size(); ++table) {
    if (!ready.is_selected(table)) continue;
    check_logging(routed.tables.id(table), defined_logging(routed, table), {}, ready);
  }
}

void check_source_ready(const live::PostgresState& server, const RoutedTables& routed,
                        const Report& report) {
  const Readiness ready(routed, report, sqltext::Syntax::kPostgres);
  if (server.unanswered) return ready.unchecked(*server.unanswered);
  check_postgres_settings(server, ready);
  check_postgres_role(server, ready);
  check_published_actions(server, ready);
  for (const auto& table : server.tables) check_postgres_table(server, table, ready);
}

void check_source_ready(live::Connection& connection, const RoutedTables& routed,
                        const Report& report) {
  if (connection.dialect() == schema::Dialect::kMySql) {
    check_source_ready(live::read_mysql_state(connection), routed, report);
  } else {
    const std::string publication =
        publication_of(Readiness(routed, report, sqltext::Syntax::kPostgres));
    check_source_ready(live::read_postgres_state(connection, publication), routed, report);
  }
}

}  // namespace route_router::checks
