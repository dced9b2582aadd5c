// What a PostgreSQL source needs: logical decoding, a slot, a publication, and whole old rows.
#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/text.h"
#include "checks/readiness.h"
#include "checks/source_ready.h"

namespace route_router::checks {
namespace {

void check_postgres_settings(const live::PostgresState& server, const Readiness& ready) {
  const auto restart_with = [&](const std::string& setting, const std::string& value,
                                const std::string& message) {
    ready.unmet({.requirement = setting,
                 .message = message,
                 .statement = "ALTER SYSTEM SET " + setting + " = " + value + ";",
                 .advice = "Then restart the server."});
  };
  if (server.wal_level != "logical") {
    restart_with("wal_level", "logical",
                 "wal_level is " + server.wal_level + ", and the source needs logical");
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
  if (has_slot && !slot->is_for_this_database) {
    ready.unmet({.requirement = "slot.name",
                 .message = "slot " + quote(slot->name) + " is not a logical slot of this database",
                 .advice = "Give slot.name a name that no other slot of the server has.",
                 .option = "slot.name"});
  }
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

// Whether the source relies on a publication as it finds it. Under "filtered" it sets the tables.
bool relies_on_publication(const Readiness& ready) {
  return ready.choice("decoding.plugin.name", "pgoutput") == "pgoutput" &&
         ready.choice("debezium.publication.autocreate.mode", "all_tables") != "filtered" &&
         !contains(publication_of(ready), "${") && ready.startup_mode() != "snapshot";
}

void check_postgres_role(const live::PostgresState& server, const Readiness& ready) {
  if (!server.may_replicate) {
    ready.unmet({.requirement = "REPLICATION",
                 .message = "role " + quote(server.role) + " lacks the REPLICATION attribute",
                 .statement = "ALTER ROLE " + ready.in_sql(server.role) + " REPLICATION;"});
  }
  const bool is_disabled = ready.choice("debezium.publication.autocreate.mode", "") == "disabled";
  if (relies_on_publication(ready) && !server.has_publication &&
      (is_disabled || !server.is_administrator)) {
    const std::string name = publication_of(ready);
    ready.unmet({.requirement = "publication",
                 .message = "publication " + quote(name) + " does not exist, and " +
                            (is_disabled ? "the source is set not to create it"
                                         : "only a superuser can create it for all tables"),
                 .statement = "CREATE PUBLICATION " + ready.in_sql(name) + " FOR ALL TABLES;",
                 .advice = "Or list the tables; once one is published, it needs a replica identity "
                           "to take an UPDATE or a DELETE."});
  }
}

void check_postgres_table(const live::PostgresState& server,
                          const live::PostgresState::Table& table, const Readiness& ready) {
  const std::optional<std::string> id = ready.selected(table.name);
  if (!id) return;
  const std::string name = ready.in_sql(table.name);
  if (!table.is_readable && ready.takes_snapshot()) {
    const std::string to_role = " TO " + ready.in_sql(server.role) + ";";
    ready.unmet({.requirement = "SELECT",
                 .message = "role " + quote(server.role) + " may not read table " + quote(*id),
                 .statement = "GRANT USAGE ON SCHEMA " + ready.in_sql(table.name.schema) + to_role +
                              " GRANT SELECT ON " + name + to_role,
                 .table_id = id});
  }
  if (!table.has_full_identity && ready.startup_mode() != "snapshot") {
    ready.unmet({.requirement = "REPLICA IDENTITY",
                 .message = "the replica identity of table " + quote(*id) +
                            " is not FULL, so its first UPDATE stops the source",
                 .statement = "ALTER TABLE " + name + " REPLICA IDENTITY FULL;",
                 .table_id = id});
  }
  if (server.has_publication && !table.is_published && relies_on_publication(ready)) {
    ready.unmet({.requirement = "publication",
                 .message = "publication " + quote(publication_of(ready)) + " lacks table " +
                            quote(*id) + ", so its changes never arrive",
                 .statement = "ALTER PUBLICATION " + ready.in_sql(publication_of(ready)) +
                              " ADD TABLE " + name + ";",
                 .table_id = id});
  }
}

}  // namespace

void check_source_ready(const live::PostgresState& server, const inventory::RoutedTables& routed,
                        const Report& report) {
  const Readiness ready(routed, report, sqltext::Syntax::kPostgres);
  check_postgres_settings(server, ready);
  check_postgres_role(server, ready);
  for (const auto& table : server.tables) check_postgres_table(server, table, ready);
}

void check_source_ready(live::Connection& connection, const inventory::RoutedTables& routed,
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
