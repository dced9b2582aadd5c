// What the checks on a live source decide without a server.
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "tables/live/key_comparison.h"
#include "tables/live/key_counter.h"
#include "tables/live/server_state.h"

namespace route_router::live {
namespace {

TEST(KeyCounter, EqualsAPlainCountInMemoryAndOnDisk) {
  for (const std::size_t keys_per_bucket : {1, 3, 4096}) {
    std::mt19937 random(keys_per_bucket);
    KeyCounter counter(keys_per_bucket);
    std::set<std::string> distinct;
    for (std::uint32_t row = 0; row < 20000; ++row) {
      const std::string key = std::to_string(random() % 15000);
      distinct.insert(key);
      counter.add(key, row / 5000);
    }
    const KeyCount count = counter.finish();
    EXPECT_EQ(count.rows, 20000U);
    EXPECT_EQ(count.distinct, distinct.size());
  }
}

TEST(KeyCounter, PrefersAnExampleFromTwoTables) {
  KeyCounter counter;
  counter.add("a", 0);
  counter.add("a", 0);
  counter.add("b", 1);
  counter.add("b", 2);
  const Repeat example = counter.finish().example.value_or(Repeat{});
  EXPECT_EQ(example.first_table, 1U);
  EXPECT_EQ(example.second_table, 2U);
  EXPECT_EQ(example.key, Fingerprint::of("b"));
}

TEST(KeyValues, EqualValuesBecomeEqualText) {
  EXPECT_EQ(canonical("00700", Reading::kNumber), "700");
  EXPECT_EQ(canonical("000", Reading::kNumber), "0");
  EXPECT_EQ(canonical("-70.00", Reading::kNumber), "-70");
  EXPECT_EQ(canonical("00.50", Reading::kNumber), "0.5");
  EXPECT_EQ(canonical("2024-01-10 00:00:00.000", Reading::kTime), "2024-01-10");
  EXPECT_EQ(canonical("2024-01-10 00:00:10.10", Reading::kTime), "2024-01-10 00:00:10.1");
  EXPECT_EQ(canonical("007.0 ", Reading::kBytes), "007.0 ");
  EXPECT_EQ(canonical({}, Reading::kNumber).data(), nullptr);
}

// Answers each query with the next range.
class RangeServer : public Connection {
 public:
  using Range = std::vector<std::string_view>;

  explicit RangeServer(std::vector<Range> ranges) : ranges_(std::move(ranges)) {}
  schema::Dialect dialect() const override { return schema::Dialect::kPostgres; }
  std::string description() const override { return {}; }
  void in_snapshot(const std::function<void()>& read) override { read(); }
  void query(const std::string& /*sql*/, const RowHandler& on_row, Clock::time_point) override {
    Range range = ranges_.at(queries++);
    range.resize(3);
    on_row(range);
  }

  std::size_t queries = 0;

 private:
  std::vector<Range> ranges_;
};

KeySource numbered_table() {
  return {"t", "t", {{"id", Reading::kNumber}}, true, KeyIndex{0, Order::kNumbers}};
}

using Numbers = std::vector<std::size_t>;

Numbers to_read(const std::vector<RangeServer::Range>& ranges) {
  RangeServer server(ranges);
  return compare_ranges(server, std::vector(ranges.size(), numbered_table()), kNoDeadline).to_read;
}

TEST(KeyRanges, OnlyTablesWhoseRangesMeetAreRead) {
  EXPECT_EQ(to_read({{"1", "9"}, {"10", "99"}, {"-10", "-9"}, {"-8.5", "0.5"}, {}}), Numbers{});
  EXPECT_EQ(to_read({{"1", "9"}, {"9.0", "12"}, {"13", "13"}}), (Numbers{0, 1}));
  EXPECT_EQ(to_read({{"1", "100"}, {"2", "3"}, {"50", "50"}, {"101", "102"}}), (Numbers{0, 1, 2}));
  EXPECT_EQ(to_read({{"5", "5"}, {"5", "5"}}), (Numbers{0, 1}));
  EXPECT_EQ(to_read({{"-100", "-2"}, {"-30", "-20"}}), (Numbers{0, 1}));
  EXPECT_EQ(to_read({{"1", "NaN"}, {"5000", "6000"}}), (Numbers{0, 1}));
}

TEST(KeyRanges, ANameInTheKeyNeedsNoQueryButARepeatingKeyIsRead) {
  std::vector tables(3, numbered_table());
  for (std::size_t i = 0; i < tables.size(); ++i) {
    tables[i].parts.push_back({.expression = "", .constant = std::to_string(i)});
  }
  tables[2].is_unique = false;
  RangeServer server({});
  EXPECT_EQ(compare_ranges(server, tables, kNoDeadline).to_read, Numbers{2});
  EXPECT_EQ(server.queries, 0U);
}

TEST(TimeZones, AreNamedAsInJava) {
  const std::map<std::string, std::string> offsets = {
      {"UTC", "+00:00"},          {"GMT+8", "+08:00"},    {"-03:30", "-03:30"},
      {"Asia/Kolkata", "+05:30"}, {"${ZONE}", "unknown"}, {"", "unknown"}};
  for (const auto& [name, expected] : offsets) {
    const auto zone = offset_of_zone(name);
    EXPECT_EQ(zone ? name_of_offset(zone->seconds) : "unknown", expected) << name;
  }
}

}  // namespace
}  // namespace route_router::live
