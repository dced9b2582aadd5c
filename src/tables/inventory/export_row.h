// One row of an export of information_schema.columns, MySQL's or PostgreSQL's.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flink/schema/definition.h"
#include "tables/inventory/ddl_session.h"
#include "tables/inventory/list_rows.h"

namespace route_router::inventory {

struct ExportedColumn {
  schema::Column column;
  std::optional<int> position = {};
  std::optional<int> key_position = {};     // 0 if the column is in the key, at an unknown place
  std::optional<int> unique_position = {};  // in the unique key that the source would take
  schema::Logging logging = {};             // of its table
};

// Whether a header names a column and its type, as no list of tables does.
bool is_export_header(const Row& header);

class ExportRowReader {
 public:
  // The first rows tell the dialect, where the header does not.
  ExportRowReader(const Row& header, const std::vector<Row>& first_rows);

  schema::Dialect dialect() const { return dialect_; }
  bool tells_keys() const { return key_ || key_position_; }
  bool tells_positions() const { return position_.has_value(); }
  // Sentences on what this export does not tell.
  std::vector<std::string> caveats() const;

  // Throws Error, which names the line.
  // `names` says what the name of a sequence means.
  ExportedColumn read(const Row& row, const Session& names);

 private:
  using Place = std::optional<std::size_t>;  // of a cell in the row

  std::string written_type(const Row& row) const;
  const std::string& spelled_type(const Row& row);

  Place name_, position_, nullable_, default_, key_, key_position_, extra_, identity_;
  Place full_type_, data_type_, udt_name_, length_, precision_, scale_, time_precision_, interval_;
  Place unique_position_, root_sequence_, persistence_, replica_identity_;
  schema::Dialect dialect_ = schema::Dialect::kMySql;
  std::map<std::string, std::string> spellings_;
};

}  // namespace route_router::inventory
