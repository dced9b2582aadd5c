// The statements that a migration asks an operator to run, in the sink's or the source's dialect.
// Each ends with its semicolon, and several are on lines of their own. docs/upgrading.md lists
// them, with the manuals that they were checked against.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "flink/connectors/sinks.h"

namespace route_router::connectors {

// Takes printed sink ids. A statement is empty where the sink is not known to have one.
class SinkStatements {
 public:
  explicit SinkStatements(const std::optional<Connector>& sink)
      : sink_(sink), forms_(traits_of(sink).statements) {}

  // As rename_statement(), but PostgreSQL gets control characters as escapes, which survive a copy.
  std::string rename(std::string_view from, std::string_view to) const;
  // Gives `loaded` the name of `table`, and `table` the name `kept`. The three must be renamable.
  std::string swap_in(std::string_view table, std::string_view loaded, std::string_view kept) const;
  std::string swap_back(std::string_view table, std::string_view loaded,
                        std::string_view kept) const;
  // Only without a sink type. A connector creates its tables itself, with the columns of all their
  // sources, which a copy of one table might lack.
  std::string create_like(std::string_view table, std::string_view model) const;
  bool creates_tables() const { return !is_postgres(); }
  std::string count(std::string_view table) const;
  std::string drop(std::string_view table) const;

 private:
  sqltext::Syntax syntax() const { return forms_.syntax.value_or(sqltext::Syntax::kMySql); }
  bool is_postgres() const { return forms_.syntax == sqltext::Syntax::kPostgres; }
  std::string name(std::string_view id) const;
  std::string exchange(std::string_view table, std::string_view other) const;
  std::string together(const std::string& first, const std::string& second) const;

  const std::optional<Connector>& sink_;
  const SinkStatementForms& forms_;
};

// One query for the sum of the tables' rows. The ids are as the source lists them.
std::string count_in_source(const std::optional<Connector>& source,
                            std::span<const std::string> ids);

}  // namespace route_router::connectors
