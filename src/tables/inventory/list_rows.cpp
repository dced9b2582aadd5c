#include "tables/inventory/list_rows.h"

#include <algorithm>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/file_errors.h"

namespace route_router::inventory {
namespace {

// As many as a spreadsheet has.
constexpr std::size_t kMaxCells = 16384;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

// Also drops the spaces that come with a paste from a web page, and the BOM of a joined file.
std::string_view trim_blanks(std::string_view text) {
  constexpr std::string_view kBlanks[] = {"\u00A0", "\u3000", "\u200B", "\uFEFF"};
  for (std::size_t before = 0; before != text.size();) {
    poll_interrupt();
    text = trim(text);
    before = text.size();
    if (text.empty() || ((text.front() | text.back()) & 0x80) == 0) break;
    for (std::string_view blank : kBlanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

// Such as ---+---.
bool is_separator_line(std::string_view line) {
  return line.find_first_not_of("-+|=: \t") == std::string_view::npos &&
         (contains(line, "--") || contains(line, "=="));
}

// "(3 rows)" in any of psql's languages, mysql's "3 rows in set", a comment, a code fence.
bool is_remark(std::string_view line) {
  const std::size_t start = line.starts_with('(') ? 1 : 0;
  const std::size_t end = std::min(line.find_first_not_of("0123456789", start), line.size());
  const std::string_view rest = line.substr(end);
  if (end > start && start == 1) return rest.starts_with(' ') && rest.ends_with(')');
  if (end > start) return rest.starts_with(" rows in set") || rest.starts_with(" row in set");
  return line.starts_with("# ") || line == "#" || line.starts_with("-- ") ||
         line.starts_with("```") || line.starts_with("Empty set") ||
         (line.starts_with("sep=") && line.size() <= 5);
}

void check_text(std::string_view text, int line) {
  if (text.size() >= kMaxEntryBytes) throw entry_too_large("row", line);
  check_utf8(text, line);
}

}  // namespace

Error list_error(int line, const std::string& problem, std::string hint) {
  return {ErrorKind::kInvalidValue, fmt::format("line {} of the table list: {}", line, problem),
          std::move(hint)};
}

std::string_view lines_ahead(sqltext::Input& input, std::size_t size) {
  std::string_view lines = input.ahead(size).substr(0, size);
  if (lines.size() == size) lines = lines.substr(0, lines.find_last_of("\r\n") + 1);
  check_utf8(lines, input.line());
  return lines;
}

// The window always holds the whole of the next row.
void RowReader::move_window() {
  if (!has_more_ || text_.size() - at_ > kMaxEntryBytes) return;
  input_.skip(std::exchange(at_, 0));
  text_ = input_.ahead(2 * kMaxEntryBytes);
  has_more_ = text_.size() >= 2 * kMaxEntryBytes;
  if (input_.offset() + text_.size() > most_bytes_) {
    throw Error(ErrorKind::kLimit, fmt::format("the list is larger than {} MB", most_bytes_ >> 20));
  }
}

bool RowReader::next(Row& row) {
  row.under_separator = false;
  while (skip_decoration(row)) {
    const std::size_t start = at_;
    std::size_t count = 0;
    std::size_t filled = 0;
    for (bool more = true; more; ++count) {
      poll_interrupt();
      if (count == kMaxCells) {
        throw Error(
            ErrorKind::kLimit,
            fmt::format("line {} of the table list has more than {} columns", row.line, kMaxCells),
            "Put each table on a line of its own.");
      }
      if (count == row.cells.size()) row.cells.emplace_back();
      std::string& cell = row.cells[count];
      const bool quoted = !aligned_ && read_quoted(cell);
      if (!quoted) read_bare(cell);
      if (count == 0) row.quoted = quoted;
      if (!cell.empty()) filled = count + 1;
      more = at_ < text_.size() && !is_line_end(text_[at_]);
      if (more) ++at_;
    }
    if (at_ - start > row.text.size()) check_text(text_.substr(start, at_ - start), row.line);
    skip_line_end();
    row.cells.resize(filled);
    if (filled > 0) return true;
  }
  return false;
}

// Moves to the next line that is neither blank, a separator nor a remark.
bool RowReader::skip_decoration(Row& row) {
  for (move_window(); at_ < text_.size(); move_window()) {
    poll_interrupt();
    if (text_.substr(at_).starts_with("\uFEFF")) at_ += 3;
    const std::string_view line(text_.begin() + at_,
                                std::find_if(text_.begin() + at_, text_.end(), is_line_end));
    check_text(line, line_);
    row.line = line_;
    row.text = trim_blanks(line);
    row.trailing = {row.text.end(), line.end()};
    if (row.text.starts_with("-[ RECORD") ||
        row.text.ends_with(". row ***************************")) {
      throw list_error(line_, "the export has one column to a line",
                       R"(Export it without psql's \x or mysql's \G.)");
    }
    if (is_separator_line(row.text)) {
      row.under_separator = true;
      aligned_ = delimiter_ == '|' || delimiter_ == kNoDelimiter;
    } else if (row.text.find_first_not_of(",; \t") != std::string_view::npos &&
               !is_remark(row.text)) {
      return true;
    }
    at_ += line.size();
    skip_line_end();
  }
  return false;
}

void RowReader::skip_line_end() {
  at_ = std::min(at_ + (text_.substr(at_).starts_with("\r\n") ? 2 : 1), text_.size());
  ++line_;
}

// A cell that is quoted as a whole. Only double quotes reach across lines.
bool RowReader::read_quoted(std::string& cell) {
  const auto skip_spaces = [this](std::size_t at) {
    return std::min(text_.find_first_not_of(' ', at), text_.size());
  };
  const std::size_t open = skip_spaces(at_);
  if (open == text_.size()) return false;
  const char mark = text_[open];
  if (mark != '"' && mark != '\'' && mark != '`') return false;
  cell.clear();
  int lines = 0;
  for (std::size_t at = open + 1; at < text_.size(); ++at) {
    poll_interrupt();
    if (text_[at] == mark && (at + 1 == text_.size() || text_[at + 1] != mark)) {
      const std::size_t end = skip_spaces(at + 1);
      if (end < text_.size() && text_[end] != delimiter_ && !is_line_end(text_[end])) return false;
      at_ = end;
      line_ += lines;
      return true;
    }
    if (is_line_end(text_[at]) && mark != '"') return false;
    lines += text_[at] == '\n' ? 1 : 0;
    cell += text_[at];
    if (text_[at] == mark) ++at;
  }
  return false;
}

void RowReader::read_bare(std::string& cell) {
  const std::size_t start = at_;
  // In a frame, a bar that touches text on both sides is part of a name.
  const auto ends_cell = [&] {
    if (text_[at_] != delimiter_) return is_line_end(text_[at_]);
    return !aligned_ || at_ == start || text_[at_ - 1] == ' ' || at_ + 1 == text_.size() ||
           trim(text_.substr(at_ + 1, 1)).empty();
  };
  while (at_ < text_.size() && !ends_cell()) ++at_;
  cell = trim_blanks(text_.substr(start, at_ - start));
}

}  // namespace route_router::inventory
