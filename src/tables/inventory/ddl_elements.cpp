#include "tables/inventory/ddl_elements.h"

#include <cstddef>
#include <utility>

#include "base/text.h"
#include "tables/inventory/ddl_spelling.h"

namespace route_router::inventory {
namespace {

// Options of a column that do not matter here: those that stand alone, and those with one value.
const Phrases kOptionsWithoutValue = {"VIRTUAL",
                                      "STORED",
                                      "PERSISTENT",
                                      "VISIBLE",
                                      "INVISIBLE",
                                      "ENFORCED",
                                      "NOT ENFORCED",
                                      "DEFERRABLE",
                                      "NOT DEFERRABLE",
                                      "INITIALLY DEFERRED",
                                      "INITIALLY IMMEDIATE",
                                      "NO INHERIT",
                                      "NOT VALID",
                                      "NULLS DISTINCT",
                                      "NULLS NOT DISTINCT",
                                      "BINARY",
                                      "ASCII",
                                      "UNICODE",
                                      "NOT SECONDARY",
                                      "WITH SYSTEM VERSIONING",
                                      "WITHOUT SYSTEM VERSIONING",
                                      "WITH OPTIONS",
                                      "ON DELETE CASCADE",
                                      "ON UPDATE CASCADE",
                                      "ON DELETE RESTRICT",
                                      "ON UPDATE RESTRICT",
                                      "ON DELETE NO ACTION",
                                      "ON UPDATE NO ACTION",
                                      "CLUSTERED",
                                      "NONCLUSTERED"};
const Phrases kOptionsWithValue = {"COMMENT",
                                   "COLLATE",
                                   "CHARACTER SET",
                                   "CHARSET",
                                   "CHECK",
                                   "REFERENCES",
                                   "MATCH",
                                   "ON DELETE SET",
                                   "ON UPDATE SET",
                                   "ON UPDATE",
                                   "COLUMN_FORMAT",
                                   "STORAGE",
                                   "COMPRESSION",
                                   "COMPRESSED =",
                                   "SRID",
                                   "REF_SYSTEM_ID",
                                   "ENGINE_ATTRIBUTE",
                                   "SECONDARY_ENGINE_ATTRIBUTE",
                                   "OPTIONS",
                                   "WITH",
                                   "USING INDEX TABLESPACE"};
const Phrases kOptionsThatMatter = {"NOT NULL",    "NULL", "DEFAULT", "AUTO_INCREMENT",
                                    "PRIMARY KEY", "KEY",  "UNIQUE",  "CONSTRAINT",
                                    "GENERATED",   "AS"};

// A literal, a group, or a name with its arguments.
void skip_value(Cursor& cursor) {
  cursor.accept("=");
  cursor.skip();
  while (cursor.accept(".") || cursor.at("(") ||
         cursor.peek().kind == sqltext::Token::Kind::kString) {
    cursor.skip();
  }
}

bool at_position(const Cursor& cursor) { return cursor.at_any({"FIRST", "AFTER"}); }

bool at_option(const Cursor& cursor) {
  return cursor.peek().kind == sqltext::Token::Kind::kWord &&
         (cursor.at_any(kOptionsThatMatter) || cursor.at_any(kOptionsWithValue) ||
          cursor.at_any(kOptionsWithoutValue) || at_position(cursor));
}

// An expression ends where an option follows a whole operand.
void skip_expression(Cursor& cursor) {
  std::size_t open_cases = 0;
  for (bool is_whole = false; !is_whole || !cursor.done();) {
    if (is_whole && open_cases == 0) {
      if (at_option(cursor)) return;
      if (cursor.peek().kind == sqltext::Token::Kind::kQuotedName) cursor.fail();
    }
    if (cursor.accept("::")) {
      read_type(cursor);
      continue;
    }
    if (cursor.at("CASE")) ++open_cases;
    if (cursor.at("END") && open_cases > 0) --open_cases;
    is_whole = cursor.peek().kind != sqltext::Token::Kind::kSymbol || cursor.at_any({"(", "["});
    cursor.skip();
    if (cursor.accept("VALUE FOR")) skip_value(cursor);
  }
}

// An index or a constraint that says nothing of the key. Few of these words are reserved.
bool at_other_constraint(const Cursor& cursor) {
  if (cursor.at_any({"FOREIGN KEY", "CHECK"})) return true;
  return cursor.is_postgres() ? cursor.at_any({"EXCLUDE USING", "EXCLUDE ("})
                              : cursor.at_any({"KEY", "INDEX", "FULLTEXT", "SPATIAL",
                                               "VECTOR INDEX", "VECTOR KEY", "PERIOD FOR"});
}

}  // namespace

void NewKeys::copy(const DraftKeys& keys, schema::Dialect dialect) {
  if (!keys.primary.columns.empty()) primary.push_back(keys.primary.unnamed());
  for (const DraftKey& key : keys.unique) {
    unique.push_back(dialect == schema::Dialect::kMySql ? key : key.unnamed());
  }
}

void NewKeys::add_to(Draft& draft) {
  for (DraftKey& key : std::exchange(primary, {})) draft.add_primary_key(std::move(key));
  for (DraftKey& key : std::exchange(unique, {})) draft.add_unique_key(std::move(key));
}

DraftColumn ElementReader::read_column(Cursor& cursor) {
  DraftColumn column;
  column.name = cursor.name();
  read_column_type(cursor, column);
  read_column_options(cursor, column);
  return column;
}

void ElementReader::read_column_type(Cursor& cursor, DraftColumn& column) {
  if (cursor.at_any(kOptionsThatMatter)) cursor.fail();
  WrittenType type = read_type(cursor);
  const schema::Column* domain =
      type.may_be_domain ? session_.domain(type.schema, type.spelling) : nullptr;
  column.is_enum = domain != nullptr ? domain->is_enum : std::nullopt;
  if (domain != nullptr) {
    type.spelling = domain->type;
    column.nullable &= domain->nullable;
  }
  column.type = std::move(type.spelling);
  if (!type.is_serial) return;
  column.nullable = false;
  if (cursor.is_postgres()) {
    column.sequence = session_.new_sequence(table_, column.name);
    column.default_value = kSequenceDefault;
  } else {
    column.generated = true;
    keys.unique.push_back({"", {column.name}});
  }
}

void ElementReader::read_column_options(Cursor& cursor, DraftColumn& column) {
  std::string constraint;
  while (!cursor.done() && !at_position(cursor)) {
    if (cursor.accept("NOT NULL")) {
      column.nullable = false;
    } else if (cursor.accept("DEFAULT")) {
      read_default(cursor, column);
    } else if (cursor.accept_any({"AUTO_INCREMENT", "GENERATED ALWAYS AS IDENTITY",
                                  "GENERATED BY DEFAULT AS IDENTITY"})) {
      read_identity(cursor, column);
    } else if (cursor.accept("SERIAL DEFAULT VALUE")) {
      column.generated = true;
      column.nullable = false;
      keys.unique.push_back({"", {column.name}});
    } else if (cursor.accept_any({"PRIMARY KEY", "KEY"})) {
      keys.primary.push_back({constraint, {column.name}});
    } else if (cursor.accept_any({"UNIQUE KEY", "UNIQUE"})) {
      keys.unique.push_back({constraint, {column.name}});
    } else if (cursor.accept("CONSTRAINT")) {
      if (!cursor.at("CHECK")) constraint = cursor.name();
      continue;
    } else if (cursor.accept_any({"GENERATED ALWAYS AS", "AS"})) {
      if (!cursor.accept_any({"ROW START", "ROW END"})) cursor.group();
    } else if (!cursor.accept("NULL") && !cursor.accept_any(kOptionsWithoutValue)) {
      if (cursor.accept_any(kOptionsWithValue)) {
        skip_value(cursor);
      } else {
        cursor.expect("COMPRESSED");
      }
    }
    constraint.clear();
  }
}

void ElementReader::read_default(Cursor& cursor, DraftColumn& column) const {
  const Cursor start = cursor;
  skip_expression(cursor);
  set_default(column, start.up_to(cursor), session_);
}

void ElementReader::read_identity(Cursor& cursor, DraftColumn& column) {
  column.generated = true;
  column.nullable = false;
  if (!cursor.is_postgres()) return;
  Cursor options = cursor.at("(") ? cursor.group() : cursor.up_to(cursor);
  options.skip_to("SEQUENCE NAME");
  column.sequence = options.accept("SEQUENCE NAME") ? session_.new_name(options).id()
                                                    : session_.new_sequence(table_, column.name);
}

bool ElementReader::read_constraint(Cursor cursor) {
  DraftKey key;
  const bool is_named = cursor.accept("CONSTRAINT");
  if (is_named && !cursor.at_any({"PRIMARY KEY", "UNIQUE", "FOREIGN KEY", "CHECK"})) {
    cursor.accept("IF NOT EXISTS");
    key.name = cursor.name();
  }
  const bool is_primary = cursor.accept("PRIMARY KEY");
  if (!is_primary && !cursor.accept("UNIQUE")) {
    if (!at_other_constraint(cursor)) {
      if (is_named) cursor.fail();
      return false;
    }
    if (cursor.skip_to("PRIMARY KEY")) cursor.fail();
    return true;
  }
  cursor.accept_any({"KEY", "INDEX", "NULLS DISTINCT", "NULLS NOT DISTINCT"});
  cursor.accept("IF NOT EXISTS");
  if (!cursor.at_any({"(", "USING"})) key.name = cursor.name();
  cursor.accept_any({"USING BTREE", "USING HASH"});
  key.columns = read_key_columns(cursor);
  for (; !cursor.done(); cursor.skip()) {
    if (cursor.at_any({"PRIMARY KEY", "UNIQUE", "NOT NULL"})) cursor.fail();
  }
  if (is_primary) {
    keys.primary.push_back(std::move(key));
  } else if (!key.columns.empty()) {
    keys.unique.push_back(std::move(key));
  }
  return true;
}

std::vector<std::string> ElementReader::read_key_columns(Cursor& cursor) {
  std::vector<std::string> columns;
  for (Cursor item : cursor.group().items()) {
    if (item.at("(")) return {};
    columns.push_back(item.name());
    // In MySQL the length of a prefix follows, and in PostgreSQL a function's arguments.
    if (item.is_postgres() && item.at_any({"(", "."})) return {};
  }
  return columns;
}

}  // namespace route_router::inventory
