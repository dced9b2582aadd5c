// Tells from an export's first rows how its table ids are laid out.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/keys.h"
#include "tables/inventory/list_rows.h"

namespace route_router::inventory {

struct InventoryLayout {
  char delimiter = kNoDelimiter;
  std::optional<Row> header;  // the rows up to it are no data
  std::size_t width = 1;      // the most cells that a row may have
  // The columns that hold an id's parts, in order. One alone holds whole ids, unless `database`.
  std::vector<std::size_t> columns = {0};
  std::string database;           // from the header of SHOW TABLES
  bool catalog_is_first = false;  // information_schema's, which in MySQL is always "def"
  std::optional<std::size_t> kind_column = {};  // table_type
};

// Throws Error where the rows can be read in more than one way. With `has_default_database`, a
// header need not name a schema or a database.
InventoryLayout detect_layout(std::string_view text, bool has_default_database);

// The first rows of the text.
std::vector<Row> sample_rows(std::string_view text, char delimiter, std::size_t count);

// The cell that has one of the headings, as loose_key spells them. The first heading is preferred.
std::optional<std::size_t> find_column(const Row& row, Keys headings);

// The database that a heading of mysql's SHOW TABLES names.
std::optional<std::string> shown_database(std::string_view cell);

// The hint for rows whose columns cannot be told.
inline constexpr const char* kHeaderHint =
    "Give one id a line (db.table), or columns under a header such as table_schema,table_name.";

}  // namespace route_router::inventory
