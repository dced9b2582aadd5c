#include "tables/inventory/change_reader.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/sources.h"
#include "flink/pipeline/transforms.h"
#include "tables/inventory/ddl_spelling.h"
#include "tables/inventory/script_runner.h"

namespace route_router::inventory {
namespace {

using schema::Dialect;

// Without a definition or a source, only PostgreSQL's ids have three parts.
Dialect dialect_of(const Inventory& tables, const pipeline::Document& document) {
  const connectors::SourceTraits& source = connectors::source_traits_of(document.source);
  if (!source.dialect && source.ids != connectors::SourceTraits::Ids::kAsListed) {
    throw Error(ErrorKind::kInvalidValue, "--change is for a MySQL or PostgreSQL source");
  }
  std::optional<Dialect> dialect;
  for (std::size_t table = 0; table < tables.size(); ++table) {
    poll_interrupt();
    const schema::Shape* shape = tables.shape(table);
    if (shape == nullptr) continue;
    if (shape->dialect == Dialect::kFlink || shape->dialect != dialect.value_or(shape->dialect)) {
      throw Error(
          ErrorKind::kInvalidValue,
          "a change needs tables that are all defined as in MySQL, or all as in PostgreSQL");
    }
    dialect = shape->dialect;
  }
  const bool has_schemas = tables.size() > 0 && split_id(tables.id(0)).size() > 2;
  return dialect.value_or(
      source.dialect.value_or(has_schemas ? Dialect::kPostgres : Dialect::kMySql));
}

// Turns offsets that never decrease into lines and columns.
class LineCounter {
 public:
  explicit LineCounter(std::string_view text)
      : text_(text), offset_(text.starts_with("\uFEFF") ? 3 : 0) {}

  std::pair<int, int> move_to(std::size_t offset) {
    for (; offset_ < offset; ++offset_) {
      const char c = text_[offset_];
      if (c == '\n' || (c == '\r' && !text_.substr(offset_).starts_with("\r\n"))) {
        ++line_;
        column_ = 1;
      } else if ((c & 0xC0) != 0x80) {
        ++column_;
      }
    }
    return {line_, column_};
  }

