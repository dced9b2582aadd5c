#include "tables/inventory/ddl_session.h"

#include <algorithm>
#include <iterator>
#include <unordered_set>

#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::inventory {
namespace {

// No server allows more.
constexpr std::size_t kMaxKeyColumns = 32;
constexpr std::size_t kMaxUniqueKeys = 64;

// Spells the key's columns as the table does.
void resolve_columns(Draft& draft, DraftKey& key) {
  if (key.columns.empty() || key.columns.size() > kMaxKeyColumns) {
    throw NotUnderstood{"a key has " + amount(key.columns.size(), "column")};
  }
  for (auto name = key.columns.begin(); name != key.columns.end(); ++name) {
    *name = draft.column(*name).name;
    if (std::find(key.columns.begin(), name, *name) != name) {
      throw NotUnderstood{fmt::format("a key has the column {} twice", quote(*name))};
    }
  }
}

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

// PostgreSQL's unique keys are in the order of their names. MySQL's are in that of SHOW CREATE
// TABLE, where the keys without a nullable column come first.
std::vector<std::string> first_unique_key(const Draft& draft) {
  if (draft.keys.unique.empty()) return {};
  if (draft.dialect == schema::Dialect::kPostgres) {
    return std::ranges::min_element(draft.keys.unique, {}, &DraftKey::name)->columns;
  }
  const auto is_nullable = [&](const auto& name) {
    return draft.columns[draft.position_of(name)].nullable;
  };
  for (const DraftKey& key : draft.keys.unique) {
    if (std::ranges::none_of(key.columns, is_nullable)) return key.columns;
  }
  return draft.keys.unique.front().columns;
}

// The schema stays empty if it is not given.
ObjectName read_object_name(Cursor& cursor, const std::string& database) {
  const std::vector<std::string> parts = cursor.dotted_name();
  const std::size_t most = cursor.is_postgres() ? 3 : 2;
  if (parts.size() > most) throw NotUnderstood{"a name has " + amount(parts.size(), "part")};
  ObjectName name = {.database = parts.size() == most ? parts[0] : database, .name = parts.back()};
  if (cursor.is_postgres() && parts.size() > 1) name.schema = parts[parts.size() - 2];
  return name;
}

// Fills in the first schema of the path in which the name exists, or else the path's first.
ObjectName resolve_schema(ObjectName name, const Session& session, const auto& objects) {
  if (name.database.empty() && session.has_several_databases) {
    throw NotUnderstood{fmt::format(
        "{} could be in several databases; name one in the file, or with --default-database",
        quote(name.id()))};
  }
  if (session.tables.dialect() == schema::Dialect::kMySql || !name.schema.empty()) return name;
  for (const std::string& schema : session.search_path) {
    poll_interrupt();
    name.schema = schema;
    if (objects.contains(name)) return name;
  }
  name.schema = session.search_path.empty() ? "public" : session.search_path.front();
  return name;
}

// Whether one of the words between the underscores of a constraint's name is among these.
bool has_word(std::string_view name, Phrases words) {
  const std::string lower = ascii_lower(name.substr(0, name.find_last_not_of("0123456789") + 1));
  const std::vector<std::string_view> own = split(lower, '_');
  return std::ranges::find_first_of(own, words) != own.end();
}

}  // namespace

bool Draft::is_same_name(std::string_view a, std::string_view b) const {
  return dialect == schema::Dialect::kMySql ? equal_ignoring_case(a, b) : a == b;
}

std::optional<std::size_t> Draft::find(std::string_view column) const {
  poll_interrupt();
  for (std::size_t position = 0; position < columns.size(); ++position) {
    if (is_same_name(columns[position].name, column)) return position;
  }
  return std::nullopt;
}

std::size_t Draft::position_of(std::string_view column) const {
  if (const std::optional<std::size_t> position = find(column)) return *position;
  throw NotUnderstood{"the table has no column " + quote(column)};
}

void Draft::rename_column(std::size_t position, const std::string& name) {
  const std::string old_name = std::exchange(columns[position].name, name);
  if (old_name != name) edits.renamed.emplace_back(old_name, name);
  std::ranges::replace(keys.primary.columns, old_name, name);
  for (DraftKey& key : keys.unique) std::ranges::replace(key.columns, old_name, name);
}

