#include "tables/inventory/file_errors.h"

#include "base/sqltext/tokenizer.h"
#include "base/text.h"

namespace route_router::inventory {

Error not_utf8(int line) {
  return {ErrorKind::kInvalidValue, fmt::format("line {} is not UTF-8 text", line),
          "Save the file as UTF-8; in a spreadsheet, as \"CSV UTF-8\"."};
}

void refuse_utf16(std::string_view head) {
  if (!head.starts_with("\xFF\xFE") && !head.starts_with("\xFE\xFF")) return;
  throw Error(ErrorKind::kInvalidValue, "line 1 is not UTF-8 text: the file is UTF-16",
              "Save it as UTF-8, or convert it with iconv -f UTF-16 -t UTF-8. Windows PowerShell "
              "writes UTF-16 with >, so let a dump program write the file itself.");
}

void check_utf8(std::string_view text, int line) {
  const std::size_t valid = valid_utf8_prefix(text);
  if (valid == text.size()) return;
  sqltext::Input input(text);
  input.skip(valid);
  throw not_utf8(line + (input.line() - 1));
}

Error cut_short(int line, const std::string& problem) {
  return {ErrorKind::kInvalidValue,
          fmt::format("line {}: {}, so the file is cut short or damaged", line, problem),
          "Export it again, and check that the export succeeds."};
}

Error entry_too_large(std::string_view entry, int line) {
  return {ErrorKind::kLimit,
          fmt::format("the {} on line {} is larger than {} MB", entry, line, kMaxEntryBytes >> 20)};
}

}  // namespace route_router::inventory
