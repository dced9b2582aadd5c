// What each version makes of two types that meet in one column of a sink, and what then becomes of
// the values (SchemaDerivation, SchemaUtils.inferWiderType, SchemaMergingUtils).
#pragma once

#include <cstdint>
#include <optional>

#include "flink/schema/type.h"
#include "flink/version.h"

namespace route_router::schema {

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
