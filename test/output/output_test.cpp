// The writers, and users' text inside them.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "audit/audit_support.h"
#include "base/text.h"
#include "base/value.h"
#include "output/formats.h"
#include "output/markdown.h"
#include "output/wording.h"
#include "support.h"

namespace route_router::output {
namespace {

std::string written(void (*writer)(const audit::Result&, const Write&),
                    const audit::Result& result) {
  std::string text;
  writer(result, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string folded(const std::vector<std::string_view>& names, std::size_t most = 3) {
  inventory::FamilyTally tally;
  for (std::string_view name : names) tally.add(name);
  return families(tally.largest(most), "table");
}

TEST(Families, RankInNaturalOrder) {
  const std::vector<std::string_view> sorted = {"t",    "t.a", "t02",   "t2",   "t002a", "t2a",
                                                "t2a1", "t10", "t19_b", "t100", "t_1",   "t表"};
  for (std::size_t a = 0; a < sorted.size(); ++a) {
    for (std::size_t b = 0; b < sorted.size(); ++b) {
      EXPECT_EQ(inventory::comes_before(sorted[a], sorted[b]), a < b) << sorted[a] << sorted[b];
    }
  }
}

TEST(MarkdownText, KeepsANameInItsCodeSpan) {
  EXPECT_EQ(code_span("<b>x"), "`<b>x`");
  EXPECT_EQ(code_span("a`b"), "``a`b``");
  EXPECT_EQ(code_span("`a``"), "``` `a`` ```");
  EXPECT_EQ(code_span(" a "), "`  a  `");
  EXPECT_EQ(code_span(""), "`\"\"`");
  EXPECT_EQ(code_span("a\nb\u00A0"), R"(`a\u000Ab\u00A0`)");
  EXPECT_EQ(count_chars(code_span(times("表", 300))), 205U);
}

TEST(MarkdownText, KeepsANameInItsMermaidLabel) {
  EXPECT_EQ(mermaid_label("db.t_1"), "db.t_1");
  EXPECT_EQ(mermaid_label("<b>\"x"), "#60;b#62;#34;x");
  EXPECT_EQ(mermaid_label("_a_"), "#95;a#95;");
  EXPECT_EQ(mermaid_label("www.a.com"), "www#46;a.com");
  EXPECT_EQ(mermaid_label("库.表"), "库.表");
}

TEST(MarkdownText, QuotesWhatAMessageCouldMarkUp) {
  EXPECT_EQ(prose(R"(table "a b.<i>" matches no rule (see "x"), so order_db_1.t stays.)"),
            "table `a b.<i>` matches no rule (see `x`), so order_db_1.t stays.");
  EXPECT_EQ(prose(R"(name "db."a.b"" has a dot)"), R"(name `db."a.b"` has a dot)");
  EXPECT_EQ(prose(R"(an open "quote *here*)"), R"(an open "quote `*here*`)");
  EXPECT_EQ(prose(R"(Write t_(\d+), or \d\d? (not \d{1,2}).)"),
            R"(Write `t_(\d+)`, or `\d\d?` (not `\d{1,2}`).)");
  EXPECT_EQ(prose("ask @me at www.x.org or http://x.org #1"),
            "ask `@me` at `www.x.org` or `http://x.org` `#1`");
  EXPECT_EQ(prose("1. first"), "`1`. first");
  EXPECT_EQ(prose("- _a_ a_b &amp;"), "`-` `_a_` a_b `&amp`;");
  EXPECT_EQ(prose("two\n\n    lines"), "two lines");
  EXPECT_EQ(count_chars(prose(times("表", 3000))), 1005U);
}

TEST(MarkdownBlocks, HoldTheirContent) {
  EXPECT_EQ(table({"A", "B:"}, {{"a|b", ""}}), "| A | B |\n|---|---:|\n| a\\|b |  |");
  EXPECT_EQ(code_block("a\n````", "sql"), "`````sql\na\n````\n`````");
  EXPECT_EQ(section("## Empty", {"", bullets({""}), table({"A"}, {})}), "");
  EXPECT_EQ(sentence("the sink is odd"), "The sink is odd.");
  EXPECT_EQ(sentence("sink-table is odd"), "sink-table is odd.");
}

TEST(Wording, CountsInEveryLocale) {
  EXPECT_EQ(amount(0, "table"), "no tables");
  EXPECT_EQ(amount(1, "table"), "1 table");
  EXPECT_EQ(amount(999, "table"), "999 tables");
  EXPECT_EQ(amount(1234567, "step leads", "steps lead"), "1,234,567 steps lead");
  EXPECT_EQ(first_few({"a", "b", "c", "d", "e"}), "a, b, c and 2 more");
}

TEST(Families, KeepTheNumbersThatAllMembersShare) {
  EXPECT_EQ(folded({"s3.t_1", "s3.t_2", "s3.t_10"}), "`s3.t_N` (3 tables)");
  EXPECT_EQ(folded({"t_N1", "t_N2", "t_11"}), "`t_NN` (2 tables), `t_11`");
  EXPECT_EQ(folded({"e", "d", "c", "b", "a", "x1", "x2"}),
            "`xN` (2 tables), `a`, `b`, 3 other tables");
  EXPECT_EQ(folded({"t_10a", "t_2c", "t_02b", "T", "t_2"}, 9),
            "`T`, `t_2`, `t_02b`, `t_2c`, `t_10a`");
  EXPECT_EQ(folded({}), "");
}

TEST(Report, FoldsFindingsThatDifferInNumbers) {
  Auditor auditor;
  const std::string report = markdown_report(auditor.audit("[{source-table: d.a, sink-table: o.a}]",
                                                           {"d.a", "d.t1", "d.t2", "d.t3", "d.u"}));
  for (const char* part : {"**Needs review: no errors and 4 warnings.** Checked for Flink CDC 3.7.",
                           "A rule routes 1 of 5 tables.", "- **Warnings:** 4 `unrouted`.",
                           "And 2 more like it, for the tables `d.tN`.",
                           "| Their own names | 4 | none | `d.tN` (3 tables), `d.u` | `d.t1` |"}) {
    EXPECT_TRUE(contains(report, part)) << part << "\n" << report;
  }
}

TEST(JsonOutput, ReadsBackWithEveryCharacter) {
  Auditor auditor;
  const std::string_view id = "d.a\\b\t库\x01";
  const Value json = parse_json(
      written(write_json,
              auditor.migrate("[]", R"([{source-table: '(?s)d.\.*', sink-table: o.a}])", {id})));
  EXPECT_EQ(json.find("kind")->text, "migration");
  EXPECT_EQ(json.find("counts")->find("moves")->text, "1");
  EXPECT_EQ(json.find("moves")->items.at(0).find("source_table")->text, id);
  EXPECT_EQ(json.find("steps")->items.at(0).find("source_tables")->items.at(0).text, id);
  EXPECT_EQ(json.find("tables")->items.at(0).find("sink_table")->text, "o.a");
}

TEST(CsvOutput, KeepsCellsText) {
  Auditor auditor;
  const std::string csv =
      written(write_csv,
              auditor.audit("[]", {"=1+1.t", " @a.t", "1.10", "(1.5)", "'a.t", "1a.t", "a,b.t"}));
  for (const char* cell :
       {R"(,"'=1+1.t",)", R"(,"' @a.t",)", R"(,"'1.10",)", R"x(,"'(1.5)",)x", R"(,"''a.t",)",
        R"(,"1a.t",)", R"(,"a,b.t",)", R"(table ""1a.t"" matches)"}) {
    EXPECT_TRUE(contains(csv, cell)) << cell << "\n" << csv;
  }
}

}  // namespace
}  // namespace route_router::output
