#include "flink/connectors/statements.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/sqltext/quoting.h"
#include "base/text.h"
#include "flink/connectors/sources.h"

namespace route_router::connectors {
namespace {

// Without it, Flink SQL follows the table's changes, and the query never ends.
constexpr std::string_view kBatchMode = "SET 'execution.runtime-mode' = 'batch';\n";

// A server's stack limits the length of a UNION, so a longer one is nested.
constexpr std::size_t kMaxUnion = 500;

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

std::string sum_of(std::span<const std::string> counts, std::string_view column) {
  return fmt::format("SELECT sum(n) AS {} FROM (\n  {}\n) counts", column,
                     join({counts.begin(), counts.end()}, "\n  UNION ALL "));
}

}  // namespace

std::string SinkStatements::name(std::string_view id) const {
  const std::string quoted = quote_id(downstream_name(sink_, id), syntax());
  return is_postgres() ? escape_names(quoted) : quoted;
}

std::string SinkStatements::rename(std::string_view from, std::string_view to) const {
  const std::string statement = rename_statement(sink_, from, to).value_or("");
  return is_postgres() ? escape_names(statement) : statement;
}

// In one transaction, where the dialect has them for such statements.
std::string SinkStatements::together(const std::string& first, const std::string& second) const {
  const std::string both = first + "\n" + second;
  return is_postgres() ? fmt::format("BEGIN;\n{}\nCOMMIT;", both) : both;
}

std::string SinkStatements::exchange(std::string_view table, std::string_view other) const {
  return fmt::format("ALTER TABLE {} {} {}{};", name(table), forms_.exchange,
                     sqltext::quote_name(other.substr(other.rfind('.') + 1), syntax()),
                     forms_.exchange_end);
}

std::string SinkStatements::swap_in(std::string_view table, std::string_view loaded,
                                    std::string_view kept) const {
  if (!forms_.syntax) return "";
  return forms_.exchange.empty() ? together(rename(table, kept), rename(loaded, table))
                                 : together(exchange(table, loaded), rename(loaded, kept));
}

std::string SinkStatements::swap_back(std::string_view table, std::string_view loaded,
                                      std::string_view kept) const {
  if (!forms_.syntax) return "";
  return forms_.exchange.empty() ? together(rename(table, loaded), rename(kept, table))
                                 : together(exchange(table, kept), rename(kept, loaded));
}

std::string SinkStatements::create_like(std::string_view table, std::string_view model) const {
  if (creates_tables()) return "";
  return fmt::format("CREATE TABLE {} (LIKE {} INCLUDING ALL);", name(table), name(model));
}

std::string SinkStatements::count(std::string_view table) const {
  if (!forms_.syntax) return "";
  return fmt::format("{}SELECT count(*) AS sink_rows FROM {};",
                     syntax() == sqltext::Syntax::kCalcite ? kBatchMode : "", name(table));
}

std::string SinkStatements::drop(std::string_view table) const {
  return !forms_.syntax ? "" : fmt::format("DROP TABLE IF EXISTS {};", name(table));
}

std::string count_in_source(const std::optional<Connector>& source,
                            std::span<const std::string> ids) {
  const std::optional<schema::Dialect> dialect = source && !source->type.empty()
                                                     ? source_traits_of(source).dialect
                                                     : schema::Dialect::kPostgres;
  const auto name = [&](std::string_view id) {
    // Oracle and SQL Server quote as PostgreSQL does, but have no escapes.
    const std::string quoted =
        quote_id(id, dialect == schema::Dialect::kMySql ? sqltext::Syntax::kMySql
                                                        : sqltext::Syntax::kPostgres);
    return dialect == schema::Dialect::kPostgres ? escape_names(quoted) : quoted;
  };
  if (ids.size() == 1) {
    return fmt::format("SELECT count(*) AS source_rows FROM {};", name(ids.front()));
  }
  std::vector<std::string> counts;
  for (const std::string& id : ids) {
    poll_interrupt();
    counts.push_back("SELECT count(*) AS n FROM " + name(id));
  }
  while (counts.size() > kMaxUnion) {
    std::vector<std::string> sums;
    for (std::size_t first = 0; first < counts.size(); first += kMaxUnion) {
      poll_interrupt();
      const std::size_t size = std::min(kMaxUnion, counts.size() - first);
      sums.push_back(sum_of(std::span(counts).subspan(first, size), "n"));
    }
    counts = std::move(sums);
  }
  return sum_of(counts, "source_rows") + ";";
}

}  // namespace route_router::connectors
