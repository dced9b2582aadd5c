// The statements that a migration asks an operator to run, in the sink's or the source's dialect.
// Each ends with its semicolon, and several are on lines of their own. docs/upgrading.md says which
// were run, and which follow a manual.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "flink/connectors/sinks.h"
#include "flink/schema/definition.h"

namespace route_router::connectors {

struct Rename {
  std::string_view from;
  std::string_view to;
};

// Takes printed sink ids. A statement is empty where the sink is not known to have one.
class SinkStatements {
 public:
  explicit SinkStatements(const std::optional<Connector>& sink)
      : sink_(sink), forms_(traits_of(sink).statements) {}

  bool has_dialect() const { return forms_.syntax.has_value(); }
  // Whether the renames of one transaction() are made all together or not at all.
  bool is_atomic() const {
    return is_postgres() || forms_.rename == SinkStatementForms::Rename::kRenameTable;
  }
  // The statements as they are, where the dialect has no transaction for them.
  std::string transaction(const std::string& statements) const;

  // As rename_statement(), but PostgreSQL gets control characters as escapes, which survive a copy.
  std::string rename(const Rename& rename) const;
  // In one statement, where the dialect has that.
  std::string rename_all(std::span<const Rename> renames) const;
  std::string_view rename_caution() const { return forms_.rename_caution; }
  std::string drop(std::string_view table) const;
  std::string count(std::string_view table, std::string_view label) const;
  // What must come before a count.
  std::string_view count_setup() const;

  // Fails unless the table is there.
  std::string require(std::string_view table) const;
  // Fails if `old` has rows and all of `spares` are empty. Flink SQL has no such statement.
  std::string require_rows(std::string_view old, std::span<const std::string> spares) const;
  // Fails if any of the tables is there. Only for the dialects like MySQL's.
  std::string require_absent(std::span<const std::string_view> tables) const;
  // Shows a line to whoever runs the script. Likewise.
  std::string say(std::string_view text) const;

  // An empty table; fails if the name is taken.
  std::string create_marker(std::string_view table) const;
  // Makes sure of one, but leaves none behind if `applied` exists. Only where is_atomic().
  std::string ensure_marker(std::string_view table, std::string_view applied) const;

  // The shell command that runs a file and stops at its first error, with a comment on its
  // variable.
  std::string client(std::string_view file) const;

 private:
  sqltext::Syntax syntax() const { return forms_.syntax.value_or(sqltext::Syntax::kMySql); }
  bool is_postgres() const { return forms_.syntax == sqltext::Syntax::kPostgres; }
  std::string name(std::string_view id) const;

  const std::optional<Connector>& sink_;
  const SinkStatementForms& forms_;
};

// These give a query for one row: `label`, and the sum of some tables' rows. The dialect is unset
// for a source that quotes as PostgreSQL does, and has no escapes.

// The ids are as the source lists them.
std::string count_listed(std::optional<schema::Dialect> dialect, std::string_view label,
                         std::span<const std::string> ids);
// The tables are those of the catalog whose "schema.table" this POSIX regex matches as a whole.
// Their names need no escapes.
std::string count_matching(schema::Dialect dialect, std::string_view label, std::string_view regex);

}  // namespace route_router::connectors
