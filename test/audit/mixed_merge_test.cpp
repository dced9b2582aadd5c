// Merges that are accidents, and deliberate ones that resemble them.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "audit/audited.h"
#include "tables/inventory/family.h"

namespace route_router::audited {
namespace {

// The odd table of each finding, where each table goes to the sink that its first word names.
std::string odd_tables(const std::string& tables, const std::string& source = "") {
  const Value pipeline = pipeline_of(
      source + "route:\n  - source-table: \\.*.([a-z]+)[_0-9a-z]*\n    sink-table: ods.$1\n");
  std::vector<std::string> odd;
  for (const Finding& finding :
       with_code(findings_of(pipeline, tables_of(tables), "3.7"), "mixed_merge")) {
    odd.push_back(finding.table_id.value_or(""));
  }
  return join(odd, " ");
}

TEST(MixedMerge, FindsAStrayAmongShards) {
  const std::string orders = shards("db.orders_#", 8) + " ";
  for (const char* stray : {"db.orders_1_20240101", "db.orders_9_240101", "db.orders_3_2",
                            "db.orders_9_1", "db.orders_1_2024_01_01", "db.orders_1_bak",
                            "old.orders_1_20240101", "db.orders_20250301", "db.orders_202503"}) {
    EXPECT_EQ(odd_tables(orders + stray), stray);
  }
  EXPECT_EQ(odd_tables(orders + shards("db.orders_#_20240101", 8)), "db.orders_1_20240101");
  EXPECT_EQ(odd_tables(orders + "db.orders db.orders_20240101"), "db.orders_20240101");
  EXPECT_EQ(odd_tables(shards("db_#.orders", 4) + " db_20240101.orders"), "db_20240101.orders");
  EXPECT_EQ(odd_tables(shards("db_#.orders", 4) + " db_2.orders_20240101"), "db_2.orders_20240101");
  EXPECT_EQ(odd_tables(shards("db.orders_2024_#", 12) + " db.orders_2024_3_0401"),
            "db.orders_2024_3_0401");
}

TEST(MixedMerge, LeavesShardsByDateAlone) {
  for (const std::string& tables : {
           shards("db.orders_2023_# db.orders_2024_#", 12),
           shards("db.orders_20240#", 9) + " db.orders",
           shards("db.orders_202#", 3) + " db.orders_2024_01 db.orders_2024_02",
           shards("db.orders_202#", 3) + " " + shards("db.orders_2024_#", 12),
           shards("db.orders_202#", 3) + " db.orders_202401",
           shards("db.orders_20240#", 9) + " db.orders_1 db.orders_2",
           shards("db.orders_#", 3) + " db.orders_54321 db.orders_202401",
           shards("db.orders_#_202401 db.orders_#_202402", 4),
           shards("db_#.orders db_#.orders_202401 db_#.orders_202402", 2),
           shards("db_#.orders", 4) + " db_5.orders_1 db_5.orders_2",
           shards("db_#.orders", 4) + " db_3.orders_2",
           std::string("db.orders db.orders7 db.orders_2024_01"),
       }) {
    EXPECT_EQ(odd_tables(tables), "") << tables;
  }
}

TEST(MixedMerge, FindsUnrelatedDatabases) {
  const std::string apps = "crm.users crm.leads crm.notes billing.users billing.invoices";
  EXPECT_EQ(odd_tables(apps), "billing.users");
  EXPECT_EQ(odd_tables(apps, "source:\n  type: mysql\n  tables: \\.*.users\n"), "billing.users");
  EXPECT_EQ(odd_tables("crm_db.users crm_db.leads pay_db.users pay_db.bills"), "pay_db.users");
  EXPECT_EQ(odd_tables("hr.users hr.staff oa.users oa.forms"), "oa.users");
  EXPECT_EQ(odd_tables(shards("crm_#.users crm_#.leads pay_#.users_# pay_#.bills", 3)),
            "pay_1.users_1");
  EXPECT_EQ(odd_tables("a.users " + apps), "billing.users");
  EXPECT_EQ(odd_tables("app.crm.users app.crm.leads app.pay.users app.pay.bills"), "app.pay.users");
}

TEST(MixedMerge, LeavesTenantsAndRegionsAlone) {
  for (const char* tables : {
           "acme.users acme.leads globex.users globex.leads",
           "acme.users acme.leads acme.extra globex.users globex.leads globex.custom",
           "acme.users acme.leads acme.notes acme.files newco.users",
           "acme.users globex.users",
           "acme.users_1 acme.users_2 acme.leads globex.users_7 globex.users_8 globex.Leads",
           "acme.users acme.daily:v acme.weekly:v globex.users globex.top:v",
           "shop_eu.orders shop_eu.vat shop_us.orders shop_us.tax",
           "db_1.orders db_1.config db_2.orders db_2.jobs",
       }) {
    EXPECT_EQ(odd_tables(tables), "") << tables;
  }
}

TEST(Family, GivesStemsAndTheNextShard) {
  EXPECT_EQ(inventory::stem_of("db_1.Órders-2024_01"), inventory::stem_of("eu.órders7"));
  EXPECT_NE(inventory::stem_of("db.lead"), inventory::stem_of("db.lead_source"));
  EXPECT_EQ(inventory::next_shard("db_2.t_9_v2", "db_1.t_1_v2"), "db_2.t_10_v2");
  EXPECT_EQ(inventory::next_shard("db_099.t_1", "db_001.t_1"), "db_100.t_1");
  EXPECT_EQ(inventory::next_shard("9.t", "8.t"), "10.t");
}

}  // namespace
}  // namespace route_router::audited
