// What the checks share: their names for things, questions about a pipeline, and ways to word a
// finding. Each file of checks includes this.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "audit/algorithms.h"
#include "audit/checks/all.h"
#include "audit/checks/places.h"
#include "base/keys.h"
#include "base/text.h"

namespace route_router::checks {

using connectors::Connector;
using connectors::kExcludeKey;
using connectors::kTablesKey;
using inventory::Delivery;
using inventory::RoutedTables;
using merge::TransformedTables;
using pipeline::Document;
using pipeline::RuleSet;
using pipeline::Status;
using routing::TableId;
using TableNumbers = std::span<const std::uint32_t>;

// Whether the file claims to be a whole job, so that what it lacks is a fault: its source has a
// `hostname`, and its sink an option besides `type` and `name`. The `values` sink needs none.
bool is_whole_file(const Document& document);

// Whether every part of the pipeline that routes was read. Else a table that seems unrouted may not
// be, and some sink ids are unknown.
inline bool are_routes_known(const RuleSet& rules) {
  return rules.is_readable() && rules.router().faults().empty();
}

inline constexpr char kRuntimeModeKey[] = "execution.runtime-mode";
bool runs_in_batch_mode(const Document& document);
// Whether the job has a source, and ends after its snapshot.
bool reads_only_snapshot(const Document& document);

// Whether that list of the source matches the table. Nothing where the source never looks, or the
// pattern cannot tell.
std::optional<bool> lists(const connectors::Selection& selection, std::string_view key,
                          std::string_view id);

// The line of a key, or else that of its block.
std::optional<int> line_of_key(const connectors::GivenKeys& keys, std::string_view key,
                               std::optional<int> block_line);

// An error of that code if the version refuses the thing, else a warning that it is ignored.
Finding refused_or_ignored(bool is_refused, Code code, Place place, std::optional<int> line,
                           std::string message, std::string hint);
Finding refused(Code code, Place place, std::optional<int> line, std::string message,
                std::string hint);
Finding ignored(Place place, std::optional<int> line, std::string message, std::string hint);

// Reports the finding for each of the tables, with `opening` and the table before its message.
void report_each(const RoutedTables& routed, TableNumbers tables, std::string_view opening,
                 Finding finding, const Report& report);

// "transform 2"
inline std::string transform_name(std::uint32_t rule) {
  return fmt::format("transform {}", rule + 1);
}

// Gives the finding the transform's line and place, and `transform_no` and `key` as details.
Finding about_transform(Finding finding, const pipeline::Transforms& transforms, std::uint32_t rule,
                        std::string_view key);

// Make the finding suggest a new name for the key at its place, or a new value for it.
void suggest_name(Finding& finding, std::string_view name);
void suggest_text(Finding& finding, std::string_view value);

// A sentence that says where a key belongs, if that is not `block`; else empty. `block` is empty
// for the top level.
std::string where_it_belongs(std::string_view key, std::string_view block);

// "Remove it, or run 3.3 or later."
std::string needs_release(Release release);

}  // namespace route_router::checks
