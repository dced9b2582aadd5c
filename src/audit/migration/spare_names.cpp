#include "audit/migration/spare_names.h"

#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::migration {
namespace {

constexpr std::string_view kSparePrefix = "route_";
// How much of a table's own name is kept. With the rest, that stays within PostgreSQL's 63 bytes.
constexpr std::size_t kKeptBytes = 28;

std::string_view table_name_in(std::string_view id) { return id.substr(id.rfind('.') + 1); }

std::string beside(std::string_view id, std::string_view name) {
  return std::string(id.substr(0, id.rfind('.') + 1)).append(name);
}

}  // namespace

SpareNames::SpareNames(std::size_t job_number) : prefix_(kSparePrefix) {
  if (job_number > 0) prefix_ += fmt::format("job{}_", job_number);
}

void SpareNames::avoid(std::string_view downstream_key) {
  const std::string_view name = table_name_in(downstream_key);
  if (name.starts_with(kSparePrefix)) taken_.add(name);
}

std::string_view SpareNames::for_cycle(std::string_view id) {
  for (;;) {
    poll_interrupt();
    const std::string name = fmt::format("{}spare_{}", prefix_, ++cycles_);
    if (!taken_.find(name)) return cycle_names_.keep(beside(id, name));
  }
}

std::string SpareNames::for_table(std::string_view id, std::string_view purpose,
                                  std::size_t number) const {
  std::string stem = fmt::format("{}{}_{}_", prefix_, purpose, number);
  for (const char c : table_name_in(id).substr(0, kKeptBytes)) {
    if (is_ascii_alnum(c) || c == '_') stem += ascii_lower(c);
  }
  std::string name = stem;
  for (std::size_t attempt = 2; taken_.find(name); ++attempt) {
    poll_interrupt();
    name = fmt::format("{}_{}", stem, attempt);
  }
  return beside(id, name);
}

}  // namespace route_router::migration
