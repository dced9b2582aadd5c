// source_not_ready on servers that the suites cannot start: other releases, and a standby.
#include "audit/checks/source_ready.h"

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "flink/pipeline/yaml.h"
#include "tables/inventory/reader.h"

namespace route_router::checks {
namespace {

template <typename State>
std::string unmet_requirements(const State& server, std::string_view version,
                               const std::string& source) {
  const pipeline::RuleSet rules(pipeline::read_yaml("source: {" + source + "}", Value::object()),
                                find_version(version));
  const std::string_view ids[] = {"db.shop.t"};
  const inventory::Inventory tables(ids);
  std::string found;
  check_source_ready(
      server, inventory::RoutedTables(tables, rules, routing::Mode::kAllMatch),
      [&](const Finding& finding) { found += finding.details.find("requirement")->text + ";"; });
  return found;
}

std::string unmet_on_mysql(const std::string& release, std::string_view version,
                           const std::string& value_options = "") {
  const live::MySqlState server = {.variables = {{"version", release},
                                                 {"log_bin", "ON"},
                                                 {"binlog_row_value_options", value_options}},
                                   .user = "cdc",
                                   .host = "%",
                                   .global_privileges = {"ALL PRIVILEGES"},
                                   .unreadable_tables = {}};
  return unmet_requirements(server, version, "type: mysql");
}

TEST(SourceReady, MySqlReleasesDependOnTheVersion) {
  EXPECT_EQ(unmet_on_mysql("5.5.62-log", "3.7"), "version;");
  EXPECT_EQ(unmet_on_mysql("8.0.36", "3.5"), "");
  EXPECT_EQ(unmet_on_mysql("8.4.0", "3.5"), "version;");
  EXPECT_EQ(unmet_on_mysql("8.4.0", "3.6"), "");
  EXPECT_EQ(unmet_on_mysql("10.11.6-MariaDB", "3.5"), "");
  EXPECT_EQ(unmet_on_mysql("8.0.36", "3.0", "PARTIAL_JSON"), "");
  EXPECT_EQ(unmet_on_mysql("8.0.36", "3.1", "PARTIAL_JSON"), "binlog_row_value_options;");
}

TEST(SourceReady, PostgresNeedsDependOnTheStartupMode) {
  live::PostgresState server;
  server.wal_level = "logical";
  server.max_slots = server.max_senders = 1;
  server.may_replicate = server.is_administrator = true;
  server.tables = {{{"shop", "t", "db"}, false, {true, schema::ReplicaIdentity::kDefault}}};
  const std::string source = "type: postgres, tables: db.shop.t, scan.startup.mode: ";
  EXPECT_EQ(unmet_requirements(server, "3.7", source + "initial"), "SELECT;REPLICA IDENTITY;");
  EXPECT_EQ(unmet_requirements(server, "3.7", source + "snapshot"), "SELECT;");
  EXPECT_EQ(unmet_requirements(server, "3.7", source + "latest-offset"), "REPLICA IDENTITY;");

  server.tables.clear();
  server.is_standby = true;
  server.major_version = 15;
  EXPECT_EQ(unmet_requirements(server, "3.7", source + "initial"), "primary;");
  server.major_version = 16;
  EXPECT_EQ(unmet_requirements(server, "3.7", source + "initial"), "");
}

// The statements that check_tables_ready gives.
std::string cures_for(const std::string& tables, const std::string& source) {
  const pipeline::RuleSet rules(pipeline::read_yaml("source: {" + source + "}", Value::object()),
                                find_version("3.7"));
  const inventory::Inventory read = inventory::read_inventory(tables, "");
  std::string found;
  check_tables_ready(
      inventory::RoutedTables(read, rules, routing::Mode::kAllMatch),
      [&](const Finding& finding) { found += finding.details.find("statement")->text; });
  return found;
}

TEST(SourceReady, DefinitionsShowWhatPostgresLogs) {
  const std::string dump = R"(SET search_path = s;
    CREATE TABLE "a""b" (id int); CREATE UNLOGGED TABLE u (id int); CREATE TABLE other.t (id int);
    CREATE TABLE p (id int) PARTITION BY HASH (id); ALTER TABLE u REPLICA IDENTITY FULL;)";
  const std::string source = R"(type: postgres, tables: db.s.\.*)";
  EXPECT_EQ(cures_for(dump, source),
            R"(ALTER TABLE "s"."a""b" REPLICA IDENTITY FULL;ALTER TABLE "s"."u" SET LOGGED;)");
  EXPECT_EQ(cures_for(dump + cures_for(dump, source), source), "");
  EXPECT_EQ(cures_for(dump, source + ", scan.startup.mode: snapshot"), "");
  EXPECT_EQ(cures_for(dump, "type: oracle"), "");
  const std::string stored = R"({"id": "s.t", "dialect": "postgres", "columns": [])";
  EXPECT_EQ(cures_for(stored + "}", source), "");
  EXPECT_EQ(cures_for(stored + R"(, "logged": "by me", "replica_identity": 7})", source), "");
  EXPECT_EQ(cures_for(stored + R"(, "replica_identity": "index"})", source),
            R"(ALTER TABLE "s"."t" REPLICA IDENTITY FULL;)");
}

}  // namespace
}  // namespace route_router::checks
