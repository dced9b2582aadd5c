// The rows and cells of an exported table, without the frames and footers that clients print.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/sqltext/tokenizer.h"

namespace route_router::inventory {

inline constexpr char kNoDelimiter = '\0';

struct Row {
  int line = 0;
  std::string_view text;           // its first line, trimmed
  std::string_view trailing;       // the blanks that were trimmed off that line's end
  std::vector<std::string> cells;  // trimmed and unquoted; none is empty at the end
  bool quoted = false;             // the first cell was in quotes
  bool under_separator = false;    // a line such as ---+--- lies between it and the row before
};

// The whole lines within the input's next `size` bytes. Throws Error if they are not UTF-8.
std::string_view lines_ahead(sqltext::Input& input, std::size_t size);

class RowReader {
 public:
  // Reads a file of any size through a window. `next` throws Error for a row that is not UTF-8 or
  // is larger than kMaxEntryBytes, and once the file proves larger than `most_bytes`.
  RowReader(sqltext::Input& input, char delimiter, std::uint64_t most_bytes = UINT64_MAX)
      : input_(input), most_bytes_(most_bytes), delimiter_(delimiter) {}

  // Reads the next row that has content; false at the end. Its views last until the next call.
  bool next(Row& row);

  // Whether a separator line has been seen: cells are then padded, as psql and mysql print them,
  // not quoted.
  bool aligned() const { return aligned_; }

 private:
  void move_window();
  bool skip_decoration(Row& row);
  void skip_line_end();
  bool read_quoted(std::string& cell);
  void read_bare(std::string& cell);

  sqltext::Input& input_;
  std::uint64_t most_bytes_;
  bool has_more_ = true;  // the input goes on after `text_`
  std::string_view text_;
  char delimiter_;
  std::size_t at_ = 0;
  int line_ = 1;
  bool aligned_ = false;
};

// "line N of the table list: `problem`".
Error list_error(int line, const std::string& problem, std::string hint);

}  // namespace route_router::inventory
