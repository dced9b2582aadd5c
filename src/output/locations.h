// Where in its pipeline file each finding is shown.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "audit/findings/written_pipeline.h"
#include "audit/result.h"

namespace route_router::output {

struct Location {
  std::string_view path;
  const WrittenPipeline* file = nullptr;  // null if the pipeline did not come as a file's text
  const yaml::Node* node = nullptr;       // the value or key at fault
  Position begin = {};
  Position end = {};  // of the character after the last
};

// Reads a job's file again when a finding first needs it.
class Locations {
 public:
  explicit Locations(const audit::Result& result) : result_(result) {}

  Location of(const ListedFinding& finding);

 private:
  const audit::Result& result_;
  std::map<const char*, std::unique_ptr<WrittenPipeline>> files_;  // jobs may share a text
};

}  // namespace route_router::output
