#include "tables/inventory/inventory.h"

#include <algorithm>
#include <utility>

#include "base/interrupt.h"
#include "base/sha256.h"
#include "base/sort.h"
#include "base/text.h"
#include "tables/inventory/counted.h"
#include "tables/inventory/file_errors.h"

namespace route_router::inventory {
namespace {

// Equal for equal shapes. No name holds a NUL.
std::string key_of(const schema::Shape& shape) {
  std::string key = std::to_string(static_cast<int>(shape.dialect));
  const auto& [is_logged, identity] = shape.logging;
  key += !is_logged ? '?' : *is_logged ? 'l' : 'u';
  key += identity ? std::to_string(static_cast<int>(*identity)) : "?";
  for (const schema::Column& column : shape.columns) {
    key.append(column.nullable ? "?" : "!").append(column.generated ? "+" : "=");
    key.append(column.name).append(1, '\0').append(column.type) += '\0';
    key.append(column.sequence).append(1, '\0').append(column.default_value) += '\0';
  }
  for (const std::string& name : shape.unique_key) key.append("*").append(name) += '\0';
  if (!shape.primary_key) return key;
  key += '#';
  for (const std::string& name : *shape.primary_key) key.append(name) += '\0';
  return key;
}

}  // namespace

std::string describe(const UnreadStatement& statement) {
  return fmt::format("line {}{}: {}", statement.line,
                     statement.table_id ? ", about " + quote(*statement.table_id) : "",
                     statement.reason);
}

// The ids are copied in their new order, or each later pass would miss the processor's cache.
Inventory::Inventory(std::span<const std::string_view> ids) : ids_(sorted_distinct(ids)) {
  for (std::string_view& id : ids_) {
    poll_interrupt();
    if (ids_.data() + ids_.size() - &id > kPrefetched)
      __builtin_prefetch((&id)[kPrefetched].data());
    id = arena_.keep(id);
  }
}

std::optional<std::size_t> Inventory::find(std::string_view id) const {
  const auto found = std::ranges::lower_bound(ids_, id);
  if (found == ids_.end() || *found != id) return std::nullopt;
  return found - ids_.begin();
}

schema::Definition Inventory::definition(std::size_t table) const {
  schema::Definition definition = {std::string(id(table)), kind(table)};
  if (const schema::Shape* known = shape(table)) definition.shape = *known;
  return definition;
}

std::string Inventory::sha256() const {
  Sha256 hash;
  for (std::size_t table = 0; table < size(); ++table) {
    poll_interrupt();
    if (is_counted(*this, table)) hash.add(id(table)).add("\n");
  }
  return hash.finish();
}

void InventoryBuilder::add(const schema::Definition& definition) {
  poll_interrupt();
  Inventory::Facts facts = {definition.kind, nullptr};
  if (definition.shape) {
    const std::size_t number = shape_keys_.add(key_of(*definition.shape));
    if (number == shapes_.size()) {
      shape_bytes_ += bytes_of(definition.shape->columns);
      check_definition_limits(0, shape_bytes_);
      shapes_.push_back(*definition.shape);
    }
    facts.shape = &shapes_[number];
  }
  const std::size_t table = ids_.add(definition.id);
  if (table == facts_.size()) {
    facts_.push_back(facts);
  } else if (definition.shape || definition.kind != schema::Kind::kTable) {
    facts_[table] = facts;
  }
}

Inventory InventoryBuilder::finish() && {
  std::vector<std::string_view> ids(ids_.size());
  for (std::size_t table = 0; table < ids.size(); ++table) ids[table] = ids_[table];
  Inventory inventory(ids);
  inventory.facts_.reserve(inventory.size());
  for (std::string_view id : inventory.ids()) {
    poll_interrupt();
    inventory.facts_.push_back(facts_[ids_.add(id)]);
  }
  inventory.shapes_ = std::move(shapes_);
  return inventory;
}

}  // namespace route_router::inventory
