// What the author of a table pattern most likely meant, where they wrote it as an ordinary regex.
// entries_of() finds the list entries, dots and commas of the text as typed. It never fails, so it
// also serves for patterns that every version refuses. The mend_ functions respell those.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flink/version.h"

namespace route_router::routing {

// A dot outside classes and quotations, or the class `[.]`.
struct Dot {
  bool is_separator() const { return !escaped && !repeated; }
  bool is_wildcard() const { return escaped && repeated; }

  std::size_t begin;
  std::size_t end;
  bool escaped;
  bool repeated;
  bool in_group;
};

// A comma that does not end an entry.
struct InnerComma {
  std::size_t at;  // of the backslash, if `escaped`
  bool escaped;
  char bracket;  // the innermost one around it, or 0
};

// Offsets are into `text`.
struct Entry {
  std::size_t separators() const;

  std::string_view text;
  char end = '\0';  // the comma or bar after it
  std::vector<Dot> dots = {};
  std::vector<InnerComma> commas = {};
};

// Splits at commas outside brackets, and at bars that stand between whole ids.
std::vector<Entry> entries_of(std::string_view typed, Dialect dialect);

// Each mend_ function gives back the text unchanged if it finds nothing to mend. `parts` is the
// number of parts of the ids that the pattern is for, where that is known.
using PartCount = std::optional<std::size_t>;

// `db.\\.*` to `db.\.*`, and `t_\\d` to `t_\d`.
std::string mend_backslashes(std::string_view typed);

// `db.order.*` to `db.order\.*`, `db.*` to `db.\.*`, and `db\..*` to `db.\.*`.
std::string mend_dots(std::string_view typed, const Version& version, PartCount parts = {});

// `db\.orders` to `db.orders`, and `db\.*` to `db.\.*`.
std::string mend_separators(std::string_view typed, const Version& version, PartCount parts = {});

// `\d{1,2}` to `\d\d?`, `[a,b]` to `[ab]`, and part by part `(a,b)` to `(a|b)`.
std::string mend_commas(std::string_view typed, const Version& version);

// `\.*.\.*` to `\.*.(?:\.*)`, where the version would drop the second part.
std::string mend_equal_parts(std::string_view typed, const Version& version);

struct Respelling {
  std::string pattern;
  std::string cause;  // sentences
};

// All of the above, if they change the pattern and the version accepts the result.
std::optional<Respelling> respell(std::string_view typed, const Version& version,
                                  PartCount parts = {});

// The sentence that tells a reader to type `mended`; of a long list, it shows what changes first.
std::string write_instead(std::string_view typed, std::string_view mended);

}  // namespace route_router::routing
