// How the versions of Flink CDC differ in running an expression. Which functions each has is in
// functions.cpp.
#pragma once

#include "routing/version.h"

namespace route_router::expression {

struct Traits {
  explicit Traits(routing::Release release) : release(release) {}

  bool is_from(routing::Release first) const { return release >= first; }

  using enum routing::Release;
  routing::Release release;

  bool has_cast = is_from(k3_2_0);
  // Else Java gets a column once for each use, but of a CASE only those in the conditions.
  bool passes_each_column_once = is_from(k3_2_0);
  bool counts_from_one = is_from(k3_2_1);    // SUBSTR does; else from 0
  bool compares_objects = is_from(k3_3_0);   // else `<` is Java's, for numbers only
  bool has_long_literals = is_from(k3_3_0);  // else no integer may pass 32 bits
  bool sees_column_sizes = is_from(k3_3_0);  // Calcite does; else it takes its defaults
  bool casts_leniently =
      is_from(k3_3_0);  // else a number is parsed from the value's text, or throws
  bool runs_constant_filter = is_from(k3_4_0);     // else a filter that names no column is ignored
  bool keeps_metadata_apart = is_from(k3_3_0);     // else metadata before a column takes its place
  bool compiles_passed_columns = is_from(k3_3_0);  // else only those that have an alias
  bool rounds_to_scale = is_from(k3_4_0);          // ROUND changes the scale of a DecimalData
  bool renames_columns = is_from(k3_4_0);          // else a column's name must be one in Java too
  bool has_date_class = is_from(k3_5_0);           // else a date or a time is an integer
  bool has_unicode_strings = is_from(k3_5_0);      // else only ASCII stays as it is
  // From 3.3 to 3.5 a decimal is a DecimalData. That is no number to Java. A BigDecimal is one,
  // but equals only one of its own scale.
  bool has_big_decimal = !is_from(k3_3_0) || is_from(k3_6_0);
  bool escapes_strings = is_from(k3_6_0);  // else a string is pasted into Java as it is
  // Calcite types the arithmetic of filters too, and that of decimals becomes a method call.
  bool has_decimal_arithmetic = is_from(k3_6_0);
  bool casts_date_to_timestamp = is_from(k3_6_0);
  bool parses_dates_strictly = is_from(k3_6_0);  // TO_DATE gives NULL if text is left over
  bool keeps_parentheses = is_from(k3_7_0);
  bool has_null_logic = is_from(k3_7_0);  // a condition may be NULL
  bool has_intervals = is_from(k3_7_0);
  bool rescales_decimals = is_from(k3_7_0);  // else a result's digits take the column's scale
};

}  // namespace route_router::expression
