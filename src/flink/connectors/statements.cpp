#include "flink/connectors/statements.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/sqltext/quoting.h"
#include "base/text.h"

namespace route_router::connectors {
namespace {

// Servers limit the length of a UNION and of a list, so a longer one is nested or cut.
constexpr std::size_t kMaxListed = 500;

// Line ends, a terminal's controls, and the marks that reorder the text around them.
constexpr bool is_control(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069);
}

// A PostgreSQL name in its quotes, as U&"a\000Ab" if it has a control character.
std::string escape_name(std::string_view quoted) {
  std::string escaped = "U&";
  bool needed = false;
  for (std::size_t at = 0; at < quoted.size();) {
    const char32_t c = next_char(quoted, at);
    if (!is_control(c) && c != '\\') {
      append_char(escaped, c);
      continue;
    }
    needed |= c != '\\';
    escaped += fmt::format("\\{:04X}", static_cast<unsigned>(c));
  }
  return needed ? escaped : std::string(quoted);
}

// The same for each name in a text that has double quotes only around names.
std::string escape_names(std::string_view text) {
  std::string result;
  for (std::size_t open = text.find('"'); open != std::string_view::npos; open = text.find('"')) {
    std::size_t close = text.find('"', open + 1);
    while (text.substr(close + 1).starts_with('"')) close = text.find('"', close + 2);
    result.append(text.substr(0, open)).append(escape_name(text.substr(open, close + 1 - open)));
    text.remove_prefix(close + 1);
  }
  return result.append(text);
}

std::string quote_id(std::string_view id, sqltext::Syntax syntax) {
  std::vector<std::string> names;
  for (const std::string_view part : split(id, '.')) {
    names.push_back(sqltext::quote_name(part, syntax));
  }
  return join(names, ".");
}

std::string sum_of(std::span<const std::string> counts, std::string_view label,
                   std::string_view column) {
  return fmt::format("SELECT {}sum(n) AS {} FROM (\n  {}\n) counts", label, column,
                     join({counts.begin(), counts.end()}, "\n  UNION ALL "));
}

std::string label_column(std::string_view label, sqltext::Syntax syntax) {
  return sqltext::quote_literal(label, syntax) + " AS sink_table, ";
}

// A query that fails if `from` has a row, as its scalar subquery then has two. Doris, StarRocks and
// OceanBase have no other way in common to raise an error.
std::string fail_if_any(std::string_view from) {
  return fmt::format(
      "SELECT n FROM (SELECT 0 AS n) a WHERE n = (SELECT n FROM (SELECT 1 AS n UNION ALL\n"
      "  SELECT 1 FROM {}) b);",
      from);
}

}  // namespace

std::string SinkStatements::name(std::string_view id) const {
  const std::string quoted = quote_id(downstream_name(sink_, id), syntax());
  return is_postgres() ? escape_names(quoted) : quoted;
}

std::string SinkStatements::transaction(const std::string& statements) const {
  return is_postgres() ? fmt::format("BEGIN;\n{}\nCOMMIT;", statements) : statements;
}

std::string SinkStatements::rename(const Rename& rename) const {
  const std::string statement = rename_statement(sink_, rename.from, rename.to).value_or("");
  return is_postgres() ? escape_names(statement) : statement;
}

std::string SinkStatements::rename_all(std::span<const Rename> renames) const {
  const bool is_one = forms_.rename == SinkStatementForms::Rename::kRenameTable;
  std::vector<std::string> lines;
  for (const Rename& each : renames) {
    poll_interrupt();
    lines.push_back(is_one ? name(each.from) + " TO " + name(each.to) : rename(each));
  }
  return is_one ? fmt::format("RENAME TABLE {};", join(lines, ",\n  ")) : join(lines, "\n");
}

std::string SinkStatements::drop(std::string_view table) const {
  return fmt::format("DROP TABLE IF EXISTS {};", name(table));
}