 private:
  std::string_view text_;
  std::size_t offset_;
  int line_ = 1;
  int column_ = 1;
};

// dbmate, goose and sql-migrate keep the statements that undo a migration at the end of its file.
bool starts_undo_part(std::string_view comment) {
  const std::string text = ascii_lower(trim(comment));
  return text.starts_with("migrate:down") || text.starts_with("+goose down") ||
         text.starts_with("+migrate down");
}

// Such as SELECT create_shard(16), or SELECT * FROM partman.run_maintenance().
bool selects_own_function(Cursor cursor) {
  if (!cursor.is_postgres() || !cursor.accept_any({"SELECT * FROM", "SELECT"})) return false;
  if (cursor.peek(1).is(".")) {
    if (cursor.take().is("pg_catalog")) return false;
    cursor.take();
  }
  return cursor.peek().is_name() && cursor.peek(1).is("(") &&
         !ascii_lower(cursor.peek().text).starts_with("pg_") &&
         !cursor.at_any({"setval", "nextval", "set_config", "count", "min", "max", "sum",
                         "coalesce", "exists", "now", "version"});
}

// What a statement may do to the job that its text does not show; or empty.
std::string_view hidden_effect(const Statement& statement) {
  const Cursor cursor = statement.cursor();
  const auto has = [&](std::string_view word) {
    return std::ranges::any_of(statement.tokens,
                               [&](const sqltext::Token& token) { return token.is(word); });
  };
  if (cursor.at_any({"CALL", "EXECUTE"}) || (cursor.is_postgres() && cursor.at("DO")) ||
      selects_own_function(cursor)) {
    return "runs code, which may change tables";
  }
  if (cursor.at("TRUNCATE") && has("CASCADE")) return "also empties the tables that refer to these";
  if (cursor.at_any({"DROP EXTENSION", "DROP FUNCTION", "DROP COLLATION"}) && has("CASCADE")) {
    return "may also drop columns";
  }
  if (cursor.at_any({"ALTER PUBLICATION", "DROP PUBLICATION"}) ||
      (cursor.at("SET") && has("sql_log_bin"))) {
    return "may keep changes from reaching the job";
  }
  return {};
}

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

// An inventory keeps no names of keys, so they get those that the server would give them.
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

// Gives each partition to the partitioned table with its columns, in its own schema if there is
// one. Returns the numbers of the parents whose partitions could not be told.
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

class ChangeReader {
 public:
  // Where the tables have only one database, or only one schema, that becomes the session's.
  ChangeReader(const Inventory& before, const pipeline::RuleSet& rules,
               std::string_view default_database)
      : change_{&before, dialect_of(before, rules.document())}, session_(change_.dialect) {
    const pipeline::Transforms transforms(rules.document(), rules.version());
    std::vector<ScriptTable*> partitioned;
    std::set<std::string> databases;
    std::set<std::string> schemas;
    for (std::size_t number = 0; number < before.size(); ++number) {
      poll_interrupt();
      ScriptTable* table = load_table(number, transforms);
      if (table == nullptr) {
        left_out_.add(before.definition(number));
        continue;
      }
      if (std::ranges::any_of(table->keys.unique, &DraftKey::is_name_guessed)) {
        with_unique_key_ = before.id(number);
      }
      databases.insert(table->name.database);
      schemas.insert(table->name.schema);
      if (table->kind != schema::Kind::kTable) partitioned.push_back(table);
    }
    if (before.parents_and_children) {
      for (const auto& [parent, child] : *before.parents_and_children) link(parent, child);
    } else {
      uncertain_parents_ = link_partitions(partitioned);
    }
    session_.has_several_databases = databases.size() > 1;
    first_database_ =
        default_database.empty() && databases.size() == 1 ? *databases.begin() : default_database;
    first_search_path_ = {schemas.size() == 1 ? *schemas.begin() : "public"};
    session_.tables.journal.emplace();
  }

  void read(std::string_view text) {
    session_.database = first_database_;
    session_.search_path = first_search_path_;
    committed_steps_ = change_.steps.size();
    path_after_commit_.reset();

    std::size_t undo_part = text.size();
    sqltext::Input input(text);
    Script script(input, syntax_of(change_.dialect), [&](const sqltext::Token& comment) {
      if (starts_undo_part(comment.text))
        undo_part = std::min<std::size_t>(undo_part, comment.begin);
    });
    ScriptRunner runner(script, session_);
    LineCounter lines(text);
    for (Statement statement; script.next(statement) && statement.begin < undo_part;) {
      const std::size_t recorded = change_.steps.size() + change_.doubts.size();
      follow_transaction(statement.cursor());
      if (const auto unread = runner.carry_out(statement)) {
        add_unread(unread->reason, unread->table_id);
      } else {
        note_other_effects(statement);
      }
      for (auto& [number, touched] : *session_.tables.journal)
        record_step(touched, statement.cursor());
      session_.tables.journal->clear();
      if (change_.steps.size() + change_.doubts.size() == recorded) continue;
      const auto [line, column] = lines.move_to(statement.begin);
      const auto [end_line, end_column] = lines.move_to(statement.end);
      change_.statements.push_back({files_, line, column, end_line, end_column});
    }
    ++files_;
  }

  AppliedChange finish() && {
    for (auto& [number, doubt] : key_doubts_) change_.doubts.push_back(std::move(doubt));
    change_.after = std::move(session_.tables).finish(std::move(left_out_));
    change_.after.caveats = change_.before->caveats;
    if (change_.dialect == Dialect::kPostgres && !change_.before->parents_and_children) {
      change_.after.caveats.emplace_back(
          "Only a dump or the database tells which tables inherit from others, so a change to a "
          "parent of INHERITS was not carried out on its children.");
    }
    return std::move(change_);
  }

