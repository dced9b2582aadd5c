// The worst that can happen to each column of a sink, over all orders in which its tables may
// arrive. Columns merge independently, so it is enough to find every type that one can pass
// through.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "flink/schema/type.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::merge {

struct ColumnRisk {
  enum class Level : std::uint8_t { kNone, kAdapts, kLosesData, kStopsJob };

  Level level = Level::kNone;
  std::string outcome = {};  // a clause that names the column; empty for kNone
};

// For the tables that one job sends to one sink id.
class ColumnRisks {
 public:
  explicit ColumnRisks(const TransformedTables& job) : job_(job) {}

  // All are added before the first risk is asked for. Each is complete.
  void add(const Output& output);
  const ColumnRisk& risk_of(std::string_view column);

 private:
  struct Seen {
    std::set<schema::Type> types;  // the known ones
    std::size_t outputs = 0;
    std::optional<ColumnRisk> risk;
  };

  const TransformedTables& job_;
  std::size_t outputs_ = 0;
  std::unordered_map<std::string_view, Seen> columns_;
};

}  // namespace route_router::merge
