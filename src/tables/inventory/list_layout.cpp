#include "tables/inventory/list_layout.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/keys.h"
#include "base/text.h"

namespace route_router::inventory {
namespace {

constexpr std::size_t kSampleRows = 50;
constexpr std::string_view kDelimiters = "\t|;,";

// Headings as loose_key spells them, the surest first.
constexpr auto kIdHeadings = std::to_array<std::string_view>(
    {"tableid", "tableids", "qualifiedid", "qualifiedname", "fullname", "fulltablename",
     "sourcetable", "schematable", "dbtable", "?column?", "concat", "concatws", "format"});
constexpr auto kTableHeadings = std::to_array<std::string_view>(
    {"tablename", "table", "tables", "tablenames", "relname", "tblname", "tbl", "tabname",
     "objectname", "name", "表名", "表名称", "表"});
constexpr auto kSchemaHeadings = std::to_array<std::string_view>(
    {"tableschema", "schema", "schemaname", "nspname", "tabschema", "模式", "模式名"});
constexpr auto kDatabaseHeadings = std::to_array<std::string_view>(
    {"database", "databasename", "db", "dbname", "datname", "currentdatabase", "tablecatalog",
     "catalog", "数据库", "数据库名", "库名", "库"});
// Oracle's word for a schema, but psql's \dt has it for the role.
constexpr auto kOwnerHeadings = std::to_array<std::string_view>({"owner", "tableowner"});
constexpr auto kKindHeadings = std::to_array<std::string_view>({"tabletype", "type"});

std::size_t count_filled(const Row& row) {
  return std::count_if(row.cells.begin(), row.cells.end(),
                       [](const std::string& cell) { return !cell.empty(); });
}

bool is_count(std::string_view cell) {
  return !cell.empty() && std::all_of(cell.begin(), cell.end(), is_digit);
}

// The layout that the row announces if it is a header.
std::optional<InventoryLayout> read_header(const Row& row, char delimiter) {
  InventoryLayout layout = {delimiter, row, row.cells.size(), {}, {}, false};
  layout.kind_column = find_column(row, kKindHeadings);
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    const std::string lower = ascii_lower(row.cells[i]);
    layout.database = shown_database(row.cells[i]).value_or("");
    if (!layout.database.empty() ||
        (lower.starts_with("concat") && contains(lower, "(") && lower.ends_with(')'))) {
      layout.columns = {i};
      return layout;
    }
  }
  const auto id = find_column(row, kIdHeadings);
  const auto table = find_column(row, kTableHeadings);
  const auto database = find_column(row, kDatabaseHeadings);
  auto schema = find_column(row, kSchemaHeadings);
  if (!schema && !database) schema = find_column(row, kOwnerHeadings);
  // Beside a schema and a table, "table_id" is more likely a number than an id.
  if (table && (schema || database)) {
    if (database) layout.columns.push_back(*database);
    if (schema) layout.columns.push_back(*schema);
    layout.columns.push_back(*table);
    layout.catalog_is_first =
        database && schema && loose_key(row.cells[*database]) == "tablecatalog";
  } else if (id || table) {
    layout.columns = {id ? *id : *table};
  } else {
    return std::nullopt;
  }
  return layout;
}

// Whether a row above a header could be data, which must not be dropped as a title.
bool looks_like_data(const Row& row, const Row& header) {
  if (row.cells.size() != header.cells.size() || count_filled(row) != count_filled(header)) {
    return false;
  }
  const std::string& last = row.cells.back();
  return (count_filled(row) > 1 || contains(last, ".")) &&
         last.find_first_not_of("0123456789-/.") != std::string::npos &&
         std::none_of(row.cells.begin(), row.cells.end(), [](const std::string& cell) {
           return contains(cell, " ") || contains(cell, ":");
         });
}

std::optional<InventoryLayout> find_header(const std::vector<Row>& rows, char delimiter) {
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    std::optional<InventoryLayout> layout = read_header(*row, delimiter);
    if (!layout) continue;
    if (std::any_of(rows.begin(), row, [&](const Row& r) { return looks_like_data(r, *row); })) {
      // A table may well be called "name", even in a database called "db".
      const auto table = layout->columns.back();
      if (layout->columns.size() == 1 || loose_key(row->cells[table]) == "name")
        return std::nullopt;
      throw inventory_error(row->line, "a header stands below rows that look like tables",
                            "Move the header to the top, or remove the lines above it.");
    }
    if (layout->columns.size() > 1) return layout;
    // One known word is a title ("Tables") if a header follows, and no header above wider rows.
    const auto below = std::next(row);
    if (below == rows.end() ||
        (below->cells.size() <= row->cells.size() && !read_header(*below, delimiter))) {
      return layout;
    }
  }
  return std::nullopt;
}

// Of one column among several, only dots tell that it holds whole ids.
void check_id_column(const InventoryLayout& layout, const Row& header,
                     const std::vector<Row>& rows) {
  if (layout.columns.size() > 1 || !layout.database.empty() || count_filled(header) == 1) return;
  const std::size_t column = layout.columns.front();
  if (rows.back().line == header.line || std::any_of(rows.begin(), rows.end(), [&](const Row& row) {
        return row.line > header.line && column < row.cells.size() &&
               contains(row.cells[column], ".");
      })) {
    return;
  }
  throw inventory_error(header.line, "the header names no schema or database column", kHeaderHint);
}

