#include "tables/inventory/ddl_statements.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "tables/inventory/ddl_elements.h"

namespace route_router::inventory {
namespace {

using FirstColumns = std::span<const schema::Column* const>;

// Reads what follows the name in CREATE TABLE, and creates the table.
class TableMaker {
 public:
  TableMaker(Session& session, const ObjectName& name, schema::Kind kind)
      : session_(session),
        name_(name),
        kind_(kind),
        elements_(session, name),
        draft_{session.tables.dialect(), name.name} {}

  ScriptTable& read(Cursor cursor, FirstColumns first) {
    if (!cursor.is_postgres() && cursor.at_any({"LIKE", "( LIKE"})) {
      copy_like(cursor.at("(") ? cursor.group() : cursor);
    } else if (cursor.accept("PARTITION OF")) {
      read_partition(cursor);
    } else if (cursor.accept("OF")) {
      read_typed_table(cursor);
    } else {
      refuse_query(cursor);
      const Cursor list = cursor.group();
      if (cursor.accept("INHERITS")) {
        for (Cursor parent : cursor.group().items()) inherit_from(parent);
      }
      read_elements(list, true, first);
    }
    if (cursor.is_postgres() && cursor.skip_to("PARTITION BY")) {
      kind_ = schema::Kind::kPartitionedTable;
    }
    elements_.keys.add_to(draft_);
    ScriptTable& table = session_.tables.create(name_, kind_);
    for (ScriptTable* parent : parents_) parent->children.insert(table.number);
    session_.tables.store(table, std::move(draft_));
    return table;
  }

 private:
  static void refuse_query(Cursor cursor) {
    for (; !cursor.done(); cursor.skip()) {
      if (cursor.at_any({"AS", "SELECT", "( SELECT", "( WITH"})) {
        throw NotUnderstood{"it takes its columns from a query"};
      }
    }
  }

  // Without `with_types`, an element only gives options to a column that the table has.
  void read_elements(const Cursor& list, bool with_types, FirstColumns first = {}) {
    const std::size_t inherited = draft_.columns.size();
    const std::vector<Cursor> elements = list.items();
    draft_.columns.reserve(
        std::min(inherited + first.size() + elements.size(), schema::kMaxColumns));
    for (Cursor element : elements) {
      if (!first.empty()) {
        for (const DraftColumn* column : std::exchange(first, {}))
          add_column(*column, inherited > 0);
      } else if (element.at("LIKE")) {
        copy_like(element);
      } else if (elements_.read_constraint(element)) {
        continue;
      } else if (element.accept("NOT NULL")) {
        draft_.column(element.name()).nullable = false;
      } else if (with_types) {
        add_column(elements_.read_column(element), inherited > 0);
        element.expect_end();
      } else {
        DraftColumn& column = draft_.column(element.name());
        elements_.read_column_options(element, column);
      }
      if (draft_.columns.size() > schema::kMaxColumns) schema::throw_too_many_columns(name_.id());
    }
  }

  // An inherited column and another of its name become one.
  void add_column(DraftColumn column, bool may_merge) {
    const auto position = may_merge ? draft_.find(column.name) : std::nullopt;
    if (!position) return draft_.columns.push_back(std::move(column));
    DraftColumn& merged = draft_.columns[*position];
    merged.nullable &= column.nullable;
    merged.generated |= column.generated;
    if (!column.generated && column.default_value.empty()) return;
    merged.sequence = std::move(column.sequence);
    merged.default_value = std::move(column.default_value);
  }

  // A child draws on its parent's sequences, but has none of its identities.
  Draft inherit_from(Cursor& cursor) {
    parents_.push_back(&session_.table(session_.table_name(cursor)));
    Draft parent = session_.tables.open(*parents_.back());
    for (DraftColumn column : parent.columns) {
      drop_identity(column);
      add_column(std::move(column), parents_.size() > 1);
    }
    if (draft_.columns.size() > schema::kMaxColumns) schema::throw_too_many_columns(name_.id());
    return parent;
  }

  void read_partition(Cursor& cursor) {
    if (kind_ == schema::Kind::kTable) kind_ = schema::Kind::kPartition;
    elements_.keys.copy(inherit_from(cursor).keys, draft_.dialect);
    if (cursor.at("(")) read_elements(cursor.group(), false);
  }

