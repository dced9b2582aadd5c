// Reads definitions from an export of information_schema.columns, MySQL's or PostgreSQL's.
//
// The export has a row for each column, in any order and in any layout of a table list. The file is
// streamed, and a row is kept as a few numbers.
#include <algorithm>
#include <array>
#include <charconv>

#include "base/interrupt.h"
#include "base/sqltext/quoting.h"
#include "base/text.h"
#include "tables/inventory/ddl_spelling.h"
#include "tables/inventory/file_errors.h"
#include "tables/inventory/list_reader.h"

namespace route_router::inventory {
namespace {

// One column of the export, which may lack it.
class Field {
 public:
  Field(const Row& header, std::string_view heading)
      : heading_(heading),
        index_(find_column(header, std::to_array<std::string_view>({loose_key(heading)}))) {}

  explicit operator bool() const { return index_.has_value(); }

  std::string_view cell(const Row& row) const {
    return index_ && *index_ < row.cells.size() ? row.cells[*index_] : std::string_view();
  }

  // Empty for a NULL, however the client prints it.
  std::string_view text(const Row& row) const {
    const std::string_view value = cell(row);
    return value == "NULL" || value == "\\N" || value == "(null)" ? std::string_view() : value;
  }

  // A spreadsheet may have made 3 into 3.0.
  std::optional<int> number(const Row& row) const {
    std::string_view digits = text(row);
    if (digits.empty()) return std::nullopt;
    if (digits.ends_with(".0")) digits.remove_suffix(2);
    int value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc() || end != digits.end()) fail(row);
    return value;
  }

  bool flag(const Row& row) const {
    const std::string word = ascii_lower(text(row));
    if (word == "yes" || word == "true" || word == "t" || word == "y" || word == "1") return true;
    if (word == "no" || word == "false" || word == "f" || word == "n" || word == "0") return false;
    fail(row);
  }

  [[noreturn]] void fail(const Row& row) const {
    throw list_error(row.line, fmt::format("{} is missing or has a wrong value", heading_),
                     "Export the rows again, as CSV, and check that the export succeeds.");
  }

 private:
  std::string_view heading_;
  std::optional<std::size_t> index_;
};

bool is_postgres_only_type(std::string_view data_type) {
  constexpr auto kTypes = std::to_array<std::string_view>(
      {"integer", "boolean", "numeric", "real", "double precision", "character",
       "character varying", "bytea", "jsonb", "ARRAY", "USER-DEFINED"});
  return is_one_of(data_type, kTypes) || data_type.ends_with(" time zone");
}

// What one row says.
struct ExportedColumn {
  schema::Column column;
  std::optional<int> position = {};
  std::optional<int> key_position = {};     // 0 if the column is in the key, at an unknown position
  std::optional<int> unique_position = {};  // in the unique key that the source would take
  schema::Logging logging = {};             // of its table
};

// Finds the known headings in the header, and then reads the rows under them.
class ExportRowReader {
 public:
  // The dialect is taken from the first rows if the header does not show it.
  ExportRowReader(const Row& header, const std::vector<Row>& first_rows) : header_(header) {
    const auto is_postgres_row = [&](const Row& row) {
      return is_postgres_only_type(data_type_.text(row)) ||
             is_postgres_only_type(full_type_.text(row)) ||
             (!full_type_ && !extra_ && schema_.text(row) == "public");
    };
    if (udt_name_ || identity_ || std::ranges::any_of(first_rows, is_postgres_row)) {
      dialect_ = schema::Dialect::kPostgres;
    }
  }

  // Whether the header names a column and its type, as no list of tables does.
  bool is_export() const { return name_ && (full_type_ || data_type_ || udt_name_); }
  schema::Dialect dialect() const { return dialect_; }
  bool has_keys() const { return key_ || key_position_; }
  bool has_positions() const { return bool(position_); }

  // A sentence for each useful column that this export lacks.
  std::vector<std::string> caveats() const {
    std::vector<std::string> caveats;
    const auto lacks = [&](bool is_there, const std::string& what, const char* consequence) {
      if (!is_there) {
        caveats.push_back(fmt::format("The export has no {}, so {}.", what, consequence));
      }
    };
    const bool mysql = dialect_ == schema::Dialect::kMySql;
    lacks(has_positions(), "ordinal_position", "columns are in the order of its rows");
    lacks(bool(nullable_), "is_nullable", "only a key's columns count as NOT NULL");
    lacks(has_keys(), mysql ? "column_key" : "key_position", "the tables' keys are not known");
    lacks(mysql ? bool(extra_) : default_ && identity_,
          mysql ? "extra" : "column_default or is_identity",
          "generated values, and the keys that collide by them, may be missed");
    lacks(full_type_ || (!mysql && udt_name_ && length_ && precision_ && scale_),
          mysql ? "column_type" : "udt_name, length, precision or scale", "types are not exact");
    lacks(mysql || !has_keys() || unique_position_, "unique_position",
          "a table without a primary key counts as having no unique index either");
    lacks(mysql || (persistence_ && replica_identity_), "relpersistence or relreplident",
          "it does not show whether the tables' changes can be captured");
    return caveats;
  }

