// --fix: which fixes are safe, and that an edit changes its value and no other byte.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "audit/fix/file_edits.h"
#include "audit/fix/mend.h"
#include "audit/rewrite/rewrite.h"
#include "base/text.h"
#include "flink/pipeline/yaml.h"
#include "output/excerpt.h"

namespace route_router::fix {
namespace {

using enum Edit::Kind;

// The text after the edit, or "refused".
std::string edited(std::string_view text, const Edit& edit, const Value& variables = {}) {
  const std::optional<Splices> splices = FileEdits(text, variables).splices_for({&edit, 1});
  return splices ? yaml::apply(text, *splices).value_or("overlap") : "refused";
}

std::string with_pattern(std::string_view typed, const char* pattern, const Value& variables = {}) {
  const std::string start = "- source-table: ";
  const std::string end = "\n  sink-table: o.t\n";
  const std::string text = edited(start + std::string(typed) + end,
                                  {{"route", 0, "source-table"}, kSet, pattern}, variables);
  return text.starts_with(start) && text.ends_with(end)
             ? text.substr(start.size(), text.size() - start.size() - end.size())
             : text;
}

Mended mended(std::string_view text, const char* version, const std::vector<std::string_view>& ids,
              bool unsafe = false) {
  const inventory::Inventory tables(ids);
  return mend(std::string(text),
              {.uses = {{&find_version(version), ids.empty() ? nullptr : &tables}},
               .allows_unsafe = unsafe});
}

std::string rewritten(std::string_view text, const char* like, const char* run,
                      const std::vector<std::string_view>& ids) {
  const inventory::Inventory tables(ids);
  const pipeline::RuleSet rules(pipeline::read_yaml(text, {}), find_version(like));
  return with_rewritten_rules(text, {}, [&](const Value& document) {
    return rewrite::for_version(document, {tables, rules, routing::Mode::kAllMatch},
                                find_version(run), {});
  });
}

TEST(Fixes, CorrectsAMisspeltRouteMode) {
  const std::string start = "route:\n  - {source-table: a.b, sink-table: o.t}\npipeline:\n";
  EXPECT_EQ(mended(start + "  route-mode: FIRST-MATCH\n", "3.7", {"a.b"}, true).text,
            start + "  route-mode: FIRST_MATCH\n");
}

TEST(Edits, KeepAValuesQuotes) {
  EXPECT_EQ(with_pattern("a.b  # why", R"(a.\.*)"), R"(a.\.*  # why)");
  EXPECT_EQ(with_pattern("'a.b'", "a.it's"), "'a.it''s'");
  EXPECT_EQ(with_pattern(R"("a.b")", R"(a.\d)"), R"("a.\\d")");
  EXPECT_EQ(with_pattern("a.b", "[ab].c"), "'[ab].c'");
  EXPECT_EQ(with_pattern("&first !!str a.b", "a.c"), "&first !!str a.c");
  EXPECT_EQ(with_pattern(">- # why\n    a.b,\n    a.c", "a.b, a.d"), ">- # why\n    a.b, a.d");
  EXPECT_EQ(with_pattern("|\n    a.b,\n    a.c\n", "a.b,\na.d\n"), "|\n    a.b,\n    a.d\n");
  EXPECT_EQ(edited("[{source-table: a.b, sink-table: o.t}]",
                   {{"route", 0, "source-table"}, kSet, "a.b,a.c"}),
            "[{source-table: 'a.b,a.c', sink-table: o.t}]");
}

TEST(Edits, KeepVariables) {
  const Value variables =
      Value::object().add("DB", Value::string("s")).add("ALL", Value::string("a.*"));
  EXPECT_EQ(with_pattern("ss_${DB}.t.*", R"(^ss_s.t\.*)", variables), R"(^ss_${DB}.t\.*)");
  EXPECT_EQ(with_pattern("${OTHER}.t.*", R"(${OTHER}.t\.*)", variables), R"(${OTHER}.t\.*)");
  EXPECT_EQ(with_pattern("${ALL}", R"(a.\.*)", variables), "refused");
}

TEST(Edits, AddRenameAndRemoveKeys) {
  const std::string block =
      "route:\r\n  - replace-symbol: <>\r\n    source-table: a.b # why\r\n    sink-table: o.t";
  const auto key = [](const char* name) { return Place{"route", 0, name}; };
  EXPECT_EQ(edited(block, {key("description"), kSet, "x: y"}),
            block + "\r\n    description: 'x: y'");
  EXPECT_EQ(edited(block, {key("replace-symbol"), kRemove}),
            "route:\r\n  - source-table: a.b # why\r\n    sink-table: o.t");
  EXPECT_EQ(edited(block, {key("source-table"), kRemove}),
            replace_all(block, "source-table: a.b ", ""));
  EXPECT_EQ(edited(block, {key("sink-table"), kRemove}),
            replace_all(block, "    sink-table: o.t", ""));
  EXPECT_EQ(edited(block, {key("sink-table"), kRename, "source-table"}), "refused");
  const std::string flow = "[{source-table: a.b, 'sink': o.t }]";
  EXPECT_EQ(edited(flow, {key("sink"), kRename, "sink-table"}),
            "[{source-table: a.b, 'sink-table': o.t }]");
  EXPECT_EQ(edited(flow, {key("sink"), kRemove}), "[{source-table: a.b }]");
  EXPECT_EQ(edited(flow, {key("source-table"), kRemove}), "[{'sink': o.t }]");
  EXPECT_EQ(edited(flow, {key("replace-symbol"), kSet, "<>"}),
            "[{source-table: a.b, 'sink': o.t, replace-symbol: <> }]");
}

TEST(Edits, DoNotTakeACommentForSyntax) {
  const Edit removal = {{"route", 0, "replace-symbol"}, kRemove};
  EXPECT_EQ(edited("[{sink-table: o.t # a, b\n , replace-symbol: x}]", removal),
            "[{sink-table: o.t # a, b\n }]");
  EXPECT_EQ(edited("[{sink-table: o.t, # a, b\n replace-symbol: x}]", removal),
            "[{sink-table: o.t # a, b\n }]");
  EXPECT_EQ(edited("[{replace-symbol: x # a, b\n , sink-table: o.t}]", removal),
            "[{ # a, b\n sink-table: o.t}]");
  EXPECT_EQ(with_pattern("&first # why\n    a.b", "a.c"), "&first # why\n    a.c");
  EXPECT_EQ(rewritten("- # a-b\n  source-table: d.t_(1|10)\n  sink-table: o.t$1\n", "3.7", "3.5",
                      {"d.t_1", "d.t_10"}),
            "- # a-b\n  source-table: d.t_1\n  sink-table: o.t1\n"
            "- source-table: d.t_10\n  sink-table: o.t10\n");
}

constexpr const char* kLeaking = "- source-table: d.t_(1|10)\n  sink-table: o.t\n";

TEST(Fixes, AreSafeOnlyIfNoTableOfTheInventoryMoves) {
  EXPECT_EQ(mended(kLeaking, "3.6", {"d.t_1"}).fixes, 1U);
  const Mended left = mended(kLeaking, "3.6", {"d.t_1", "d.t_10"});
  EXPECT_EQ(left.text, kLeaking);
  EXPECT_EQ(left.unsafe_left, 1U);
  EXPECT_EQ(mended(kLeaking, "3.6", {"d.t_1", "d.t_10"}, true).text,
            mended(kLeaking, "3.6", {"d.t_1"}).text);
}

TEST(Fixes, AreNotSafeJustBecauseAnotherRuleFails) {
  const std::string text =
      std::string("- source-table: d.\\.*\n  sink-table: ${ODS}.all\n") + kLeaking;
  const Mended result = mended(text, "3.6", {"d.t_1", "d.t_10"});
  EXPECT_EQ(result.text, text);
  EXPECT_EQ(result.unsafe_left, 1U);
}

TEST(Fixes, AreSafeWithoutTablesOnlyIfProved) {
  EXPECT_EQ(mended(kLeaking, "3.7", {}).fixes, 1U);
  EXPECT_EQ(mended(kLeaking, "3.5", {}).text == kLeaking, false);
  EXPECT_EQ(mended(kLeaking, "3.6", {}).text, kLeaking);
  const std::string reversed = "- source-table: d.t.*\n  sink-table: o.t\n";
  EXPECT_EQ(mended(reversed, "3.7", {}).text, reversed);
  EXPECT_TRUE(contains(mended(reversed, "3.7", {}, true).text, R"(d.t\.*)"));
}

TEST(Fixes, ThatChangeSelectionRowsOrTopicsAreUnsafe) {
  for (const char* text : {"source: {type: mysql, tables: 'd.t_1,d.u.*'}\n",
                           "source: {type: mysql, tables: 'd.\\.*', tables.exclude: u_1}\n",
                           "transform: [{source-table: 'd\\.t_\\d', filter: id > 1}]\n",
                           "sink: {type: kafka, sink.tableId-to-topic.mapping: 'd.t.*:all'}\n"}) {
    const Mended result = mended(text, "3.7", {"d.t_1", "d.u_1"});
    EXPECT_EQ(result.text, text);
    EXPECT_EQ(result.unsafe_left > 0, mended(text, "3.7", {"d.t_1", "d.u_1"}, true).text != text)
        << text;
  }
}

TEST(Fixes, FindTheSafeAmongTheUnsafe) {
  std::string text;
  std::vector<std::string> ids;
  for (int rule = 0; rule < 9; ++rule) {
    text += "- source-table: d" + std::to_string(rule) + ".t_(1|10)\n  sink-table: o.t" +
            std::to_string(rule) + "\n";
    ids.push_back("d" + std::to_string(rule) + (rule % 3 == 0 ? ".t_10" : ".t_1"));
  }
  const Mended result = mended(text, "3.6", {ids.begin(), ids.end()});
  EXPECT_EQ(result.fixes, 6U);
  EXPECT_EQ(result.unsafe_left, 3U);
}

// Each rule's fix ends a leak, and so moves the table t_10 of its database if there is one.
TEST(Fixes, AmongManyAreThoseThatAreSafeAlone) {
  for (const char* last : {"", "- {source-table: 'd\\d+.t_(1|10)', sink-table: all.t}\n"}) {
    std::string text;
    std::string safe_text;
    std::vector<std::string> ids;
    for (int rule = 0; rule < 60; ++rule) {
      const std::string own =
          fmt::format("- source-table: d{0}.t_(1|10)\n  sink-table: o.t{0}\n", rule);
      ids.push_back(fmt::format("d{}.t_{}", rule, rule % 3 == 0 ? 10 : 1));
      text += own;
      safe_text += mended(own, "3.6", {ids.back()}).text;
    }
    const Mended result = mended(text + last, "3.6", {ids.begin(), ids.end()});
    EXPECT_EQ(result.text, safe_text + last);
    EXPECT_EQ(result.fixes, 40U);
    EXPECT_EQ(result.unsafe_left, *last == '\0' ? 20U : 21U);
  }
}

TEST(RewrittenRules, StandWhereTheirRuleDid) {
  const std::string start = "route:\r\n  # orders\r\n  - source-table: ";
  const std::string end =
      "  - {source-table: d.u, sink-table: o.u} # stays\r\npipeline: {name: x}\r\n";
  const std::string text =
      rewritten(start + "'d.t_(1|10)' # why\r\n    sink-table: o.t$1\r\n" + end, "3.7", "3.5",
                {"d.t_1", "d.t_10", "d.u"});
  EXPECT_TRUE(text.starts_with(start) && text.ends_with(end) && contains(text, "' # why\r\n"))
      << text;
  EXPECT_TRUE(contains(text, "\r\n  - source-table: d.t_10\r\n    sink-table: o.t10\r\n")) << text;
  EXPECT_EQ(rewritten("[{source-table: d.t_(1|10), sink-table: o.t$1}]", "3.7", "3.5",
                      {"d.t_1", "d.t_10"}),
            "[{source-table: d.t_1, sink-table: o.t1}, {source-table: d.t_10, sink-table: o.t10}]");
}

TEST(UnifiedDiff, ShowsNoCredentialInAComment) {
  for (const std::string line : {"pasword: #hunter2", "pasword: a #hunter2", "pasword: 'a'#hunter2",
                                 "pasword: [] # hunter2"}) {
    const std::string text = "source:\n  " + line + "\n";
    const std::string diff =
        output::unified_diff("p.yaml", text, replace_all(text, "pasword", "password")).text;
    EXPECT_TRUE(contains(diff, "+  password:") && !contains(diff, "hunter2")) << diff;
  }
}

TEST(UnifiedDiff, ShowsNoCredential) {
  const std::string block =
      "source:\n  type: mysql\n  passwrd: hunter2\n  tables: a.b\n  port: 1\n  # was hunter2\n";
  const output::UnifiedDiff diff =
      output::unified_diff("p.yaml", block, replace_all(block, "a.b", "a.c"));
  EXPECT_EQ(
      diff.text,
      "--- a/p.yaml\n+++ b/p.yaml\n@@ -4,2 +4,2 @@\n-  tables: a.b\n+  tables: a.c\n   port: 1\n");
  EXPECT_FALSE(diff.is_masked);
  const std::string flow = "source: {pwd: hunter2, tables: a.b} # password hunter2";
  const output::UnifiedDiff masked =
      output::unified_diff("p.yaml", flow, replace_all(flow, "a.b", "a.c"));
  EXPECT_TRUE(contains(masked.text, "+source: {pwd: ***, tables: a.c} #***\n\\ No newline"))
      << masked.text;
  EXPECT_TRUE(masked.is_masked && !contains(masked.text, "hunter2"));
}

}  // namespace
}  // namespace route_router::fix
