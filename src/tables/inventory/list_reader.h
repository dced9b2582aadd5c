// Reads a list of tables, as people export one from a client or a spreadsheet.
//
// A list has one id a line, or columns for the database, the schema and the table, with or without
// a header. Its first rows show which layout it has, and each row then gives one id. Where the rows
// can be read in more than one way, that is an error and not a guess. docs/inputs.md has the
// layouts.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/keys.h"
#include "tables/inventory/inventory.h"
#include "tables/inventory/list_rows.h"

namespace route_router::inventory {

// Where the rows of a list have the parts of an id.
struct ListLayout {
  // Exports that were joined repeat their header.
  bool is_data(const Row& row) const {
    return !header || (row.line > header->line && row.cells != header->cells);
  }

  char delimiter = kNoDelimiter;
  std::optional<Row> header;  // the rows up to it are not data
  std::size_t width = 1;      // the most cells that a row may have
  // The columns that hold an id's parts, in order. One alone holds whole ids, unless `database`.
  std::vector<std::size_t> columns = {0};
  std::string database;           // from the header of SHOW TABLES
  bool catalog_is_first = false;  // information_schema's, which in MySQL is always "def"
  std::optional<std::size_t> kind_column = {};  // table_type
};

// Throws Error where the rows can be read in more than one way. With `has_default_database`, a
// header need not name a schema or a database.
ListLayout detect_layout(std::string_view text, bool has_default_database);

// The first rows of the text.
std::vector<Row> sample_rows(std::string_view text, char delimiter, std::size_t count);

// The cell that has one of the headings, as loose_key spells them. The first heading is preferred.
std::optional<std::size_t> find_column(const Row& row, Keys headings);

// Hands over the ids in the file's order, repeats included. A name that holds a dot comes in double
// quotes, as in db."a.b". Throws Error, naming the line, where the text is ambiguous.
void read_list(sqltext::Input& input, std::string_view default_database,
               const std::function<void(std::string id, schema::Kind)>& on_table);

// Reads an export of information_schema.columns (export_reader.cpp), if the header in the input's
// first lines, `head`, names a column and its type. Throws Error, which names the line.
std::optional<Inventory> read_if_export(sqltext::Input& input, std::string_view head,
                                        std::string_view default_database);

// What one row says of its table. The id is empty for a row that only continues the text of
// another.
std::string id_in_row(const ListLayout& layout, const Row& row, bool aligned);
schema::Kind kind_in_row(const ListLayout& layout, const Row& row);

// Throws Error if the text, which starts on that line, is a pipeline given in place of tables.
void refuse_pipeline(std::string_view text, int first_line = 1);

// An id as SQL spells it, `db`.`t` or db."T", to the id itself.
std::string unquote_id(std::string_view text);

}  // namespace route_router::inventory
