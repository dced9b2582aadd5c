#include "tables/inventory/expected_sinks.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/keys.h"
#include "base/text.h"
#include "tables/inventory/list_reader.h"
#include "tables/inventory/list_rows.h"

namespace route_router::inventory {
namespace {

constexpr std::string_view kPairDelimiters = "\t|;, ";
// How many rows may stand above a header, such as a title.
constexpr int kRowsAboveHeader = 10;

struct PairLayout {
  char delimiter = ',';
  std::optional<Row> header = {};
  std::size_t source = 0;
  std::size_t sink = 1;
};

// The message leaves out the row's text: the file may be a pipeline, with a password, by mistake.
Error pair_error(const Row& row, const std::string& problem) {
  return {ErrorKind::kInvalidValue, fmt::format("line {} {}", row.line, problem),
          "Give a source table and its sink on each line, as in shop.orders_1,ods.orders. A title "
          "or a third column needs the header source_table,sink_table."};
}

std::optional<PairLayout> layout_under(const Row& row, char delimiter) {
  const auto column = [&](std::string_view name) -> std::size_t {
    return std::ranges::find_if(row.cells,
                                [&](const std::string& cell) {
                                  const std::string key = loose_key(cell);
                                  return key == name || key == std::string(name) + "table";
                                }) -
           row.cells.begin();
  };
  const PairLayout layout = {delimiter, row, column("source"), column("sink")};
  if (std::max(layout.source, layout.sink) == row.cells.size()) return std::nullopt;
  return layout;
}

// The layout of the delimiter that gives a header, or else of the first that splits a row.
PairLayout find_pair_layout(std::string_view text) {
  PairLayout layout;
  int first_split_line = INT32_MAX;
  for (const char delimiter : kPairDelimiters) {
    RowReader reader(text, delimiter);
    Row row;
    for (int rows = 0; rows <= kRowsAboveHeader && reader.next(row); ++rows) {
      if (row.cells.size() < 2) continue;
      // Pairs above a header are data too: two exports were joined.
      const bool follows_pairs = first_split_line < row.line && layout.delimiter == delimiter;
      if (auto headed = layout_under(row, delimiter)) {
        if (follows_pairs) headed->header->line = 0;
        return *headed;
      }
      if (row.line < first_split_line && contains(row.cells[row.cells[0].empty() ? 1 : 0], ".")) {
        first_split_line = row.line;
        layout.delimiter = delimiter;
      }
    }
  }
  return layout;
}

// Columns that are lined up with blanks, or stand in a frame, have empty cells between them.
void drop_padding(Row& row, const PairLayout& layout) {
  const bool is_padded = layout.delimiter == ' ' || (layout.delimiter == '\t' && !layout.header) ||
                         (layout.delimiter == '|' && !layout.header && row.text.starts_with('|'));
  if (is_padded) std::erase(row.cells, "");
}

std::string read_id(const Row& row, const std::string& cell) {
  if (std::ranges::any_of(cell, [](unsigned char c) { return c < ' '; }) ||
      std::ranges::count(cell, '"') % 2 != 0) {
    throw pair_error(row, "has a quote that is never closed, a tab or a control character");
  }
  if (contains(cell, ": ") || cell.ends_with(':') || contains(cell, " #")) {
    throw pair_error(row, "has a cell that is no table id");
  }
  return unquote_id(cell);
}

// An empty sink counts only after its delimiter. Without one, it is more likely a mistake.
bool has_empty_sink(const Row& row, const PairLayout& layout, std::string_view text) {
  const std::size_t end = row.text.data() + row.text.size() - text.data();
  if (layout.delimiter == '\t' && text.substr(end).starts_with('\t')) return true;
  return layout.delimiter != ' ' && row.text.find(layout.delimiter) != std::string_view::npos;
}

}  // namespace

ExpectedSinks read_expected_sinks(std::string_view text) {
  PairLayout layout = find_pair_layout(text);
  if (layout.header && layout.delimiter == ' ') {
    drop_padding(*layout.header, layout);
    layout = layout_under(*layout.header, ' ').value_or(layout);
  }
  ExpectedSinks expected;
  TextArena sources;
  std::vector<std::string_view> ids;
  std::vector<std::string_view> sinks;  // in step with `ids`; empty for none
  RowReader reader(text, layout.delimiter);
  for (Row row; reader.next(row);) {
    drop_padding(row, layout);
    const std::optional<Row>& header = layout.header;
    if (header && (row.line <= header->line || row.cells == header->cells)) continue;
    if (row.cells.size() > (header ? header->cells.size() : 2)) {
      throw pair_error(row, "has too many cells");
    }
    row.cells.resize(std::max({row.cells.size(), layout.source + 1, layout.sink + 1}));
    const std::string source = read_id(row, row.cells[layout.source]);
    const std::string sink = read_id(row, row.cells[layout.sink]);
    if (source.empty()) throw pair_error(row, "has no source table");
    if (sink.empty() && !has_empty_sink(row, layout, text)) throw pair_error(row, "has no sink");
    ids.push_back(sources.keep(source));
    sinks.push_back(expected.sink_names[expected.sink_names.add(sink)]);
  }
  if (ids.empty()) throw Error(ErrorKind::kInvalidValue, "lists no table and sink");

  expected.tables = Inventory(ids);
  std::vector<std::pair<std::size_t, std::string_view>> pairs;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const std::optional<std::size_t> table = expected.tables.find(ids[row]);
    if (table && !sinks[row].empty()) pairs.emplace_back(*table, sinks[row]);
  }
  std::ranges::sort(pairs);
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  expected.sinks = {expected.tables.size(), [&](const auto& put) {
                      for (const auto& [table, sink] : pairs) put(table, sink);
                    }};
  return expected;
}

}  // namespace route_router::inventory
