// A model of a database server, on which a script's statements are carried out.
//
// A Session resolves names and holds the tables. A statement opens a table as a Draft, changes
// that, and stores it again. Whatever the real server would refuse throws NotUnderstood.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "flink/schema/definition.h"
#include "tables/inventory/ddl_cursor.h"
#include "tables/inventory/inventory.h"

namespace route_router::inventory {

inline sqltext::Syntax syntax_of(schema::Dialect dialect) {
  return dialect == schema::Dialect::kMySql ? sqltext::Syntax::kMySql : sqltext::Syntax::kPostgres;
}

// In a draft, `sequence` is any sequence that the column draws on, and `generated` marks an
// identity or AUTO_INCREMENT. Only the script's end shows which sequences are shared.
using DraftColumn = schema::Column;

// For a table that inherits the column, or copies it without its identity.
inline void drop_identity(DraftColumn& column) {
  if (column.generated) column.sequence.clear();
  column.generated = false;
}

struct DraftKey {
  // For another table, where PostgreSQL names it anew.
  DraftKey unnamed() const { return {.columns = columns, .is_partial = is_partial}; }

  std::string name = {};  // of the constraint or the index; empty if none was given
  std::vector<std::string> columns = {};
  // The job rests on the key, which came from an inventory, where keys have no names.
  bool is_name_guessed = false;
  bool is_partial = false;  // an index with a WHERE
};

struct DraftKeys {
  DraftKey primary;  // without columns if there is none
  std::vector<DraftKey> unique;
  // A statement has dropped something by a name that may be the real one of the table's key.
  bool is_in_doubt = false;
};

// What a statement says of columns, beyond what comparing them before and after it shows.
struct ColumnEdits {
  std::vector<std::pair<std::string, std::string>> renamed;  // from, to
  std::vector<std::string> restated;                         // by MySQL's CHANGE; their old names
};

// A table's columns and keys while one statement builds or changes them.
struct Draft {
  // MySQL ignores the letter case of a column's or an index's name.
  bool is_same_name(std::string_view a, std::string_view b) const;
  std::optional<std::size_t> find(std::string_view column) const;
  std::size_t position_of(std::string_view column) const;
  DraftColumn& column(std::string_view name) { return columns[position_of(name)]; }

  void rename_column(std::size_t position, const std::string& name);
  void drop_column(std::size_t position);

  void add_primary_key(DraftKey key);
  void add_unique_key(DraftKey key);
  // The name that PostgreSQL gives a unique key; `ending` is "key" or "idx".
  static std::string key_name(std::string_view table, const DraftKey& key, std::string_view ending);
  // Null if the table has no such key. It may well be another kind of index or constraint.
  DraftKey* key_named(std::string_view name);
  void drop_key(std::string_view name);

  schema::Dialect dialect;
  std::string table;  // its own name, after which PostgreSQL names its key
  std::vector<DraftColumn> columns = {};
  DraftKeys keys = {};
  ColumnEdits edits = {};
};

// Gives a shape that has a primary key those of these unique keys that have no nullable column.
void set_other_keys(schema::Shape& shape, const std::set<std::vector<std::string>>& keys);

struct ObjectName {
  auto operator<=>(const ObjectName&) const = default;
  std::string id() const;

  std::string database = {};  // empty if the script does not tell
  std::string schema = {};    // empty in MySQL
  std::string name = {};
};

// Each distinct list of columns, and how many tables have it.
using ColumnLists = std::unordered_map<std::vector<schema::Column>, std::size_t, ShapeHash>;

struct ScriptTable {
  ObjectName name;
  schema::Kind kind = schema::Kind::kTable;
  bool is_dropped = false;
  // Its partitions, or the tables that inherit from it.
  std::set<std::size_t> children = {};
  std::size_t number = 0;
  schema::Logging logging = {true, schema::ReplicaIdentity::kDefault};
  bool is_key_known = true;  // so that a table without one has none

