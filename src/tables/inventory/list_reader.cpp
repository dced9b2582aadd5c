#include "tables/inventory/list_reader.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/pipeline/keys.h"
#include "tables/inventory/file_errors.h"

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

constexpr const char* kHeaderHint =
    "Give one id a line (db.table), or columns under a header such as table_schema,table_name.";

// The database that a heading of mysql's SHOW TABLES names.
std::optional<std::string> shown_database(std::string_view cell) {
  constexpr std::string_view kPrefix = "Tables_in_";
  if (!cell.starts_with(kPrefix)) return std::nullopt;
  return std::string(cell.substr(0, cell.find(" (")).substr(kPrefix.size()));
}

std::size_t count_filled(const Row& row) {
  return std::ranges::count_if(row.cells, [](const std::string& cell) { return !cell.empty(); });
}

bool is_count(std::string_view cell) {
  return !cell.empty() && std::ranges::all_of(cell, is_digit);
}

// The layout that the row announces if it is a header.
std::optional<ListLayout> read_header(const Row& row, char delimiter) {
  ListLayout layout = {delimiter, row, row.cells.size(), {}, {}, false};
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
         std::ranges::none_of(row.cells, [](const std::string& cell) {
           return contains(cell, " ") || contains(cell, ":");
         });
}

std::optional<ListLayout> find_header(const std::vector<Row>& rows, char delimiter) {
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    std::optional<ListLayout> layout = read_header(*row, delimiter);
    if (!layout) continue;
    if (std::any_of(rows.begin(), row, [&](const Row& r) { return looks_like_data(r, *row); })) {
      // A table may well be called "name", even in a database called "db".
      const auto table = layout->columns.back();
      if (layout->columns.size() == 1 || loose_key(row->cells[table]) == "name") {
        return std::nullopt;
      }
      throw list_error(row->line, "a header stands below rows that look like tables",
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

// Where the ids come from one column among several, they must have dots to count as whole ids.
void check_id_column(const ListLayout& layout, const Row& header, const std::vector<Row>& rows) {
  if (layout.columns.size() > 1 || !layout.database.empty() || count_filled(header) == 1) return;
  const std::size_t column = layout.columns.front();
  if (rows.back().line == header.line || std::ranges::any_of(rows, [&](const Row& row) {
        return row.line > header.line && column < row.cells.size() &&
               contains(row.cells[column], ".");
      })) {
    return;
  }
  throw list_error(header.line, "the header names no schema or database column", kHeaderHint);
}

// The character separates columns if it is in every row, ends one, or comes before a row's first
// dot. Otherwise it is part of a name.
bool separates(const std::vector<Row>& rows, char delimiter) {
  const auto splits = [](const Row& row) { return row.cells.size() > 1; };
  const auto splits_early = [&](const Row& row) {
    return splits(row) && !contains(row.cells.front(), ".");
  };
  const auto ends_row = [&](const Row& row) { return row.text.ends_with(delimiter); };
  const bool common_in_names = delimiter == '|' || delimiter == ';';
  return std::ranges::any_of(rows, splits_early) || std::ranges::any_of(rows, ends_row) ||
         ((!common_in_names || rows.size() > 1) && std::ranges::all_of(rows, splits));
}

// Takes only the headings that no database is likely to be called.
bool names_schema_column(const Row& row) {
  constexpr auto kHeadings = std::to_array<std::string_view>(
      {"tableschema", "schema", "schemaname", "database", "databasename", "库名", "数据库"});
  return find_column(row, kHeadings).has_value();
}

// Throws Error unless columns without known headings are clearly the parts of an id.
void check_bare_columns(const ListLayout& layout, const std::vector<Row>& rows) {
  const auto always = [&](std::size_t column, auto test) {
    return std::ranges::all_of(
        rows, [&](const Row& row) { return column < row.cells.size() && test(row.cells[column]); });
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
    throw list_error(line, "the header names no table column", kHeaderHint);
  }
  if (count > 3) {
    throw list_error(line, fmt::format("{} columns, and no header names the table's", count),
                     kHeaderHint);
  }
  if (count == 1) {
    const auto is_dotted = [&](const Row& row) { return has_dot(row.cells.back()); };
    if (rows.size() > 1 && !is_dotted(rows.front()) &&
        std::all_of(rows.begin() + 1, rows.end(), is_dotted)) {
      throw list_error(
          line, quote(rows.front().cells.back()) + " is neither a table id nor a known header",
          "Remove the line, or call the column table_id.");
    }
  } else if (always(layout.columns.front(), has_dot) || always(layout.columns.back(), has_dot) ||
             always(layout.columns.front(), is_count) ||
             (count == 3 && always(layout.columns.back(), is_detail))) {
    throw list_error(line, "without a header, it is unclear which columns name the table",
                     kHeaderHint);
  }
}

// Columns by position, below a header that only a separator line marks as one, or below none.
ListLayout layout_by_position(std::vector<Row> rows, char delimiter) {
  ListLayout layout;
  layout.delimiter = delimiter;
  const auto under_separator = std::find_if(rows.begin() + 1, rows.end(),
                                            [](const Row& row) { return row.under_separator; });
  if (under_separator != rows.end() &&
      std::none_of(rows.begin(), under_separator - 1,
                   [&](const Row& row) { return looks_like_data(row, *under_separator); })) {
    layout.header = *std::prev(under_separator);
    rows.erase(rows.begin(), under_separator);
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
  sqltext::Input input(text);
  RowReader reader(input, delimiter);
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

ListLayout detect_layout(std::string_view text, bool has_default_database) {
  std::optional<std::pair<char, std::vector<Row>>> columns;
  for (char delimiter : kDelimiters) {
    std::vector<Row> rows = sample_rows(text, delimiter, kSampleRows);
    if (rows.empty()) continue;
    std::optional<ListLayout> layout = find_header(rows, delimiter);
    if (layout && layout->header && contains(layout->header->text, {&delimiter, 1})) {
      if (!has_default_database) check_id_column(*layout, *layout->header, rows);
      return std::move(*layout);
    }
    if (!columns && separates(rows, delimiter)) columns = {delimiter, std::move(rows)};
  }
  std::vector<Row> rows = sample_rows(text, kNoDelimiter, kSampleRows);
  if (rows.empty()) return {};
  if (std::optional<ListLayout> layout = find_header(rows, kNoDelimiter)) {
    return std::move(*layout);
  }
  if (columns) return layout_by_position(std::move(columns->second), columns->first);
  return layout_by_position(std::move(rows), kNoDelimiter);
}

namespace {

// Takes a leading "name" or `name` off the text, if a dot or the end follows it.
std::optional<std::string> take_quoted_part(std::string_view& text) {
  if (!text.starts_with('"') && !text.starts_with('`')) return std::nullopt;
  std::string name;
  for (std::size_t at = 1; at < text.size(); ++at) {
    poll_interrupt();
    if (text[at] == text.front()) {
      if (++at == text.size() || text[at] == '.') {
        text.remove_prefix(at);
        return name;
      }
      if (text[at] != text.front()) break;
    }
    name += text[at];
  }
  return std::nullopt;
}

// A name may hold a space or a delimiter, but not so that the line reads as columns or a list.
void check_one_id(const Row& row, std::string_view line) {
  const auto mark = std::ranges::find_if(
      line, [](char c) { return c == ' ' || c == ',' || c == ';' || c == '|'; });
  if (mark == line.end()) return;
  const std::string_view before(line.begin(), mark);
  const std::string_view after(mark + 1, line.end());
  if (contains(before, "\"") || contains(before, "`")) return;
  const bool is_name = contains(before, ".")
                           ? !contains(after, ".") && !after.empty() && !after.starts_with(' ') &&
                                 !after.starts_with('#')
                           : *mark == ' ' && contains(after, ".") && !after.starts_with(' ') &&
                                 !after.ends_with('.');
  if (is_name) return;
  throw list_error(row.line, quote(line) + " is not one table id",
                   std::string(kHeaderHint) + " If it is one id, put it in double quotes.");
}

void check_name(const ListLayout& layout, const Row& row, std::string_view name) {
  if (std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
    throw list_error(row.line, "a name holds a tab, a line break or a control character",
                     "Close any open quote, and use one delimiter throughout.");
  }
  if (name.starts_with('"') && name.find('"', 1) == std::string_view::npos &&
      !contains(row.text, "\"\"")) {
    throw list_error(row.line, "a quote is never closed", "Add the closing quote.");
  }
  if (layout.delimiter == '\t' &&
      (contains(name, "\\\\") || contains(name, "\\t") || contains(name, "\\n"))) {
    throw list_error(row.line, quote(name) + " may hold one of mysql's backslash escapes",
                     "Export the names as CSV.");
  }
}

std::string whole_id(const ListLayout& layout, const Row& row) {
  const std::string& cell = row.cells[layout.columns.front()];
  // Without a header, a stray semicolon may have been taken for the delimiter.
  if ((layout.delimiter == kNoDelimiter || !layout.header) && !row.quoted) check_one_id(row, cell);
  return contains(cell, "\"") || contains(cell, "`") ? unquote_id(cell) : cell;
}

}  // namespace

std::string unquote_id(std::string_view text) {
  std::string id;
  for (std::string part;; text.remove_prefix(1)) {
    poll_interrupt();
    part.clear();
    if (std::optional<std::string> name = take_quoted_part(text)) {
      append_part(part, *name);
    } else {
      part = text.substr(0, text.find('.'));
      text.remove_prefix(part.size());
    }
    id += part;
    if (text.empty()) return id;
    id += '.';
  }
}

// A pipeline given in place of a list must be recognized early: other messages quote a line of the
// file, which could hold a password. A title such as "source: production" is no block.
void refuse_pipeline(std::string_view text, int first_line) {
  if (!contains(text, ":")) return;
  int number = first_line - 1;
  for (std::string_view line : split(text, '\n')) {
    poll_interrupt();
    ++number;
    const std::size_t start = line.find_first_not_of("\xEF\xBB\xBF{\" ");
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) continue;
    std::string_view key = line.substr(start, colon - start);
    if (key.ends_with('"')) key.remove_suffix(1);
    const std::string_view value = trim(line.substr(colon + 1));
    if (is_one_of(key, pipeline::kBlockKeys) &&
        (value.empty() || contains("{[#&", value.substr(0, 1)))) {
      throw Error(
          ErrorKind::kInvalidValue,
          fmt::format("line {} of the table list opens a pipeline's {} block", number, quote(key)),
          "Give a list of tables. To compare two pipelines, use route-audit's --old.");
    }
  }
}

std::string id_in_row(const ListLayout& layout, const Row& row, bool aligned) {
  if (row.cells.size() > layout.width) {
    throw list_error(
        row.line,
        fmt::format("{} columns, where the first row has {}", row.cells.size(), layout.width),
        "Put a name that holds the delimiter in double quotes. A title needs a "
        "header below it, such as table_schema,table_name.");
  }
  const auto& columns = layout.columns;
  const auto is_blank = [&](std::size_t i) {
    return i >= row.cells.size() || row.cells[i].empty();
  };
  if (aligned && std::ranges::all_of(columns, is_blank)) return {};
  if (std::ranges::any_of(columns, is_blank)) {
    throw list_error(row.line, "a schema or table name is missing in " + quote(row.text),
                     "Fill in every cell, use one delimiter throughout, and remove notes.");
  }
  for (std::size_t column : columns) check_name(layout, row, row.cells[column]);
  if (columns.size() == 1 && layout.database.empty()) return whole_id(layout, row);
  std::string id;
  append_part(id, layout.database);
  for (std::size_t column : columns) {
    const std::string& name = row.cells[column];
    if (layout.catalog_is_first && column == columns.front() && name == "def") continue;
    append_part(id, name);
  }
  return id;
}

// In the words of information_schema.tables, and of psql.
schema::Kind kind_in_row(const ListLayout& layout, const Row& row) {
  if (!layout.kind_column || *layout.kind_column >= row.cells.size()) return schema::Kind::kTable;
  const std::string kind = loose_key(row.cells[*layout.kind_column]);
  if (kind == "view" || kind == "systemview" || kind == "materializedview") {
    return schema::Kind::kView;
  }
  if (kind == "foreign" || kind == "foreigntable") return schema::Kind::kForeignTable;
  if (kind == "partitionedtable") return schema::Kind::kPartitionedTable;
  return kind == "partition" ? schema::Kind::kPartition : schema::Kind::kTable;
}

void read_list(sqltext::Input& input, std::string_view default_database,
               const std::function<void(std::string id, schema::Kind)>& on_table) {
  const std::string_view head = lines_ahead(input, kMaxEntryBytes);
  refuse_pipeline(head);
  ListLayout layout = detect_layout(head, !default_database.empty());
  RowReader reader(input, layout.delimiter, kMaxListBytes);
  for (Row row; reader.next(row);) {
    refuse_pipeline(row.text, row.line);
    if (!layout.is_data(row)) continue;
    if (!layout.database.empty() && layout.columns.front() < row.cells.size()) {
      if (auto database = shown_database(row.cells[layout.columns.front()])) {
        layout.database = std::move(*database);
        continue;
      }
    }
    std::string id = id_in_row(layout, row, reader.aligned());
    if (id.empty()) continue;
    if (!default_database.empty()) id = with_database(id, default_database, 1);
    on_table(std::move(id), kind_in_row(layout, row));
  }
}

}  // namespace route_router::inventory
