// Every code that a finding can have. A Code can only be made from a name in this table, so a check
// that emits any other does not compile. explanation.h has the words that go with each.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace route_router {

enum class Severity : std::uint8_t { kError, kWarning, kInfo };

constexpr std::string_view name_of(Severity severity) {
  constexpr std::string_view kNames[] = {"error", "warning", "info"};
  return kNames[static_cast<int>(severity)];
}

struct RegisteredCode {
  std::string_view name;
  // The usual one first; the others depend on the case.
  std::array<std::optional<Severity>, 3> severities;
};

inline constexpr RegisteredCode kRegistry[] = {
    {"invalid_rule", {Severity::kError}},
    {"pipeline_structure", {Severity::kError}},
    {"comma_in_pattern", {Severity::kError}},
    {"reversed_dot", {Severity::kWarning, Severity::kError}},
    {"loose_separator", {Severity::kWarning}},
    {"doubled_backslash", {Severity::kWarning}},
    {"placeholder", {Severity::kWarning}},
    {"capture_with_symbol", {Severity::kWarning}},
    {"invalid_sink", {Severity::kError}},
    {"ignored_setting", {Severity::kWarning}},
    {"unknown_connector", {Severity::kError, Severity::kInfo}},
    {"invalid_option", {Severity::kError}},
    {"incomplete_pipeline", {Severity::kInfo}},
    {"not_checked", {Severity::kInfo, Severity::kWarning, Severity::kError}},
    {"version_unstated", {Severity::kWarning}},
    {"duplicate_key", {Severity::kWarning}},
    {"suffix_leak", {Severity::kWarning, Severity::kInfo}},
    {"overlap", {Severity::kInfo}},
    {"shadowed", {Severity::kWarning}},
    {"unproven", {Severity::kInfo}},
    {"nothing_selected", {Severity::kError, Severity::kWarning}},
    {"nothing_routed", {Severity::kError}},
    {"unused_selector", {Severity::kWarning}},
    {"later_tables", {Severity::kInfo}},
    {"altered_id", {Severity::kWarning}},
    {"route_error", {Severity::kError}},
    {"unrouted", {Severity::kWarning, Severity::kInfo}},
    {"case_mismatch", {Severity::kWarning}},
    {"unused_rule", {Severity::kWarning}},
    {"duplicate_delivery", {Severity::kWarning}},
    {"fan_out", {Severity::kInfo}},
    {"mixed_merge", {Severity::kWarning}},
    {"sink_collision", {Severity::kWarning}},
    {"sink_name", {Severity::kError, Severity::kWarning}},
    {"unread_statement", {Severity::kWarning}},
    {"invalid_transform", {Severity::kError}},
    {"unused_transform", {Severity::kWarning}},
    {"shadowed_transform", {Severity::kWarning}},
    {"transform_gap", {Severity::kWarning}},
    {"missing_column", {Severity::kError}},
    {"filter_type", {Severity::kWarning}},
    {"no_primary_key", {Severity::kError}},
    {"merge_columns", {Severity::kWarning, Severity::kError}},
    {"merge_key", {Severity::kWarning, Severity::kError}},
    {"key_collision", {Severity::kWarning, Severity::kError, Severity::kInfo}},
    {"source_not_ready", {Severity::kError}},
    {"table_moves", {Severity::kWarning}},
    {"transform_changes", {Severity::kWarning}},
    {"sink_changes", {Severity::kWarning}},
    {"shared_across_jobs", {Severity::kWarning}},
    {"read_twice", {Severity::kWarning}},
    {"not_read", {Severity::kWarning}},
    {"stale_sink", {Severity::kWarning}},
    {"unexpected_sink", {Severity::kError}},
};

class Code {
 public:
  // An unknown name runs off the table, which is an error at compile time.
  consteval Code(const char* name) {
    while (kRegistry[index_].name != name) ++index_;
  }

  // Letter case and spaces around the name do not count.
  static std::optional<Code> find(std::string_view name);
  // In the registry's order.
  static std::vector<Code> all();

  constexpr std::string_view name() const { return kRegistry[index_].name; }
  constexpr const RegisteredCode& registered() const { return kRegistry[index_]; }
  constexpr bool allows(Severity severity) const {
    return std::ranges::count(registered().severities, severity) > 0;
  }

  constexpr auto operator<=>(const Code&) const = default;

 private:
  constexpr Code() = default;

  std::uint8_t index_ = 0;
};

}  // namespace route_router
