#include "tables/inventory/ddl_draft.h"

#include <algorithm>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/ddl_cursor.h"

namespace route_router::inventory {
namespace {

// No server allows more.
constexpr std::size_t kMostKeyColumns = 32;
constexpr std::size_t kMostUniqueKeys = 64;

// Spells the key's columns as the table does.
void resolve_columns(Draft& draft, DraftKey& key) {
  if (key.columns.empty() || key.columns.size() > kMostKeyColumns) {
    throw NotUnderstood{"a key has " + amount(key.columns.size(), "column")};
  }
  for (auto name = key.columns.begin(); name != key.columns.end(); ++name) {
    *name = draft.column(*name).name;
    if (std::find(key.columns.begin(), name, *name) != name) {
      throw NotUnderstood{fmt::format("a key has the column {} twice", quote(*name))};
    }
  }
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
  if (!keys.primary.columns.empty()) throw NotUnderstood{"the table has a primary key already"};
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
  if (keys.unique.size() < kMostUniqueKeys) keys.unique.push_back(std::move(key));
}

std::string Draft::key_name(std::string_view table, const DraftKey& key, std::string_view ending) {
  return join({std::string(table), join(key.columns, "_"), std::string(ending)}, "_");
}

DraftKey* Draft::key_named(std::string_view name) {
  if (is_same_name(keys.primary.name, name)) return &keys.primary;
  for (DraftKey& key : keys.unique) {
    if (is_same_name(key.name, name)) return &key;
  }
  return nullptr;
}

void Draft::drop_key(std::string_view name) {
  if (DraftKey* key = key_named(name)) *key = {};
  std::erase_if(keys.unique, [](const DraftKey& key) { return key.columns.empty(); });
}

}  // namespace route_router::inventory