 private:
  // Null if no server could have it.
  ScriptTable* load_table(std::size_t number, const pipeline::Transforms& transforms) {
    const Inventory& tables = *change_.before;
    const ObjectName name = object_name_of(tables.id(number), change_.dialect);
    if (name.id() != tables.id(number)) return nullptr;
    ScriptTable& table = session_.tables.create(name, tables.kind(number));
    const schema::Shape* shape = tables.shape(number);
    if (shape == nullptr) return &table;
    table.logging = shape->logging;
    table.is_key_known = shape->primary_key.has_value();
    try {
      session_.tables.store(table, draft_of(*shape, name, transforms, session_));
      return &table;
    } catch (const NotUnderstood&) {
      session_.tables.drop(table);
      return nullptr;
    }
  }

  void link(std::string_view parent_id, std::string_view child_id) {
    poll_interrupt();
    ScriptTable* parent = session_.tables.find(object_name_of(parent_id, change_.dialect));
    ScriptTable* child = session_.tables.find(object_name_of(child_id, change_.dialect));
    if (parent != nullptr && child != nullptr) parent->children.insert(child->number);
  }

  // What a statement does, or may do, beside changing definitions.
  void note_other_effects(const Statement& statement) {
    Cursor cursor = statement.cursor();
    std::string effect(hidden_effect(statement));
    // PostgreSQL's DROP INDEX names no table.
    if (cursor.is_postgres() && cursor.at("DROP INDEX") && session_.tables.journal->empty() &&
        with_unique_key_) {
      effect = "may drop the unique key of a table such as " + quote(*with_unique_key_);
    }
    if (cursor.accept("TRUNCATE")) truncate(cursor);
    if (effect.empty()) return;
    add_doubt(false, fmt::format("the statement {}, and that was not checked", effect),
              "Check by hand what that statement does to the tables that the job reads.");
  }

  // MySQL's DDL commits by itself.
  void follow_transaction(const Cursor& statement) {
    if (!statement.is_postgres()) return;
    if (statement.at("SET LOCAL") && !path_after_commit_) path_after_commit_ = session_.search_path;
    if (statement.at_any({"RESET search_path", "RESET ALL"}))
      session_.search_path = first_search_path_;
    if (statement.at("ROLLBACK") && change_.steps.size() > committed_steps_) {
      add_unread("it may take back statements that were judged already");
    }
    if (statement.at_any({"COMMIT", "END"})) {
      committed_steps_ = change_.steps.size();
      if (path_after_commit_)
        session_.search_path = *std::exchange(path_after_commit_, std::nullopt);
    }
  }

  void truncate(Cursor cursor) {
    cursor.accept("TABLE");
    try {
      for (Cursor item : cursor.items()) {
        const bool only = item.is_postgres() && item.accept("ONLY");
        const bool is_qualified = item.peek(1).is(".");
        const ObjectName name = session_.table_name(item);
        item.accept("*");
        item.accept_any({"RESTART IDENTITY", "CONTINUE IDENTITY"});
        item.accept_any({"CASCADE", "RESTRICT"});
        item.expect_end();
        if (!is_qualified && session_.temporary_tables.contains(name.name)) continue;
        ScriptTable& table = session_.table(name);
        for (ScriptTable* each :
             only ? std::vector{&table} : session_.tables.with_descendants(table)) {
          session_.tables.touch(*each)->rows = TouchedTable::Rows::kTruncated;
        }
      }
    } catch (const NotUnderstood& failure) {
      add_unread(failure.reason);
    }
  }