  void read_typed_table(Cursor& cursor) {
    const ObjectName type = session_.type_name(cursor);
    const auto found = session_.row_types.find(type);
    if (found == session_.row_types.end()) {
      throw NotUnderstood{
          fmt::format("the columns of the type {} are not known", quote(type.id()))};
    }
    draft_.columns = found->second;
    if (cursor.at("(")) read_elements(cursor.group(), false);
  }

  // MySQL copies everything, and PostgreSQL what it is told to include.
  void copy_like(Cursor cursor) {
    cursor.expect("LIKE");
    Draft model = session_.tables.open(session_.table(session_.table_name(cursor)));
    bool defaults = !cursor.is_postgres();
    bool identity = defaults;
    bool indexes = defaults;
    while (!cursor.done()) {
      const bool includes = cursor.accept("INCLUDING");
      if (!includes) cursor.expect("EXCLUDING");
      if (cursor.at_any({"ALL", "DEFAULTS"})) defaults = includes;
      if (cursor.at_any({"ALL", "IDENTITY"})) identity = includes;
      if (cursor.at_any({"ALL", "INDEXES"})) indexes = includes;
      cursor.take();
    }
    for (DraftColumn& column : model.columns) {
      if (!identity) drop_identity(column);
      if (!defaults) column.sequence = column.default_value = "";
      if (column.generated && cursor.is_postgres()) {
        column.sequence = session_.new_sequence(name_, column.name);
      }
      add_column(std::move(column), !parents_.empty());
    }
    if (indexes) elements_.keys.copy(model.keys, draft_.dialect);
  }

