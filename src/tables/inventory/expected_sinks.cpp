#include "tables/inventory/expected_sinks.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/keys.h"
#include "base/text.h"
#include "tables/inventory/file_errors.h"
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
  const auto source = find_column(row, std::to_array<std::string_view>({"sourcetable", "source"}));
  const auto sink = find_column(row, std::to_array<std::string_view>({"sinktable", "sink"}));
  if (!source || !sink) return std::nullopt;
  return PairLayout{delimiter, row, *source, *sink};
}

// The layout of the delimiter that gives a header, or else of the first that splits a row.
PairLayout find_pair_layout(std::string_view text) {
  PairLayout layout;
  int first_split_line = INT32_MAX;
  for (const char delimiter : kPairDelimiters) {
    for (const Row& row : sample_rows(text, delimiter, kRowsAboveHeader + 1)) {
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
bool has_empty_sink(const Row& row, const PairLayout& layout) {
  if (layout.delimiter == '\t' && row.trailing.starts_with('\t')) return true;
  return layout.delimiter != ' ' && row.text.find(layout.delimiter) != std::string_view::npos;
}

}  // namespace

ExpectedSinks read_expected_sinks(std::istream& file) {
  sqltext::Input input(file);
  refuse_utf16(input.ahead(2));
  PairLayout layout = find_pair_layout(lines_ahead(input, kMaxEntryBytes));
  if (layout.header && layout.delimiter == ' ') {
    drop_padding(*layout.header, layout);
    layout = layout_under(*layout.header, ' ').value_or(layout);
  }
  ExpectedSinks expected;
  TextPool sources;
  std::set<std::pair<std::uint32_t, std::string_view>> pairs;  // a source's number, and a sink
  RowReader reader(input, layout.delimiter, kMaxListBytes);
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
    if (sink.empty() && !has_empty_sink(row, layout)) throw pair_error(row, "has no sink");
    const std::uint32_t number = sources.add(source);
    if (!sink.empty()) pairs.emplace(number, expected.sink_names[expected.sink_names.add(sink)]);
  }
  if (sources.size() == 0) throw Error(ErrorKind::kInvalidValue, "lists no table and sink");

  std::vector<std::string_view> ids(sources.size());
  for (std::size_t number = 0; number < ids.size(); ++number) ids[number] = sources[number];
  expected.tables = Inventory(ids);
  expected.sinks = {expected.tables.size(), [&](const auto& put) {
                      for (const auto& [number, sink] : pairs) {
                        if (const auto table = expected.tables.find(ids[number])) put(*table, sink);
                      }
                    }};
  return expected;
}

}  // namespace route_router::inventory
