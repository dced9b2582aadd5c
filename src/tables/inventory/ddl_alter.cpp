// ALTER TABLE, and the statements about an index; declared in ddl_statements.h. Each action is read
// into a change, which is then made to the table and, in PostgreSQL, to its descendants.
#include <algorithm>
#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "tables/inventory/ddl_elements.h"
#include "tables/inventory/ddl_statements.h"

namespace route_router::inventory {
namespace {

// Actions that leave columns and keys as they are.
const Phrases kHarmlessActions = {"ENABLE",           "DISABLE",          "FORCE",
                                  "COMMENT",          "ALTER CONSTRAINT", "ALTER CHECK",
                                  "DROP FOREIGN KEY", "DROP CHECK"};
const Phrases kHarmlessInMySql = {"AUTO_INCREMENT",
                                  "ENGINE",
                                  "ALGORITHM",
                                  "LOCK",
                                  "DEFAULT",
                                  "CHARACTER SET",
                                  "CHARSET",
                                  "COLLATE",
                                  "CONVERT TO",
                                  "ROW_FORMAT",
                                  "KEY_BLOCK_SIZE",
                                  "COMPRESSION",
                                  "ENCRYPTION",
                                  "TABLESPACE",
                                  "DISCARD TABLESPACE",
                                  "IMPORT TABLESPACE",
                                  "ALTER INDEX",
                                  "AVG_ROW_LENGTH",
                                  "MAX_ROWS",
                                  "MIN_ROWS",
                                  "CHECKSUM",
                                  "PACK_KEYS",
                                  "DELAY_KEY_WRITE",
                                  "STATS_AUTO_RECALC",
                                  "STATS_PERSISTENT",
                                  "STATS_SAMPLE_PAGES",
                                  "SECONDARY_ENGINE",
                                  "WITH VALIDATION",
                                  "WITHOUT VALIDATION",
                                  "ADD SYSTEM VERSIONING",
                                  "DROP SYSTEM VERSIONING"};
const Phrases kHarmlessInPostgres = {
    "OWNER TO",    "CLUSTER ON",     "VALIDATE CONSTRAINT", "NO FORCE", "SET (", "RESET",
    "SET WITHOUT", "SET TABLESPACE", "SET ACCESS METHOD",   "OPTIONS",  "OF",    "NOT OF"};
// MySQL's partitions are no tables. These actions come last, and have commas of their own.
const Phrases kLastInMySql = {"PARTITION BY",       "REMOVE PARTITIONING",  "ORDER BY",
                              "ADD PARTITION",      "DROP PARTITION",       "TRUNCATE PARTITION",
                              "COALESCE PARTITION", "REORGANIZE PARTITION", "EXCHANGE PARTITION",
                              "ANALYZE PARTITION",  "CHECK PARTITION",      "OPTIMIZE PARTITION",
                              "REBUILD PARTITION",  "REPAIR PARTITION"};

// Carries out the actions of one ALTER TABLE. `only` keeps them from the table's descendants.
class TableChanger {
 public:
  TableChanger(Session& session, ObjectName name, bool only)
      : session_(session), name_(std::move(name)), only_(only), elements_(session, name_) {}

  void act(Cursor action) {
    if (action.at_any(kHarmlessActions) ||
        action.at_any(action.is_postgres() ? kHarmlessInPostgres : kHarmlessInMySql)) {
      return;
    }
    if (action.accept("ADD")) return add(action);
    if (action.accept("DROP")) return drop(action);
    if (action.accept("RENAME")) return rename(action);
    if (action.accept("ALTER")) return alter_column(action);
    if (action.at_any({"MODIFY", "CHANGE"})) return redefine_column(action);
    if (action.accept("SET SCHEMA")) return move_to({name_.database, action.name(), name_.name});
    if (action.accept("REPLICA IDENTITY")) return set_replica_identity(action);
    if (action.at_any({"SET LOGGED", "SET UNLOGGED"})) {
      table().logging.is_logged = action.at("SET LOGGED");
      return;
    }
    if (action.at_any({"ATTACH PARTITION", "DETACH PARTITION"})) return link_partition(action);
    const bool inherits = action.accept("INHERIT");
    if (!inherits) action.expect("NO INHERIT");
    std::set<std::size_t>& children = session_.table(session_.table_name(action)).children;
    if (inherits) {
      children.insert(table().number);
    } else {
      children.erase(table().number);
    }
  }

