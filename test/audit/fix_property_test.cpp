// After any safe fix the routing is the same, and the file differs only inside the fixed values.
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "audit/fix/mend.h"
#include "base/text.h"
#include "flink/pipeline/rule_set.h"
#include "flink/pipeline/yaml.h"

namespace route_router::fix {
namespace {

constexpr const char* kSlips[] = {"@.t_(1|10)",     "@.t_([1-9]|1[0-6])",
                                  "@.t.*",          R"(@\.t_1)",
                                  R"(@.t_\d{1,2})", R"(@.T_\d+)",
                                  R"(@.t_\\d)",     "@.t_*",
                                  "@.u,t_1",        "@.u",
                                  R"(@.\.*)",       R"(@\.*)",
                                  "@.u,@.u_x"};
constexpr const char* kIds[] = {"d.t_1", "d.t_2", "d.t_10", "d.t_16",  "d.T_3",
                                "d.u",   "d.u_x", "d2.t_1", "dxt_1.t", "d.t"};

struct Generated {
  std::string text;
  // The file's bytes before, between and after the values that a fix may change.
  std::vector<std::string> fixed_pieces = {""};

  void add(const std::string& piece) {
    text += piece;
    fixed_pieces.back() += piece;
  }
  void add_value(const std::string& value) {
    text += value;
    fixed_pieces.emplace_back();
  }
};

Generated generate(std::mt19937& random) {
  const std::string eol = random() % 2 == 0 ? "\n" : "\r\n";
  Generated file;
  const auto add_pattern = [&] {
    const std::string pattern =
        replace_all(kSlips[random() % std::size(kSlips)], "@", random() % 3 == 0 ? "${DB}" : "d");
    const std::string quote = std::string("'\"").substr(random() % 3, 1);
    file.add(quote);
    file.add_value(quote == "\"" ? replace_all(pattern, "\\", "\\\\") : pattern);
    file.add(quote + (random() % 2 == 0 ? "   # 注释" : "") + eol);
  };
  file.add((random() % 4 == 0 ? "\uFEFF# A comment" : "# A comment") + eol);
  if (random() % 2 == 0) {
    file.add("source:" + eol + "  type: mysql" + eol + "  tables: ");
    add_pattern();
  }
  file.add("route:" + eol);
  for (std::size_t rules = 1 + random() % 3; rules > 0; --rules) {
    file.add(eol + "  - source-table: ");
    add_pattern();
    file.add("    sink-table: o.t" + std::to_string(rules) + eol);
  }
  return file;
}

// Whether the text is those pieces, with something on one line between each two.
bool keeps(std::string_view text, const std::vector<std::string>& pieces) {
  std::size_t at = 0;
  for (const std::string& piece : pieces) {
    const std::size_t found = text.find(piece, at);
    if (found == std::string_view::npos || (at == 0 && found > 0) ||
        contains(text.substr(at, found - at), "\n"))
      return false;
    at = found + piece.size();
  }
  return at == text.size();
}

// Table by table, with none of the code that judged the fix.
std::string routing_of(const std::string& text, const Request& request,
                       std::span<const std::string_view> ids) {
  const pipeline::RuleSet rules(pipeline::read_yaml(text, request.variables),
                                *request.uses.front().version);
  std::string answers;
  pipeline::Placement placement;
  for (std::string_view id : ids) {
    placement.place(id, rules, rules.version().fixed_mode.value_or(routing::Mode::kAllMatch));
    answers.append(placement.status() == pipeline::Status::kExcluded ? "\nnot read" : "\n");
    for (const pipeline::Delivery& delivery : placement.deliveries())
      answers.append(delivery.sink) += ' ';
  }
  return answers;
}

TEST(FixProperty, SafeFixesKeepTheRoutingAndTheOtherBytes) {
  std::mt19937 random(20);
  std::size_t checked = 0;
  std::size_t proved = 0;
  for (int round = 0; round < 150; ++round) {
    const Generated file = generate(random);
    std::vector<std::string_view> ids;
    for (const char* id : kIds) {
      if (random() % 3 == 0) ids.emplace_back(id);
    }
    const inventory::Inventory tables(ids);
    const bool has_tables = round % 3 != 0 && !ids.empty();
    if (!has_tables) ids.assign(std::begin(kIds), std::end(kIds));
    constexpr const char* kVersions[] = {"3.1", "3.5", "3.6", "3.7"};
    Request request = {Value::object().add("DB", Value::string("d")),
                       {{&find_version(kVersions[random() % 4]), has_tables ? &tables : nullptr}}};
    SCOPED_TRACE(file.text);
    for (const bool unsafe : {false, true}) {
      request.allows_unsafe = unsafe;
      const Mended mended = mend(file.text, request);
      ASSERT_TRUE(keeps(mended.text, file.fixed_pieces)) << mended.text;
      ASSERT_EQ(contains(mended.text, "${DB}"), contains(file.text, "${DB}"));
      ASSERT_EQ(mend(mended.text, request).text, mended.text);
      if (unsafe) continue;
      ASSERT_EQ(routing_of(mended.text, request, ids), routing_of(file.text, request, ids));
      (has_tables ? checked : proved) += mended.fixes;
    }
  }
  EXPECT_GT(checked, 30U);
  EXPECT_GT(proved, 5U);
}

}  // namespace
}  // namespace route_router::fix
