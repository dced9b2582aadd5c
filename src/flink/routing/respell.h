// What the author of a table pattern most likely meant, where they wrote it as an ordinary regex.
// Each mend_ function gives back the text unchanged if it finds nothing to mend. `parts` is the
// number of parts of the ids that the pattern is for, where that is known.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "flink/version.h"

namespace route_router::routing {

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
