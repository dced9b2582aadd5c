#include "flink/schema/type.h"

#include <algorithm>
#include <string_view>

#include "base/text.h"

namespace route_router::schema {
namespace {

using enum Root;

constexpr int kMaxSecondDigits = 9;
constexpr int kFloatDigits = 7;
constexpr int kDoubleDigits = 15;

// Both are exact, and one at least is a decimal.
std::optional<Type> merge_decimals(const Type& a, const Type& b, const Version::Merge& traits) {
  const int whole = std::max(whole_digits(a), whole_digits(b));
  const int scale = std::max(a.scale, b.scale);
  if (whole + scale <= kMaxDecimalDigits) return Type{kDecimal, whole + scale, scale};
  if (traits.cuts_fraction) return Type{kDecimal, kMaxDecimalDigits, kMaxDecimalDigits - whole};
  if (traits.types == TypeMerging::kCommonType && a.root != b.root) return string_type();
  return std::nullopt;
}

std::optional<Type> widest_of_family(const Type& a, const Type& b) {
  if (a.is_integer() && b.is_integer()) return Type{kBigInt};
  if (a.is_text() && b.is_text()) return string_type();
  if (a.is_approximate() && b.is_approximate()) return Type{kDouble};
  return std::nullopt;
}

// `a` is the one whose root comes first.
std::optional<Type> common_type(const Type& a, const Type& b, const Version::Merge& traits) {
  if (a.is_timestamp() && b.is_timestamp()) return Type{b.root, std::max(a.size, b.size)};
  if (a.is_exact() && b.root == kDecimal) return merge_decimals(a, b, traits);
  if (a.is_integer() && b.is_integer()) return b;
  if (a.is_integer() && b.root == kFloat && a.root <= kSmallInt) return b;
  if ((a.is_integer() || a.is_approximate()) && b.is_approximate()) return Type{kDouble};
  if (a.root == kDate && b.is_timestamp()) return Type{b.root, kMaxSecondDigits};
  return string_type();
}

// Before the common type there is no conversion to fall back on, so a misfit stops the job.
bool fits_wider_type(const Type& from, const Type& to) {
  return equal_but_for_null(from, to) || (to.root == kBigInt && from.is_integer()) ||
         (to.root == kDecimal && from.is_exact()) || (to.is_approximate() && from.root == kFloat) ||
         (to.root == kVarChar && from.is_text()) || (to.is_timestamp() && from.is_timestamp());
}

Coercion coerce_to_number(const Type& from, const Type& to) {
  if (from.root < kTinyInt || from.root > to.root) return Coercion::kBecomesNull;
  if (to.root == kDecimal) {
    // Whole digits that do not fit make the value NULL; a BIGINT has 19 of them.
    if (whole_digits(from) > whole_digits(to)) return Coercion::kBecomesNull;
    return from.scale > to.scale ? Coercion::kLosesDigits : Coercion::kKept;
  }
  const int digits = to.root == kFloat ? kFloatDigits : kDoubleDigits;
  const bool rounds =
      to.is_approximate() && from.is_exact() && whole_digits(from) + from.scale > digits;
  return rounds ? Coercion::kLosesDigits : Coercion::kKept;
}

}  // namespace

int whole_digits(const Type& type) {
  constexpr int kOfInteger[] = {3, 5, 10, 19};
  if (type.root == kDecimal) return type.size - type.scale;
  return kOfInteger[static_cast<int>(type.root) - static_cast<int>(kTinyInt)];
}

std::string name_of(const Type& type) {
  constexpr std::string_view kNames[] = {
      "",          "BOOLEAN", "TINYINT", "SMALLINT",  "INT",           "BIGINT",
      "DECIMAL",   "FLOAT",   "DOUBLE",  "CHAR",      "VARCHAR",       "BINARY",
      "VARBINARY", "DATE",    "TIME",    "TIMESTAMP", "TIMESTAMP_LTZ", "TIMESTAMP"};
  if (type.root == Root::kNested) return type.nested;
  if (equal_but_for_null(type, string_type())) return "STRING";
  if (equal_but_for_null(type, bytes_type())) return "BYTES";
  std::string name(kNames[static_cast<int>(type.root)]);
  if (type.root == Root::kDecimal) {
    name += fmt::format("({}, {})", type.size, type.scale);
  } else if (type.is_text() || type.is_binary() || type.is_timestamp() ||
             type.root == Root::kTime) {
    name += fmt::format("({})", type.size);
  }
  return type.root == Root::kTimestampTz ? name + " WITH TIME ZONE" : name;
}

std::optional<Type> merge_types(const Type& current, const Type& arriving, const Version& version) {
  const Version::Merge& traits = version.merge;
  if (current == arriving || traits.types == TypeMerging::kNone) return current;
  const bool nullable = current.nullable || arriving.nullable;
  if (!current.is_known() || !arriving.is_known()) return Type{.nullable = nullable};
  if (traits.types == TypeMerging::kFamilies) return widest_of_family(current, arriving);
  if (equal_but_for_null(current, arriving)) return current.with_nullable(nullable);

  const auto& [a, b] = std::minmax(current, arriving);
  std::optional<Type> merged;
  if (traits.types == TypeMerging::kCommonType) {
    merged = common_type(a, b, traits);
  } else if (a.is_timestamp() && b.is_timestamp()) {
    return a.root == b.root ? Type{b.root, b.size} : Type{kTimestamp, kMaxSecondDigits};
  } else if (a.is_exact() && b.root == kDecimal) {
    merged = merge_decimals(a, b, traits);
  } else {
    merged = widest_of_family(a, b);
  }
  if (merged) merged->nullable = nullable;
  return merged;
}

std::optional<Type> merge_types_strictly(const Type& a, const Type& b) {
  if (a == b) return a;
  if (!a.is_known() || !b.is_known()) return Type{};
  if (a.root != b.root) return std::nullopt;
  if (a.is_text() || a.is_binary()) return Type{a.root, kUnboundedLength};
  if (a.is_timestamp()) return Type{a.root, kMaxSecondDigits};
  return std::nullopt;
}

Coercion coerce(const Type& from, const Type& to, const Version& version) {
  using enum Coercion;
  const Version::Merge& traits = version.merge;
  if (from == to) return kKept;
  if (traits.types == TypeMerging::kNone) return equal_but_for_null(from, to) ? kKept : kStopsJob;
  if (traits.types != TypeMerging::kCommonType && !fits_wider_type(from, to)) return kStopsJob;

  if (to.is_text() || to.is_binary()) return kKept;
  if (to.root == kBoolean) return from.root == kBoolean ? kKept : kLosesDigits;
  if (to.is_number()) return coerce_to_number(from, to);
  if (to.is_timestamp()) {
    const bool fits = from.is_timestamp() || (from.root == kDate && traits.converts_dates);
    return fits ? kKept : kBecomesNull;
  }
  if (traits.types != TypeMerging::kCommonType) return kKept;
  // The rest also befalls a type that differs only by NOT NULL.
  if (to.root == kDate && !traits.converts_dates) {
    return from.root == kDate || from.is_integer() ? kStopsJob : kBecomesNull;
  }
  return to.root != kNested && from.root == to.root && traits.converts_dates ? kKept : kBecomesNull;
}

}  // namespace route_router::schema
