// The tables that a script has made so far, as a server would hold them. Tables with equal columns
// share one list of them, so that a hundred thousand shards take little memory.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tables/inventory/ddl_draft.h"
#include "tables/inventory/inventory.h"

namespace route_router::inventory {

struct ObjectName {
  auto operator<=>(const ObjectName&) const = default;
  std::string id() const;

  std::string database = {};  // empty if the script does not tell
  std::string schema = {};    // empty in MySQL
  std::string name = {};
};

// Each distinct list of columns, and how many tables have it.
using ColumnLists = std::map<std::vector<schema::Column>, std::size_t>;

struct ScriptTable {
  ObjectName name;
  schema::Kind kind = schema::Kind::kTable;
  bool is_dropped = false;
  // Its partitions, or the tables that inherit from it.
  std::set<std::size_t> children = {};
  std::size_t number = 0;
  bool is_logged = true;
  schema::ReplicaIdentity replica_identity = schema::ReplicaIdentity::kDefault;

  // Unset for a view, and for a table about which a statement was not understood.
  std::optional<ColumnLists::iterator> columns = {};
  // What holds names of this table's own stands apart from the shared list.
  std::vector<std::pair<std::size_t, std::string>> sequences = {};  // by the column's position
  DraftKeys keys = {};
  std::size_t own_bytes = 0;
};

class ScriptTables {
 public:
  explicit ScriptTables(schema::Dialect dialect) : dialect_(dialect) {}

  schema::Dialect dialect() const { return dialect_; }
  std::size_t created() const { return tables_.size(); }

  // Null if there is none. A table stays at its address, even once it is dropped.
  ScriptTable* find(const ObjectName& name);
  // The table, and then all its descendants.
  std::vector<ScriptTable*> with_descendants(ScriptTable& table);
  // The tables of a schema, or with an empty `schema` those of a database.
  std::vector<ScriptTable*> all_in(const std::string& database, const std::string& schema);

  // Without columns. It replaces a table of that name.
  ScriptTable& create(const ObjectName& name, schema::Kind kind);
  // With its descendants.
  void drop(ScriptTable& table);
  void rename(ScriptTable& table, const ObjectName& name);

  // A copy to change and store again. Throws NotUnderstood if the columns are not known.
  Draft open(const ScriptTable& table) const;
  void store(ScriptTable& table, Draft draft);
  void forget_columns(ScriptTable& table);

  Inventory finish() &&;

 private:
  void pass_sequences_to_partitions(ScriptTable& parent);
  ColumnLists::iterator share(std::vector<schema::Column> columns);

  schema::Dialect dialect_;
  std::deque<ScriptTable> tables_;
  std::map<ObjectName, std::size_t> numbers_;
  ColumnLists column_lists_;
  std::size_t bytes_ = 0;
};

}  // namespace route_router::inventory