  // Keys pass to partitions. A table that inherits gets only the NOT NULL of a primary key.
  void add_keys(const NewKeys& keys) {
    if (keys.empty()) return;
    const bool is_partitioned = table().kind == schema::Kind::kPartitionedTable;
    change([&](Draft& draft, bool is_descendant) {
      if (!is_descendant) return NewKeys(keys).add_to(draft);
      for (const DraftKey& key : keys.primary) {
        for (const std::string& name : key.columns) draft.column(name).nullable = false;
      }
      if (is_partitioned) add_to_partition(keys, draft);
    });
  }

  void finish() { add_keys(elements_.keys); }

 private:
  ScriptTable& table() {
    ScriptTable& own = session_.table(name_);
    session_.tables.touch(own);
    return own;
  }

  // Edits the table and its descendants. One whose columns are not known is left out: it has been
  // reported already, or is a view.
  void change(const std::function<void(Draft&, bool is_descendant)>& edit) {
    ScriptTable* first = &table();
    for (ScriptTable* each :
         only_ ? std::vector{first} : session_.tables.with_descendants(*first)) {
      if (!each->columns) continue;
      Draft draft = session_.tables.open(*each);
      edit(draft, each != first);
      session_.tables.store(*each, std::move(draft));
    }
  }

  void set_replica_identity(Cursor action) {
    using enum schema::ReplicaIdentity;
    if (!action.at_any({"FULL", "NOTHING", "DEFAULT", "USING INDEX"})) action.fail();
    table().logging.replica_identity = action.at("FULL")      ? kFull
                                       : action.at("NOTHING") ? kNothing
                                       : action.at("DEFAULT") ? kDefault
                                                              : kIndex;
  }

  // Where MySQL's FIRST or AFTER puts a column that is not in the draft.
  static std::size_t read_position(Cursor cursor, const Draft& draft, std::size_t otherwise) {
    if (cursor.accept("FIRST")) otherwise = 0;
    if (cursor.accept("AFTER")) otherwise = draft.position_of(cursor.name()) + 1;
    cursor.expect_end();
    return otherwise;
  }

  void add(Cursor action) {
    if (adopt_index(action)) return;
    if (elements_.read_constraint(action)) return;
    action.accept("COLUMN");
    const bool may_exist = action.accept("IF NOT EXISTS");
    for (Cursor item : action.at("(") ? action.group().items() : std::vector{action}) {
      if (elements_.read_constraint(item)) continue;
      const NewKeys keys_before = elements_.keys;
      DraftColumn column = elements_.read_column(item);
      change([&](Draft& draft, bool is_descendant) {
        if ((may_exist || is_descendant) && draft.find(column.name)) {
          if (!is_descendant) elements_.keys = keys_before;
          return;
        }
        if (is_descendant) drop_identity(column);
        const std::size_t new_position = read_position(item, draft, draft.columns.size());
        draft.columns.insert(draft.columns.begin() + new_position, column);
      });
    }
  }

  // Makes a unique index into a constraint. False if the action is another.
  bool adopt_index(Cursor action) {
    if (!action.is_postgres()) return false;
    std::string name = action.accept("CONSTRAINT") ? action.name() : "";
    const bool is_primary = action.accept("PRIMARY KEY USING INDEX");
    if (!is_primary && !action.accept("UNIQUE USING INDEX")) return false;
    const std::string index = action.name();
    if (name.empty()) name = index;
    change([&](Draft& draft, bool is_descendant) {
      if (is_descendant) return;
      DraftKey* key = draft.key_named(index);
      if (key != nullptr) key->name = name;
      if (!is_primary) return;
      if (key == nullptr) throw NotUnderstood{"the table has no unique index " + quote(index)};
      elements_.keys.primary.push_back({name, key->columns});
      draft.drop_key(name);
    });
    return true;
  }

  void drop(Cursor action) {
    const bool is_primary = action.accept("PRIMARY KEY");
    const bool is_key = is_primary || action.accept("CONSTRAINT") ||
                        (!action.is_postgres() && action.accept_any({"INDEX", "KEY"}));
    if (!is_key) action.accept("COLUMN");
    const bool may_lack = action.accept("IF EXISTS");
    const std::string name = is_primary ? "PRIMARY" : action.name();
    action.accept_any({"CASCADE", "RESTRICT"});
    action.expect_end();
    bool drops_from_partitions = false;
    change([&](Draft& draft, bool is_descendant) {
      if (!is_key) {
        if (!(may_lack || is_descendant) || draft.find(name)) {
          draft.drop_column(draft.position_of(name));
        }
      } else if (!is_descendant) {
        drops_from_partitions = draft.key_named(name) == &draft.keys.primary &&
                                table().kind == schema::Kind::kPartitionedTable;
        draft.drop_key(name);
      } else if (drops_from_partitions) {
        draft.keys.primary = {};
      }
    });
  }

