// The tokenizer, and quoting.
#include <gtest/gtest.h>

#include <sstream>
#include <string>
#include <vector>

#include "base/sqltext/quoting.h"
#include "base/sqltext/tokenizer.h"

namespace route_router::sqltext {
namespace {

// Each token after a letter for its kind.
std::string tokens_of(std::string_view text, Syntax syntax) {
  std::vector<std::string> shown;
  for (const Token& token : tokenize(text, syntax)) {
    if (token.kind == Token::Kind::kEnd) break;
    shown.push_back(std::string(1, " wqsnydcu"[static_cast<int>(token.kind)]) + ":" + token.text);
  }
  return join(shown, " ");
}

TEST(Tokenizer, FollowsMySql) {
  const auto mysql = [](std::string_view text) { return tokens_of(text, Syntax::kMySql); };
  EXPECT_EQ(mysql(R"(`a``b`.1t 'x\'y''z' "w";)"), "q:a`b y:. w:1t s:x'y'z s:w d:;");
  EXPECT_EQ(mysql("1--1 -- no\n# no\n/* /* no */ 1.5e-3"), "n:1 y:- y:- n:1 n:1.5e-3");
  EXPECT_EQ(mysql("/*!50001 a */ /*M!100100 b */ /*M!999999\\- c */"), "w:a w:b");
  EXPECT_EQ(mysql("/*!50001 a"), "w:a u:");
}

TEST(Tokenizer, FollowsPostgres) {
  const auto postgres = [](std::string_view text) { return tokens_of(text, Syntax::kPostgres); };
  EXPECT_EQ(postgres(R"("a""b" 'c\' E'd\'' x::y)"), R"(q:a"b s:c\ s:d' w:x y::: w:y)");
  EXPECT_EQ(postgres("$f$ $$;' $f$ a$b$ $1 /* /* */ */ 1--1"), "s: $$;'  w:a$b$ w:$1 n:1");
  EXPECT_EQ(postgres("$$ a"), "u: a");
}

TEST(Tokenizer, FollowsCalcite) {
  EXPECT_EQ(tokens_of(R"(`a b`<>'\' || .5 // no)", Syntax::kCalcite),
            R"(q:a b y:<> s:\ y:|| n:.5)");
}

TEST(Tokenizer, ReadsAStreamAsItReadsAString) {
  std::string text;
  while (text.size() < 200000) text += "abc 'd\\'e' /* f */ `g``` 1.25 <=\r\n";
  std::istringstream stream(text);
  Input input(stream);
  Tokenizer tokenizer(input, Syntax::kMySql);
  Token token;
  for (const Token& expected : tokenize(text, Syntax::kMySql)) {
    do tokenizer.next(token);
    while (token.kind == Token::Kind::kComment);
    ASSERT_EQ(token.text, expected.text);
    ASSERT_EQ(token.line, expected.line);
    ASSERT_EQ(token.end, expected.end);
  }
}

TEST(Quoting, KeepsTextText) {
  EXPECT_EQ(quote_name("a`\"", Syntax::kMySql), "`a``\"`");
  EXPECT_EQ(quote_name("a`\"", Syntax::kPostgres), "\"a`\"\"\"");
  EXPECT_EQ(quote_literal("it's", Syntax::kMySql), "'it''s'");
  EXPECT_EQ(quote_literal("\\'", Syntax::kMySql), "_utf8mb4 X'5C27'");
  EXPECT_EQ(quote_literal("\\'", Syntax::kPostgres), R"(E'\\''')");
  EXPECT_EQ(quote_literal("\\'", Syntax::kCalcite), R"('\''')");
}

}  // namespace
}  // namespace route_router::sqltext
