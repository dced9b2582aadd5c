#include "tables/inventory/ddl_tables.h"

#include <algorithm>
#include <unordered_set>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/ddl_cursor.h"
#include "tables/inventory/file_errors.h"
#include "tables/inventory/ids.h"
#include "tables/inventory/sequence_users.h"

namespace route_router::inventory {
namespace {

std::size_t bytes_of_key(const DraftKey& key) {
  std::size_t bytes = sizeof key + key.name.size();
  for (const std::string& name : key.columns) bytes += sizeof(std::string) + name.size();
  return bytes;
}

void refuse_repeated_names(const std::vector<schema::Column>& columns, schema::Dialect dialect) {
  std::unordered_set<std::string> names;
  for (const schema::Column& column : columns) {
    const bool ignores_case = dialect == schema::Dialect::kMySql;
    if (!names.insert(ignores_case ? ascii_lower(column.name) : column.name).second) {
      throw NotUnderstood{fmt::format("the table has the column {} twice", quote(column.name))};
    }
  }
}

// PostgreSQL's are in the order of their names. MySQL's are in that of SHOW CREATE TABLE, where the
// keys without a nullable column come first.
std::vector<std::string> first_unique_key(Draft& draft) {
  if (draft.keys.unique.empty()) return {};
  if (draft.dialect == schema::Dialect::kPostgres) {
    return std::ranges::min_element(draft.keys.unique, {}, &DraftKey::name)->columns;
  }
  const auto is_nullable = [&](const std::string& name) { return draft.column(name).nullable; };
  for (const DraftKey& key : draft.keys.unique) {
    if (std::ranges::none_of(key.columns, is_nullable)) return key.columns;
  }
  return draft.keys.unique.front().columns;
}

}  // namespace

std::string ObjectName::id() const { return join_id({database, schema, name}); }

ScriptTable* ScriptTables::find(const ObjectName& name) {
  const auto found = numbers_.find(name);
  return found == numbers_.end() ? nullptr : &tables_[found->second];
}

std::vector<ScriptTable*> ScriptTables::with_descendants(ScriptTable& table) {
  std::vector<ScriptTable*> found = {&table};
  std::unordered_set<std::size_t> seen = {table.number};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const std::size_t child : found[next]->children) {
      poll_interrupt();
      if (!tables_[child].is_dropped && seen.insert(child).second) found.push_back(&tables_[child]);
    }
  }
  return found;
}

std::vector<ScriptTable*> ScriptTables::all_in(const std::string& database,
                                               const std::string& schema) {
  std::vector<ScriptTable*> found;
  for (auto at = numbers_.lower_bound({database, schema}); at != numbers_.end(); ++at) {
    poll_interrupt();
    if (at->first.database != database || (!schema.empty() && at->first.schema != schema)) break;
    found.push_back(&tables_[at->second]);
  }
  return found;
}

ScriptTable& ScriptTables::create(const ObjectName& name, schema::Kind kind) {
  if (ScriptTable* replaced = find(name)) drop(*replaced);
  check_definition_limits(tables_.size() + 1, bytes_);
  numbers_[name] = tables_.size();
  return tables_.emplace_back(ScriptTable{.name = name, .kind = kind, .number = tables_.size()});
}

void ScriptTables::drop(ScriptTable& table) {
  for (ScriptTable* each : with_descendants(table)) {
    if (std::exchange(each->is_dropped, true)) continue;
    forget_columns(*each);
    numbers_.erase(each->name);
  }
}

void ScriptTables::rename(ScriptTable& table, const ObjectName& name) {
  if (name == table.name) return;
  if (!numbers_.emplace(name, table.number).second) {
    throw NotUnderstood{fmt::format("there is a table {} already", quote(name.id()))};
  }
  numbers_.erase(std::exchange(table.name, name));
}

