// Where in the pipeline a check points, and how it offers another value for that place.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "audit/findings/finding.h"

namespace route_router::checks {

inline Place rule_place(std::size_t rule, std::string_view key) {
  return {"route", rule, std::string(key)};
}
inline Place pattern_place(std::size_t rule) { return rule_place(rule, "source-table"); }
inline Place sink_table_place(std::size_t rule) { return rule_place(rule, "sink-table"); }
inline Place source_place(std::string_view key) { return {"source", {}, std::string(key)}; }
inline Place sink_place(std::string_view key) { return {"sink", {}, std::string(key)}; }

// Puts the value in the finding's details, under the place's key, and among its edits.
inline void suggest_value(Finding& finding, const Place& place, const std::string& value) {
  finding.with(place.key, value);
  finding.fix.push_back({place, Edit::Kind::kSet, value});
}

}  // namespace route_router::checks
