// The result of a set-returning function, materialized. PostgreSQL's row-by-row protocol would take
// fn_extra, which the call site needs.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"
#include "pg/datum.h"

namespace route_router::pg {

class Rows {
 public:
  explicit Rows(FunctionCallInfo fcinfo);
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows();

  // One cell for each column: text, an integer, a bool, a Value, a vector of texts, std::nullopt,
  // or an optional of those.
  template <typename... Cells>
  void add(const Cells&... cells) {
    begin_row(sizeof...(cells));
    (put(cells), ...);
    end_row();
  }

  // What the function returns.
  static constexpr Datum kDone = 0;

 private:
  void begin_row(std::size_t width);
  void end_row();
  void put_datum(Datum datum, bool null = false);

  void put(std::nullopt_t /*null*/) { put_datum(0, true); }
  void put(std::string_view text) {
    put_datum(is_findings_ ? text_datum(text) : exact_text_datum(text));
  }
  void put(const std::string& text) { put(std::string_view(text)); }
  void put(const char* text) { put(std::string_view(text)); }
  void put(const Value& json);
  void put(const std::vector<std::string_view>& texts) { put_datum(text_array_datum(texts)); }
  void put(const std::vector<std::string>& texts) {
    put(std::vector<std::string_view>(texts.begin(), texts.end()));
  }
  void put_integer(std::int64_t number);

  void put(bool flag) { put_datum(BoolGetDatum(flag)); }

  template <std::integral Number>
  void put(Number number) {
    put_integer(static_cast<std::int64_t>(number));
  }

  template <typename Cell>
  void put(const std::optional<Cell>& cell) {
    cell ? put(*cell) : put(std::nullopt);
  }

  static constexpr int kMaxColumns = 16;

  ReturnSetInfo* result_;
  MemoryContext outer_ = CurrentMemoryContext;
  MemoryContext row_memory_ = nullptr;
  Datum values_[kMaxColumns] = {};
  bool nulls_[kMaxColumns] = {};
  int column_ = 0;
  // Findings may name tables that do not exist, in characters that the database cannot hold.
  bool is_findings_ = false;
  // Neighbouring rows often have the same JSON, which is slow to build.
  std::optional<Value> last_json_;
  std::string last_jsonb_;
};

}  // namespace route_router::pg