  // `names` resolves the name of a sequence. Throws Error, which names the line.
  ExportedColumn read(const Row& row, const Session& names) {
    const auto is_control = [](unsigned char c) { return c < ' '; };
    const std::string name(name_.cell(row));
    if (name.empty() || std::ranges::any_of(name, is_control)) name_.fail(row);
    ExportedColumn read = {{name, spelled_type(row)}};
    read.position = position_.number(row);
    if (position_ && !read.position) position_.fail(row);

    const std::string key = ascii_upper(key_.text(row));
    if (!key.empty() && key != "PRI" && key != "UNI" && key != "MUL") key_.fail(row);
    read.unique_position = key == "UNI" ? 0 : unique_position_.number(row);
    if (key_position_) {
      read.key_position = key_position_.number(row);
    } else if (key == "PRI") {
      read.key_position = 0;
    }
    read.column.nullable = nullable_ ? nullable_.flag(row) : !read.key_position;
    read.column.generated = contains(ascii_lower(extra_.text(row)), "auto_increment") ||
                            (identity_ && identity_.flag(row));
    set_listed_default(read.column, default_.text(row), extra_.text(row), names);
    if (const std::string_view sequence = root_sequence_.text(row); !sequence.empty()) {
      try {
        read.column.sequence = sequence_id(sequence, names);
      } catch (const NotUnderstood&) {
        root_sequence_.fail(row);
      }
    }
    if (const std::string_view persistence = persistence_.text(row); !persistence.empty()) {
      read.logging.is_logged = persistence == "p";
    }
    read.logging.replica_identity = schema::replica_identity_of(replica_identity_.text(row));
    return read;
  }

 private:
  // The type as DDL would have it, put together from its parts if need be.
  std::string written_type(const Row& row) const {
    if (full_type_) return std::string(full_type_.text(row));
    std::string type(data_type_.text(row));
    const std::string_view udt = udt_name_.text(row);
    const auto name = [](std::string_view text) {
      return sqltext::quote_name(text, sqltext::Syntax::kPostgres);
    };
    if (type == "ARRAY" || (!data_type_ && udt.starts_with('_'))) {
      if (udt == "_bpchar") return "bpchar[]";
      return name(udt.size() > 1 ? udt.substr(1) : "text") + "[]";
    }
    if (type == "USER-DEFINED") return "unknown." + name(udt.empty() ? type : udt);
    if (!data_type_) type = udt;

    const bool mysql = dialect_ == schema::Dialect::kMySql;
    std::optional<int> size;
    std::optional<int> scale;
    std::size_t size_at = type.size();
    if (type == "numeric" || type == "decimal") {
      size = precision_.number(row);
      scale = scale_.number(row);
    } else if (contains(type, "char") || contains(type, "binary") || contains(type, "bit")) {
      size = (mysql && type == "bit" ? precision_ : length_).number(row);
      if (type == "character" && !size) return "bpchar";
    } else if (contains(type, "time") || type == "interval") {
      size = time_precision_.number(row);
      size_at = std::min(type.find(' '), type.size());
      if (const auto fields = interval_.text(row); !fields.empty()) {
        return fmt::format("{} {}", type, fields);
      }
      // PostgreSQL gives 6 where no precision was written.
      if (size == 6 && !mysql) return type;
    }
    if (!size || contains(type, "(")) return type;
    return type.insert(size_at,
                       scale ? fmt::format("({},{})", *size, *scale) : fmt::format("({})", *size));
  }

  const std::string& spelled_type(const Row& row) {
    constexpr std::size_t kMaxCachedTypes = 10000;
    if (spellings_.size() > kMaxCachedTypes) spellings_.clear();
    const auto [entry, is_new] = spellings_.try_emplace(written_type(row));
    if (!is_new) return entry->second;
    const sqltext::Syntax syntax = syntax_of(dialect_);
    const std::vector<sqltext::Token> tokens = sqltext::tokenize(entry->first, syntax);
    Cursor cursor(tokens, syntax, row.line);
    try {
      return entry->second = read_type(cursor).spelling;
    } catch (const NotUnderstood&) {
      (full_type_ ? full_type_ : data_type_ ? data_type_ : udt_name_).fail(row);
    }
  }

