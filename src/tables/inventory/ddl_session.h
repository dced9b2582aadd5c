// What a script's names mean at one point of it: the current database, the search path, and the
// tables and types that it has made.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tables/inventory/ddl_cursor.h"
#include "tables/inventory/ddl_tables.h"
#include "tables/inventory/ddl_types.h"
#include "tables/inventory/dump_script.h"

namespace route_router::inventory {

struct Session {
  explicit Session(schema::Dialect dialect) : tables(dialect) {}

  // Take a name that may be qualified, and give it whole: for an object that is being created; and
  // for one that should exist, which PostgreSQL seeks along the search path.
  ObjectName new_name(Cursor& cursor) const;
  ObjectName table_name(Cursor& cursor);
  ObjectName type_name(Cursor& cursor) const;
  ObjectName index_name(Cursor& cursor) const;

  // Throws NotUnderstood if the script has not made it.
  ScriptTable& table(const ObjectName& name);

  // The column that a domain stands for, or null.
  const schema::Column* domain(const WrittenType& type) const;

  // The name that PostgreSQL gives the sequence of a serial column.
  std::string new_sequence(const ObjectName& table, std::string_view column);

  ScriptTables tables;
  std::string database;
  std::vector<std::string> search_path = {"public"};
  std::set<ObjectName> types;  // of any kind
  std::map<ObjectName, schema::Column> domains;
  std::map<ObjectName, std::vector<DraftColumn>> row_types;
  // These hide a table of their name, and are not part of the inventory.
  std::set<std::string> temporary_tables;
  std::map<std::string, std::size_t> serial_sequences;  // how often each name was wanted
  std::map<ObjectName, ScriptTable*> unique_indexes;    // PostgreSQL's, and their tables
  // pg_dump --clean drops a table's constraints and defaults, and then the table, before it creates
  // it. These are the tables that are halfway through that, each with its first line.
  std::map<ObjectName, int> awaiting_drop;

  // The table that the statement at hand changes. If the statement is not understood, that table's
  // columns are no longer known.
  std::optional<ObjectName> subject;
};

// Each takes the cursor after its first words, and throws NotUnderstood.
void create_table(Session& session, Cursor cursor, schema::Kind kind, const Modifiers& modifiers);
void alter_table(Session& session, Cursor cursor);
void create_unique_index(Session& session, Cursor cursor);
void drop_index(Session& session, Cursor cursor);

}  // namespace route_router::inventory
