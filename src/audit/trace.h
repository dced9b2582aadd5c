// Short answers about one table or one sink, for when a whole report is too much.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/job.h"

namespace route_router::audit {

// What one stage of a pipeline does with a table. A stage has several rows if several rules apply.
struct TraceRow {
  std::string_view stage;  // "selection", "transform", "route" or "downstream"
  std::string_view outcome;
  std::optional<std::string> option = {};   // the source's or the sink's that decides
  std::optional<std::size_t> rule_no = {};  // of a transform or a route rule, from 1
  std::optional<int> line = {};
  std::optional<std::string> result = {};  // the id or name after this stage
  std::optional<std::string> reason = {};
};

// Ends with the stage that the table does not pass. The job's tables, if any, tell its kind.
std::vector<TraceRow> trace(const Job& job, std::string_view table_id);

struct Writer {
  std::string_view source_table;
  std::optional<std::size_t> rule_no;  // none for an unrouted table
  std::optional<int> line;
  std::string sink_table;
};

// The job's tables that reach this sink id, or the table or topic of that name downstream. Throws
// Error if the pipeline is refused.
std::vector<Writer> who_writes(const Job& job, std::string_view sink);

// For a sink that who_writes() finds no table for: the job's sink that may have been meant.
std::optional<std::string> nearest_sink(const Job& job, std::string_view sink);

}  // namespace route_router::audit
