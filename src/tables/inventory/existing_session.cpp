#include "tables/inventory/existing_session.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "tables/inventory/ddl_spelling.h"

namespace route_router::inventory {
namespace {

ObjectName object_name_of(std::string_view id, schema::Dialect dialect) {
  const std::vector<std::string> parts = split_id(id);
  if (parts.size() == 1) return {.name = parts[0]};
  if (parts.size() > 2) return {parts[0], parts[1], parts[2]};
  if (dialect == schema::Dialect::kMySql) return {.database = parts[0], .name = parts[1]};
  return {.schema = parts[0], .name = parts[1]};
}

// Whether a transform names a key that lacks a column of this one.
bool may_replace(const std::vector<std::string>& key, const pipeline::Transforms& transforms) {
  return std::ranges::any_of(transforms.rules(), [&](const pipeline::Transform& rule) {
    poll_interrupt();
    const auto lacks = [&](const auto& name) {
      return std::ranges::count(rule.primary_keys, name) == 0;
    };
    return !rule.primary_keys.empty() && std::ranges::any_of(key, lacks);
  });
}

Draft draft_of(const schema::Shape& shape, const ObjectName& name,
               const pipeline::Transforms& transforms, Session& session) {
  Draft draft = {shape.dialect, name.name, shape.columns};
  const bool is_postgres = shape.dialect == schema::Dialect::kPostgres;
  for (DraftColumn& column : draft.columns) {
    // A copy of a serial column will draw on the same sequence.
    if (!is_postgres || !column.generated || column.default_value != kSequenceDefault) continue;
    column.generated = false;
    column.sequence = session.new_sequence(name, column.name);
  }
  if (shape.primary_key && !shape.primary_key->empty()) {
    draft.keys.primary = {is_postgres ? name.name + "_pkey" : "PRIMARY", *shape.primary_key,
                          is_postgres};
  }
  if (!shape.unique_key.empty()) draft.add_unique_key({"", shape.unique_key, true});
  for (const auto& key : shape.other_keys) {
    draft.add_unique_key({"", key, may_replace(draft.keys.primary.columns, transforms)});
  }
  return draft;
}

// Null if no server could have it.
ScriptTable* load_table(const Inventory& tables, std::size_t number,
                        const pipeline::Transforms& transforms, Session& session) {
  const schema::Dialect dialect = session.tables.dialect();
  const ObjectName name = object_name_of(tables.id(number), dialect);
  const schema::Shape* shape = tables.shape(number);
  if (name.id() != tables.id(number) || (shape != nullptr && shape->dialect != dialect))
    return nullptr;
  ScriptTable& table = session.tables.create(name, tables.kind(number));
  if (shape == nullptr) return &table;
  table.logging = shape->logging;
  table.is_key_known = shape->primary_key.has_value();
  try {
    session.tables.store(table, draft_of(*shape, name, transforms, session));
    return &table;
  } catch (const NotUnderstood&) {
    session.tables.drop(table);
    return nullptr;
  }
}

// Equal for a partition and its parent.
std::vector<std::string> database_and_columns(const ScriptTable& table) {
  std::vector<std::string> names;
  if (table.columns) {
    for (const schema::Column& column : table.columns->first) names.push_back(column.name);
  }
  std::ranges::sort(names);
  names.push_back(table.name.database);
  return names;
}

// A parent in the partition's own schema goes before those in others.
std::set<std::size_t> link_partitions(const std::vector<ScriptTable*>& tables) {
  using Candidates = std::vector<ScriptTable*>;
  std::map<std::pair<std::vector<std::string>, std::string>, Candidates> parents;
  for (ScriptTable* table : tables) {
    poll_interrupt();
    if (table->kind != schema::Kind::kPartitionedTable) continue;
    parents[{database_and_columns(*table), table->name.schema}].push_back(table);
    parents[{database_and_columns(*table), ""}].push_back(table);
  }
  std::set<const Candidates*> ambiguous;
  for (const ScriptTable* table : tables) {
    poll_interrupt();
    if (table->kind != schema::Kind::kPartition) continue;
    auto found = parents.find({database_and_columns(*table), table->name.schema});
    if (found == parents.end()) found = parents.find({database_and_columns(*table), ""});
    if (found == parents.end()) continue;
    if (found->second.size() == 1) {
      found->second.front()->children.insert(table->number);
    } else {
      ambiguous.insert(&found->second);
    }
  }
  std::set<std::size_t> uncertain;
  for (const Candidates* candidates : ambiguous) {
    for (const ScriptTable* parent : *candidates) uncertain.insert(parent->number);
  }
  return uncertain;
}

}  // namespace

LoadedTables load_tables(const Inventory& tables, const pipeline::Transforms& transforms,
                         Session& session) {
  LoadedTables loaded;
  std::vector<ScriptTable*> partitioned;
  std::set<std::string> databases;
  std::set<std::string> schemas;
  for (std::size_t number = 0; number < tables.size(); ++number) {
    poll_interrupt();
    ScriptTable* table = load_table(tables, number, transforms, session);
    if (table == nullptr) {
      loaded.left_out.add(tables.definition(number));
      continue;
    }
    if (std::ranges::any_of(table->keys.unique, &DraftKey::is_name_guessed)) {
      loaded.with_unique_key = tables.id(number);
    }
    databases.insert(table->name.database);
    schemas.insert(table->name.schema);
    if (table->kind != schema::Kind::kTable) partitioned.push_back(table);
  }
  if (tables.parents_and_children) {
    for (const auto& [parent_id, child_id] : *tables.parents_and_children) {
      poll_interrupt();
      ScriptTable* parent =
          session.tables.find(object_name_of(parent_id, session.tables.dialect()));
      ScriptTable* child = session.tables.find(object_name_of(child_id, session.tables.dialect()));
      if (parent != nullptr && child != nullptr) parent->children.insert(child->number);
    }
  } else {
    loaded.uncertain_parents = link_partitions(partitioned);
  }
  session.has_several_databases = databases.size() > 1;
  if (databases.size() == 1) session.database = *databases.begin();
  if (schemas.size() == 1) session.search_path = {*schemas.begin()};
  return loaded;
}

}  // namespace route_router::inventory
