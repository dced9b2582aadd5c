// Which rule was most likely meant for a table that none matches. The cost of a question barely
// depends on the number of rules.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/checks/pattern_set.h"
#include "flink/pipeline/rule_set.h"

namespace route_router::checks {

// A byte of a plain name, which stands for itself in a pattern.
bool is_name_byte(char c);

// `order_*` to `order_\.*`, and the sentence that explains it.
std::string without_globs(std::string_view typed);
inline constexpr const char* kGlobCause =
    R"("*" repeats the character before it; "\.*" is any text.)";

// The pattern, with letter case ignored on every version.
std::string ignoring_case(std::string_view typed);

class NearRules {
 public:
  explicit NearRules(const pipeline::RuleSet& rules);

  // The rules' patterns that match the id once a common mistake in them is corrected.
  const std::vector<const PatternSet::Member*>& repairs(const routing::TableId& id) {
    return repairs_.match(id).members;
  }
  // A rule whose pattern cannot be read, and that may be meant for the id.
  std::optional<std::size_t> unreadable(std::string_view id) const;
  // The rule whose names are most like the id.
  std::optional<std::size_t> most_alike(std::string_view id);

 private:
  // The names in one entry of a pattern, in lower case: as they are, without digits, and that
  // backwards.
  using Spellings = std::array<std::string, 3>;
  struct Names {
    Spellings spellings;
    std::size_t rule;
  };

  static void spell(std::string_view names, Spellings& spellings);
  void add_repairs(std::size_t rule, const std::string& typed, const pipeline::RuleSet& rules);

  PatternSet repairs_;
  std::map<std::string, std::size_t, std::less<>> unreadable_;  // by the name that they start with
  std::vector<Names> names_;
  std::array<std::vector<const Names*>, 3> sorted_;  // by each spelling
  Spellings asked_;
};

}  // namespace route_router::checks
