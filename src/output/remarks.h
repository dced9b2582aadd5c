// Findings as people read them beside the pipeline file: where each is shown, and which are so
// alike that one remark stands for them all.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "audit/findings/written_pipeline.h"
#include "audit/result.h"

namespace route_router::output {

struct Location {
  std::string_view path;
  // Null in a migration file, and if the pipeline did not come as a file's text.
  const WrittenPipeline* file = nullptr;
  const yaml::Node* node = nullptr;  // the value or key at fault
  Position begin = {};
  Position end = {};  // of the character after the last
};

// The migration file of the statement that causes the finding, or else the pipeline's file.
std::string_view file_of(const ListedFinding& finding, const audit::Result& result);

// Reads a job's file again when a finding first needs it.
class Locations {
 public:
  explicit Locations(const audit::Result& result) : result_(result) {}

  Location of(const ListedFinding& finding);

 private:
  const audit::Result& result_;
  std::map<const char*, std::unique_ptr<WrittenPipeline>> files_;  // jobs may share a text
};

// Findings or moves at one place that differ only in numbers.
struct Remark {
  const ListedFinding* first;
  Location location;
  std::string others;  // "And 12 more like it, for the tables shop.t_N.", or empty
};

class Remarks {
 public:
  explicit Remarks(const audit::Result& result);

  // By job and position. A code has at most a hundred of each severity.
  std::vector<Remark> shown;
  // Sentences on the rest, on what was ignored, and on the entries of the baseline that no longer
  // occur.
  std::vector<std::string> notes;

 private:
  Locations locations_;
};

// The message, after the job's name if it has one.
std::string message_with_job(const ListedFinding& finding, const audit::Result& result);
// That as a sentence, and the hint.
std::string message_and_hint(const ListedFinding& finding, const audit::Result& result);

// "pipeline.yaml:4:19".
std::string position_text(const Location& location);

}  // namespace route_router::output
