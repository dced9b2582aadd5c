// Whatever is done to a pipeline file, its spans lie inside it, and no quoted line has a password.
#include "output/excerpt.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <random>
#include <string>
#include <string_view>

#include "base/text.h"

namespace route_router::output {
namespace {

constexpr std::string_view kFileWithSecrets =
    R"(source: {type: mysql, pasword: QQQ, tables: a.b} # QQQ
sink:
  jdbc-url: jdbc:mysql://u:QQQ@h/db?x=QQQ
  token: &QQQ [QQQ, {type: QQQ}]
  key: |
    see {type: QQQ}
route:
  - source-table: é.${T} # QQQ
    description: "QQQ,
      sink-table: QQQ"
)";

// Changes of layout, which leave each password under its own key if the file is still YAML.
std::string laid_out_otherwise(std::mt19937& random) {
  constexpr std::string_view kInserts[] = {"\n", "  ", " # QQQ\n", "\n\n", "!!str ", "\r\n"};
  std::string text(kFileWithSecrets);
  for (int edits = 0; edits < 2; ++edits) {
    const std::size_t at = text.find_first_of(" \n", random() % text.size());
    text.insert(at + 1, kInserts[random() % std::size(kInserts)]);
  }
  if (random() % 3 == 0) {
    text = "kind: ConfigMap # QQQ\ndata:\n  QQQ: QQQ\n  job: |\n    " +
           replace_all(text, "\n", "\n    ");
  }
  return text;
}

void expect_harmless(const WrittenPipeline& file, const yaml::Node& node) {
  ASSERT_LE(node.span.begin, node.span.end);
  ASSERT_LE(node.span.end, file.text().size());
  for (const yaml::Node& item : node.items) expect_harmless(file, item);
  const Location location = {"", &file, &node, file.position_of(node.span.begin)};
  const Excerpt excerpt = excerpt_at(location, {}).value_or(Excerpt());
  EXPECT_FALSE(contains(excerpt.before + excerpt.marked + excerpt.after, "Q"));
}

TEST(Excerpt, NeverShowsAPassword) {
  std::mt19937 random(15);
  int parsed = 0;
  for (int round = 0; round < 1000 && !HasFailure(); ++round) {
    const std::string text = laid_out_otherwise(random);
    SCOPED_TRACE(text);
    std::optional<WrittenPipeline> file;
    try {
      file.emplace(text);
    } catch (const Error&) {
      continue;
    }
    ++parsed;
    expect_harmless(*file, file->root());
    // A diff needs the comment of a changed line, and hides it only if it reads like a login.
    const std::string before = replace_all(text, "#", "# password");
    const std::string diff = unified_diff("p.yaml", before, replace_all(before, "a.b", "a.c")).text;
    EXPECT_TRUE(contains(diff, "@@") && !contains(diff, "Q")) << diff;
  }
  EXPECT_GT(parsed, 200);
}

TEST(Excerpt, KeepsWhatIsHarmless) {
  const WrittenPipeline file(kFileWithSecrets);
  const auto line_at = [&](const Place& place) {
    const yaml::Node* node = file.find(place).value;
    const Excerpt excerpt = excerpt_at({"", &file, node, file.position_of(node->span.begin)}, place)
                                .value_or(Excerpt());
    return excerpt.before + excerpt.marked + excerpt.after;
  };
  EXPECT_EQ(line_at({"source", {}, "tables"}), "source: {type: mysql, ***: ***, tables: a.b}");
  EXPECT_EQ(line_at({"sink", {}, "jdbc-url"}), "  jdbc-url: ***");
  EXPECT_EQ(line_at({"route", 0, "source-table"}), "  - source-table: é.${T}");
}

}  // namespace
}  // namespace route_router::output