  const Row& header_;
  const Field schema_{header_, "table_schema"};
  const Field name_{header_, "column_name"};
  const Field position_{header_, "ordinal_position"};
  const Field nullable_{header_, "is_nullable"};
  const Field default_{header_, "column_default"};
  const Field key_{header_, "column_key"};
  const Field key_position_{header_, "key_position"};
  const Field extra_{header_, "extra"};
  const Field identity_{header_, "is_identity"};
  const Field full_type_{header_, "column_type"};
  const Field data_type_{header_, "data_type"};
  const Field udt_name_{header_, "udt_name"};
  const Field length_{header_, "character_maximum_length"};
  const Field precision_{header_, "numeric_precision"};
  const Field scale_{header_, "numeric_scale"};
  const Field time_precision_{header_, "datetime_precision"};
  const Field interval_{header_, "interval_type"};
  const Field unique_position_{header_, "unique_position"};
  const Field root_sequence_{header_, "root_sequence"};
  const Field persistence_{header_, "relpersistence"};
  const Field replica_identity_{header_, "relreplident"};
  schema::Dialect dialect_ = schema::Dialect::kMySql;
  std::map<std::string, std::string> spellings_;
};

// The servers' own tables, which an export without a WHERE has too.
bool is_catalog_table(std::string_view id) {
  const std::vector<std::string_view> parts = split(id, '.');
  const std::string_view schema = parts.size() > 1 ? parts[parts.size() - 2] : "";
  return schema == "information_schema" || schema == "performance_schema" || schema == "pg_catalog";
}

// Gathers the rows by table, and puts each table together at the end.
class ExportedTables {
 public:
  explicit ExportedTables(ExportRowReader& row_reader)
      : row_reader_(row_reader), names_(row_reader.dialect()) {}

  void add(const std::string& id, schema::Kind kind, const Row& row) {
    // A default names its sequence as the exporting session saw it, in the table's database.
    const std::vector<std::string> parts = split_id(id);
    const std::size_t with_database = row_reader_.dialect() == schema::Dialect::kPostgres ? 3 : 2;
    names_.database = parts.size() == with_database ? parts.front() : "";
    ExportedColumn read = row_reader_.read(row, names_);
    const std::size_t number = ids_.add(id);
    if (number == tables_.size()) tables_.push_back({kind, read.logging});
    std::optional<std::uint32_t> sequence;
    if (const std::string name = std::exchange(read.column.sequence, {}); !name.empty()) {
      if (!sequences_.find(name)) bytes_ += 2 * name.size();
      sequence_users_.add(name, number);
      sequence = sequences_.add(name);
    }
    const auto [known, is_new] = columns_.insert(std::move(read.column));
    if (is_new) bytes_ += bytes_of({&*known, 1});
    std::vector<Entry>& entries = tables_[number].entries;
    const Entry entry = {&*known,
                         read.position.value_or(static_cast<int>(entries.size()) + 1),
                         read.key_position.value_or(-1),
                         read.unique_position.value_or(-1),
                         row.line,
                         sequence};
    // Rows that are given twice, as in exports that were joined, count once.
    if (const auto same = std::ranges::find(entries, entry.column, &Entry::column);
        same != entries.end()) {
      if (entry.position < same->position) *same = entry;
    } else if (tables_[number].kind != schema::Kind::kView) {
      if (entries.size() == schema::kMaxColumns) schema::throw_too_many_columns(id);
      entries.push_back(entry);
      bytes_ += sizeof entry;
    }
    check_definition_limits(tables_.size(), bytes_);
  }

  Inventory finish() && {
    InventoryBuilder builder;
    std::vector<UnreadStatement> gaps;
    for (std::size_t number = 0; number < tables_.size(); ++number) {
      Table table = std::move(tables_[number]);
      schema::Definition definition = {std::string(ids_[number]), table.kind};
      if (table.kind != schema::Kind::kView) {
        put_in_order(table.entries, definition.id);
        definition.shape = shape_of(table);
        // PostgreSQL leaves a gap where a column was dropped.
        const Entry& last = table.entries.back();
        if (row_reader_.dialect() == schema::Dialect::kMySql && row_reader_.has_positions() &&
            std::cmp_greater(last.position, table.entries.size())) {
          gaps.push_back(
              {last.line, "the export lacks some of the columns before this one", definition.id});
          definition.shape.reset();
        }
      }
      builder.add(definition);
    }
    Inventory inventory = std::move(builder).finish();
    inventory.unread = std::move(gaps);
    return inventory;
  }

