// The rules of transform expressions, one by one. expression_cases_test.cpp has the recorded cases.
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "flink/expression/examine.h"
#include "flink/expression/words.h"
#include "support.h"

namespace route_router::expression {
namespace {

using schema::Root;

Column column_of_orders(std::string_view name) {
  static const std::map<std::string_view, schema::Type> kTypes = {
      {"id", {Root::kBigInt, 0, 0, false}},
      {"qty", {Root::kInt, 0, 0, false}},
      {"points", {Root::kInt}},
      {"status", {Root::kTinyInt, 0, 0, false}},
      {"price", {Root::kDecimal, 10, 2, false}},
      {"title", {Root::kVarChar, 64, 0, false}},
      {"city", {Root::kVarChar, 32}},
      {"created", {Root::kTimestamp, 6, 0, false}},
      {"paid", {Root::kBoolean, 0, 0, false}},
      {"gift", {Root::kBoolean}},
      {"class", {Root::kInt, 0, 0, false}}};
  if (name == "total") return {.type = {Root::kInt}, .is_alias = true};
  const auto found = kTypes.find(name);
  return found == kTypes.end() ? Column{} : Column{found->second, found->second.nullable};
}

Language language_of(std::string_view version) { return {&find_version(version)}; }

Examination examined(Role role, const std::string& text, const Language& language) {
  const ParsedText parsed =
      role == Role::kFilter ? parse_filter(text) : parse_projection(text + " AS x");
  if (parsed.fault) {
    ADD_FAILURE() << text << " " << parsed.fault->reason;
    return {};
  }
  return examine(parsed.items.front().value, role, column_of_orders, language);
}
Examination filter(const std::string& text, std::string_view version) {
  return examined(Role::kFilter, text, language_of(version));
}
Examination projection(const std::string& text, std::string_view version) {
  return examined(Role::kProjection, text, language_of(version));
}

std::string kinds(const Examination& examination) {
  constexpr const char* kNames[] = {"fails", "null", "one result", "differs", "unchecked"};
  std::vector<std::string> names;
  for (const Problem& problem : examination.problems) {
    names.emplace_back(kNames[static_cast<int>(problem.kind)]);
  }
  return join(names, " ");
}

std::string tree_of(std::string_view text) {
  return canonical_text(parse_filter(text).items.at(0).value);
}

std::string syntax_of(std::string_view text) {
  const auto fault = parse_filter(text).fault;
  return !fault ? "read" : fault->is_refused ? "refused" : "not understood";
}

TEST(ExpressionSyntax, OperatorsBindAsInCalcite) {
  EXPECT_EQ(tree_of("a or not b = 1 and c"), "OR(a, AND(NOT(=(b, 1)), c))");
  EXPECT_EQ(tree_of("a - b - c * -2"), "-(-(a, b), *(c, -2))");
  EXPECT_EQ(tree_of("a + b || c || 'x'"), "+(a, ||(b, c, 'x'))");
  EXPECT_EQ(tree_of("a not between 1 and 2 and b != c is true"),
            "AND(NOT BETWEEN(a, 1, 2), IS TRUE(<>(b, c)))");
  EXPECT_EQ(tree_of("CASE a WHEN 1 THEN b END"), "CASE(=(a, 1), b, NULL)");
}

TEST(ExpressionSyntax, RefusesOnlyWhatCalciteRefuses) {
  for (const char* text : {"a == 1", "a & 1", "a::INT", "a DIV 2", "CASE WHEN a THEN 1", "a IN ()",
                           "(a", "a)", "rank > 1", "a, b", "a = \"x\"", "CAST(a AS INT(11))"}) {
    EXPECT_EQ(syntax_of(text), "refused") << text;
  }
  for (const char* text :
       {"t.a > 1", "a = x'AB'", "a = U&'x'", "a > ${LEAST}", "a > INTERVAL '1 2' DAY TO HOUR"}) {
    EXPECT_EQ(syntax_of(text), "not understood") << text;
  }
  for (const char* text : {"`rank` > 1", "user = 'a'", "a[1] = ARRAY[1, 2][1]", "a -- note",
                           "POSITION('a' IN b) > 0"}) {
    EXPECT_EQ(syntax_of(text), "read") << text;
  }
  EXPECT_EQ(spell_column("rank"), "`rank`");
}

TEST(ExpressionSyntax, AProjectionNamesItsColumns) {
  std::vector<std::string> items;
  for (const SelectItem& item :
       parse_projection(R"(\*, `order`, upper(a) b, 'x, ''y' AS 名)").items) {
    items.push_back(item.name + "=" + canonical_text(item.value));
  }
  EXPECT_EQ(join(items, "; "), "=*; order=`order`; b=UPPER(a); 名='x, ''y'");
  for (const char* text : {"UPPER(a)", "a, 1", "a,", "a,, b", "f(a AS b", "a AS", "'x AS b",
                           "id, order", "a AS value", "SELECT a", "a;"}) {
    EXPECT_TRUE(parse_projection(text).fault.value_or(SyntaxFault{}).is_refused) << text;
  }
}

TEST(ExpressionSyntax, HasLimits) {
  for (const std::string& text :
       {times("(", 5000) + "a" + times(")", 5000), times("NOT ", 5000) + "a",
        times("- ", 5000) + "a", "a" + times(" + a", 5000), "a" + times("[1]", 5000),
        "a" + times(" IS TRUE", 5000), "a IN (" + times("1, ", 100000) + "1)",
        times("CASE ", 50) + "a" + times(" WHEN 1 THEN 1 WHEN 2 THEN 2 END", 50)}) {
    try {
      parse_filter(text);
      ADD_FAILURE() << shorten(text);
    } catch (const Error& error) {
      EXPECT_EQ(error.kind, ErrorKind::kLimit);
    }
  }
  EXPECT_EQ(kinds(filter("qty = 0" + times(" OR qty = 1", 2000), "3.7")), "");
  EXPECT_EQ(kinds(filter(times("ABS(", 190) + "qty" + times(")", 190) + " > 1", "3.7")), "");
}

TEST(Expression, CalciteCastsInAProjectionButNotInAFilter) {
  EXPECT_EQ(kinds(projection("qty IN ('1', '2')", "3.5")), "");
  EXPECT_EQ(kinds(filter("qty IN ('1', '2')", "3.5")), "fails");
  EXPECT_EQ(kinds(projection("qty = '1'", "3.5")), "");
  EXPECT_EQ(kinds(filter("qty = '1'", "3.5")), "one result");
}

TEST(Expression, GivesCalcitesTypes) {
  const auto type = [](const std::string& text) {
    return full_name_of(projection(text, "3.7").type);
  };
  EXPECT_EQ(type("qty / status"), "INT");
  EXPECT_EQ(type("price * price"), "DECIMAL(19, 4)");
  EXPECT_EQ(type("ROUND(price, 1)"), "DECIMAL(10, 1)");
  EXPECT_EQ(type("TIMESTAMPADD(DAY, 1, created)"), "TIMESTAMP(3)");
  EXPECT_EQ(type("CAST(qty AS CHAR(3))"), "STRING");
  EXPECT_EQ(type("IFNULL(points, 0)"), "INT NOT NULL");
  EXPECT_EQ(type("IFNULL(CAST(points AS VARCHAR), 'CASE')"), "STRING NOT NULL");
  EXPECT_EQ(type("other + 1"), "");
  Language wide = language_of("3.7");
  wide.max_decimal_digits = 38;
  EXPECT_EQ(name_of(examined(Role::kProjection, "price * price", wide).type), "DECIMAL(20, 4)");
}

TEST(Expression, PointsAtThePartAndSaysWhatWorks) {
  const Problem problem = filter("qty > 1 AND price>100", "3.5").problems.at(0);
  EXPECT_EQ(problem.part, "price>100");
  EXPECT_EQ(problem.column, "price");
  EXPECT_EQ(problem.hint, "Write CAST(100 AS DECIMAL(10, 2)) for 100. It works from 3.6.");
  EXPECT_EQ(problem.mended_in, Release("3.6"));
  EXPECT_EQ(filter("status = 1", "3.7").problems.at(0).mended_in, std::nullopt);
  // A cast of the literal would change its value.
  EXPECT_EQ(filter("status = 300", "3.7").problems.at(0).hint,
            "Write CAST(status AS INT) for status.");
  EXPECT_EQ(filter("price > 0.005", "3.5").problems.at(0).hint,
            "Write CAST(price AS DOUBLE) for price. It works from 3.6.");
}

TEST(Expression, AGuardMustComeFirstAndHold) {
  for (const char* text :
       {"city IS NOT NULL AND UPPER(city) = 'A'", "city IS NULL OR UPPER(city) = 'A'",
        "points > 0 AND points + 1 > 3", "COALESCE(city, '') <> '' AND UPPER(city) = 'A'",
        "CASE WHEN city IS NULL THEN FALSE ELSE UPPER(city) = 'A' END"}) {
    EXPECT_EQ(kinds(filter(text, "3.5")), "") << text;
  }
  for (const char* text :
       {"UPPER(city) = 'A' AND city IS NOT NULL", "city IS NOT NULL OR UPPER(city) = 'A'",
        "city <> 'B' AND UPPER(city) = 'A'", "gift", "CASE WHEN paid THEN TRUE END"}) {
    EXPECT_EQ(kinds(filter(text, "3.5")), "null") << text;
  }
  EXPECT_EQ(kinds(projection("IF(paid, points, 0)", "3.7")), "null");
  EXPECT_EQ(kinds(projection("IF(paid, points, qty)", "3.7")), "");
}

TEST(Expression, ParenthesesAreLost) {
  EXPECT_EQ(kinds(filter("paid AND (qty > 5 OR qty < 2)", "3.6")), "differs");
  EXPECT_EQ(kinds(filter("paid AND (qty > 5 OR qty < 2)", "3.7")), "");
  EXPECT_EQ(kinds(filter("paid OR (qty > 5 AND (qty * 2) + 1 < 20)", "3.6")), "");
  EXPECT_EQ(kinds(filter("NOT (city IS NULL OR paid)", "3.6")), "fails");
  EXPECT_EQ(kinds(projection("qty * IF(paid, 1, 0)", "3.6")), "fails");
  EXPECT_EQ(kinds(filter("gift AND (qty + 1) * 2 > 5", "3.7")), "differs");
}

TEST(Expression, LikeTakesARegularExpression) {
  EXPECT_EQ(kinds(filter("title LIKE 'north%'", "3.7")), "differs");
  EXPECT_EQ(kinds(filter("title LIKE '^north'", "3.7")), "");
  EXPECT_EQ(kinds(filter("title LIKE '[a'", "3.7")), "fails");
  EXPECT_EQ(kinds(filter(R"(title LIKE '\\(')", "3.5")), "");
  EXPECT_EQ(kinds(filter(R"(title LIKE '\\(')", "3.6")), "fails");
}

TEST(Expression, ADecimalPointMoves) {
  EXPECT_EQ(kinds(projection("price / price", "3.6")), "differs");
  EXPECT_EQ(kinds(projection("ROUND(price, 1)", "3.3")), "differs");
  EXPECT_EQ(kinds(projection("ROUND(price, 1)", "3.4")), "");
  EXPECT_EQ(kinds(projection("price / price", "3.7")), "");
}

TEST(Expression, OldVersionsPassColumnsBadly) {
  EXPECT_EQ(kinds(filter("qty > 1 AND qty < 5", "3.1")), "fails");
  EXPECT_EQ(kinds(filter("qty > 1 AND qty < 5", "3.2")), "");
  EXPECT_EQ(kinds(filter("class > 1", "3.3")), "fails");
  EXPECT_EQ(kinds(filter("class > 1", "3.4")), "");
  EXPECT_EQ(kinds(filter("total + 1 > 2", "3.5")), "");
  EXPECT_EQ(kinds(filter("total + 1 > 2", "3.6")), "fails");
}

TEST(Expression, ClaimsNothingOfWhatItDoesNotKnow) {
  Language language = language_of("3.5");
  language.user_functions = {"MASK", "UPPER"};
  EXPECT_EQ(kinds(examined(Role::kFilter, "mask(city) * 2 = price", language)), "unchecked");
  EXPECT_EQ(kinds(examined(Role::kProjection, "UPPER(city)", language)), "unchecked");
  EXPECT_EQ(kinds(examined(Role::kFilter, "mask(price > 1)", language)), "unchecked fails");
  EXPECT_EQ(kinds(examined(Role::kFilter, "md5(title) = 'a'", language)), "fails");
  language.may_have_more_functions = true;
  EXPECT_EQ(kinds(examined(Role::kFilter, "md5(title) = 'a'", language)), "unchecked");
  EXPECT_EQ(kinds(filter("other IN (1, 2) AND UPPER(other) > 'a' AND other * 2 = id", "3.5")), "");
}

TEST(Expression, QuirksShowWhatAnUpgradeChanges) {
  const auto changes = [](const std::string& text, std::string_view from, std::string_view to) {
    return projection(text, from).quirks != projection(text, to).quirks;
  };
  EXPECT_TRUE(changes("(qty + 1) * 2", "3.6", "3.7"));
  EXPECT_TRUE(changes(R"(REGEXP_REPLACE(title, '\\s', ''))", "3.5", "3.6"));
  EXPECT_TRUE(changes("TO_DATE(created)", "3.5", "3.6"));
  EXPECT_FALSE(changes("TO_DATE(created)", "3.5", "3.7"));
  EXPECT_FALSE(changes("status = 1", "3.3", "3.7"));
}

// Random runs of tokens. None may crash, and no message may hold a string.
TEST(Expression, NeverRepeatsAString) {
  const std::vector<std::string_view> tokens = split(
      "'secret' 'secret%' \"secret\" /*secret*/ qty price city created paid 1 1.5 NULL ( ( "
      ") ) , , + * || = > AND OR NOT IS IN LIKE "
      "BETWEEN CASE WHEN THEN ELSE END IF( UPPER( COALESCE( CAST( AS INT DATE INTERVAL DAY "
      "TO_TIMESTAMP( DATE_FORMAT( TIMESTAMPADD( TRIM( [ ]",
      ' ');
  std::mt19937 random(1);
  int examined_texts = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string text;
    for (auto count = 1 + random() % 6; count > 0; --count) {
      text += std::string(tokens[random() % tokens.size()]) + " ";
    }
    const ParsedText parsed = parse_filter(round % 2 == 0 ? text : text + ")");
    std::string said = parsed.fault ? parsed.fault->reason + parsed.fault->hint : "";
    for (const SelectItem& item : parsed.items) {
      ++examined_texts;
      const Language language = language_of(fmt::format("3.{}", 1 + random() % 7));
      for (const Role role : {Role::kFilter, Role::kProjection}) {
        for (const Problem& problem :
             examine(item.value, role, column_of_orders, language).problems) {
          said += problem.part + problem.reason + problem.hint;
        }
      }
    }
    EXPECT_FALSE(contains(said, "secret")) << text;
  }
  EXPECT_GT(examined_texts, 400);
  EXPECT_FALSE(contains(
      parse_filter("a = 'it's secret, isn't it'").fault.value_or(SyntaxFault{}).reason, "\"s\""));
}

TEST(Expression, CanBeCancelled) {
  const ParsedText parsed = parse_filter("qty = 0" + times(" OR qty = 1", 1000));
  EXPECT_TRUE(is_interrupted(500, [&] {
    examine(parsed.items.at(0).value, Role::kFilter, column_of_orders, language_of("3.7"));
  }));
}

}  // namespace
}  // namespace route_router::expression