Draft ScriptTables::open(const ScriptTable& table) const {
  if (!table.columns) {
    throw NotUnderstood{fmt::format("the columns of {} are not known", quote(table.name.id()))};
  }
  Draft draft = {.dialect = dialect_, .table = table.name.name, .keys = table.keys};
  draft.columns = (*table.columns)->first;
  for (const auto& [position, name] : table.sequences) draft.columns[position].sequence = name;
  return draft;
}

void ScriptTables::store(ScriptTable& table, Draft draft) {
  poll_interrupt();
  if (draft.columns.size() > schema::kMaxColumns) schema::throw_too_many_columns(table.name.id());
  forget_columns(table);
  std::size_t bytes = bytes_of_key(draft.keys.primary);
  for (const DraftKey& key : draft.keys.unique) bytes += bytes_of_key(key);
  for (std::size_t position = 0; position < draft.columns.size(); ++position) {
    std::string& sequence = draft.columns[position].sequence;
    if (sequence.empty()) continue;
    bytes += sizeof(std::string) + sequence.size();
    table.sequences.emplace_back(position, std::exchange(sequence, {}));
  }
  table.columns = share(std::move(draft.columns));
  table.keys = std::move(draft.keys);
  table.own_bytes = bytes;
  bytes_ += bytes;
  check_definition_limits(tables_.size(), bytes_);
}

ColumnLists::iterator ScriptTables::share(std::vector<schema::Column> columns) {
  auto list = column_lists_.find(columns);
  if (list == column_lists_.end()) {
    refuse_repeated_names(columns, dialect_);
    bytes_ += bytes_of(columns);
    list = column_lists_.emplace(std::move(columns), 0).first;
  }
  ++list->second;
  return list;
}

void ScriptTables::forget_columns(ScriptTable& table) {
  if (table.columns && --(*table.columns)->second == 0) {
    bytes_ -= bytes_of((*table.columns)->first);
    column_lists_.erase(*table.columns);
  }
  bytes_ -= std::exchange(table.own_bytes, 0);
  table.columns.reset();
  table.sequences.clear();
  table.keys = {};
}

// A row that is inserted into a partitioned table takes that table's identity or default, whether
// or not its partition has them. An upper level beats a lower one, as rows come in at the top.
void ScriptTables::pass_sequences_to_partitions(ScriptTable& parent) {
  if (parent.kind != schema::Kind::kPartitionedTable || parent.sequences.empty()) return;
  const Draft model = open(parent);
  for (ScriptTable* partition : with_descendants(parent)) {
    if (partition == &parent || !partition->columns) continue;
    Draft draft = open(*partition);
    for (const auto& [position, sequence] : parent.sequences) {
      if (const auto own = draft.find(model.columns[position].name)) {
        draft.columns[*own].sequence = sequence;
        draft.columns[*own].generated = false;
      }
    }
    store(*partition, std::move(draft));
  }
}

Inventory ScriptTables::finish() && {
  for (ScriptTable& table : tables_) pass_sequences_to_partitions(table);
  SequenceUsers sequences;
  for (const ScriptTable& table : tables_) {
    for (const auto& [position, name] : table.sequences) sequences.add(name, table.number);
  }
  InventoryBuilder builder;
  for (ScriptTable& table : tables_) {
    poll_interrupt();
    if (table.is_dropped) continue;
    schema::Definition definition = {table.name.id(), table.kind};
    if (table.columns) {
      Draft draft = open(table);
      schema::Shape& shape = definition.shape.emplace(schema::Shape{dialect_});
      // A foreign table cannot declare the key that the table behind it has.
      if (table.kind != schema::Kind::kForeignTable) shape.primary_key = draft.keys.primary.columns;
      if (draft.keys.primary.columns.empty()) shape.unique_key = first_unique_key(draft);
      if (dialect_ == schema::Dialect::kPostgres && schema::holds_rows(table.kind)) {
        shape.logging = {table.is_logged, table.replica_identity};
      }
      shape.columns = std::move(draft.columns);
      for (schema::Column& column : shape.columns) sequences.settle(column);
      forget_columns(table);
    }
    builder.add(definition);
  }
  return std::move(builder).finish();
}

}  // namespace route_router::inventory
