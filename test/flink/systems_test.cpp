// Which connectors talk to one system.
#include "flink/connectors/systems.h"

#include <gtest/gtest.h>

#include <string>

#include "flink/pipeline/document.h"
#include "flink/pipeline/yaml.h"

namespace route_router::connectors {
namespace {

pipeline::Document with_block(const std::string& block, const std::string& options) {
  return pipeline::read_document(
      pipeline::read_yaml(block + ": {" + options + "}\nroute: []", Value::object()));
}

bool sinks_differ(const std::string& one, const std::string& other) {
  const SinkAddress a(with_block("sink", one).sink);
  const SinkAddress b(with_block("sink", other).sink);
  EXPECT_EQ(a.plainly_differs_from(b), b.plainly_differs_from(a));
  return a.plainly_differs_from(b);
}

TEST(Systems, SinksThatPlainlyDiffer) {
  EXPECT_TRUE(sinks_differ("type: doris", "type: kafka"));
  EXPECT_TRUE(sinks_differ("fenodes: 'a:8030'", "fenodes: 'b:8030'"));
  EXPECT_TRUE(sinks_differ("fenodes: 'a:8030'", "fenodes: 'a:8031'"));
  EXPECT_TRUE(sinks_differ("hosts: 'http://[::1]:9200'", "hosts: 'http://[::2]:9200'"));
  EXPECT_TRUE(sinks_differ("endpoint: 'http://e', project: a", "endpoint: 'http://e', project: b"));
  EXPECT_TRUE(sinks_differ("catalog.properties.warehouse: 's3://b/eu'",
                           "catalog.properties.warehouse: 's3://b/us'"));
}

TEST(Systems, SinksThatMayBeOne) {
  EXPECT_FALSE(sinks_differ("type: doris", "type: doris, fenodes: 'a:8030'"));
  EXPECT_FALSE(sinks_differ("type: doris", "name: x"));
  EXPECT_FALSE(sinks_differ("fenodes: 'a:8030, b:8030'", "fenodes: 'B:8030,c:8030'"));
  EXPECT_FALSE(sinks_differ("fenodes: a", "fenodes: 'a:8030'"));
  EXPECT_FALSE(sinks_differ("fenodes: '${EU}'", "fenodes: 'a:8030'"));
  EXPECT_FALSE(sinks_differ("jdbc-url: 'jdbc:mysql://u:p@a:9030/x', load-url: 'b:8030'",
                            "jdbc-url: 'jdbc:mysql://a:9030', load-url: 'c:8030;d:8030'"));
  EXPECT_FALSE(sinks_differ("catalog.properties.warehouse: 's3://b/eu/'",
                            "catalog.properties.warehouse: 's3a://b/eu'"));
}

TEST(Systems, SourceServers) {
  const auto server = [](const std::string& options, const char* database = "") {
    return source_server(with_block("source", options).source, database);
  };
  EXPECT_EQ(server("type: mysql, hostname: DB"), server("type: mysql, hostname: db, port: 3306"));
  EXPECT_NE(server("type: mysql, hostname: db"), server("type: mysql, hostname: db, port: 3307"));
  EXPECT_NE(server("type: postgres, hostname: db", "eu"),
            server("type: postgres, hostname: db", "us"));
  for (const char* unknown : {"type: mysql", "hostname: localhost", "hostname: '${HOST}'"}) {
    EXPECT_EQ(server(unknown), std::nullopt) << unknown;
  }
}

}  // namespace
}  // namespace route_router::connectors
