// Replays the fuzzers' seeds and the inputs that once made them fail.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "fuzz/targets.h"

TEST(FuzzInputs, RunClean) {
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("test/fuzz/inputs")) {
    if (!entry.is_regular_file()) continue;
    std::ifstream file(entry.path(), std::ios::binary);
    std::string bytes(std::istreambuf_iterator<char>(file), {});
    EXPECT_NO_THROW(route_router::fuzz::run(entry.path().parent_path().filename(), bytes)) << entry;
    ++count;
  }
  EXPECT_GE(count, 9);
}
