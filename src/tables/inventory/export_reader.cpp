#include "tables/inventory/export_reader.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/keys.h"
#include "base/sqltext/quoting.h"
#include "base/sqltext/tokenizer.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "flink/schema/definition.h"
#include "tables/inventory/ddl_session.h"
#include "tables/inventory/ddl_spelling.h"
#include "tables/inventory/file_errors.h"
#include "tables/inventory/list_rows.h"

namespace route_router::inventory {
namespace {

std::optional<std::size_t> find_heading(const Row& header, Phrases headings) {
  return find_column(header, {headings.begin(), headings.size()});
}

// Empty for a NULL, however the client prints it.
std::string_view value_at(const Row& row, std::optional<std::size_t> index) {
  if (!index || *index >= row.cells.size()) return {};
  const std::string_view cell = row.cells[*index];
  return cell == "NULL" || cell == "\\N" || cell == "(null)" ? std::string_view() : cell;
}

Error bad_cell(const Row& row, std::string_view heading) {
  return list_error(row.line, fmt::format("{} is missing or has a wrong value", heading),
                    "Export the rows again, as CSV, and check that the export succeeds.");
}

// A spreadsheet may have made 3 into 3.0.
std::optional<int> number_at(const Row& row, std::optional<std::size_t> index,
                             std::string_view heading) {
  std::string_view text = value_at(row, index);
  if (text.empty()) return std::nullopt;
  if (text.ends_with(".0")) text.remove_suffix(2);
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) throw bad_cell(row, heading);
  return number;
}

bool boolean_at(const Row& row, std::size_t index, std::string_view heading) {
  const std::string text = ascii_lower(value_at(row, index));
  if (text == "yes" || text == "true" || text == "t" || text == "y" || text == "1") return true;
  if (text == "no" || text == "false" || text == "f" || text == "n" || text == "0") return false;
  throw bad_cell(row, heading);
}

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
  ExportRowReader(const Row& header, const std::vector<Row>& first_rows);

  schema::Dialect dialect() const { return dialect_; }
  bool has_keys() const { return key_ || key_position_; }
  bool has_positions() const { return position_.has_value(); }
  // A sentence for each useful column that this export lacks.
  std::vector<std::string> caveats() const;

  // `names` resolves the name of a sequence. Throws Error, which names the line.
  ExportedColumn read(const Row& row, const Session& names);

 private:
  using CellIndex = std::optional<std::size_t>;  // of a cell in the row

  std::string written_type(const Row& row) const;
  const std::string& spelled_type(const Row& row);

  CellIndex name_, position_, nullable_, default_, key_, key_position_, extra_, identity_;
  CellIndex full_type_, data_type_, udt_name_, length_, precision_, scale_, time_precision_,
      interval_;
  CellIndex unique_position_, root_sequence_, persistence_, replica_identity_;
  schema::Dialect dialect_ = schema::Dialect::kMySql;
  std::map<std::string, std::string> spellings_;
};

ExportRowReader::ExportRowReader(const Row& header, const std::vector<Row>& first_rows)
    : name_(find_heading(header, {"columnname"})),
      position_(find_heading(header, {"ordinalposition"})),
      nullable_(find_heading(header, {"isnullable"})),
      default_(find_heading(header, {"columndefault"})),
      key_(find_heading(header, {"columnkey"})),
      key_position_(find_heading(header, {"keyposition"})),
      extra_(find_heading(header, {"extra"})),
      identity_(find_heading(header, {"isidentity"})),
      full_type_(find_heading(header, {"columntype"})),
      data_type_(find_heading(header, {"datatype"})),
      udt_name_(find_heading(header, {"udtname"})),
      length_(find_heading(header, {"charactermaximumlength"})),
      precision_(find_heading(header, {"numericprecision"})),
      scale_(find_heading(header, {"numericscale"})),
      time_precision_(find_heading(header, {"datetimeprecision"})),
      interval_(find_heading(header, {"intervaltype"})),
      unique_position_(find_heading(header, {"uniqueposition"})),
      root_sequence_(find_heading(header, {"rootsequence"})),
      persistence_(find_heading(header, {"relpersistence"})),
      replica_identity_(find_heading(header, {"relreplident"})) {
  const CellIndex schema = find_heading(header, {"tableschema"});
  const auto is_postgres_row = [&](const Row& row) {
    return is_postgres_only_type(value_at(row, data_type_)) ||
           is_postgres_only_type(value_at(row, full_type_)) ||
           (!full_type_ && !extra_ && value_at(row, schema) == "public");
  };
  if (udt_name_ || identity_ || std::ranges::any_of(first_rows, is_postgres_row)) {
    dialect_ = schema::Dialect::kPostgres;
  }
}

