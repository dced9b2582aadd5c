#include "flink/schema/definition.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/keys.h"
#include "base/text.h"

namespace route_router::schema {
namespace {

// In the order of the enums.
constexpr auto kDialectNames = std::to_array<std::string_view>({"mysql", "postgres", "flink"});
constexpr auto kKindNames = std::to_array<std::string_view>(
    {"table", "partition", "partitioned table", "view", "foreign table"});
constexpr auto kIdentityNames =
    std::to_array<std::string_view>({"default", "nothing", "full", "index"});

constexpr auto kDefinitionMembers = std::to_array<std::string_view>(
    {"id", "dialect", "kind", "remote", "primary_key", "unique_key", "columns"});
// Neither a near miss of these nor a strange value is refused: a stored definition may have such a
// member as the user's own.
constexpr std::string_view kOtherKeys = "other_keys";
constexpr std::string_view kLogged = "logged";
constexpr std::string_view kReplicaIdentity = "replica_identity";
constexpr std::string_view kSequence = "sequence";
constexpr std::string_view kDefault = "default";
constexpr std::string_view kEnum = "enum";
constexpr auto kColumnMembers =
    std::to_array<std::string_view>({"name", "type", "nullable", "generated"});

std::string listed(Keys names) { return join({names.begin(), names.end()}, ", "); }

class DefinitionReader {
 public:
  Definition read(const Value& json) {
    if (!json.is_object()) fail("it is not a JSON object");
    Definition definition{.id = text(json, "id")};
    id_ = definition.id;
    check_members(json, kDefinitionMembers);
    if (json.find("kind")) definition.kind = static_cast<Kind>(choice(json, "kind", kKindNames));
    if (flag(json, "remote", false)) {
      if (definition.kind != Kind::kForeignTable) fail("only a foreign table can be \"remote\"");
      definition.kind = Kind::kRemoteTable;
    }
    if (const Value* columns = json.find("columns")) definition.shape = read_shape(json, *columns);
    return definition;
  }

 private:
  [[noreturn]] void fail(const std::string& problem, std::string hint = {}) const {
    throw Error(
        ErrorKind::kInvalidValue,
        fmt::format("invalid definition{}: {}", id_.empty() ? "" : " of " + quote(id_), problem),
        std::move(hint));
  }

  // A misspelt member would quietly change what the audit says. Others are the user's own.
  void check_members(const Value& object, Keys known) const {
    constexpr std::string_view kUsualOthers[] = {kLogged, kReplicaIdentity, kSequence, kDefault};
    for (const std::string& key : object.keys) {
      if (is_one_of(key, known) || is_one_of(key, kUsualOthers) || !nearest_name(key, known))
        continue;
      fail("unknown member " + quote(key), fmt::format("The members are {}.", listed(known)));
    }
  }

  const std::string& text(const Value& object, std::string_view key) const {
    const Value* value = object.find(key);
    if (value == nullptr) fail(quote(key) + " is missing");
    if (value->type != Value::Type::kString) fail(quote(key) + " is not a string");
    if (value->text.empty()) fail(quote(key) + " is empty");
    return value->text;
  }

  // Empty if it is absent or no string.
  static std::string optional_text(const Value& object, std::string_view key) {
    const Value* value = object.find(key);
    return value != nullptr && value->type == Value::Type::kString ? value->text : "";
  }

  static std::optional<bool> optional_flag(const Value& object, std::string_view key) {
    const Value* value = object.find(key);
    if (value == nullptr || value->type != Value::Type::kBoolean) return std::nullopt;
    return value->text == "true";
  }

  bool flag(const Value& object, std::string_view key, bool otherwise) const {
    const Value* value = object.find(key);
    if (value == nullptr) return otherwise;
    if (value->type != Value::Type::kBoolean) fail(quote(key) + " is neither true nor false");
    return value->text == "true";
  }

  std::size_t choice(const Value& object, std::string_view key, Keys names) const {
    const Value* value = object.find(key);
    for (std::size_t i = 0; value != nullptr && i < names.size(); ++i) {
      if (equal_ignoring_case(value->text, names[i])) return i;
    }
    fail(value == nullptr ? quote(key) + " is missing"
                          : fmt::format("unknown {} {}", key, quote(value->text)),
         fmt::format("Give one of {}.", listed(names)));
  }