 private:
  struct Entry {
    const schema::Column* column;
    int position;
    int key_position;     // or -1
    int unique_position;  // likewise
    int line;
    std::optional<std::uint32_t> sequence;  // in `sequences_`, so that shards share `column`
  };

  struct Table {
    schema::Kind kind;
    schema::Logging logging;
    std::vector<Entry> entries = {};
  };

  static void put_in_order(std::vector<Entry>& entries, const std::string& id) {
    std::ranges::stable_sort(entries, [](const Entry& a, const Entry& b) {
      poll_interrupt();
      return a.position < b.position;
    });
    std::set<std::string_view> names;
    std::optional<int> position;
    for (const Entry& entry : entries) {
      if (!names.insert(entry.column->name).second ||
          std::exchange(position, entry.position) == entry.position) {
        throw list_error(entry.line,
                         fmt::format("the column {} of {} contradicts another row",
                                     quote(entry.column->name), quote(id)),
                         "Export each server into a file of its own.");
      }
    }
  }

  schema::Shape shape_of(const Table& table) const {
    schema::Shape shape = {row_reader_.dialect()};
    if (schema::holds_rows(table.kind)) shape.logging = table.logging;
    std::multimap<int, std::string> key;
    std::map<int, std::string> unique;  // of MySQL's keys of one column, this keeps the first
    for (const Entry& entry : table.entries) {
      schema::Column& column = shape.columns.emplace_back(*entry.column);
      if (entry.sequence) column.sequence = sequences_[*entry.sequence];
      sequence_users_.resolve(column);
      if (entry.unique_position >= 0) unique.emplace(entry.unique_position, column.name);
      if (entry.key_position >= 0) key.emplace(entry.key_position, entry.column->name);
    }
    if (!row_reader_.has_keys() || table.kind == schema::Kind::kForeignTable) return shape;
    shape.primary_key.emplace();
    for (const auto& [position, name] : key) shape.primary_key->push_back(name);
    if (!key.empty()) return shape;
    for (const auto& [position, name] : unique) shape.unique_key.push_back(name);
    return shape;
  }

  ExportRowReader& row_reader_;
  TextPool ids_;
  TextPool sequences_;
  std::deque<Table> tables_;
  std::set<schema::Column> columns_;
  Session names_;
  SequenceUsers sequence_users_;
  std::size_t bytes_ = 0;
};

// Where mysql prints tabs it quotes nothing, so a cell's stray quote must not take in later rows.
void refuse_joined_rows(const Row& row, char delimiter) {
  if (delimiter != '\t') return;
  for (const std::string& cell : row.cells) {
    if (contains(cell, "\n") && contains(cell, "\t")) {
      throw list_error(row.line, "a quote is never closed", "Export the rows as CSV.");
    }
  }
}

}  // namespace

std::optional<Inventory> read_if_export(sqltext::Input& input, std::string_view head,
                                        std::string_view default_database) {
  constexpr std::size_t kFirstRows = 1000;
  if (!contains(loose_key(head), "columnname")) return std::nullopt;
  const ListLayout layout = detect_layout(head, !default_database.empty());
  if (!layout.header) return std::nullopt;
  ExportRowReader row_reader(*layout.header, sample_rows(head, layout.delimiter, kFirstRows));
  if (!row_reader.is_export()) return std::nullopt;
  const std::size_t own_parts = row_reader.dialect() == schema::Dialect::kPostgres ? 2 : 1;
  ExportedTables tables(row_reader);
  RowReader rows(input, layout.delimiter);
  for (Row row; rows.next(row);) {
    if (!layout.is_data(row)) continue;
    refuse_joined_rows(row, layout.delimiter);
    const std::string id = id_in_row(layout, row, rows.aligned());
    if (id.empty() || is_catalog_table(id)) continue;
    tables.add(with_database(id, default_database, own_parts), kind_in_row(layout, row), row);
  }
  Inventory inventory = std::move(tables).finish();
  inventory.caveats = row_reader.caveats();
  if (!layout.kind_column) {
    inventory.caveats.emplace_back("The export has no table_type, so views count as tables.");
  }
  return inventory;
}

}  // namespace route_router::inventory
