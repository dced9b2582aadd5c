// The answers to --explain and --who-writes, for each job, as text or as JSON.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/trace.h"
#include "output/formats.h"

namespace route_router::output {

template <typename Row>
struct Answer {
  const audit::Job& job;
  std::vector<Row> rows;
  std::optional<std::string> nearest = {};  // the name that may have been meant, if there is no row
};

void write_trace(std::string_view table_id, std::span<const Answer<audit::TraceRow>> answers,
                 bool as_json, const Write& write);
// The text folds the tables into families; the JSON has each.
void write_writers(std::string_view sink, std::span<const Answer<audit::Writer>> answers,
                   bool as_json, const Write& write);

}  // namespace route_router::output
