// The rows and cells of an exported table, without the frames and footers that clients print.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace route_router::inventory {

inline constexpr char kNoDelimiter = '\0';

struct Row {
  int line = 0;
  std::string_view text;           // its first line, trimmed
  std::vector<std::string> cells;  // trimmed and unquoted; none is empty at the end
  bool quoted = false;             // the first cell was in quotes
  bool under_separator = false;    // a line such as ---+--- lies between it and the row before
};

class RowReader {
 public:
  RowReader(std::string_view text, char delimiter);

  // Reads the next row that has content; false at the end.
  bool next(Row& row);

  // Whether a separator line has been seen: cells are then padded, as psql and mysql print them,
  // not quoted.
  bool aligned() const { return aligned_; }

  // For a file that comes in pieces: how much of the text has been read, and the text that follows.
  std::size_t offset() const { return at_; }
  int line() const { return line_; }
  void resume(std::string_view text) {
    text_ = text;
    at_ = 0;
  }

 private:
  bool skip_decoration(Row& row);
  std::string_view peek_line() const;
  void skip_line_end();
  bool read_quoted(std::string& cell);
  void read_bare(std::string& cell);

  std::string_view text_;
  char delimiter_;
  std::size_t at_ = 0;
  int line_ = 1;
  bool aligned_ = false;
};

// "line N of the table list: `problem`".
Error list_error(int line, const std::string& problem, std::string hint);

}  // namespace route_router::inventory
