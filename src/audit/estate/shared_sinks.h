// The tables downstream that more than one job writes.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "audit/estate/estate.h"
#include "tables/live/key_check.h"

namespace route_router::estate {

using live::JobDelivery;

struct SharedSink {
  // A table that an earlier job delivers here too.
  struct Repeat {
    JobDelivery again;
    std::uint32_t first_job;
  };

  std::string_view sink_table;      // as the first job spells it
  std::vector<std::uint32_t> jobs;  // two at least, in order
  JobDelivery second;               // the second job's first table
  std::vector<JobDelivery> tables;  // job by job, each source table once
  std::vector<Repeat> repeats;
};

// Among the audited routings, in the order of the sinks' bytes.
std::vector<SharedSink> find_shared_sinks(const Estate& estate);

// `shared_across_jobs`, and `read_twice` for each repeat.
void check_sharing(const Estate& estate, const SharedSink& sink, const JobReport& report);

// For each job, those of its sink ids that another job may write too, today or after a migration.
std::vector<std::vector<std::string_view>> sinks_of_others(const Estate& estate);

}  // namespace route_router::estate