// MySQL takes the column out of each key, and PostgreSQL drops those keys whole.
void Draft::drop_column(std::size_t position) {
  const auto take_out = [&](DraftKey& key) {
    const bool was_in = std::erase(key.columns, columns[position].name) > 0;
    if (was_in && dialect == schema::Dialect::kPostgres) key = {};
  };
  take_out(keys.primary);
  std::ranges::for_each(keys.unique, take_out);
  std::erase_if(keys.unique, [](const DraftKey& key) { return key.columns.empty(); });
  columns.erase(columns.begin() + position);
}

void Draft::add_primary_key(DraftKey key) {
  if (!std::exchange(keys.is_in_doubt, false) && !keys.primary.columns.empty()) {
    throw NotUnderstood{"the table has a primary key already"};
  }
  resolve_columns(*this, key);
  for (const std::string& name : key.columns) column(name).nullable = false;
  if (dialect == schema::Dialect::kMySql) key.name = "PRIMARY";
  if (key.name.empty()) key.name = table + "_pkey";
  keys.primary = std::move(key);
}

void Draft::add_unique_key(DraftKey key) {
  resolve_columns(*this, key);
  if (key.name.empty()) {
    key.name =
        dialect == schema::Dialect::kMySql ? key.columns.front() : key_name(table, key, "key");
  }
  if (keys.unique.size() < kMaxUniqueKeys) keys.unique.push_back(std::move(key));
}

std::string Draft::key_name(std::string_view table, const DraftKey& key, std::string_view ending) {
  return fmt::format("{}_{}_{}", table, join(key.columns, "_"), ending);
}

DraftKey* Draft::key_named(std::string_view name) {
  if (is_same_name(keys.primary.name, name)) return &keys.primary;
  for (DraftKey& key : keys.unique) {
    if (is_same_name(key.name, name)) return &key;
  }
  return nullptr;
}

void Draft::drop_key(std::string_view name) {
  if (DraftKey* key = key_named(name)) {
    *key = {};
  } else if (keys.primary.is_name_guessed && has_word(name, {"pkey", "pk"})) {
    keys.primary = {};
  } else if (!has_word(name, {"fkey", "fk", "check", "chk", "ck", "excl"})) {
    keys.is_in_doubt |=
        (keys.primary.is_name_guessed && !has_word(name, {"key", "unique", "uq", "uk"})) ||
        std::ranges::any_of(keys.unique, &DraftKey::is_name_guessed);
  }
  std::erase_if(keys.unique, [](const DraftKey& key) { return key.columns.empty(); });
}

void set_other_keys(schema::Shape& shape, const std::set<std::vector<std::string>>& keys) {
  const auto is_required = [&](const std::string& name) {
    const auto column = std::ranges::find(shape.columns, name, &schema::Column::name);
    return column != shape.columns.end() && !column->nullable;
  };
  for (const std::vector<std::string>& key : keys) {
    if (std::ranges::all_of(key, is_required)) shape.other_keys.push_back(key);
  }
}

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
  ScriptTable& table =
      tables_.emplace_back(ScriptTable{.name = name, .kind = kind, .number = tables_.size()});
  if (TouchedTable* touched = touch(table)) touched->old_id.clear();
  return table;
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
  touch(table);
  numbers_.erase(std::exchange(table.name, name));
}

Draft ScriptTables::open(const ScriptTable& table) const {
  if (!table.columns) {
    throw NotUnderstood{fmt::format("the columns of {} are not known", quote(table.name.id()))};
  }
  Draft draft = {.dialect = dialect_, .table = table.name.name, .keys = table.keys};
  draft.columns = table.columns->first;
  for (const auto& [position, name] : table.sequences) draft.columns[position].sequence = name;
  return draft;
}

void ScriptTables::store(ScriptTable& table, Draft draft) {
  poll_interrupt();
  if (draft.columns.size() > schema::kMaxColumns) schema::throw_too_many_columns(table.name.id());
  if (TouchedTable* touched = touch(table)) {
    std::ranges::move(draft.edits.renamed, std::back_inserter(touched->edits.renamed));
    std::ranges::move(draft.edits.restated, std::back_inserter(touched->edits.restated));
  }
  forget_columns(table);
  std::size_t bytes = bytes_of_key(draft.keys.primary);
  for (const DraftKey& key : draft.keys.unique) bytes += bytes_of_key(key);
  for (std::size_t position = 0; position < draft.columns.size(); ++position) {
    std::string& sequence = draft.columns[position].sequence;
    if (sequence.empty()) continue;
    bytes += sizeof(std::string) + sequence.size();
    table.sequences.emplace_back(position, std::exchange(sequence, {}));
  }
  auto list = column_lists_.find(draft.columns);
  if (list == column_lists_.end()) {
    refuse_repeated_names(draft.columns, dialect_);
    bytes_ += bytes_of(draft.columns);
    list = column_lists_.emplace(std::move(draft.columns), 0).first;
  }
  ++list->second;
  table.columns = &*list;
  table.keys = std::move(draft.keys);
  table.own_bytes = bytes;
  bytes_ += bytes;
  check_definition_limits(tables_.size(), bytes_);
}