// A delimiter is in every row, or somewhere before any dot. Elsewhere it is part of a name.
bool separates(const std::vector<Row>& rows, char delimiter) {
  const auto splits = [](const Row& row) { return row.cells.size() > 1; };
  const auto splits_early = [&](const Row& row) {
    return splits(row) && !contains(row.cells.front(), ".");
  };
  const auto ends_row = [&](const Row& row) { return row.text.ends_with(delimiter); };
  const bool common_in_names = delimiter == '|' || delimiter == ';';
  return std::any_of(rows.begin(), rows.end(), splits_early) ||
         std::any_of(rows.begin(), rows.end(), ends_row) ||
         ((!common_in_names || rows.size() > 1) && std::all_of(rows.begin(), rows.end(), splits));
}

// Only by headings that no database is likely to be called.
bool names_schema_column(const Row& row) {
  constexpr auto kHeadings = std::to_array<std::string_view>(
      {"tableschema", "schema", "schemaname", "database", "databasename", "库名", "数据库"});
  return find_column(row, kHeadings).has_value();
}

void check_bare_columns(const InventoryLayout& layout, const std::vector<Row>& rows) {
  const auto always = [&](std::size_t column, auto test) {
    return std::all_of(rows.begin(), rows.end(), [&](const Row& row) {
      return column < row.cells.size() && test(row.cells[column]);
    });
  };
  const auto has_dot = [](const std::string& cell) { return contains(cell, "."); };
  const auto is_detail = [](const std::string& cell) {
    constexpr auto kKinds = std::to_array<std::string_view>(
        {"basetable", "table", "view", "systemview", "innodb", "myisam", "null"});
    return is_count(cell) || is_one_of(loose_key(cell), kKinds);
  };
  const std::size_t count = layout.columns.size();
  const int line = rows.front().line;
  if (!layout.header && names_schema_column(rows.front())) {
    throw inventory_error(line, "the header names no table column", kHeaderHint);
  }
  if (count > 3) {
    throw inventory_error(line, std::to_string(count) + " columns, and no header names the table's",
                          kHeaderHint);
  }
  if (count == 1) {
    const auto is_dotted = [&](const Row& row) { return has_dot(row.cells.back()); };
    if (rows.size() > 1 && !is_dotted(rows.front()) &&
        std::all_of(rows.begin() + 1, rows.end(), is_dotted)) {
      throw inventory_error(
          line, quote(rows.front().cells.back()) + " is neither a table id nor a known header",
          "Remove the line, or call the column table_id.");
    }
  } else if (always(layout.columns.front(), has_dot) || always(layout.columns.back(), has_dot) ||
             always(layout.columns.front(), is_count) ||
             (count == 3 && always(layout.columns.back(), is_detail))) {
    throw inventory_error(line, "without a header, it is unclear which columns name the table",
                          kHeaderHint);
  }
}

// Columns by position, below a header that only a rule marks as one, or below none.
InventoryLayout layout_by_position(std::vector<Row> rows, char delimiter) {
  InventoryLayout layout;
  layout.delimiter = delimiter;
  const auto under_rule =
      std::find_if(rows.begin() + 1, rows.end(), [](const Row& row) { return row.under_rule; });
  if (under_rule != rows.end() && std::none_of(rows.begin(), under_rule - 1, [&](const Row& row) {
        return looks_like_data(row, *under_rule);
      })) {
    layout.header = *std::prev(under_rule);
    rows.erase(rows.begin(), under_rule);
  }
  const Row& first = rows.front();
  layout.width = first.cells.size();
  layout.columns.clear();
  for (std::size_t i = first.cells.size() - count_filled(first); i < first.cells.size(); ++i) {
    layout.columns.push_back(i);
  }
  check_bare_columns(layout, rows);
  return layout;
}

}  // namespace

std::vector<Row> sample_rows(std::string_view text, char delimiter, std::size_t count) {
  std::vector<Row> rows;
  RowReader reader(text, delimiter);
  for (Row row; rows.size() < count && reader.next(row);) rows.push_back(row);
  return rows;
}

std::optional<std::size_t> find_column(const Row& row, Keys headings) {
  for (std::string_view heading : headings) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      constexpr std::size_t kLongestHeading = 40;
      if (row.cells[i].size() <= kLongestHeading && loose_key(row.cells[i]) == heading) return i;
    }
  }
  return std::nullopt;
}

std::optional<std::string> shown_database(std::string_view cell) {
  constexpr std::string_view kPrefix = "Tables_in_";
  if (!cell.starts_with(kPrefix)) return std::nullopt;
  return std::string(cell.substr(0, cell.find(" (")).substr(kPrefix.size()));
}

InventoryLayout detect_layout(std::string_view text, bool has_default_database) {
  std::optional<std::pair<char, std::vector<Row>>> columns;
  for (char delimiter : kDelimiters) {
    std::vector<Row> rows = sample_rows(text, delimiter, kSampleRows);
    if (rows.empty()) continue;
    std::optional<InventoryLayout> layout = find_header(rows, delimiter);
    if (layout && layout->header && contains(layout->header->text, {&delimiter, 1})) {
      if (!has_default_database) check_id_column(*layout, *layout->header, rows);
      return std::move(*layout);
    }
    if (!columns && separates(rows, delimiter)) columns = {delimiter, std::move(rows)};
  }
  std::vector<Row> rows = sample_rows(text, kNoDelimiter, kSampleRows);
  if (rows.empty()) return {};
  if (std::optional<InventoryLayout> layout = find_header(rows, kNoDelimiter)) {
    return std::move(*layout);
  }
  if (columns) return layout_by_position(std::move(columns->second), columns->first);
  return layout_by_position(std::move(rows), kNoDelimiter);
}

}  // namespace route_router::inventory