  Shape read_shape(const Value& json, const Value& columns) const {
    if (!columns.is_array()) fail("\"columns\" is not an array");
    if (columns.items.size() > kMaxColumns) throw_too_many_columns(id_);
    Shape shape{.dialect = static_cast<Dialect>(choice(json, "dialect", kDialectNames))};
    std::unordered_set<std::string_view> names;
    for (const Value& column : columns.items) {
      poll_interrupt();
      if (!column.is_object()) fail("a column is not a JSON object");
      check_members(column, kColumnMembers);
      const std::string& name = text(column, "name");
      if (!names.insert(name).second) fail(fmt::format("column {} is given twice", quote(name)));
      shape.columns.push_back({name, text(column, "type"), flag(column, "nullable", true),
                               flag(column, "generated", false), optional_text(column, kSequence),
                               optional_text(column, kDefault), optional_flag(column, kEnum)});
    }
    shape.primary_key = read_key(json, "primary_key", names);
    if (auto key = read_key(json, "unique_key", names)) shape.unique_key = std::move(*key);
    if (const Value* keys = json.find(kOtherKeys); keys != nullptr && keys->is_array()) {
      const auto is_column = [&](const Value& name) { return names.contains(name.text); };
      for (const Value& key : keys->items) {
        if (key.items.empty() || !std::ranges::all_of(key.items, is_column)) continue;
        std::vector<std::string>& own = shape.other_keys.emplace_back();
        for (const Value& name : key.items) own.push_back(name.text);
      }
    }
    shape.logging.is_logged = optional_flag(json, kLogged);
    const auto* identity =
        std::ranges::find(kIdentityNames, ascii_lower(optional_text(json, kReplicaIdentity)));
    if (identity != kIdentityNames.end()) {
      shape.logging.replica_identity =
          static_cast<ReplicaIdentity>(identity - kIdentityNames.begin());
    }
    return shape;
  }

  std::optional<std::vector<std::string>> read_key(
      const Value& json, std::string_view member,
      std::unordered_set<std::string_view> unused) const {
    const Value* key = json.find(member);
    if (key == nullptr) return std::nullopt;
    if (!key->is_array()) fail(quote(member) + " is not an array");
    std::vector<std::string> names;
    for (const Value& name : key->items) {
      if (unused.erase(name.text) == 0) {
        fail(fmt::format("{} names {} twice, or there is no such column", quote(member),
                         quote(name.text)));
      }
      names.push_back(name.text);
    }
    return names;
  }

  std::string id_;
};

}  // namespace

void throw_too_many_columns(std::string_view table) {
  throw Error(ErrorKind::kLimit, fmt::format("table {} has more than {}", quote(table),
                                             amount(kMaxColumns, "column")));
}

Definition read_definition(const Value& json) { return DefinitionReader().read(json); }

Value to_value(const Definition& definition) {
  Value json = Value::object();
  json.add("id", Value::of(definition.id)).add("kind", Value::of(name_of(definition.kind)));
  if (definition.kind == Kind::kRemoteTable) json.add("remote", Value::boolean(true));
  if (!definition.shape) return json;
  const Shape& shape = *definition.shape;
  json.add("dialect", Value::of(name_of(shape.dialect)));
  if (shape.primary_key) json.add("primary_key", Value::of(*shape.primary_key));
  if (!shape.unique_key.empty()) json.add("unique_key", Value::of(shape.unique_key));
  if (!shape.other_keys.empty()) json.add(kOtherKeys, Value::of(shape.other_keys));
  if (const auto is_logged = shape.logging.is_logged) {
    json.add(kLogged, Value::boolean(*is_logged));
  }
  if (const auto identity = shape.logging.replica_identity) {
    json.add(kReplicaIdentity, Value::of(kIdentityNames[static_cast<std::size_t>(*identity)]));
  }
  Value columns = Value::array();
  columns.items.reserve(shape.columns.size());
  for (const Column& column : shape.columns) {
    Value& item = columns.items.emplace_back(Value::object());
    item.keys.reserve(kColumnMembers.size());
    item.items.reserve(kColumnMembers.size());
    item.add("name", Value::of(column.name))
        .add("type", Value::of(column.type))
        .add("nullable", Value::of(column.nullable))
        .add("generated", Value::of(column.generated));
    if (!column.sequence.empty()) item.add(kSequence, Value::of(column.sequence));
    if (!column.default_value.empty()) {
      item.add(kDefault, Value::of(column.default_value));
    }
    if (column.is_enum) item.add(kEnum, Value::boolean(*column.is_enum));
  }
  json.add("columns", std::move(columns));
  return json;
}

std::string_view name_of(Kind kind) {
  if (kind == Kind::kRemoteTable) kind = Kind::kForeignTable;
  return kKindNames[static_cast<std::size_t>(kind)];
}

std::string_view name_of(Dialect dialect) {
  return kDialectNames[static_cast<std::size_t>(dialect)];
}

}  // namespace route_router::schema