TouchedTable* ScriptTables::touch(ScriptTable& table) {
  if (!journal) return nullptr;
  if (!journal->contains(table.number)) {
    journal->emplace(table.number, TouchedTable{&table, table.name.id(), shape_of(table)});
  }
  return &journal->at(table.number);
}

std::optional<schema::Shape> ScriptTables::shape_of(const ScriptTable& table) const {
  if (!table.columns) return std::nullopt;
  Draft draft = open(table);
  const std::vector<std::string>& key = draft.keys.primary.columns;
  schema::Shape shape = {dialect_};
  // A foreign table cannot declare the key that the table behind it has.
  if (table.kind != schema::Kind::kForeignTable && (table.is_key_known || !key.empty())) {
    shape.primary_key = key;
  }
  if (key.empty()) shape.unique_key = first_unique_key(draft);
  if (dialect_ == schema::Dialect::kPostgres && schema::holds_rows(table.kind)) {
    shape.logging = table.logging;
  }
  shape.columns = std::move(draft.columns);
  std::set<std::vector<std::string>> others;
  for (const DraftKey& other : draft.keys.unique) {
    if (!key.empty() && !other.is_partial) others.insert(other.columns);
  }
  set_other_keys(shape, others);
  return shape;
}

void ScriptTables::forget_columns(ScriptTable& table) {
  touch(table);
  if (table.columns && --table.columns->second == 0) {
    bytes_ -= bytes_of(table.columns->first);
    column_lists_.erase(column_lists_.find(table.columns->first));
  }
  bytes_ -= std::exchange(table.own_bytes, 0);
  table.columns = nullptr;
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

Inventory ScriptTables::finish(InventoryBuilder builder) && {
  journal.reset();
  for (ScriptTable& table : tables_) pass_sequences_to_partitions(table);
  SequenceUsers sequences;
  std::vector<std::pair<std::string, std::string>> links;
  for (const ScriptTable& table : tables_) {
    for (const std::size_t child : table.children) {
      if (!tables_[child].is_dropped) links.emplace_back(table.name.id(), tables_[child].name.id());
    }
    for (const auto& [position, name] : table.sequences) sequences.add(name, table.number);
  }
  for (ScriptTable& table : tables_) {
    poll_interrupt();
    if (table.is_dropped) continue;
    schema::Definition definition = {table.name.id(), table.kind, shape_of(table)};
    if (definition.shape) {
      for (schema::Column& column : definition.shape->columns) sequences.resolve(column);
      forget_columns(table);
    }
    builder.add(definition);
  }
  Inventory inventory = std::move(builder).finish();
  inventory.parents_and_children = std::move(links);
  return inventory;
}

ObjectName Session::new_name(Cursor& cursor) const {
  return resolve_schema(read_object_name(cursor, database), *this, std::set<ObjectName>());
}

ObjectName Session::table_name(Cursor& cursor) const {
  return resolve_schema(read_object_name(cursor, database), *this, tables);
}

ObjectName Session::type_name(Cursor& cursor) const {
  return resolve_schema(read_object_name(cursor, database), *this, types);
}

ObjectName Session::index_name(Cursor& cursor) const {
  return resolve_schema(read_object_name(cursor, database), *this, unique_indexes);
}

ScriptTable& Session::table(const ObjectName& name) {
  if (ScriptTable* found = tables.find(name)) return *found;
  throw NotUnderstood{(is_migration() ? "there is no table " : "no statement before it creates ") +
                      quote(name.id())};
}

const schema::Column* Session::domain(const std::string& schema, const std::string& name) const {
  if (domains.empty()) return nullptr;
  const auto found = domains.find(resolve_schema({database, schema, name}, *this, domains));
  return found == domains.end() ? nullptr : &found->second;
}

std::string Session::new_sequence(const ObjectName& table, std::string_view column) {
  ObjectName sequence = table;
  sequence.name = fmt::format("{}_{}_seq", table.name, column);
  if (const std::size_t taken = serial_sequences[sequence.id()]++) {
    sequence.name += std::to_string(taken);
  }
  return sequence.id();
}

}  // namespace route_router::inventory
