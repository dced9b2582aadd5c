// Places in a pipeline, as bytes, lines and columns of the file that the user wrote.
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "audit/findings/written_pipeline.h"
#include "base/text.h"

namespace route_router {
namespace {

constexpr std::string_view kSpannedFile = R"(# 订单
source: {type: mysql, tables: "${DB}.订单_\\d+", port: }
route:
  - source-table: ${DB}.a   # why
    sink-table: !!str 'ods.''a'
    description: |
      two
      lines

  - {source-table: b.b, sink-table: ods.b}
)";

std::string bytes_at(const WrittenPipeline& file, const yaml::Node* node) {
  return std::string(file.text().substr(node->span.begin, node->span.end - node->span.begin));
}

std::string value_at(const WrittenPipeline& file, const Place& place) {
  return bytes_at(file, file.find(place).value);
}

std::string indented(std::string_view text, const std::string& indent) {
  return indent + replace_all(text, "\n", "\n" + indent);
}

TEST(Spans, AreTheFilesOwnBytesHoweverItIsSaved) {
  const std::string map = "kind: ConfigMap\ndata:\n  a: é${X}\n  job.yaml: | # the job\n";
  const struct {
    std::string text;
    int lines_before, indent;
  } forms[] = {
      {std::string(kSpannedFile), 0, 0},
      {"\uFEFF" + replace_all(kSpannedFile, "\n", "\r\n"), 0, 0},
      {replace_all(kSpannedFile, "\n", "\r"), 0, 0},
      {indented("---\n" + std::string(kSpannedFile), "   "), 1, 3},
      {map + indented(kSpannedFile, "    "), 4, 4},
      {replace_all(indented("kind: Secret\n---\n" + map + indented(kSpannedFile, "    "), " "),
                   "\n", "\r\n"),
       6, 5},
  };
  for (const auto& form : forms) {
    SCOPED_TRACE(form.text);
    const WrittenPipeline file(form.text);
    EXPECT_EQ(value_at(file, {"source", {}, "tables"}), R"("${DB}.订单_\\d+")");
    EXPECT_EQ(value_at(file, {"source", {}, "port"}), "");
    EXPECT_EQ(value_at(file, {"route", 0, "source-table"}), "${DB}.a");
    EXPECT_EQ(value_at(file, {"route", 0, "sink-table"}), "!!str 'ods.''a'");
    EXPECT_TRUE(value_at(file, {"route", 0, "description"}).ends_with(" lines"));
    EXPECT_TRUE(value_at(file, {"route", 0}).starts_with("source-table"));
    EXPECT_TRUE(value_at(file, {"route", 0}).ends_with(" lines"));
    EXPECT_EQ(value_at(file, {"route", 1}), "{source-table: b.b, sink-table: ods.b}");
    const Written port = file.find({"source", {}, "port"});
    EXPECT_TRUE(port.key->has_own_span);
    EXPECT_EQ(bytes_at(file, port.key), "port");
    EXPECT_EQ(file.position_of(port.key->span.begin),
              (Position{2 + form.lines_before, 48 + form.indent}));
  }
}

TEST(Spans, FallBackOnTheEntryOfAConfigMapThatIsNotALiteralBlock) {
  const std::string entry = R"("route:\n- {source-table: a.b, sink-table: c.d}\n")";
  const std::string text = "kind: ConfigMap\ndata:\n  job.yaml: " + entry + "\n";
  const WrittenPipeline file(text);
  const Written written = file.find({"route", 0, "sink-table"});
  EXPECT_EQ(written.value->text, "c.d");
  EXPECT_FALSE(written.value->has_own_span);
  EXPECT_EQ(bytes_at(file, written.value), entry);
}

TEST(Spans, APlaceThatIsAbsentGivesTheNearestOneAround) {
  const WrittenPipeline file(kSpannedFile);
  EXPECT_EQ(file.find({"route", 1, "sink-table"}).missing_steps, 0);
  EXPECT_EQ(file.find({"source", {}, "tables.exclude"}).missing_steps, 1);
  EXPECT_EQ(file.find({"source", {}, "tables.exclude"}).key->text, "source");
  EXPECT_EQ(file.find({"route", 2, "sink-table"}).missing_steps, 2);
  EXPECT_EQ(file.find({"sink", {}, "type"}).value, &file.root());
}

TEST(Spans, AFileOfRulesAloneIsItsRouteBlock) {
  for (const char* text : {"- {source-table: a.b, sink-table: c.d}", "sink-table: c.d"}) {
    EXPECT_EQ(value_at(WrittenPipeline(text), {"route", 0, "sink-table"}), "c.d");
  }
}

TEST(Spans, FindTheLastOfARepeatedKeyAndAKeyThatWasCutShort) {
  const WrittenPipeline file("source:\n  tables: a\n  tables: b\n  port 1: c\n");
  EXPECT_EQ(value_at(file, {"source", {}, "tables"}), "b");
  EXPECT_EQ(value_at(file, {"source", {}, "port..."}), "c");
}

}  // namespace
}  // namespace route_router
