// The findings and moves of a result as people read them beside the file: those that differ only in
// numbers are one remark.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "audit/result.h"
#include "output/locations.h"

namespace route_router::output {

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
  FindingList moves_;
  Locations locations_;
};

// The message, after the job's name if it has one.
std::string message_with_job(const ListedFinding& finding, const audit::Result& result);
// That as a sentence, and the hint.
std::string message_and_hint(const ListedFinding& finding, const audit::Result& result);

// "pipeline.yaml:4:19".
std::string position_text(const Location& location);
// The verdict as one line.
std::string verdict_line(const audit::Result& result);

}  // namespace route_router::output
