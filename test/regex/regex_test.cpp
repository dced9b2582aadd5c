// Java's regex syntax to a tree, and matching. test/regex/differential compares far more with the
// JDK.
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "base/meter.h"
#include "base/text.h"
#include "regex/literal_index.h"
#include "regex/parser.h"
#include "regex/pattern.h"
#include "support.h"

namespace route_router::regex {
namespace {

using Table = std::vector<std::pair<std::string, std::string>>;

std::string show(char32_t c) {
  return c > ' ' && c < 0x7F ? std::string(1, static_cast<char>(c)) : "#" + std::to_string(c);
}

std::string dump(const Node& node) {
  constexpr const char* kNames[] = {"lit",    "set",   "seq",    "alt",    "group", "repeat",
                                    "anchor", "ahead", "behind", "atomic", "ref"};
  std::string result = kNames[static_cast<int>(node.kind)];
  if (node.fold) result += "~";
  if (node.negated) result += "!";
  if (node.group != 0) result += std::to_string(node.group);
  std::vector<std::string> items;
  if (node.kind == Kind::kLiteral) items.push_back(node.text);
  if (node.kind == Kind::kRepeat) {
    items.push_back(std::to_string(node.min) + "," +
                    (node.max == kUnbounded ? "" : std::to_string(node.max)) +
                    (node.greed == Greed::kLazy         ? "?"
                     : node.greed == Greed::kPossessive ? "+"
                                                        : ""));
  }
  for (const Range& range : node.kind == Kind::kSet ? node.set.ranges() : std::vector<Range>()) {
    items.push_back(show(range.first) + (range.last == range.first ? "" : "-" + show(range.last)));
  }
  for (const Node& child : node.children) items.push_back(dump(child));
  return result + "(" + join(items, " ") + ")";
}

// "ok", or the SQLSTATE, the fault and its offset.
std::string verdict(const std::string& regex) {
  try {
    const Pattern pattern(regex, false);
    return "ok";
  } catch (const PatternError& error) {
    return sqlstate(error.kind) + (" " + error.message) + " @" + std::to_string(error.offset);
  }
}

// The groups between bars, "no", or the SQLSTATE.
std::string match(const std::string& regex, const std::string& text) {
  try {
    Captures captures;
    if (!Pattern(regex, false).matches(Subject(text), &captures)) return "no";
    std::string result = "yes";
    for (std::size_t i = 1; i < captures.size(); ++i) {
      result.append("|").append(captures[i].data() == nullptr ? "unset" : captures[i]);
    }
    return result;
  } catch (const Error& error) {
    return sqlstate(error.kind);
  }
}

std::string found(const std::string& regex, const std::string& text) {
  std::string result;
  Captures captures;
  Pattern(regex, false).find_all(Subject(text), captures, [&](const Captures& one) {
    result.append("<").append(one[0]).append(">");
  });
  return result;
}

TEST(Parser, BuildsTheTreeAsTyped) {
  for (const auto& [regex, tree] : Table{
           {"", "seq()"},
           {"abc+", "seq(lit(ab) repeat(1, lit(c)))"},
           {"a|", "alt(lit(a) seq())"},
           {"(a)(?:b)(?<n>c)\\k<n>", "seq(group1(lit(a)) group(lit(b)) group2(lit(c)) ref2())"},
           {"a{2}{3}", "seq(repeat(2,2 lit(a)) repeat(3,3 seq()))"},
           {"a*?b{2,}+", "seq(repeat(0,? lit(a)) repeat(2,+ lit(b)))"},
           {"(A(?i)B)C", "seq(group1(seq(lit(A) lit~(b))) lit(C))"},
           {"(?iu)k", "set(K k #8490)"},
           {"(?x) a b # c", "lit(ab)"},
           {R"(\Q.*\E\0101\x42\u0043)", "lit(.*ABC)"},
           {"[a-z&&[^b]]", "set(a c-z)"},
           {"[a[0-9]]", "set(0-9 a)"},
           {"[[:alpha:]]", "set(: a h l p)"},
           {R"([\d-_])", "set(- 0-9 _)"},
           {"[]a]", "set(] a)"},
           {R"(\p{Alpha})", "set(A-Z a-z)"},
           {R"((a)\11)", "seq(group1(lit(a)) ref1() lit(1))"},
           {"(?<!a)(?=b)(?>c)", "seq(behind!(lit(a)) ahead(lit(b)) atomic(lit(c)))"},
       }) {
    EXPECT_EQ(dump(parse(regex, false).root), tree) << regex;
  }
}

TEST(Parser, KeepsSpansInBytes) {
  std::string regex = R"(é(x|\d+?)[ab]{2}\Q.\E)";
  std::vector<std::string> spans;
  walk(parse(regex, false).root, [&](const Node& node) {
    spans.push_back(regex.substr(node.span.begin, node.span.end - node.span.begin));
  });
  spans.erase(spans.begin());
  EXPECT_EQ(join(spans, " "), R"(é (x|\d+?) x|\d+? x \d+? \d [ab]{2} [ab] .)");
}

TEST(Parser, NamesEachRefusalAndItsPlace) {
  for (const auto& [regex, expected] : Table{
           {"a(b", "2201B unclosed group @1"},
           {"ab)", "2201B unmatched closing parenthesis @2"},
           {"a**", "2201B \"*\" with nothing to repeat @2"},
           {"a{b}", "2201B \"{\" that starts no count @1"},
           {"x[b-a]", "2201B character range out of order @2"},
           {"x[a", "2201B unclosed character class @1"},
           {R"(a\K)", "2201B invalid escape \\K @1"},
           {"(?P<n>a)", "2201B unknown group type or flag @0"},
           {"(?#c)", "2201B unknown group type or flag @0"},
           {"(*F)", "2201B \"*\" with nothing to repeat @1"},
           {R"(\p{L LC})", "2201B unknown character property \"L LC\" @0"},
           {R"(\p{Nope})", "2201B unknown character property \"Nope\" @0"},
           {"(?<=(a|bc)+)", "2201B lookbehind with no obvious maximum length @0"},
           {R"(\X()", "2201B unclosed group @2"},
           {R"(a\X)", "0A000 grapheme cluster \\X @1"},
           {"(?<=(?>a*){0})", "0A000 lookbehind with an unbounded repeat @0"},
           {R"((a\1))", "0A000 backreference to a group that is not closed yet @2"},
           {"(?:^|a){2}", "0A000 counted group that can match nothing @0"},
           {"(a{1000}){1000}", "54000 counts that multiply to more than 65535 @1"},
           {times("(", 200) + times(")", 200), "ok"},
           {times("(", 50000), "54000 groups or classes nested more than 200 deep @201"},
           {times("[", 50000), "54000 groups or classes nested more than 200 deep @201"},
       }) {
    EXPECT_EQ(verdict(regex), expected) << quote(regex);
  }
  EXPECT_EQ(verdict(times("\\pL", 100000)).substr(0, 32), "54000 too many character classes");
}

TEST(Pattern, MatchesAsJavaWherePcre2Differs) {
  EXPECT_EQ(match("a+(?:b)?+a", "aa"), "yes");
  EXPECT_EQ(match("(?i)k", "\u212A"), "no");
  EXPECT_EQ(match("(?iu)k", "\u212A"), "yes");
  EXPECT_EQ(match("(?i)é", "É"), "no");
  EXPECT_EQ(match(".", "\r"), "no");
  EXPECT_EQ(match("a$\r\n", "a\r\n"), "yes");
  EXPECT_EQ(match(R"(é\b)", "é"), "yes");
  EXPECT_EQ(match(R"(\w)", "é"), "no");
  EXPECT_EQ(match(".*(?<=_a|_bc?d?)", "x_bd"), "yes");
  EXPECT_EQ(match("(?:(a)|(b))+(c)?", "ab"), "yes|a|b|unset");
  EXPECT_EQ(match(R"((?i)(\w)\1é)", "aAé"), "yes|a");
}

TEST(Pattern, RefusesTextsOnWhichJavaCountsDifferently) {
  EXPECT_EQ(match(".(?<=.)", "😀"), "0A000");
  EXPECT_EQ(match(R"((?i)(.)\1)", "éÉ"), "0A000");
  EXPECT_EQ(match(R"(\p{L})", "\U00031350"), "0A000");
  EXPECT_EQ(match(".", "😀"), "yes");
}

TEST(Pattern, KnowsWhichGroupsJavaLeavesStale) {
  EXPECT_EQ(Pattern(R"(((\w)_)*\w_x)", false).facts().unreliable_groups, std::vector{2});
  EXPECT_EQ(Pattern("(?:(?=(a))b|a)(c)", false).facts().unreliable_groups, std::vector{1});
  EXPECT_TRUE(Pattern(R"((?=(a))(\d)+(a|bc)*(x(y))?)", false).facts().unreliable_groups.empty());
}

TEST(Pattern, FindsEmptyMatchesAsJavaDoes) {
  EXPECT_EQ(found(".*", "ab"), "<ab><>");
  EXPECT_EQ(found("a*?", "aé"), "<><><>");
  EXPECT_EQ(found("|a", "a"), "<><>");
  EXPECT_EQ(found(R"(\Ga)", "aaba"), "<a><a>");
}

TEST(Pattern, AnswersRunawayPatternsOrSaysThatItCannot) {
  std::string run(60, 'a');
  EXPECT_EQ(match(R"((\w+_?)+_bak)", run + "k"), "no");
  EXPECT_EQ(match(R"((?:\w*_?)*_bak)", run + "k"), "no");
  EXPECT_EQ(match(R"((?:\w+_?){20}_bak)", run + "k"), "no");
  EXPECT_EQ(match(R"((?:\w+_?)+_bak|(a+)(k))", run + "k"), "yes|" + run + "|k");
  EXPECT_EQ(match(R"((a*)(?:a+)+\1b)", run + "cb"), "54000");
}

TEST(Pattern, MatchesListsTooLargeForPcre2) {
  std::vector<std::string> names(5000);
  for (std::size_t i = 0; i < names.size(); ++i)
    names[i] = "t_" + std::to_string(i) + (i % 2 != 0 ? "" : "(x)?");
  Pattern pattern("(db)\\.(?:" + join(names, "|") + ")(_\\d+)?", true);
  Captures captures;
  ASSERT_TRUE(pattern.matches(Subject("DB.T_4998x_7"), &captures));
  EXPECT_EQ(captures[1], "DB");
  EXPECT_EQ(captures[2501], "x");
  EXPECT_EQ(captures[2502], "_7");
  EXPECT_EQ(captures[2].data(), nullptr);
  EXPECT_TRUE(pattern.matches(Subject("db.t_1")));
  EXPECT_FALSE(pattern.matches(Subject("db.t_5000")));
  EXPECT_EQ(match(times("\\p{L}", 100), times("订", 100)), "yes");
}

TEST(Pattern, MatchesLongNamesThatDifferInManyPlaces) {
  std::vector<std::string> names(4096);
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (int bit = 0; bit < 12; ++bit) {
      names[i] += "_segment_" + std::to_string(bit) + ((i >> bit & 1) != 0 ? "a" : "b");
    }
  }
  Pattern pattern(join(names, "|"), true);
  EXPECT_TRUE(pattern.matches(Subject(ascii_upper(names[1234]))));
  EXPECT_FALSE(pattern.matches(Subject(names[1234] + "a")));
}

TEST(Pattern, MatchesAListThatIsNestedInShortAlternations) {
  std::string regex = "x";
  for (int level = 0; level < 12; ++level) {
    std::string rest = std::to_string(level).append("_").append(regex);
    regex.assign("(?:a").append(rest).append("|b").append(rest).append(")");
  }
  EXPECT_EQ(match(regex, "a11_b10_a9_a8_b7_a6_a5_b4_a3_a2_b1_a0_x"), "yes");
  EXPECT_EQ(match(regex, "a11_b10_a9_a8_b7_a6_a5_b4_a3_a2_b1_x"), "no");
}

TEST(Pattern, FillsAThousandGroups) {
  EXPECT_EQ(match(times("(a)", 1000), times("a", 1000)), "yes" + times("|a", 1000));
}

TEST(Pattern, KeepsNoProgramAboveTheCeiling) {
  Pattern small("(a|b)+", false);
  Pattern large("(?:" + times("c|", 5000) + "a)+", false);
  std::size_t before = metered_bytes;
  std::size_t ceiling = std::exchange(meter_ceiling, 0);
  for (int run = 0; run < 2 * Program::kRunsBeforeJit; ++run) {
    EXPECT_TRUE(small.matches(Subject("ab")));
    EXPECT_TRUE(large.matches(Subject("aa")));
  }
  meter_ceiling = ceiling;
  EXPECT_LE(metered_bytes, before + 100);
}

TEST(Program, GivesUpSoonerOnWideClasses) {
  auto quick_result = [](const char* regex) {
    EmitOptions options;
    options.alphabet = CharSet::all();
    return Program(emit(parse(regex, false).root, options))
        .try_quickly(times("订", 60), 0, nullptr);
  };
  EXPECT_EQ(quick_result(R"(.*.*[^a]*+\d)"), Program::Result::kNoMatch);
  EXPECT_EQ(quick_result(R"(.*.*\p{L}*+\d)"), Program::Result::kGaveUp);
  EXPECT_EQ(match(R"(.*.*\p{L}*+\d)", times("订", 60)), "no");
}

TEST(Pattern, StopsWhenInterrupted) {
  EXPECT_TRUE(is_interrupted(1000, [] { parse(times("a|", 5000), false); }));
  Pattern hopeless(R"((a*)(?:a+)+\1b)", false);
  EXPECT_TRUE(is_interrupted(5000, [&] { hopeless.matches(Subject(times("a", 60) + "cb")); }));
  EXPECT_TRUE(hopeless.matches(Subject("aab")));
}

TEST(Skeleton, HoldsWhatEveryMatchContains) {
  for (const auto& [regex, expected] : Table{
           {R"(Db_\d+\.(a|B))", "db_%.a db_%.b"},
           {"a(bc)?d+", "abcd% ad%"},
           {"^[aA](?!x)b*$", "a%"},
           {"(a|.*)z", "%z"},
           {"(a|b|c|d|e|f)(g|h|i|j|k|l|m)", "%g %h %i %j %k %l %m"},
       }) {
    EXPECT_EQ(replace_all(join(skeletons_of(parse(regex, false).root), " "), {&kGap, 1}, "%"),
              expected);
  }
}

}  // namespace
}  // namespace route_router::regex
