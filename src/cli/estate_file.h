// The file of --estate: which jobs there are, and where their pipelines and tables are.
#pragma once

#include <string>
#include <vector>

namespace route_router::cli {

// A value of the file. Its text is empty if it was not given.
struct EstateValue {
  std::string text = {};
  int line = 0;
};

struct EstateFile {
  struct Past {
    EstateValue version;
    EstateValue pipeline;
  };
  struct Job {
    EstateValue name;
    EstateValue pipeline;
    EstateValue version;  // its own, or else the file's
    EstateValue tables;
    EstateValue database;
    EstateValue default_database;
    std::vector<Past> history;  // oldest first; each has a version and a pipeline
  };

  EstateValue existing;
  std::vector<Job> jobs;  // one at least, with different names
};

// Paths come back as seen from the working directory, and two that lead to one file come back
// equal. Throws Error, which names the file and the line and never quotes a `database`.
EstateFile read_estate_file(const std::string& path);

}  // namespace route_router::cli