  // Null for a view, and for a table about which a statement was not understood.
  ColumnLists::value_type* columns = nullptr;
  // Sequences and keys have names that differ from shard to shard, so they are not in that list.
  std::vector<std::pair<std::size_t, std::string>> sequences = {};  // by the column's position
  DraftKeys keys = {};
  std::size_t own_bytes = 0;  // the memory of those two
};

// A table as it was before the statement at hand, and what else that statement did to it.
struct TouchedTable {
  enum class Rows : std::uint8_t { kKept, kTruncated, kPartlyRemoved };

  ScriptTable* table;
  std::string old_id;  // empty if the statement creates it
  std::optional<schema::Shape> old_shape;
  ColumnEdits edits = {};
  Rows rows = Rows::kKept;
};
using Journal = std::map<std::size_t, TouchedTable>;  // by the tables' numbers

// The tables that the script has made so far. Tables with equal columns share one list of them, so
// that a hundred thousand shards take little memory.
class ScriptTables {
 public:
  explicit ScriptTables(schema::Dialect dialect) : dialect_(dialect) {}

  schema::Dialect dialect() const { return dialect_; }
  // How many tables were created, dropped ones included.
  std::size_t created() const { return tables_.size(); }

  bool contains(const ObjectName& name) const { return numbers_.contains(name); }
  // Null if there is none. A table stays at its address, even once it is dropped.
  ScriptTable* find(const ObjectName& name);
  // The table, and then all its descendants.
  std::vector<ScriptTable*> with_descendants(ScriptTable& table);
  // The tables of a schema, or with an empty `schema` those of a database.
  std::vector<ScriptTable*> all_in(const std::string& database, const std::string& schema);

  // The new table has no columns yet. It replaces a table of that name.
  ScriptTable& create(const ObjectName& name, schema::Kind kind);
  // Drops its descendants too.
  void drop(ScriptTable& table);
  void rename(ScriptTable& table, const ObjectName& name);

  // A copy to change and store again. Throws NotUnderstood if the columns are not known.
  Draft open(const ScriptTable& table) const;
  void store(ScriptTable& table, Draft draft);
  void forget_columns(ScriptTable& table);

  // Unset if its columns are not known. Their sequences are as in a draft.
  std::optional<schema::Shape> shape_of(const ScriptTable& table) const;

  // Enters a table in the journal, if one is kept, before it is changed. The functions above do so
  // themselves.
  TouchedTable* touch(ScriptTable& table);

  // Adds the tables to those that `builder` has.
  Inventory finish(InventoryBuilder builder = {}) &&;

  // Kept for a migration file, and not for a dump.
  std::optional<Journal> journal;

 private:
  void pass_sequences_to_partitions(ScriptTable& parent);

  schema::Dialect dialect_;
  std::deque<ScriptTable> tables_;
  std::map<ObjectName, std::size_t> numbers_;
  ColumnLists column_lists_;
  std::size_t bytes_ = 0;
};

// What names mean at one point of the script: the current database, the search path, and the
// tables and types that exist.
struct Session {
  explicit Session(schema::Dialect dialect) : tables(dialect) {}

  // These read a name and fill in its database and schema. new_name is for an object that is being
  // created. The others are for one that should exist, which PostgreSQL seeks along the search
  // path.
  ObjectName new_name(Cursor& cursor) const;
  ObjectName table_name(Cursor& cursor) const;
  ObjectName type_name(Cursor& cursor) const;
  ObjectName index_name(Cursor& cursor) const;

  // A migration file starts from all the tables that exist. Unlike in a dump, it is then a fault
  // to drop one that is missing.
  bool is_migration() const { return tables.journal.has_value(); }

  // Throws NotUnderstood if there is none.
  ScriptTable& table(const ObjectName& name);

  // The column that a domain stands for, or null. An empty schema means the search path.
  const schema::Column* domain(const std::string& schema, const std::string& name) const;

  // The name that PostgreSQL gives the sequence of a serial column.
  std::string new_sequence(const ObjectName& table, std::string_view column);

  ScriptTables tables;
  std::string database;
  bool has_several_databases = false;  // so a name needs one, if `database` is empty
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
  std::optional<ObjectName> target_table;
};

}  // namespace route_router::inventory
