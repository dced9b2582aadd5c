#include "tables/inventory/ddl_session.h"

#include <utility>

#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::inventory {
namespace {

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
template <typename Exists>
ObjectName along_path(ObjectName name, const Session& session, const Exists& exists) {
  if (session.tables.dialect() == schema::Dialect::kMySql || !name.schema.empty()) return name;
  for (const std::string& schema : session.search_path) {
    poll_interrupt();
    name.schema = schema;
    if (exists(name)) return name;
  }
  name.schema = session.search_path.empty() ? "public" : session.search_path.front();
  return name;
}

}  // namespace

ObjectName Session::new_name(Cursor& cursor) const {
  return along_path(read_object_name(cursor, database), *this,
                    [](const ObjectName& /*name*/) { return true; });
}

ObjectName Session::table_name(Cursor& cursor) {
  return along_path(read_object_name(cursor, database), *this,
                    [this](const ObjectName& name) { return tables.find(name) != nullptr; });
}

ObjectName Session::type_name(Cursor& cursor) const {
  return along_path(read_object_name(cursor, database), *this,
                    [this](const ObjectName& name) { return types.contains(name); });
}

ObjectName Session::index_name(Cursor& cursor) const {
  return along_path(read_object_name(cursor, database), *this,
                    [this](const ObjectName& name) { return unique_indexes.contains(name); });
}

ScriptTable& Session::table(const ObjectName& name) {
  if (ScriptTable* found = tables.find(name)) return *found;
  throw NotUnderstood{"no statement before it creates " + quote(name.id())};
}

const schema::Column* Session::domain(const WrittenType& type) const {
  if (!type.may_be_domain || domains.empty()) return nullptr;
  const auto found =
      domains.find(along_path({database, type.schema, type.spelling}, *this,
                              [this](const ObjectName& name) { return domains.contains(name); }));
  return found == domains.end() ? nullptr : &found->second;
}

std::string Session::new_sequence(const ObjectName& table, std::string_view column) {
  ObjectName sequence = table;
  sequence.name.append("_").append(column).append("_seq");
  if (const std::size_t taken = serial_sequences[sequence.id()]++) {
    sequence.name += std::to_string(taken);
  }
  return sequence.id();
}

}  // namespace route_router::inventory
