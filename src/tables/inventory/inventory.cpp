#include "tables/inventory/inventory.h"

#include <algorithm>
#include <functional>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/sha256.h"
#include "base/text.h"

namespace route_router::inventory {
namespace {

void mix(std::size_t& hash, std::size_t part) { hash = hash * 1000003 + part; }
void mix(std::size_t& hash, std::string_view text) {
  mix(hash, text.empty() ? 0 : std::hash<std::string_view>()(text));
}
void mix(std::size_t& hash, const std::vector<std::string>& key) {
  for (const std::string& name : key) mix(hash, name);
  mix(hash, key.size());
}

}  // namespace

void append_part(std::string& id, std::string_view name) {
  if (name.empty()) return;
  if (!id.empty()) id += '.';
  if (contains(name, ".")) {
    id += fmt::format("\"{}\"", replace_all(name, "\"", "\"\""));
  } else {
    id.append(name);
  }
}

std::string join_id(std::initializer_list<std::string_view> names) {
  std::string id;
  for (std::string_view name : names) append_part(id, name);
  return id;
}

std::vector<std::string> split_id(std::string_view id) {
  std::vector<std::string> names;
  for (std::size_t start = 0; start <= id.size();) {
    std::size_t end = std::min(id.find('.', start), id.size());
    std::size_t close =
        id.substr(start).starts_with('"') ? id.find('"', start + 1) : std::string_view::npos;
    while (close != std::string_view::npos && id.substr(close).starts_with("\"\"")) {
      close = id.find('"', close + 2);
    }
    if (close != std::string_view::npos && close > end &&
        (close + 1 == id.size() || id[close + 1] == '.')) {
      names.push_back(replace_all(id.substr(start + 1, close - start - 1), "\"\"", "\""));
      end = close + 1;
    } else {
      names.emplace_back(id.substr(start, end - start));
    }
    start = end + 1;
  }
  return names;
}

std::string with_database(std::string_view id, std::string_view database, std::size_t own_parts) {
  if (database.empty()) return std::string(id);
  std::size_t parts = 1;
  bool in_quotes = false;
  for (const char c : id) {
    if (c == '"') in_quotes = !in_quotes;
    if (c == '.' && !in_quotes) ++parts;
  }
  return parts > own_parts ? std::string(id) : fmt::format("{}.{}", join_id({database}), id);
}

std::string describe(const UnreadStatement& statement) {
  return fmt::format("line {}{}: {}", statement.line,
                     statement.table_id ? ", about " + quote(*statement.table_id) : "",
                     statement.reason);
}

std::size_t ShapeHash::operator()(const std::vector<schema::Column>& columns) const {
  std::size_t hash = 0;
  for (const schema::Column& column : columns) {
    for (const auto* text : {&column.name, &column.type, &column.sequence, &column.default_value}) {
      mix(hash, *text);
    }
    for (const bool flag : {column.nullable, column.generated}) mix(hash, flag ? 1 : 0);
    mix(hash, std::hash<std::optional<bool>>()(column.is_enum));
  }
  return hash;
}

std::size_t ShapeHash::operator()(const schema::Shape& shape) const {
  std::size_t hash = (*this)(shape.columns);
  if (shape.primary_key) mix(hash, *shape.primary_key);
  mix(hash, shape.unique_key);
  for (const std::vector<std::string>& key : shape.other_keys) mix(hash, key);
  return hash;
}

const schema::Shape* ShapePool::add(const schema::Shape& shape) {
  const auto [kept, is_new] = shapes_.insert(shape);
  if (is_new) check_definition_limits(0, bytes_ += bytes_of(shape.columns));
  return &*kept;
}

// The ids are copied in sorted order, so that later passes read memory from front to back.
Inventory::Inventory(std::span<const std::string_view> ids) : ids_(sorted_distinct(ids)) {
  for (std::string_view& id : ids_) {
    poll_interrupt();
    if (ids_.data() + ids_.size() - &id > kPrefetched) {
      __builtin_prefetch((&id)[kPrefetched].data());
    }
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

std::size_t count_tables(const Inventory& tables) {
  if (!tables.has_definitions()) return tables.size();
  std::size_t count = 0;
  for (std::size_t table = 0; table < tables.size(); ++table) {
    poll_interrupt();
    if (is_counted(tables, table)) ++count;
  }
  return count;
}

void InventoryBuilder::add(const schema::Definition& definition) {
  poll_interrupt();
  const Inventory::Facts facts = {definition.kind,
                                  definition.shape ? shapes_.add(*definition.shape) : nullptr};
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
  const auto is_table = [](const Inventory::Facts& of) { return of.kind == schema::Kind::kTable; };
  if (shapes_.empty() && std::ranges::all_of(facts_, is_table)) return inventory;
  inventory.facts_.reserve(inventory.size());
  for (std::string_view id : inventory.ids()) {
    poll_interrupt();
    inventory.facts_.push_back(facts_[ids_.add(id)]);
  }
  inventory.shapes_ = std::move(shapes_);
  return inventory;
}

std::size_t bytes_of(std::span<const schema::Column> columns) {
  std::size_t bytes = columns.size_bytes();
  for (const schema::Column& column : columns) {
    bytes += column.name.size() + column.type.size() + column.sequence.size() +
             column.default_value.size();
  }
  return bytes;
}

void check_definition_limits(std::size_t tables, std::size_t bytes) {
  constexpr const char* kHint = "Export only the databases that the pipeline reads.";
  if (tables > kMaxDefinedTables) {
    throw Error(ErrorKind::kLimit,
                fmt::format("the file defines more than {}", amount(kMaxDefinedTables, "table")),
                kHint);
  }
  if (bytes > kMaxDefinitionBytes) {
    throw Error(
        ErrorKind::kLimit,
        fmt::format("the definitions take more than {} MB of memory", kMaxDefinitionBytes >> 20),
        kHint);
  }
}

}  // namespace route_router::inventory
