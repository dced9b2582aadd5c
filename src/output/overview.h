// The top of a report: what is at stake, what a reader must decide about a migration, and a
// picture.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "audit/result.h"
#include "audit/stakes.h"
#include "output/wording.h"

namespace route_router::output {

// These give items of a Markdown list.

// A line each for the errors, the warnings and what was ignored, with their counts by code.
Pieces findings_summary(const audit::Result& result);
// Empty without errors and warnings.
std::string stakes_item(const audit::JobResult& job, const audit::Stakes& stakes);
// The cheapest safe way, what moves, how much data, and what becomes of the job.
Pieces decision_items(const audit::Result& result, const audit::JobResult& job,
                      const audit::Migration& migration);

// How to upgrade with fewer moves, as Markdown that also reads as plain text. Empty unless the new
// version is to blame for some, or another version moves nothing.
std::string better_way(const audit::Job& job, const audit::Migration& migration);

// A Mermaid diagram of the gravest and largest destinations: tables on the left, their sinks on the
// right in the colour of their worst finding, and in a migration today's sinks between them.
std::string diagram(const audit::JobResult& job, const audit::Stakes& stakes);

// "about 1,200 rows, 96 kB".
std::string size_in_words(const live::Size& size);

}  // namespace route_router::output
