// CREATE TABLE, declared in ddl_session.h.
#include <utility>

#include "base/text.h"
#include "tables/inventory/ddl_elements.h"
#include "tables/inventory/ddl_session.h"

namespace route_router::inventory {
namespace {

class TableMaker {
 public:
  TableMaker(Session& session, const ObjectName& name, schema::Kind kind)
      : session_(session),
        name_(name),
        kind_(kind),
        elements_(session, name),
        draft_{session.tables.dialect(), name.name} {}

  ScriptTable& read(Cursor cursor) {
    if (!cursor.is_postgres() && cursor.at_any({"LIKE", "( LIKE"})) {
      copy_like(cursor.at("(") ? cursor.group() : cursor);
    } else if (cursor.accept("PARTITION OF")) {
      read_partition(cursor);
    } else if (cursor.accept("OF")) {
      read_typed_table(cursor);
    } else {
      refuse_query(cursor);
      const Cursor list = cursor.group();
      if (cursor.accept("INHERITS")) {
        for (Cursor parent : cursor.group().items()) inherit_from(parent);
      }
      read_elements(list, true);
    }
    if (cursor.is_postgres() && cursor.skip_to("PARTITION BY")) {
      kind_ = schema::Kind::kPartitionedTable;
    }
    elements_.keys.add_to(draft_);
    ScriptTable& table = session_.tables.create(name_, kind_);
    for (ScriptTable* parent : parents_) parent->children.insert(table.number);
    session_.tables.store(table, std::move(draft_));
    return table;
  }

 private:
  static void refuse_query(Cursor cursor) {
    for (; !cursor.done(); cursor.skip()) {
      if (cursor.at_any({"AS", "SELECT", "( SELECT", "( WITH"})) {
        throw NotUnderstood{"it takes its columns from a query"};
      }
    }
  }

  // Without `with_types`, an element only gives options to a column that the table has.
  void read_elements(const Cursor& list, bool with_types) {
    const std::size_t inherited = draft_.columns.size();
    for (Cursor element : list.items()) {
      if (element.at("LIKE")) {
        copy_like(element);
      } else if (elements_.read_constraint(element)) {
        continue;
      } else if (element.accept("NOT NULL")) {
        draft_.column(element.name()).nullable = false;
      } else if (with_types) {
        add_column(elements_.read_column(element), inherited > 0);
        element.expect_end();
      } else {
        DraftColumn& column = draft_.column(element.name());
        elements_.read_column_options(element, column);
      }
      if (draft_.columns.size() > schema::kMaxColumns) schema::throw_too_many_columns(name_.id());
    }
  }

  // An inherited column and another of its name become one.
  void add_column(DraftColumn column, bool may_merge) {
    const auto position = may_merge ? draft_.find(column.name) : std::nullopt;
    if (!position) return draft_.columns.push_back(std::move(column));
    DraftColumn& merged = draft_.columns[*position];
    merged.nullable &= column.nullable;
    merged.generated |= column.generated;
    if (!column.generated && column.default_value.empty()) return;
    merged.sequence = std::move(column.sequence);
    merged.default_value = std::move(column.default_value);
  }

  // A child draws on its parent's sequences, but has none of its identities.
  Draft inherit_from(Cursor& cursor) {
    parents_.push_back(&session_.table(session_.table_name(cursor)));
    Draft parent = session_.tables.open(*parents_.back());
    for (DraftColumn column : parent.columns) {
      drop_identity(column);
      add_column(std::move(column), parents_.size() > 1);
    }
    if (draft_.columns.size() > schema::kMaxColumns) schema::throw_too_many_columns(name_.id());
    return parent;
  }

  void read_partition(Cursor& cursor) {
    if (kind_ == schema::Kind::kTable) kind_ = schema::Kind::kPartition;
    copy_keys(inherit_from(cursor).keys);
    if (cursor.at("(")) read_elements(cursor.group(), false);
  }

  void read_typed_table(Cursor& cursor) {
    const ObjectName type = session_.type_name(cursor);
    const auto found = session_.row_types.find(type);
    if (found == session_.row_types.end()) {
      throw NotUnderstood{
          fmt::format("the columns of the type {} are not known", quote(type.id()))};
    }
    draft_.columns = found->second;
    if (cursor.at("(")) read_elements(cursor.group(), false);
  }

  // MySQL copies everything, and PostgreSQL what it is told to include.
  void copy_like(Cursor cursor) {
    cursor.expect("LIKE");
    Draft model = session_.tables.open(session_.table(session_.table_name(cursor)));
    bool defaults = !cursor.is_postgres();
    bool identity = defaults;
    bool indexes = defaults;
    while (!cursor.done()) {
      const bool includes = cursor.accept("INCLUDING");
      if (!includes) cursor.expect("EXCLUDING");
      if (cursor.at_any({"ALL", "DEFAULTS"})) defaults = includes;
      if (cursor.at_any({"ALL", "IDENTITY"})) identity = includes;
      if (cursor.at_any({"ALL", "INDEXES"})) indexes = includes;
      cursor.take();
    }
    for (DraftColumn& column : model.columns) {
      if (!identity) drop_identity(column);
      if (!defaults) column.sequence = column.default_value = "";
      if (column.generated && cursor.is_postgres()) {
        column.sequence = session_.new_sequence(name_, column.name);
      }
      add_column(std::move(column), !parents_.empty());
    }
    if (indexes) copy_keys(model.keys);
  }

  // PostgreSQL names the copies anew.
  void copy_keys(const DraftKeys& keys) {
    if (!keys.primary.columns.empty()) elements_.keys.primary.push_back({"", keys.primary.columns});
    for (const DraftKey& key : keys.unique) {
      elements_.keys.unique.push_back(
          {draft_.dialect == schema::Dialect::kMySql ? key.name : "", key.columns});
    }
  }

  Session& session_;
  const ObjectName& name_;
  schema::Kind kind_;
  ElementReader elements_;
  Draft draft_;
  std::vector<ScriptTable*> parents_;
};

}  // namespace

void create_table(Session& session, Cursor cursor, schema::Kind kind, const Modifiers& modifiers) {
  const bool may_exist = cursor.accept("IF NOT EXISTS");
  const ObjectName name = session.new_name(cursor);
  const bool exists = session.tables.find(name) != nullptr;
  if (exists && may_exist) return;
  session.subject = name;
  if (exists && !modifiers.or_replace) {
    throw NotUnderstood{
        "a statement before it creates the same table, perhaps in a database that "
        "the file does not name"};
  }
  try {
    TableMaker(session, name, kind).read(cursor).is_logged = !modifiers.unlogged;
  } catch (const NotUnderstood&) {
    // The table is there all the same, if its name ended where it seemed to.
    if (cursor.at_any({"(", "AS", "SELECT", "LIKE", "OF", "PARTITION OF", "ENGINE"})) {
      session.tables.create(name, kind);
    } else if (!exists) {
      session.subject.reset();
    }
    throw;
  }
}

}  // namespace route_router::inventory
