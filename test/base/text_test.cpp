// Small operations on text.
#include "base/text.h"

#include <gtest/gtest.h>

namespace route_router {
namespace {

TEST(Text, ListsOnlyWholeEntries) {
  for (const char* word : {"day", "d", "days"}) EXPECT_TRUE(is_listed(word, "day d days")) << word;
  for (const char* word : {"", " ", "da", "ays", "day d", "d days"}) {
    EXPECT_FALSE(is_listed(word, "day d days")) << word;
  }
  EXPECT_TRUE(is_listed("long varchar", "long,long varchar", ','));
}

TEST(Text, SplitsAsJava) {
  using Pieces = std::vector<std::string_view>;
  EXPECT_EQ(split_as_java(";a;;b;;", ';'), (Pieces{"", "a", "", "b"}));
  EXPECT_EQ(split_as_java(";;", ';'), Pieces());
  EXPECT_EQ(split_as_java("", ';'), Pieces(1));
}

}  // namespace
}  // namespace route_router
