#include "tables/inventory/export_reader.h"

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>

#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "tables/inventory/export_row.h"
#include "tables/inventory/file_errors.h"
#include "tables/inventory/ids.h"
#include "tables/inventory/list_reader.h"
#include "tables/inventory/sequence_users.h"

namespace route_router::inventory {
namespace {

// Reads rows through the input's window, which always holds the whole of the next one.
class RowStream {
 public:
  RowStream(sqltext::Input& input, char delimiter) : input_(input), reader_({}, delimiter) {}

  bool aligned() const { return reader_.aligned(); }

  bool next(Row& row) {
    if (!is_last_window_ && window_.size() - reader_.offset() < kMaxEntryBytes) {
      input_.skip(reader_.offset());
      window_ = input_.ahead(2 * kMaxEntryBytes);
      is_last_window_ = window_.size() < 2 * kMaxEntryBytes;
      reader_.resume(window_);
    }
    const std::size_t start = reader_.offset();
    const int line = reader_.line();
    const bool has_row = reader_.next(row);
    const std::size_t size = reader_.offset() - start;
    if (size >= kMaxEntryBytes) throw entry_too_large("row", line);
    check_utf8(window_.substr(start, size), line);
    return has_row;
  }

 private:
  sqltext::Input& input_;
  RowReader reader_;
  std::string_view window_;
  bool is_last_window_ = false;
};

// The servers' own tables, which an export without a WHERE has too.
bool is_catalog_table(std::string_view id) {
  const std::vector<std::string_view> parts = split(id, '.');
  const std::string_view schema = parts.size() > 1 ? parts[parts.size() - 2] : "";
  return schema == "information_schema" || schema == "performance_schema" || schema == "pg_catalog";
}

class ExportedTables {
 public:
  explicit ExportedTables(ExportRowReader& form) : form_(form), names_(form.dialect()) {}

  void add(const std::string& id, schema::Kind kind, const Row& row) {
    // A default names its sequence as the exporting session saw it, in the table's database.
    const std::vector<std::string> parts = split_id(id);
    const std::size_t with_database = form_.dialect() == schema::Dialect::kPostgres ? 3 : 2;
    names_.database = parts.size() == with_database ? parts.front() : "";
    ExportedColumn read = form_.read(row, names_);
    const std::size_t number = ids_.add(id);
    if (number == tables_.size()) tables_.push_back({kind, read.logging});
    std::vector<Entry>& entries = tables_[number].entries;
    std::optional<std::uint32_t> sequence;
    if (!read.column.sequence.empty()) {
      bytes_ += 2 * read.column.sequence.size();
      sequence_users_.add(read.column.sequence, number);
      sequence = sequences_.add(std::exchange(read.column.sequence, {}));
    }
    const auto [known, is_new] = columns_.insert(std::move(read.column));
    if (is_new) bytes_ += bytes_of({&*known, 1});
    const int position = read.position.value_or(static_cast<int>(entries.size()) + 1);
    entries.push_back({&*known, position, read.key_position.value_or(-1),
                       read.unique_position.value_or(-1), row.line, sequence});
    bytes_ += sizeof(Entry);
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
        if (form_.dialect() == schema::Dialect::kMySql && form_.tells_positions() &&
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

  // Rows that are given twice, as in exports that were joined, count once.
  static void put_in_order(std::vector<Entry>& entries, const std::string& id) {
    std::ranges::stable_sort(entries, [](const Entry& a, const Entry& b) {
      poll_interrupt();
      return a.position < b.position;
    });
    std::map<std::string_view, Entry> by_name;
    std::vector<Entry> distinct;
    for (const Entry& entry : entries) {
      const auto [seen, is_new] = by_name.emplace(entry.column->name, entry);
      const bool contradicts = is_new
                                   ? !distinct.empty() && distinct.back().position == entry.position
                                   : seen->second.column != entry.column;
      if (contradicts) {
        throw inventory_error(entry.line,
                              fmt::format("the column {} of {} contradicts another row",
                                          quote(entry.column->name), quote(id)),
                              "Export each server into a file of its own.");
      }
      if (is_new) distinct.push_back(entry);
      if (distinct.size() > schema::kMaxColumns) schema::throw_too_many_columns(id);
    }
    entries = std::move(distinct);
  }

  schema::Shape shape_of(const Table& table) const {
    schema::Shape shape = {form_.dialect()};
    if (schema::holds_rows(table.kind)) shape.logging = table.logging;
    std::multimap<int, std::string> key;
    std::map<int, std::string> unique;  // of MySQL's keys of one column, this keeps the first
    for (const Entry& entry : table.entries) {
      schema::Column& column = shape.columns.emplace_back(*entry.column);
      if (entry.sequence) column.sequence = sequences_[*entry.sequence];
      sequence_users_.settle(column);
      if (entry.unique_position >= 0) unique.emplace(entry.unique_position, column.name);
      if (entry.key_position >= 0) key.emplace(entry.key_position, entry.column->name);
    }
    if (!form_.tells_keys() || table.kind == schema::Kind::kForeignTable) return shape;
    shape.primary_key.emplace();
    for (const auto& [position, name] : key) shape.primary_key->push_back(name);
    if (!key.empty()) return shape;
    for (const auto& [position, name] : unique) shape.unique_key.push_back(name);
    return shape;
  }

  ExportRowReader& form_;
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
      throw inventory_error(row.line, "a quote is never closed", "Export the rows as CSV.");
    }
  }
}

}  // namespace

Inventory read_export(sqltext::Input& input, const InventoryLayout& layout, const Row& header,
                      std::string_view default_database) {
  constexpr std::size_t kFirstRows = 1000;
  ExportRowReader form(header, sample_rows(input.ahead(), layout.delimiter, kFirstRows));
  const std::size_t own_parts = form.dialect() == schema::Dialect::kPostgres ? 2 : 1;
  ExportedTables tables(form);
  RowStream rows(input, layout.delimiter);
  for (Row row; rows.next(row);) {
    if (row.line <= header.line || row.cells == header.cells) continue;
    refuse_joined_rows(row, layout.delimiter);
    const std::string id = id_in_row(layout, row, rows.aligned());
    if (id.empty() || is_catalog_table(id)) continue;
    tables.add(with_database(id, default_database, own_parts), kind_in_row(layout, row), row);
  }
  Inventory inventory = std::move(tables).finish();
  inventory.caveats = form.caveats();
  if (!layout.kind_column) {
    inventory.caveats.emplace_back("The export has no table_type, so views count as tables.");
  }
  return inventory;
}

}  // namespace route_router::inventory
