#include "tables/inventory/ddl_objects.h"

#include <utility>

#include "base/text.h"
#include "tables/inventory/ddl_elements.h"
#include "tables/inventory/dump_script.h"

namespace route_router::inventory {
namespace {

// The other kinds of object, by their first words. One that is not here may be a slip for TABLE.
const Phrases kOtherObjects = {
    "INDEX",        "FULLTEXT",  "SPATIAL",       "VECTOR",      "DATABASE",     "SCHEMA",
    "FUNCTION",     "PROCEDURE", "ROUTINE",       "TRIGGER",     "EVENT",        "RULE",
    "PACKAGE",      "SEQUENCE",  "TYPE",          "DOMAIN",      "USER",         "ROLE",
    "GROUP",        "SERVER",    "TABLESPACE",    "UNDO",        "LOGFILE",      "RESOURCE",
    "INSTANCE",     "PREPARE",   "EXTENSION",     "AGGREGATE",   "CAST",         "COLLATION",
    "CONVERSION",   "DEFAULT",   "FOREIGN DATA",  "LANGUAGE",    "PROCEDURAL",   "TRUSTED",
    "LARGE OBJECT", "OPERATOR",  "POLICY",        "PUBLICATION", "SUBSCRIPTION", "STATISTICS",
    "TEXT SEARCH",  "TRANSFORM", "ACCESS METHOD", "SYSTEM"};

void expect_other_object(const Cursor& cursor) {
  if (!cursor.at_any(kOtherObjects)) cursor.fail();
}

void create_view(Session& session, Cursor cursor) {
  cursor.accept("IF NOT EXISTS");
  session.tables.create(session.new_name(cursor), schema::Kind::kView);
}

void create_domain(Session& session, Cursor cursor) {
  const ObjectName name = session.new_name(cursor);
  session.types.insert(name);
  cursor.accept("AS");
  DraftColumn column;
  ElementReader elements(session, name);
  elements.read_column_type(cursor, column);
  elements.read_column_options(cursor, column);
  session.domains[name] = {"", column.type, column.nullable};
}

void create_type(Session& session, Cursor cursor) {
  const ObjectName name = session.new_name(cursor);
  session.types.insert(name);
  if (!cursor.at("AS (")) return;
  cursor.take();
  std::vector<DraftColumn> columns;
  ElementReader elements(session, name);
  for (Cursor item : cursor.group().items()) columns.push_back(elements.read_column(item));
  session.row_types[name] = std::move(columns);
}

void run_create(Session& session, Cursor cursor) {
  const Modifiers modifiers = read_modifiers(cursor);
  if (modifiers.temporary) {
    if (!cursor.accept_any({"TABLE IF NOT EXISTS", "TABLE", "VIEW"})) return;
    session.temporary_tables.insert(cursor.dotted_name().back());
  } else if (cursor.accept("TABLE")) {
    create_table(session, cursor, schema::Kind::kTable, modifiers);
  } else if (cursor.accept("FOREIGN TABLE")) {
    create_table(session, cursor, schema::Kind::kForeignTable, modifiers);
  } else if (cursor.accept("VIEW")) {
    create_view(session, cursor);
  } else if (cursor.accept("UNIQUE INDEX")) {
    create_unique_index(session, cursor);
  } else if (cursor.accept("DOMAIN")) {
    create_domain(session, cursor);
  } else if (cursor.accept("TYPE")) {
    create_type(session, cursor);
  } else {
    expect_other_object(cursor);
  }
}

void rename_schema(Session& session, Cursor cursor) {
  const std::string from = cursor.name();
  if (!cursor.accept("RENAME TO")) return;
  const std::string to = cursor.name();
  for (ScriptTable* table : session.tables.all_in(session.database, from)) {
    session.tables.rename(*table, {session.database, to, table->name.name});
  }
}

void run_alter(Session& session, Cursor cursor) {
  read_modifiers(cursor);
  if (cursor.accept_any({"TABLE", "FOREIGN TABLE"})) {
    alter_table(session, cursor);
  } else if (cursor.accept("VIEW")) {
    if (cursor.is_postgres()) alter_table(session, cursor);
  } else if (cursor.is_postgres() && cursor.accept("SCHEMA")) {
    rename_schema(session, cursor);
  } else if (cursor.accept_any({"DOMAIN", "TYPE", "DATABASE"})) {
    // The columns of the type, or the tables of the database, are not traced.
    if (cursor.is_postgres()) cursor.dotted_name();
    if (cursor.at_any({"RENAME TO", "SET NOT NULL", "DROP NOT NULL"})) cursor.fail();
  } else {
    expect_other_object(cursor);
  }
}

// A dump drops each table before it creates it, so a missing one is no fault. MySQL's dumps drop a
// name both as a table and as a view.
void drop_tables(Session& session, Cursor cursor, bool views, bool only_temporary) {
  cursor.accept("IF EXISTS");
  for (Cursor item : cursor.items()) {
    const bool is_qualified = item.peek(1).is(".");
    const ObjectName name = session.table_name(item);
    item.accept_any({"CASCADE", "RESTRICT"});
    item.expect_end();
    if ((!is_qualified && session.temporary_tables.erase(name.name) > 0) || only_temporary)
      continue;
    session.awaiting_drop.erase(name);
    ScriptTable* table = session.tables.find(name);
    if (table != nullptr && (table->kind == schema::Kind::kView) == views) {
      session.tables.drop(*table);
    }
  }
}

void drop_containers(Session& session, Cursor cursor, bool schemas) {
  cursor.accept("IF EXISTS");
  for (Cursor item : cursor.items()) {
    const std::string name = item.name();
    for (ScriptTable* table : schemas ? session.tables.all_in(session.database, name)
                                      : session.tables.all_in(name, "")) {
      session.tables.drop(*table);
    }
  }
}

void drop_types(Session& session, Cursor cursor) {
  cursor.accept("IF EXISTS");
  const bool cascades = Cursor(cursor).skip_to("CASCADE");
  for (Cursor item : cursor.items()) {
    const ObjectName name = session.type_name(item);
    session.domains.erase(name);
    if (session.types.erase(name) > 0 && cascades) {
      throw NotUnderstood{"it also drops the columns of the type " + quote(name.id())};
    }
  }
}

void run_drop(Session& session, Cursor cursor) {
  const bool temporary = read_modifiers(cursor).temporary;
  if (cursor.accept_any({"TABLE", "TABLES", "FOREIGN TABLE"})) {
    drop_tables(session, cursor, false, temporary);
  } else if (cursor.accept("VIEW")) {
    drop_tables(session, cursor, true, false);
  } else if (cursor.accept("DATABASE")) {
    drop_containers(session, cursor, false);
  } else if (cursor.accept("SCHEMA")) {
    drop_containers(session, cursor, cursor.is_postgres());
  } else if (cursor.accept("INDEX")) {
    drop_index(session, cursor);
  } else if (cursor.accept_any({"TYPE", "DOMAIN"})) {
    drop_types(session, cursor);
  } else {
    expect_other_object(cursor);
  }
}

void rename_tables(Session& session, Cursor cursor) {
  const bool may_lack = cursor.accept("IF EXISTS");
  for (Cursor item : cursor.items()) {
    const ObjectName from = session.table_name(item);
    item.expect("TO");
    const ObjectName to = session.new_name(item);
    item.expect_end();
    if (may_lack && session.tables.find(from) == nullptr) continue;
    session.tables.rename(session.table(from), to);
  }
}

}  // namespace

void run_definition(Session& session, Cursor statement) {
  if (statement.accept("CREATE")) return run_create(session, statement);
  if (statement.accept("ALTER")) return run_alter(session, statement);
  if (statement.accept("DROP")) return run_drop(session, statement);
  if (statement.accept_any({"RENAME TABLE", "RENAME TABLES"})) {
    return rename_tables(session, statement);
  }
  statement.expect("RENAME USER");
}

}  // namespace route_router::inventory
