// The shards that fall between the jobs.
#pragma once

#include "audit/estate/estate.h"

namespace route_router::estate {

// `not_read`, for each table that no job reads though its family is read. It is reported in the job
// that reads a shard beside it. Nothing is said of a server that a refused pipeline may read.
void check_unread(const Estate& estate, const JobReport& report);

}  // namespace route_router::estate