  Session& session_;
  const ObjectName& name_;
  schema::Kind kind_;
  ElementReader elements_;
  Draft draft_;
  std::vector<ScriptTable*> parents_;
};

void create_table(Session& session, Cursor cursor, schema::Kind kind, const Modifiers& modifiers,
                  FirstColumns first = {}) {
  const bool may_exist = cursor.accept("IF NOT EXISTS");
  const ObjectName name = session.new_name(cursor);
  const bool exists = session.tables.contains(name);
  if (exists && may_exist) return;
  session.target_table = name;
  if (exists && !modifiers.or_replace) {
    if (session.is_migration()) throw NotUnderstood{"the table exists already"};
    throw NotUnderstood{
        "a statement before it creates the same table, perhaps in a database that the file does "
        "not name"};
  }
  try {
    TableMaker(session, name, kind).read(cursor, first).logging.is_logged = !modifiers.unlogged;
  } catch (const NotUnderstood&) {
    // The table exists, without known columns, unless even its name may have been misread.
    if (cursor.at_any({"(", "AS", "SELECT", "LIKE", "OF", "PARTITION OF", "ENGINE"})) {
      session.tables.create(name, kind);
    } else if (!exists) {
      session.target_table.reset();
    }
    throw;
  }
}

// The other kinds of object, by their first words. One that is not here may be a typo for TABLE.
const Phrases kOtherObjects = {
    "INDEX",        "FULLTEXT",  "SPATIAL",       "VECTOR",      "DATABASE",     "SCHEMA",
    "FUNCTION",     "PROCEDURE", "ROUTINE",       "TRIGGER",     "EVENT",        "RULE",
    "PACKAGE",      "SEQUENCE",  "TYPE",          "DOMAIN",      "USER",         "ROLE",
    "GROUP",        "SERVER",    "TABLESPACE",    "UNDO",        "LOGFILE",      "RESOURCE",
    "INSTANCE",     "PREPARE",   "EXTENSION",     "AGGREGATE",   "CAST",         "COLLATION",
    "CONVERSION",   "DEFAULT",   "FOREIGN DATA",  "LANGUAGE",    "PROCEDURAL",   "TRUSTED",
    "LARGE OBJECT", "OPERATOR",  "POLICY",        "PUBLICATION", "SUBSCRIPTION", "STATISTICS",
    "TEXT SEARCH",  "TRANSFORM", "ACCESS METHOD", "SYSTEM"};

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
  // Like a domain, it is looked up by the columns that have it.
  if (cursor.at("AS")) {
    session.domains[name] = {.name = "", .type = name.name, .is_enum = cursor.at("AS ENUM")};
  }
  if (!cursor.at("AS (")) return;
  cursor.take();
  std::vector<DraftColumn> columns;
  ElementReader elements(session, name);
  for (Cursor item : cursor.group().items()) columns.push_back(elements.read_column(item));
  session.row_types[name] = std::move(columns);
}

void run_create(Session& session, Cursor cursor, FirstColumns first) {
  const Modifiers modifiers = read_modifiers(cursor);
  if (modifiers.temporary) {
    if (!cursor.accept_any({"TABLE IF NOT EXISTS", "TABLE", "VIEW"})) return;
    session.temporary_tables.insert(cursor.dotted_name().back());
  } else if (cursor.accept("TABLE")) {
    create_table(session, cursor, schema::Kind::kTable, modifiers, first);
  } else if (cursor.accept("FOREIGN TABLE")) {
    create_table(session, cursor, schema::Kind::kForeignTable, modifiers);
  } else if (cursor.accept_any({"VIEW IF NOT EXISTS", "VIEW"})) {
    session.tables.create(session.new_name(cursor), schema::Kind::kView);
  } else if (cursor.accept("UNIQUE INDEX")) {
    create_unique_index(session, cursor);
  } else if (cursor.accept("DOMAIN")) {
    create_domain(session, cursor);
  } else if (cursor.accept("TYPE")) {
    create_type(session, cursor);
  } else if (!cursor.at_any(kOtherObjects)) {
    cursor.fail();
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
  } else if (!cursor.at_any(kOtherObjects)) {
    cursor.fail();
  }
}

// A dump drops each table before it creates it, so a missing one is no fault. MySQL's dumps drop a
// name both as a table and as a view.
void drop_tables(Session& session, Cursor cursor, bool views, bool only_temporary) {
  const bool may_lack = cursor.accept("IF EXISTS") || !session.is_migration() || views;
  std::optional<ObjectName> missing;
  for (Cursor item : cursor.items()) {
    const bool is_qualified = item.peek(1).is(".");
    const ObjectName name = session.table_name(item);
    item.accept_any({"CASCADE", "RESTRICT"});
    item.expect_end();
    if ((!is_qualified && session.temporary_tables.erase(name.name) > 0) || only_temporary) {
      continue;
    }
    session.awaiting_drop.erase(name);
    ScriptTable* table = session.tables.find(name);
    if (table == nullptr) {
      missing = name;
    } else if ((table->kind == schema::Kind::kView) == views) {
      session.tables.drop(*table);
    }
  }
  if (missing && !may_lack) session.table(*missing);
}

void drop_databases_or_schemas(Session& session, Cursor cursor) {
  const bool schemas = cursor.take().is("SCHEMA") && cursor.is_postgres();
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
    if ((session.types.erase(name) > 0 || session.is_migration()) && cascades) {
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
  } else if (cursor.at_any({"DATABASE", "SCHEMA"})) {
    drop_databases_or_schemas(session, cursor);
  } else if (cursor.accept("INDEX")) {
    drop_index(session, cursor);
  } else if (cursor.accept_any({"TYPE", "DOMAIN"})) {
    drop_types(session, cursor);
  } else if (!cursor.at_any(kOtherObjects)) {
    cursor.fail();
  }
}

void rename_tables(Session& session, Cursor cursor) {
  const bool may_lack = cursor.accept("IF EXISTS");
  for (Cursor item : cursor.items()) {
    const ObjectName from = session.table_name(item);
    item.expect("TO");
    const ObjectName to = session.new_name(item);
    item.expect_end();
    if (may_lack && !session.tables.contains(from)) continue;
    session.tables.rename(session.table(from), to);
  }
}

}  // namespace

void run_definition(Session& session, const Statement& statement) {
  Cursor cursor = statement.cursor();
  if (cursor.accept("CREATE")) return run_create(session, cursor, statement.first_columns);
  if (cursor.accept("ALTER")) return run_alter(session, cursor);
  if (cursor.accept("DROP")) return run_drop(session, cursor);
  if (cursor.accept_any({"RENAME TABLE", "RENAME TABLES"})) return rename_tables(session, cursor);
  cursor.expect("RENAME USER");
}

}  // namespace route_router::inventory
