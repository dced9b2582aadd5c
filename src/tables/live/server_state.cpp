#include "tables/live/server_state.h"

#include <unistd.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "base/sqltext/quoting.h"
#include "base/text.h"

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

// Row filters and column lists came with PostgreSQL 15, and to_jsonb lets older ones lack them.
constexpr char kPublishedTables[] = R"sql(
SELECT relid, to_jsonb(t) ->> 'qual' IS NOT NULL,
  CASE WHEN jsonb_typeof(to_jsonb(t) -> 'attrs') = 'array' THEN EXISTS (
    SELECT FROM pg_attribute
    WHERE attrelid = t.relid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
      AND NOT to_jsonb(t) -> 'attrs' @> to_jsonb(attnum)) END
FROM pg_get_publication_tables($name) AS t
)sql";

// Row-level security hides nothing if a policy of USING (true) applies, and no restrictive one.
constexpr char kPostgresTables[] = R"sql(
SELECT n.nspname, c.relname, current_database(),
  has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'),
  c.relpersistence, c.relreplident,
  CASE WHEN c.relrowsecurity AND row_security_active(c.oid) THEN (
    SELECT bool_or(polpermissive AND lets_all) IS NOT TRUE
           OR bool_or(NOT polpermissive AND NOT lets_all)
    FROM pg_policy,
      LATERAL (SELECT CASE WHEN polqual::text LIKE '{CONST %'
                           THEN pg_get_expr(polqual, 0) = 'true' ELSE false END) AS q (lets_all)
    WHERE polrelid = c.oid AND polcmd IN ('r', '*') AND polqual IS NOT NULL AND EXISTS (
      SELECT FROM unnest(polroles) AS r
      WHERE CASE WHEN r = 0 THEN true ELSE pg_has_role(r, 'USAGE') END)) END,
  c.oid,
  CASE WHEN c.relispartition
       THEN (SELECT string_agg(relid::oid::text, ' ') FROM pg_partition_ancestors(c.oid)) END
FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
WHERE c.relkind = 'r' ORDER BY 1, 2
)sql";

using Published = PostgresState::Published;
using PublishedTables = std::map<std::string, Published, std::less<>>;  // by OID

// The server lists a partitioned table only under publish_via_partition_root.
Published how_published(const PublishedTables& published, std::string_view oid,
                        std::string_view ancestors) {
  for (const std::string_view ancestor : split(ancestors, ' ')) {
    if (ancestor != oid && published.contains(ancestor)) return Published::kAsItsRoot;
  }
  const auto found = published.find(oid);
  return found == published.end() ? Published::kNot : found->second;
}

void read_binlog_filters(Connection& connection, MySqlState& state) {
  try {
    connection.query(
        state.has_master_status() ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS",
        [&](Row row) {
          state.logged_databases = row[2];
          state.ignored_databases = row[3];
        },
        kNoDeadline);
  } catch (const Refused& refusal) {
    state.unanswered = {"the filters of the binary log", refusal.message};
  }
}

// The C library reads the sign of "GMT+8" the other way round.
std::optional<ZoneOffset> fixed_offset(std::string_view name) {
  if (name == "UTC" || name == "GMT" || name == "Z") return ZoneOffset{0, false};
  if (name.starts_with("UTC") || name.starts_with("GMT")) name.remove_prefix(3);
  int hours = 0;
  int minutes = 0;
  if (!name.starts_with('+') && !name.starts_with('-')) return std::nullopt;
  const std::string digits = replace_all(name.substr(1), ":", "");
  if (std::sscanf(digits.c_str(), "%2d%2d", &hours, &minutes) < 1) return std::nullopt;
  return ZoneOffset{(name[0] == '-' ? -60 : 60) * (hours * 60 + minutes), false};
}

}  // namespace

std::string_view MySqlState::variable(std::string_view name) const {
  const auto found = variables.find(name);
  return found == variables.end() ? std::string_view() : found->second;
}

std::optional<std::pair<int, int>> MySqlState::release() const {
  const std::string version(variable("version"));
  std::pair<int, int> number;
  if (std::sscanf(version.c_str(), "%4d.%4d", &number.first, &number.second) != 2) {
    return std::nullopt;
  }
  return number;
}

