// Which sources and sinks refuse a table that has no key.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flink/connectors/sources.h"
#include "flink/routing/table_pattern.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::merge {

using connectors::kChunkKeyOption;

// A source takes its snapshot in chunks, by a table's key or by the column that kChunkKeyOption
// names for it (ChunkUtils, JdbcChunkUtils).
class ChunkKeys {
 public:
  // `source` must outlive this.
  ChunkKeys(const std::optional<connectors::Connector>& source, const Version& version);

  // False where the source is not known to take a snapshot so, or the option cannot be read.
  bool apply() const { return apply_; }
  std::optional<std::string_view> column_of(std::string_view emitted) const;
  // A hint for a table without a key, with only what this source and version have.
  std::string cures() const;

 private:
  bool read_list(std::string_view list, const Version& version);

  bool apply_ = false;
  bool has_option_ = false;
  std::deque<routing::TablePattern> patterns_;
  std::vector<std::string_view> columns_;  // in step with `patterns_`
  std::optional<routing::PatternIndex> index_;
};

// If the output has no key and the job's sink refuses that, a clause that says so.
std::optional<std::string> keyless_refusal(const Output& output, const TransformedTables& job);
// A hint for that, with only what this version has.
std::string keyless_cures(const Version& version);

}  // namespace route_router::merge
