#include "live/server_state.h"

#include "base/text.h"
#include "sqltext/quoting.h"

namespace route_router::live {
namespace {

// From a line such as "GRANT SELECT, REPLICATION SLAVE ON *.* TO ...". The rest of such a line may
// hold a password's hash.
void add_global_privileges(std::string_view grant, MySqlState& state) {
  constexpr std::string_view kStart = "GRANT ";
  const std::size_t end = grant.find(" ON ");
  if (!grant.starts_with(kStart) || end == std::string_view::npos) return;
  if (!grant.substr(end).starts_with(" ON *.* ")) return;
  for (std::string_view privilege : split(grant.substr(kStart.size(), end - kStart.size()), ',')) {
    state.global_privileges.emplace(trim(privilege));
  }
}

// Hosted services have no superuser, and grant replication through roles. Debezium's validator
// accepts those of Amazon RDS.
constexpr char kPostgresServer[] = R"sql(
WITH memberships AS (
  SELECT rolname FROM pg_roles WHERE pg_has_role(oid, 'MEMBER') AND rolname <> current_user)
SELECT current_setting('server_version_num')::int / 10000, pg_is_in_recovery(),
  current_setting('wal_level'), current_setting('max_replication_slots'),
  current_setting('max_wal_senders'), (SELECT count(*) FROM pg_stat_replication), rolname,
  rolsuper OR rolreplication OR EXISTS (
    SELECT FROM memberships
    WHERE rolname IN ('rds_replication', 'rds_superuser', 'rdsadmin', 'rdsrepladmin')),
  rolsuper OR EXISTS (SELECT FROM memberships WHERE rolname ~ 'superuser$|^azure_pg_admin$')
FROM pg_roles WHERE rolname = current_user
)sql";

}  // namespace

MySqlState read_mysql_state(Connection& connection) {
  MySqlState state;
  const auto ask = [&](const std::string& sql, const RowHandler& on_row) {
    connection.query(sql, on_row, kNoDeadline);
  };
  connection.in_snapshot([&] {
    ask("SHOW GLOBAL VARIABLES WHERE Variable_name IN ('version', 'log_bin', 'binlog_format', "
        "'binlog_row_image', 'binlog_row_value_options')",
        [&](Row row) { state.variables.emplace(row[0], row[1]); });
    ask("SELECT CURRENT_USER(), TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), "
        "CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', @@GLOBAL.time_zone))",
        [&](Row row) {
          const std::size_t at = row[0].rfind('@');
          state.user = row[0].substr(0, at);
          state.host = row[0].substr(at + 1);
          state.utc_offset = integer_in(row[1]);
        });
    ask("SHOW GRANTS", [&](Row row) { add_global_privileges(row[0], state); });
    ask("SELECT DISTINCT CAST(TABLE_SCHEMA AS BINARY), CAST(TABLE_NAME AS BINARY) "
        "FROM information_schema.COLUMNS WHERE PRIVILEGES NOT LIKE '%select%'",
        [&](Row row) {
          state.unreadable_tables.push_back({std::string(row[0]), std::string(row[1])});
        });
  });
  return state;
}

PostgresState read_postgres_state(Connection& connection, std::string_view publication) {
  PostgresState state;
  const auto ask = [&](const std::string& sql, const RowHandler& on_row) {
    connection.query(sql, on_row, kNoDeadline);
  };
  connection.in_snapshot([&] {
    ask(kPostgresServer, [&](Row row) {
      state.major_version = integer_in(row[0]);
      state.is_standby = row[1] == "t";
      state.wal_level = row[2];
      state.max_slots = integer_in(row[3]);
      state.max_senders = integer_in(row[4]);
      state.senders = integer_in(row[5]);
      state.role = row[6];
      state.may_replicate = row[7] == "t";
      state.is_administrator = row[8] == "t";
    });
    ask("SELECT slot_name, database = current_database(), active FROM pg_replication_slots",
        [&](Row row) {
          state.slots.push_back({std::string(row[0]), row[1] == "t", row[2] == "t"});
        });
    // The name is the pipeline's, so it is compared here and not sent.
    std::string published = "false";
    ask("SELECT pubname, puballtables FROM pg_publication", [&](Row row) {
      if (row[0] != publication) return;
      state.has_publication = true;
      published = row[1] == "t"
                      ? "true"
                      : "c.oid IN (SELECT relid FROM pg_get_publication_tables(" +
                            sqltext::quote_literal(row[0], sqltext::Syntax::kPostgres) + "))";
    });
    ask("SELECT n.nspname, c.relname, c.relreplident = 'f', has_schema_privilege(n.oid, 'USAGE') "
        "AND has_table_privilege(c.oid, 'SELECT'), " +
            published +
            ", current_database() FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = "
            "c.relnamespace "
            "WHERE c.relkind = 'r' ORDER BY 1, 2",
        [&](Row row) {
          state.tables.push_back(
              {.name = {std::string(row[0]), std::string(row[1]), std::string(row[5])},
               .is_readable = row[3] == "t",
               .has_full_identity = row[2] == "t",
               .is_published = row[4] == "t"});
        });
  });
  return state;
}

}  // namespace route_router::live