  void rename(Cursor action) {
    const bool is_key = action.accept("CONSTRAINT") ||
                        (!action.is_postgres() && action.accept_any({"INDEX", "KEY"}));
    if (!is_key && !action.accept("COLUMN") && !action.peek(1).is("TO")) {
      action.accept_any({"TO", "AS"});
      const ObjectName name = action.is_postgres()
                                  ? ObjectName{name_.database, name_.schema, action.name()}
                                  : session_.new_name(action);
      action.expect_end();
      return move_to(name);
    }
    const std::string from = action.name();
    action.expect("TO");
    const std::string to = action.name();
    change([&](Draft& draft, bool is_descendant) {
      if (!is_key) return draft.rename_column(draft.position_of(from), to);
      if (DraftKey* key = draft.key_named(from); key != nullptr && !is_descendant) key->name = to;
    });
  }

  void move_to(const ObjectName& name) {
    session_.tables.rename(table(), name);
    session_.target_table = name_ = name;
  }

  // MySQL's MODIFY and CHANGE.
  void redefine_column(Cursor action) {
    const bool renames = action.take().is("CHANGE");
    action.accept("COLUMN");
    const bool may_lack = action.accept("IF EXISTS");
    const std::string old_name = renames ? action.name() : Cursor(action).name();
    change([&](Draft& draft, bool /*is_descendant*/) {
      if (may_lack && !draft.find(old_name)) return;
      const std::size_t position = draft.position_of(old_name);
      Cursor rest = action;
      DraftColumn column = elements_.read_column(rest);
      if (renames) draft.edits.restated.push_back(draft.columns[position].name);
      draft.rename_column(position, column.name);
      for (const std::string& name : draft.keys.primary.columns) {
        column.nullable &= name != column.name;
      }
      draft.columns.erase(draft.columns.begin() + position);
      const std::size_t new_position = read_position(rest, draft, position);
      draft.columns.insert(draft.columns.begin() + new_position, std::move(column));
    });
  }

  void alter_column(Cursor action) {
    action.accept("COLUMN");
    const std::string name = action.name();
    if (action.at_any({"SET STATISTICS", "SET STORAGE", "SET COMPRESSION", "SET (", "RESET",
                       "OPTIONS", "SET VISIBLE", "SET INVISIBLE", "SET GENERATED", "SET INCREMENT",
                       "SET START", "RESTART", "SET EXPRESSION", "DROP EXPRESSION"})) {
      return;
    }
    change([&](Draft& draft, bool is_descendant) {
      Cursor how = action;
      DraftColumn& column = draft.column(name);
      if (how.accept("SET DEFAULT")) {
        elements_.read_default(how, column);
      } else if (how.accept("DROP DEFAULT")) {
        column.sequence = column.default_value = "";
      } else if (how.at_any({"SET NOT NULL", "DROP NOT NULL"})) {
        column.nullable = how.at("DROP");
      } else if (how.accept_any({"ADD GENERATED ALWAYS AS IDENTITY",
                                 "ADD GENERATED BY DEFAULT AS IDENTITY"})) {
        if (!is_descendant) elements_.read_identity(how, column);
      } else if (how.at("DROP IDENTITY")) {
        if (!is_descendant) drop_identity(column);
      } else if (how.accept_any({"TYPE", "SET DATA TYPE"})) {
        elements_.read_column_type(how, column);
      } else {
        how.fail();
      }
    });
  }

  void link_partition(Cursor action) {
    const bool attaches = action.take().is("ATTACH");
    action.take();
    ScriptTable& child = session_.table(session_.table_name(action));
    session_.tables.touch(child);
    if (schema::holds_rows(child.kind)) {
      child.kind = attaches ? schema::Kind::kPartition : schema::Kind::kTable;
    }
    if (!attaches) {
      table().children.erase(child.number);
      return;
    }
    table().children.insert(child.number);
    NewKeys keys;
    keys.copy(table().keys, schema::Dialect::kPostgres);
    if (keys.empty()) return;
    TableChanger(session_, child.name, false).change([&](Draft& draft, bool /*is_descendant*/) {
      add_to_partition(keys, draft);
    });
  }