std::string SinkStatements::count(std::string_view table, std::string_view label) const {
  if (!forms_.syntax) return "";
  return fmt::format("SELECT {}count(*) AS sink_rows FROM {};", label_column(label, syntax()),
                     name(table));
}

// Without it, Flink SQL follows the table's changes, and the query never ends.
std::string_view SinkStatements::count_setup() const {
  return syntax() == sqltext::Syntax::kCalcite
             ? "SET 'execution.runtime-mode' = 'batch';\n"
               "SET 'sql-client.execution.result-mode' = 'tableau';"
             : "";
}

std::string SinkStatements::require(std::string_view table) const {
  return is_postgres() ? fmt::format("LOCK TABLE {} IN ACCESS SHARE MODE;", name(table))
                       : fmt::format("DESCRIBE {};", name(table));
}

std::string SinkStatements::require_rows(std::string_view old,
                                         std::span<const std::string> spares) const {
  if (syntax() == sqltext::Syntax::kCalcite) return "";
  std::vector<std::string> are_empty;
  for (const std::string& spare : spares) {
    poll_interrupt();
    are_empty.push_back(is_postgres() ? fmt::format("NOT EXISTS (SELECT FROM {})", name(spare))
                                      : fmt::format("(SELECT count(*) FROM {}) = 0", name(spare)));
  }
  if (!is_postgres()) {
    return fail_if_any(fmt::format("(SELECT 1 AS n FROM {} LIMIT 1) c WHERE {}", name(old),
                                   join(are_empty, " AND ")));
  }
  const std::string block = fmt::format(
      "BEGIN IF EXISTS (SELECT FROM {}) AND {}\n  THEN RAISE 'the load has not filled %', {}; END "
      "IF; END",
      name(old), join(are_empty, " AND "), sqltext::quote_literal(name(spares.front()), syntax()));
  std::string tag = "$$";
  while (contains(block, tag)) tag.insert(1, "x");
  return fmt::format("DO {0}{1}{0};", tag, block);
}

std::string SinkStatements::require_absent(std::span<const std::string_view> tables) const {
  if (syntax() != sqltext::Syntax::kMySql) return "";
  std::vector<std::string> queries;
  for (std::size_t first = 0; first < tables.size(); first += kMaxListed) {
    poll_interrupt();
    std::vector<std::string> names;
    for (const auto table : tables.subspan(first, std::min(kMaxListed, tables.size() - first))) {
      names.push_back(sqltext::quote_literal(downstream_name(sink_, table), syntax()));
    }
    queries.push_back(fail_if_any(fmt::format(
        "information_schema.tables WHERE CONCAT(table_schema, '.', table_name) IN (\n    {})",
        join(names, ",\n    "))));
  }
  return join(queries, "\n");
}

std::string SinkStatements::say(std::string_view text) const {
  if (syntax() != sqltext::Syntax::kMySql) return "";
  return fmt::format("SELECT {} AS status;", sqltext::quote_literal(text, syntax()));
}

std::string SinkStatements::create_marker(std::string_view table) const {
  return fmt::format("CREATE TABLE {} (n INT){};", name(table), forms_.create_options);
}

// MySQL cannot roll a CREATE back, so there the statement itself fails: its subquery has two rows.
std::string SinkStatements::ensure_marker(std::string_view table, std::string_view applied) const {
  if (is_postgres()) return fmt::format("CREATE TABLE IF NOT EXISTS {} (n INT);", name(table));
  const std::string downstream = downstream_name(sink_, applied);
  const std::vector<std::string_view> parts = split(downstream, '.');
  return fmt::format(
      "CREATE TABLE IF NOT EXISTS {} AS SELECT 1 AS n FROM DUAL WHERE 0 = (\n"
      "  SELECT 1 UNION ALL SELECT 1 FROM information_schema.tables\n"
      "  WHERE table_schema = {} AND table_name = {});",
      name(table), sqltext::quote_literal(parts.front(), syntax()),
      sqltext::quote_literal(parts.back(), syntax()));
}