  void record_step(TouchedTable& touched, const Cursor& statement) {
    using enum TableStep::Removal;
    poll_interrupt();
    const ScriptTable& table = *touched.table;
    if (table.kind == schema::Kind::kView) return;
    const TableStep& step = change_.steps.emplace_back(TableStep{
        .statement = statement_number(),
        .old_id = std::move(touched.old_id),
        .id = table.is_dropped ? "" : table.name.id(),
        .old_shape = keep(std::move(touched.old_shape)),
        .shape = keep(session_.tables.shape_of(table)),
        .removal = table.is_dropped
                       ? statement.at_any({"DROP TABLE", "DROP TABLES"}) ? kDrop : kDropAlong
                   : touched.rows == TouchedTable::Rows::kTruncated     ? kTruncate
                   : touched.rows == TouchedTable::Rows::kPartlyRemoved ? kSomeRows
                                                                        : kNone,
        .renamed_columns = std::move(touched.edits.renamed),
        .restated_columns = std::move(touched.edits.restated)});
    const auto [history, is_new] = history_of_.try_emplace(table.number, change_.tables.size());
    if (is_new) change_.tables.emplace_back();
    change_.tables[history->second].steps.push_back(&step);

    const bool is_in_doubt =
        !change_.doubts.empty() && change_.doubts.back().statement == step.statement;
    if (statement.at_any({"ALTER TABLE", "CREATE UNIQUE"}) && step.old_shape == nullptr &&
        step.old_id == step.id && step.removal == kNone && !is_in_doubt) {
      add_doubt(false,
                fmt::format("the columns of {} are not known, so the statement was not checked",
                            quote(step.old_id)),
                "Give the tables' columns and keys: a dump, or the database that holds them.",
                step.old_id);
    }
    if (uncertain_parents_.contains(table.number) &&
        (step.old_shape != step.shape || step.removal != kNone)) {
      add_doubt(false,
                fmt::format("which partitions belong to {} is not known, so the statement was not "
                            "carried out on them",
                            quote(step.old_id)),
                "Check by hand what that statement does to the partitions.", step.old_id);
    }
    if (!table.keys.is_in_doubt) {
      key_doubts_.erase(table.number);
      return;
    }
    key_doubts_.try_emplace(
        table.number,
        StatementDoubt{
            step.statement, false,
            fmt::format(
                "the name of the key of {} is not known, so the statement may drop that key",
                quote(step.id)),
            "Check by hand that the dropped constraint or index is not the table's key.", step.id});
  }

  const schema::Shape* keep(std::optional<schema::Shape> shape) {
    if (!shape) return nullptr;
    // The names of sequences differ from shard to shard.
    for (schema::Column& column : shape->columns) column.sequence.clear();
    return change_.shapes.add(*shape);
  }

  void add_doubt(bool is_unread, std::string message, std::string hint,
                 std::optional<std::string> table_id = {}) {
    change_.doubts.push_back(
        {statement_number(), is_unread, std::move(message), std::move(hint), std::move(table_id)});
  }

  void add_unread(const std::string& reason, std::optional<std::string> table_id = {}) {
    add_doubt(true, "the statement was not read, as " + reason,
              "Correct it, or give the tables as they are before the file runs. If both are right, "
              "check by hand what it does to the job.",
              std::move(table_id));
  }

  // The number that the statement at hand gets, if a step or a doubt refers to it.
  std::uint32_t statement_number() const { return change_.statements.size(); }

  AppliedChange change_;
  Session session_;
  InventoryBuilder left_out_;  // the tables that no server could have, and so no statement can name
  std::set<std::size_t> uncertain_parents_;
  std::optional<std::string> with_unique_key_;  // a table whose rows the job tells apart by one
  std::string first_database_;
  std::vector<std::string> first_search_path_;
  std::uint32_t files_ = 0;
  std::map<std::size_t, std::size_t> history_of_;     // by a table's number in the session
  std::map<std::size_t, StatementDoubt> key_doubts_;  // likewise; a later statement may settle one
  std::size_t committed_steps_ = 0;
  std::optional<std::vector<std::string>> path_after_commit_;  // what SET LOCAL has replaced
};

}  // namespace

AppliedChange read_change(const Inventory& before, const pipeline::RuleSet& rules,
                          std::string_view default_database,
                          const std::function<void(const CarryOut&)>& for_each_file) {
  ChangeReader reader(before, rules, default_database);
  for_each_file([&](std::string_view text) { reader.read(text); });
  return std::move(reader).finish();
}

}  // namespace route_router::inventory
