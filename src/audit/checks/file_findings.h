// What several checks ask of a pipeline file, and say about its structure and options.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "audit/findings/finding.h"
#include "flink/pipeline/rule_set.h"
#include "flink/version.h"

namespace route_router::checks {

// Whether the file claims to be a whole job, so that what it lacks is a fault: its source has a
// `hostname`, and its sink an option besides `type` and `name`. The `values` sink needs none.
bool is_whole_file(const pipeline::Document& document);

// Whether every part of the pipeline that routes was read. Else a table that seems unrouted may not
// be, and some sink ids are unknown.
inline bool are_routes_known(const pipeline::RuleSet& rules) {
  return rules.is_readable() && rules.router().faults().empty();
}

inline constexpr char kRuntimeModeKey[] = "execution.runtime-mode";
bool runs_in_batch_mode(const pipeline::Document& document);

// The line of a key, or else that of its block.
std::optional<int> line_of_key(const connectors::GivenKeys& keys, std::string_view key,
                               std::optional<int> block_line);

// An error of that code if the version refuses the thing, else a warning that it is ignored.
Finding refused_or_ignored(bool is_refused, Code code, Place place, std::optional<int> line,
                           std::string message, std::string hint);
inline Finding refused(Code code, Place place, std::optional<int> line, std::string message,
                       std::string hint) {
  return refused_or_ignored(true, code, std::move(place), line, std::move(message),
                            std::move(hint));
}
inline Finding ignored(Place place, std::optional<int> line, std::string message,
                       std::string hint) {
  return refused_or_ignored(false, "ignored_setting", std::move(place), line, std::move(message),
                            std::move(hint));
}

// Make the finding suggest a new name for the key at its place, or a new value for it.
void suggest_name(Finding& finding, std::string_view name);
void suggest_text(Finding& finding, std::string_view value);

// A sentence that says where a key belongs, if that is not `block`; else empty. `block` is empty
// for the top level.
std::string where_it_belongs(std::string_view key, std::string_view block);

// "Remove it, or run 3.3 or later."
std::string needs_release(Release release);

}  // namespace route_router::checks
