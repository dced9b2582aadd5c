#include "tables/inventory/column_lines.h"

#include <algorithm>

#include "base/text.h"
#include "tables/inventory/ddl_elements.h"

namespace route_router::inventory {
namespace {

constexpr std::size_t kLongestColumnLine = 1024;
constexpr std::size_t kMaxColumnLines = 20000;

std::optional<schema::Column> parse_column_line(std::string_view line) {
  if (line.find_first_of("\\;#*[]") != std::string_view::npos || contains(line, "--") ||
      valid_utf8_prefix(line) < line.size()) {
    return std::nullopt;
  }
  std::vector<sqltext::Token> tokens = sqltext::tokenize(line, sqltext::Syntax::kMySql);
  tokens.pop_back();
  // TABLE may be the sign of a second statement inside this one.
  if (tokens.front().kind != sqltext::Token::Kind::kQuotedName ||
      std::ranges::any_of(tokens, [](const sqltext::Token& token) { return token.is("TABLE"); })) {
    return std::nullopt;
  }
  try {
    std::vector<Cursor> items = Cursor(tokens, sqltext::Syntax::kMySql, 0).items();
    if (items.size() != 2 || !items[1].done()) return std::nullopt;
    Session session(schema::Dialect::kMySql);
    const ObjectName table;
    ElementReader reader(session, table);
    schema::Column column = reader.read_column(items[0]);
    if (!items[0].done() || !reader.keys.empty() || !column.sequence.empty()) return std::nullopt;
    return column;
  } catch (const NotUnderstood&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<const schema::Column*> ColumnLines::take(sqltext::Input& input) {
  if (lines_.size() > kMaxColumnLines) *this = {};
  std::vector<const schema::Column*> taken;
  while (taken.size() < schema::kMaxColumns) {
    const std::size_t comma = taken.empty() ? 0 : 1;
    // It starts with the end of the line before, which may be CR LF.
    std::string_view line =
        input.ahead(comma + kLongestColumnLine).substr(comma, kLongestColumnLine);
    line = line.substr(0, line.find('\n', 2));
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (!line.ends_with(',')) break;
    const std::optional<schema::Column>& column = column_of(line);
    if (!column) break;
    taken.push_back(&*column);
    input.skip(comma + line.size() - 1);
  }
  return taken;
}

const std::optional<schema::Column>& ColumnLines::column_of(std::string_view line) {
  const std::size_t number = lines_.add(line);
  if (number == columns_.size()) columns_.push_back(parse_column_line(line));
  return columns_[number];
}

}  // namespace route_router::inventory