bool MySqlState::has_master_status() const {
  return release() < std::pair(8, 4) || contains(variable("version"), "MariaDB");
}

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
    auto& visible = state.visible_tables.emplace();
    ask("SELECT CAST(TABLE_SCHEMA AS BINARY), CAST(TABLE_NAME AS BINARY), "
        "MIN(PRIVILEGES LIKE '%select%') FROM information_schema.COLUMNS GROUP BY 1, 2",
        [&](Row row) {
          TableName table = {std::string(row[0]), std::string(row[1])};
          visible.insert(table.id());
          if (row[2] == "0") state.unreadable_tables.push_back(std::move(table));
        });
    if (state.variable("log_bin") == "ON") read_binlog_filters(connection, state);
  });
  return state;
}

PostgresState read_postgres_state(Connection& connection, std::string_view publication) {
  PostgresState state;
  const auto ask = [&](const char* subject, const std::string& sql, const RowHandler& on_row) {
    try {
      if (state.unanswered) return;
      connection.query("SET LOCAL lock_timeout = '5s'; " + sql, on_row, kNoDeadline);
    } catch (const Refused& refusal) {
      state.unanswered = {subject, refusal.message};
    }
  };
  connection.in_snapshot([&] {
    ask("the settings", kPostgresServer, [&](Row row) {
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
    ask("the replication slots",
        "SELECT slot_name, database = current_database(), active, plugin, "
        "to_jsonb(s) ->> 'wal_status' FROM pg_replication_slots AS s",
        [&](Row row) {
          state.slots.push_back({std::string(row[0]), row[1] == "t", row[2] == "t",
                                 std::string(row[3]), row[4] == "lost"});
        });
    // The name is the pipeline's, so it is compared here and not sent.
    ask("the publications",
        "SELECT pubname, pubinsert, pubupdate, pubdelete, pubtruncate FROM pg_publication",
        [&](Row row) {
          if (row[0] != publication) return;
          state.has_publication = true;
          if (row[1] != "t") state.unpublished_actions.emplace_back("insert");
          if (row[2] != "t") state.unpublished_actions.emplace_back("update");
          if (row[3] != "t") state.unpublished_actions.emplace_back("delete");
          state.publishes_truncate = row[4] == "t";
        });
    PublishedTables published;
    if (state.has_publication) {
      ask("the publication's tables",
          replace_all(kPublishedTables, "$name",
                      sqltext::quote_literal(publication, sqltext::Syntax::kPostgres)),
          [&](Row row) {
            published.emplace(row[0], row[1] == "t"   ? Published::kSomeRows
                                      : row[2] == "t" ? Published::kSomeColumns
                                                      : Published::kWhole);
          });
    }
    ask("the tables", kPostgresTables, [&](Row row) {
      state.tables.push_back(
          {.name = {std::string(row[0]), std::string(row[1]), std::string(row[2])},
           .is_readable = row[3] == "t",
           .logging = {row[4] == "p", schema::replica_identity_of(row[5])},
           .has_hidden_rows = row[6] == "t",
           .published = how_published(published, row[7], row[8])});
    });
  });
  return state;
}

std::optional<ZoneOffset> offset_of_zone(std::string_view name) {
  if (const auto fixed = fixed_offset(name)) return fixed;
  const std::string path = "/usr/share/zoneinfo/" + std::string(name);
  if (name.empty() || contains(name, ".") || access(path.c_str(), R_OK) != 0) return std::nullopt;

  const char* own = std::getenv("TZ");
  const auto own_zone = own != nullptr ? std::optional<std::string>(own) : std::nullopt;
  setenv("TZ", (":" + path).c_str(), 1);
  tzset();
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  own_zone ? setenv("TZ", own_zone->c_str(), 1) : unsetenv("TZ");
  tzset();
  return ZoneOffset{static_cast<int>(local.tm_gmtoff), local.tm_isdst > 0};
}

std::string name_of_offset(int seconds) {
  const int minutes = std::abs(seconds) / 60;
  return fmt::format("{}{:02}:{:02}", seconds < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

}  // namespace route_router::live