std::string SinkStatements::client(std::string_view file) const {
  if (is_postgres()) {
    return fmt::format(
        "# $SINK is the sink's connection string.\n"
        R"(psql -X -v ON_ERROR_STOP=1 -d "$SINK" -f {})",
        file);
  }
  if (syntax() == sqltext::Syntax::kCalcite) {
    return fmt::format(
        "# $SINK_CATALOG is a file that creates the sink's catalog, and uses it.\n"
        R"(sql-client.sh -i "$SINK_CATALOG" -f {})",
        file);
  }
  return fmt::format(
      "# $SINK_OPTIONS is an option file with the sink's host, port, user and password.\n"
      R"(mysql --defaults-file="$SINK_OPTIONS" --default-character-set=utf8mb4 --binary-mode -v < {})",
      file);
}

std::string count_listed(std::optional<schema::Dialect> dialect, std::string_view label,
                         std::span<const std::string> ids) {
  using sqltext::Syntax;
  const bool is_postgres = dialect == schema::Dialect::kPostgres;
  const bool is_mysql = dialect == schema::Dialect::kMySql;
  const auto name = [&](std::string_view id) {
    const std::string quoted = quote_id(id, is_mysql ? Syntax::kMySql : Syntax::kPostgres);
    return is_postgres ? escape_names(quoted) : quoted;
  };
  const std::string labelled = label_column(label, is_postgres ? Syntax::kPostgres
                                                   : is_mysql  ? Syntax::kMySql
                                                               : Syntax::kCalcite);
  if (ids.size() == 1) {
    return fmt::format("SELECT {}count(*) AS source_rows FROM {};", labelled, name(ids.front()));
  }
  std::vector<std::string> counts;
  for (const std::string& id : ids) {
    poll_interrupt();
    counts.push_back("SELECT count(*) AS n FROM " + name(id));
  }
  while (counts.size() > kMaxListed) {
    std::vector<std::string> sums;
    for (std::size_t first = 0; first < counts.size(); first += kMaxListed) {
      poll_interrupt();
      const std::size_t size = std::min(kMaxListed, counts.size() - first);
      sums.push_back(sum_of(std::span(counts).subspan(first, size), "", "n"));
    }
    counts = std::move(sums);
  }
  return sum_of(counts, labelled, "source_rows") + ";";
}

std::string count_matching(schema::Dialect dialect, std::string_view label,
                           std::string_view regex) {
  using sqltext::Syntax;
  if (dialect == schema::Dialect::kPostgres) {
    return fmt::format(
        "SELECT {}sum(substring(query_to_xml(\n"
        "  format('SELECT count(*) FROM %I.%I', table_schema, table_name), false, true, '')::text\n"
        "  FROM '<count>([0-9]+)')::bigint) AS source_rows\n"
        "FROM information_schema.tables WHERE table_schema || '.' || table_name ~ '^({})$';",
        label_column(label, Syntax::kPostgres), regex);
  }
  const std::string head =
      fmt::format("SELECT {}sum(n) AS source_rows FROM (", label_column(label, Syntax::kMySql));
  return fmt::format(
      "SET SESSION group_concat_max_len = 100000000;\n"
      "SELECT CONCAT({}, GROUP_CONCAT(\n"
      "  'SELECT count(*) AS n FROM `', table_schema, '`.`', table_name, '`' "
      "SEPARATOR ' UNION ALL '), ') counts') INTO @counts\n"
      "FROM information_schema.tables WHERE CONCAT(table_schema, '.', table_name) REGEXP "
      "'^({})$';\n"
      "PREPARE counts FROM @counts;\nEXECUTE counts;",
      sqltext::quote_literal(head, Syntax::kMySql), regex);
}

}  // namespace route_router::connectors
