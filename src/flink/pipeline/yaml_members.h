// The members of a YAML mapping as Jackson has them: in order, with the last value of a repeated
// key.
#pragma once

#include <string>
#include <vector>

#include "base/yaml/tree.h"
#include "flink/pipeline/file_notes.h"

namespace route_router::pipeline {

inline constexpr const char* kDashHint =
    R"(Start each rule with "- source-table:", and line up its other keys under "source-table".)";

struct Member {
  std::string name;  // cut with "..." where a value may have run into it
  int line;
  const yaml::Node* value;
};

// Adds a note for each repeated key. `path` is where the mapping stands. Throws only past a limit.
std::vector<Member> members_of(const yaml::Node& mapping, const Place& path,
                               std::vector<FileNote>& notes);

// The same for a mapping that routing needs. Throws Error for a key that Flink CDC would not read
// as its author meant it.
std::vector<Member> checked_members(const yaml::Node& mapping, const Place& path,
                                    std::vector<FileNote>& notes);

}  // namespace route_router::pipeline
