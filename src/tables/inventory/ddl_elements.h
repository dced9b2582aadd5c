// The columns and constraints that CREATE TABLE lists, and that ALTER TABLE adds. A word that is
// not known here throws NotUnderstood: skipping it could skip a column after a forgotten comma.
#pragma once

#include <string>
#include <vector>

#include "tables/inventory/ddl_cursor.h"
#include "tables/inventory/ddl_session.h"

namespace route_router::inventory {

// The keys that a statement declares. They wait for its end, as they may come before their columns.
struct NewKeys {
  // Those of another table. PostgreSQL names the copies anew.
  void copy(const DraftKeys& keys, schema::Dialect dialect);
  bool empty() const { return primary.empty() && unique.empty(); }
  void add_to(Draft& draft);

  std::vector<DraftKey> primary;
  std::vector<DraftKey> unique;
};

class ElementReader {
 public:
  ElementReader(Session& session, const ObjectName& table) : session_(session), table_(table) {}

  // A name, a type and options, up to the end or to MySQL's FIRST or AFTER.
  DraftColumn read_column(Cursor& cursor);
  void read_column_type(Cursor& cursor, DraftColumn& column);
  void read_column_options(Cursor& cursor, DraftColumn& column);
  // What follows DEFAULT.
  void read_default(Cursor& cursor, DraftColumn& column) const;
  // The options that may follow AS IDENTITY or AUTO_INCREMENT.
  void read_identity(Cursor& cursor, DraftColumn& column);

  // Adds a key to `keys`, and passes over other constraints. False if the element is a column.
  bool read_constraint(Cursor cursor);
  // "(a, b(10) DESC)". Without columns if one is an expression.
  static std::vector<std::string> read_key_columns(Cursor& cursor);

  NewKeys keys;

 private:
  Session& session_;
  const ObjectName& table_;
};

}  // namespace route_router::inventory
