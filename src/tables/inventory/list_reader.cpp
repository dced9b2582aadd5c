#include "tables/inventory/list_reader.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/pipeline/keys.h"
#include "tables/inventory/ids.h"
#include "tables/inventory/list_layout.h"
#include "tables/inventory/list_rows.h"

namespace route_router::inventory {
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

class IdBuilder {
 public:
  explicit IdBuilder(const InventoryLayout& layout) : layout_(layout) {}

  // Empty for a row that only continues another column's text.
  std::string build(const Row& row, bool aligned) const {
    if (row.cells.size() > layout_.width) {
      throw inventory_error(
          row.line,
          fmt::format("{} columns, where the first row has {}", row.cells.size(), layout_.width),
          "Put a name that holds the delimiter in double quotes. A title needs a "
          "header below it, such as table_schema,table_name.");
    }
    const auto& columns = layout_.columns;
    const auto is_blank = [&](std::size_t i) {
      return i >= row.cells.size() || row.cells[i].empty();
    };
    if (aligned && std::all_of(columns.begin(), columns.end(), is_blank)) return {};
    if (std::any_of(columns.begin(), columns.end(), is_blank)) {
      throw inventory_error(row.line, "a schema or table name is missing in " + quote(row.text),
                            "Fill in every cell, use one delimiter throughout, and remove notes.");
    }
    for (std::size_t column : columns) check_name(row, row.cells[column]);
    if (columns.size() == 1 && layout_.database.empty()) return whole_id(row);
    std::string id;
    if (!layout_.database.empty()) append_part(id, layout_.database);
    for (std::size_t column : columns) {
      const std::string& name = row.cells[column];
      if (layout_.catalog_is_first && column == columns.front() && name == "def") continue;
      append_part(id, name);
    }
    return id;
  }

 private:
  void check_name(const Row& row, std::string_view name) const {
    if (std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < ' '; })) {
      throw inventory_error(row.line, "a name holds a tab, a line break or a control character",
                            "Close any open quote, and use one delimiter throughout.");
    }
    if (name.starts_with('"') && name.find('"', 1) == std::string_view::npos &&
        !contains(row.text, "\"\"")) {
      throw inventory_error(row.line, "a quote is never closed", "Add the closing quote.");
    }
    if (layout_.delimiter == '\t' &&
        (contains(name, "\\\\") || contains(name, "\\t") || contains(name, "\\n"))) {
      throw inventory_error(row.line, quote(name) + " may hold one of mysql's backslash escapes",
                            "Export the names as CSV.");
    }
  }

  std::string whole_id(const Row& row) const {
    const std::string& cell = row.cells[layout_.columns.front()];
    if (layout_.delimiter == kNoDelimiter && !row.quoted) check_one_id(row, cell);
    const bool has_quotes = contains(cell, "\"") || contains(cell, "`");
    return has_quotes ? unquote_id(cell) : cell;
  }

  // A name may hold a space or a delimiter, but not so that the line reads as columns or a list.
  static void check_one_id(const Row& row, std::string_view line) {
    const auto mark = std::find_if(line.begin(), line.end(), [](char c) {
      return c == ' ' || c == ',' || c == ';' || c == '|';
    });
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
    throw inventory_error(row.line, quote(line) + " is not one table id",
                          std::string(kHeaderHint) + " If it is one id, put it in double quotes.");
  }

  const InventoryLayout& layout_;
};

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

// A pipeline given in place of a list must be told early: other messages quote a line of the file,
// which could hold a password. A title such as "source: production" is no block.
void refuse_pipeline(std::string_view text) {
  if (!contains(text, ":")) return;
  std::size_t number = 0;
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

std::string id_in_row(const InventoryLayout& layout, const Row& row, bool aligned) {
  return IdBuilder(layout).build(row, aligned);
}

// In the words of information_schema.tables, and of psql.
schema::Kind kind_in_row(const InventoryLayout& layout, const Row& row) {
  if (!layout.kind_column || *layout.kind_column >= row.cells.size()) return schema::Kind::kTable;
  const std::string kind = loose_key(row.cells[*layout.kind_column]);
  if (kind == "view" || kind == "systemview" || kind == "materializedview")
    return schema::Kind::kView;
  if (kind == "foreign" || kind == "foreigntable") return schema::Kind::kForeignTable;
  if (kind == "partitionedtable") return schema::Kind::kPartitionedTable;
  return kind == "partition" ? schema::Kind::kPartition : schema::Kind::kTable;
}

std::vector<std::string> read_table_list(std::string_view text) {
  return read_list_with_kinds(text, "").ids;
}

TableList read_list_with_kinds(std::string_view text, std::string_view default_database) {
  refuse_pipeline(text);
  InventoryLayout layout = detect_layout(text, !default_database.empty());
  const IdBuilder builder(layout);
  TableList list;
  RowReader reader(text, layout.delimiter);
  for (Row row; reader.next(row);) {
    // Exports that were joined repeat their header.
    if (layout.header && (row.line <= layout.header->line || row.cells == layout.header->cells)) {
      continue;
    }
    if (!layout.database.empty() && layout.columns.front() < row.cells.size()) {
      if (auto database = shown_database(row.cells[layout.columns.front()])) {
        layout.database = std::move(*database);
        continue;
      }
    }
    std::string id = builder.build(row, reader.aligned());
    if (id.empty()) continue;
    list.ids.push_back(default_database.empty() ? std::move(id)
                                                : with_database(id, default_database, 1));
    if (layout.kind_column) list.kinds.push_back(kind_in_row(layout, row));
  }
  return list;
}

}  // namespace route_router::inventory
