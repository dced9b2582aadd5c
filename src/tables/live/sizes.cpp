#include "tables/live/sizes.h"

#include <map>
#include <string>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/live/catalog.h"

namespace route_router::live {
namespace {

// As the planner does, this scales the last count of rows by how the table has grown since.
constexpr std::string_view kPostgresSizes = R"(
SELECT concat(n.nspname, '.', c.relname), pg_table_size(c.oid),
  CASE WHEN c.relkind = 'f' THEN NULL
       WHEN pg_relation_size(c.oid) = 0 THEN 0
       WHEN c.reltuples > 0 AND c.relpages > 0 THEN (c.reltuples::float8 / c.relpages *
         pg_relation_size(c.oid) / current_setting('block_size')::int)::bigint
       ELSE nullif(pg_stat_get_live_tuples(c.oid), 0) END
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE concat(n.nspname, '.', c.relname) IN ({}))";

constexpr std::string_view kMySqlSizes = R"(
SELECT CONCAT(table_schema, '.', table_name), data_length, table_rows
FROM information_schema.tables WHERE BINARY CONCAT(table_schema, '.', table_name) IN ({}))";

}  // namespace

std::vector<Size> read_sizes(Connection& connection, const inventory::Inventory& tables,
                             std::span<const std::uint32_t> wanted) {
  const bool is_postgres = connection.dialect() == schema::Dialect::kPostgres;
  std::map<std::string, std::uint32_t, std::less<>> numbers;
  std::vector<std::string> literals;
  for (const std::uint32_t table : wanted) {
    poll_interrupt();
    const TableName name = TableName::of_id(tables.id(table));
    const auto entry = numbers.emplace(name.schema + "." + name.name, table).first;
    literals.push_back(sqltext::quote_literal(
        entry->first, is_postgres ? sqltext::Syntax::kPostgres : sqltext::Syntax::kMySql));
  }
  std::vector<Size> sizes;
  const auto take = [&](Row row) {
    const auto number = numbers.find(row[0]);
    if (number == numbers.end() || row[1].data() == nullptr) return;
    sizes.resize(tables.size(), {.unknown = 1});
    const bool has_rows = row[2].data() != nullptr;
    sizes[number->second] = {has_rows ? std::stoull(std::string(row[2])) : 0,
                             std::stoull(std::string(row[1])), has_rows ? 0U : 1U};
  };
  const std::string sql =
      replace_all(is_postgres ? kPostgresSizes : kMySqlSizes, "{}", join(literals, ", "));
  try {
    connection.in_snapshot([&] { connection.query(sql, take, kNoDeadline); });
  } catch (const Refused&) {
    return {};
  }
  return sizes;
}

}  // namespace route_router::live
