// The version that a pipeline states: `# flink-cdc: 3.5` in a file, and a member in `rules`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"
#include "base/yaml/tree.h"
#include "flink/pipeline/blocks.h"

namespace route_router::pipeline {

// The same rules on that version. A list or a single rule becomes a pipeline. Throws Error for an
// unknown version.
Value with_version(Value rules, std::string_view version);

// The file with that version in its comment, or as it is if it states none. Throws Error.
std::string restate_version(std::string_view file_text, std::string_view version);

// Gives `pipeline` the version that the comments state. Without one, notes a comment that looks
// meant to. Throws Error for an unknown version, and for two that differ.
void read_version_comments(const std::vector<yaml::Comment>& comments, Value& pipeline,
                           std::vector<FileNote>& notes);

bool is_known_version(std::string_view name);

// "# flink-cdc: 3.5".
std::string version_comment(std::string_view version);

}  // namespace route_router::pipeline
