// A column's type as Flink CDC knows it, whatever the source calls it; and what each version makes
// of two types that meet in one column of a sink, and then of their values (SchemaDerivation,
// SchemaUtils.inferWiderType, SchemaMergingUtils).
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "flink/version.h"

namespace route_router::schema {

// Within each family, narrower ones come first.
enum class Root : std::uint8_t {
  kUnknown,  // of a computed column, or one that no source is known to read
  kBoolean,
  kTinyInt,
  kSmallInt,
  kInt,
  kBigInt,
  kDecimal,
  kFloat,
  kDouble,
  kChar,
  kVarChar,
  kBinary,
  kVarBinary,
  kDate,
  kTime,
  kTimestamp,
  kTimestampLtz,
  kTimestampTz,
  kNested,  // an array, a map or a row
};

inline constexpr int kUnboundedLength = INT32_MAX;
inline constexpr int kMaxDecimalDigits = 38;

struct Type {
  auto operator<=>(const Type&) const = default;

  bool is_known() const { return root != Root::kUnknown; }
  bool is_integer() const { return root >= Root::kTinyInt && root <= Root::kBigInt; }
  bool is_exact() const { return is_integer() || root == Root::kDecimal; }
  bool is_approximate() const { return root == Root::kFloat || root == Root::kDouble; }
  bool is_number() const { return is_exact() || is_approximate(); }
  bool is_text() const { return root == Root::kChar || root == Root::kVarChar; }
  bool is_binary() const { return root == Root::kBinary || root == Root::kVarBinary; }
  bool is_timestamp() const { return root >= Root::kTimestamp && root <= Root::kTimestampTz; }

  Type with_nullable(bool value) const {
    Type copy = *this;
    copy.nullable = value;
    return copy;
  }

  Root root = Root::kUnknown;
  int size = 0;  // a length, a decimal's precision, or the digits of a second's fraction
  int scale = 0;
  bool nullable = true;
  std::string nested = {};  // the printed type, for kNested
};

inline Type string_type() { return {Root::kVarChar, kUnboundedLength}; }
inline Type bytes_type() { return {Root::kVarBinary, kUnboundedLength}; }

inline bool equal_but_for_null(const Type& a, const Type& b) {
  return a.with_nullable(b.nullable) == b;
}

// The digits before the point, of an exact type.
int whole_digits(const Type& type);

// As Flink CDC prints it, without NOT NULL. Empty for an unknown type.
std::string name_of(const Type& type);
inline std::string full_name_of(const Type& type) {
  return type.nullable ? name_of(type) : name_of(type) + " NOT NULL";
}

// Nothing where the job stops. Unknown if either type is.
std::optional<Type> merge_types(const Type& current, const Type& arriving, const Version& version);

// The stricter merge of the columns that several transforms give one table, on the versions that
// have it: only lengths and the digits of a second may differ.
std::optional<Type> merge_types_strictly(const Type& a, const Type& b);

// From the best to the worst.
enum class Coercion : std::uint8_t { kKept, kLosesDigits, kBecomesNull, kStopsJob };

// What happens to a value of type `from` in a sink's column of type `to`. Both are known.
Coercion coerce(const Type& from, const Type& to, const Version& version);

}  // namespace route_router::schema