  // A partition gets those of its parent's keys that it lacks.
  static void add_to_partition(const NewKeys& keys, Draft& draft) {
    for (const DraftKey& key : keys.primary) {
      if (draft.keys.primary.columns.empty()) draft.add_primary_key(key.unnamed());
    }
    for (const DraftKey& key : keys.unique) {
      const auto is_equal = [&](const DraftKey& own) {
        return own.columns == key.columns && own.is_partial == key.is_partial;
      };
      if (std::ranges::none_of(draft.keys.unique, is_equal)) draft.add_unique_key(key.unnamed());
    }
  }

  Session& session_;
  ObjectName name_;
  bool only_;
  ElementReader elements_;
};

// The two actions with which pg_dump --clean takes a table apart.
bool is_from_pg_dump_clean(Cursor action) {
  if (!action.is_postgres()) return false;
  if (!action.accept("ALTER COLUMN")) return action.at("DROP CONSTRAINT");
  action.name();
  return action.at("DROP DEFAULT");
}

void drop_key(Session& session, ScriptTable* table, std::string_view index) {
  if (table == nullptr || !table->columns) return;
  Draft draft = session.tables.open(*table);
  draft.drop_key(index);
  session.tables.store(*table, std::move(draft));
}

}  // namespace

void alter_table(Session& session, Cursor cursor) {
  const bool may_lack = cursor.accept("IF EXISTS");
  const bool only = cursor.is_postgres() && cursor.accept("ONLY");
  if (cursor.at("ALL IN TABLESPACE")) return;
  const bool is_qualified = cursor.peek(1).is(".");
  const ObjectName name = session.table_name(cursor);
  cursor.accept("*");
  if (!is_qualified && session.temporary_tables.contains(name.name)) return;
  if (!session.tables.contains(name)) {
    if (may_lack) return;
    // PostgreSQL's ALTER TABLE also gives a sequence its owner.
    if (session.is_migration() && !cursor.at("OWNER TO")) session.table(name);
    if (is_from_pg_dump_clean(cursor)) {
      session.awaiting_drop.emplace(name, cursor.peek().line);
      return;
    }
  }
  session.target_table = name;
  TableChanger changer(session, name, only);
  for (const Cursor& action : cursor.items()) {
    if (session.is_migration() &&
        action.at_any({"DROP PARTITION", "TRUNCATE PARTITION", "EXCHANGE PARTITION"})) {
      session.tables.touch(session.table(name))->rows = TouchedTable::Rows::kPartlyRemoved;
    }
    if (!cursor.is_postgres() && action.at_any(kLastInMySql)) break;
    changer.act(action);
  }
  changer.finish();
}

// A unique index matters only for a table without a primary key, so an unknown table is no loss.
void create_unique_index(Session& session, Cursor cursor) {
  cursor.accept("CONCURRENTLY");
  cursor.accept("IF NOT EXISTS");
  DraftKey key = {cursor.at("ON") ? "" : cursor.name()};
  cursor.skip_to("ON");
  cursor.expect("ON");
  const bool only = cursor.accept("ONLY");
  const ObjectName table = session.table_name(cursor);
  cursor.skip_to("(");
  key.columns = ElementReader::read_key_columns(cursor);
  key.is_partial = cursor.skip_to("WHERE");
  if (key.columns.empty() || (!session.is_migration() && !session.tables.contains(table))) return;
  session.target_table = table;
  if (cursor.is_postgres()) {
    if (key.name.empty()) key.name = Draft::key_name(table.name, key, "idx");
    session.unique_indexes[{table.database, table.schema, key.name}] = &session.table(table);
  }
  TableChanger(session, table, only).add_keys({{}, {std::move(key)}});
}

void drop_index(Session& session, Cursor cursor) {
  cursor.accept("CONCURRENTLY");
  cursor.accept("IF EXISTS");
  if (!cursor.is_postgres()) {
    const std::string index = cursor.name();
    cursor.expect("ON");
    return drop_key(session, session.tables.find(session.table_name(cursor)), index);
  }
  for (Cursor item : cursor.items()) {
    if (const auto index = session.unique_indexes.extract(session.index_name(item))) {
      drop_key(session, index.mapped(), index.key().name);
    }
  }
}

}  // namespace route_router::inventory
