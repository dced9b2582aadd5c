// The command's arguments.
#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "audit/findings/registry.h"
#include "base/value.h"

namespace route_router::cli {

// The value of --from that starts each job of an estate from the version that the file gives it.
inline constexpr std::string_view kFromEstate = "estate";

// A text is empty if its option was not given.
struct Options {
  bool is_migration() const { return !from.empty() || !old.empty(); }
  bool mends() const { return fix || diff; }
  bool asks_question() const { return !explain.empty() || !who_writes.empty(); }

  std::string pipeline;
  std::string tables;
  std::string default_database;
  std::vector<std::string> changes;
  std::string database;
  std::string version;
  std::string estate;
  std::vector<std::string> history;
  std::string from;
  std::string old;
  std::string existing;
  Value variables = Value::object();
  std::set<Code> ignored;
  Severity fail_on = Severity::kWarning;
  std::string format;  // never empty, once the options are read
  std::string rewrite;
  std::string write_plan;
  bool suggest = false;
  std::string sink_database;
  std::string expect;
  std::string baseline;
  std::string write_baseline;
  bool new_only = false;
  bool fix = false;
  bool unsafe_fixes = false;
  bool diff = false;
  std::string explain;
  std::string who_writes;
  bool check_keys = false;
  std::optional<std::chrono::duration<double>> key_budget;
  bool show_keys = false;
  bool check_server = false;
  // If set, the arguments ask only for this text.
  std::string help;
};

// Throws Error. Any argument may be a misplaced password, so no message repeats one that could be.
Options read_options(int argc, char** argv);

}  // namespace route_router::cli
