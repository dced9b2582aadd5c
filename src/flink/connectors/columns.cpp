#include "flink/connectors/columns.h"

#include <utility>

#include "base/text.h"

namespace route_router::connectors {
namespace {

bool is_value_of(const schema::Type& type, std::string_view text) {
  if (type.root == Root::kBoolean) {
    return text == "0" || text == "1" || equal_ignoring_case(text, "true") ||
           equal_ignoring_case(text, "false");
  }
  if (type.is_number()) return consists_of(text, "0123456789.+-eE");
  if (type.root == Root::kDate || type.is_timestamp()) {
    return consists_of(text, "0123456789-:./ T");
  }
  return true;
}

}  // namespace

std::string kind_of(const schema::Type& type) {
  if (type.root == Root::kTimestampTz) return "TIMESTAMP WITH TIME ZONE";
  const std::string name = name_of(type);
  return name.substr(0, name.find_first_of("(<"));
}

std::optional<ColumnFault> judge_quoted_default(const ArrivingColumn& column, Release release,
                                                std::int64_t max_length,
                                                Release mends_zero_with_fraction_since) {
  const std::string_view text = *column.default_text;
  const auto refusal = [](const char* subject, const char* problem, Release mended_in = kNever) {
    return ColumnFault{.cause = ColumnFault::Cause::kDefault,
                       .subject = subject,
                       .problem = problem,
                       .mended_in = mended_in};
  };
  const bool is_dated = column.type.root == Root::kDate || column.type.is_timestamp();
  if (is_dated && (text.starts_with("0000-00-00") || text == "0")) {
    const Release mended_in = !column.type.is_timestamp() ? kNever
                              : column.type.size > 0      ? mends_zero_with_fraction_since
                                                          : "3.5";
    if (release >= mended_in) return std::nullopt;
    return refusal("zero date", "refuses a zero date as a default", mended_in);
  }
  if (column.type.root == Root::kBoolean && consists_of(text, "0123456789-") &&
      !is_value_of(column.type, text)) {
    return refusal("number for BOOLEAN", "refuses a default other than 0 or 1 for a BOOLEAN");
  }
  if (!is_value_of(column.type, text)) {
    return refusal("expression",
                   "refuses a default that is an expression, as nextval() or now() is");
  }
  if (column.type.is_text() && std::cmp_greater(count_chars(text), max_length)) {
    return refusal("too long", "refuses a default whose SQL is longer than the column");
  }
  return std::nullopt;
}

}  // namespace route_router::connectors