std::vector<std::string> ExportRowReader::caveats() const {
  std::vector<std::string> caveats;
  const auto lacks = [&](bool is_there, const std::string& what, const char* consequence) {
    if (!is_there) {
      caveats.push_back(fmt::format("The export has no {}, so {}.", what, consequence));
    }
  };
  const bool mysql = dialect_ == schema::Dialect::kMySql;
  lacks(position_.has_value(), "ordinal_position", "columns are in the order of its rows");
  lacks(nullable_.has_value(), "is_nullable", "only a key's columns count as NOT NULL");
  lacks(has_keys(), mysql ? "column_key" : "key_position", "the tables' keys are not known");
  lacks(mysql ? extra_.has_value() : default_ && identity_,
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

// The type as DDL would have it, put together from its parts if need be.
std::string ExportRowReader::written_type(const Row& row) const {
  if (full_type_) return std::string(value_at(row, full_type_));
  std::string type(value_at(row, data_type_));
  const std::string_view udt = value_at(row, udt_name_);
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
    size = number_at(row, precision_, "numeric_precision");
    scale = number_at(row, scale_, "numeric_scale");
  } else if (contains(type, "char") || contains(type, "binary") || contains(type, "bit")) {
    size = number_at(row, mysql && type == "bit" ? precision_ : length_, "the length");
    if (type == "character" && !size) return "bpchar";
  } else if (contains(type, "time") || type == "interval") {
    size = number_at(row, time_precision_, "datetime_precision");
    size_at = std::min(type.find(' '), type.size());
    if (const auto fields = value_at(row, interval_); !fields.empty()) {
      return fmt::format("{} {}", type, fields);
    }
    // PostgreSQL gives 6 where no precision was written.
    if (size == 6 && !mysql) return type;
  }
  if (!size || contains(type, "(")) return type;
  return type.insert(size_at,
                     scale ? fmt::format("({},{})", *size, *scale) : fmt::format("({})", *size));
}

const std::string& ExportRowReader::spelled_type(const Row& row) {
  constexpr std::size_t kMaxCachedTypes = 10000;
  if (spellings_.size() > kMaxCachedTypes) spellings_.clear();
  const auto [entry, is_new] = spellings_.try_emplace(written_type(row));
  if (!is_new) return entry->second;
  const sqltext::Syntax syntax =
      dialect_ == schema::Dialect::kMySql ? sqltext::Syntax::kMySql : sqltext::Syntax::kPostgres;
  const std::vector<sqltext::Token> tokens = sqltext::tokenize(entry->first, syntax);
  Cursor cursor(tokens, syntax, row.line);
  try {
    return entry->second = read_type(cursor).spelling;
  } catch (const NotUnderstood&) {
    throw bad_cell(row, "the column's type");
  }
}

ExportedColumn ExportRowReader::read(const Row& row, const Session& names) {
  const auto is_control = [](unsigned char c) { return c < ' '; };
  if (!name_ || *name_ >= row.cells.size() || row.cells[*name_].empty() ||
      std::ranges::any_of(row.cells[*name_], is_control)) {
    throw bad_cell(row, "column_name");
  }
  ExportedColumn read = {{row.cells[*name_], spelled_type(row)}};
  read.position = number_at(row, position_, "ordinal_position");
  if (position_ && !read.position) throw bad_cell(row, "ordinal_position");

  const std::string key = ascii_upper(value_at(row, key_));
  if (!key.empty() && key != "PRI" && key != "UNI" && key != "MUL") {
    throw bad_cell(row, "column_key");
  }
  read.unique_position = key == "UNI" ? 0 : number_at(row, unique_position_, "unique_position");
  if (key_position_) {
    read.key_position = number_at(row, key_position_, "key_position");
  } else if (key == "PRI") {
    read.key_position = 0;
  }
  read.column.nullable =
      nullable_ ? boolean_at(row, *nullable_, "is_nullable") : !read.key_position;
  read.column.generated = contains(ascii_lower(value_at(row, extra_)), "auto_increment") ||
                          (identity_ && boolean_at(row, *identity_, "is_identity"));
  set_listed_default(read.column, value_at(row, default_), value_at(row, extra_), names);
  if (const std::string_view sequence = value_at(row, root_sequence_); !sequence.empty()) {
    try {
      read.column.sequence = sequence_id(sequence, names);
    } catch (const NotUnderstood&) {
      throw bad_cell(row, "root_sequence");
    }
  }
  if (const std::string_view persistence = value_at(row, persistence_); !persistence.empty()) {
    read.logging.is_logged = persistence == "p";
  }
  read.logging.replica_identity = schema::replica_identity_of(value_at(row, replica_identity_));
  return read;
}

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

bool is_export_header(const Row& header) {
  return find_heading(header, {"columnname"}) &&
         find_heading(header, {"columntype", "datatype", "udtname"});
}

Inventory read_export(sqltext::Input& input, const ListLayout& layout, const Row& header,
                      std::string_view default_database) {
  constexpr std::size_t kFirstRows = 1000;
  ExportRowReader row_reader(header, sample_rows(input.ahead(), layout.delimiter, kFirstRows));
  const std::size_t own_parts = row_reader.dialect() == schema::Dialect::kPostgres ? 2 : 1;
  ExportedTables tables(row_reader);
  RowReader rows(input, layout.delimiter, UINT64_MAX);
  for (Row row; rows.next(row);) {
    if (row.line <= header.line || row.cells == header.cells) continue;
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
