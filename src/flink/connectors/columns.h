// What a source or a sink has against a column: its type, its name, its default, or its place in
// the key. A connector's file lists the types that it fails on as rows of TypeLimit, and has
// functions for what a row cannot say.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "flink/connectors/connector.h"
#include "flink/connectors/options.h"
#include "flink/schema/type.h"
#include "flink/version.h"

namespace route_router::connectors {

using schema::Root;

enum class Harm : std::uint8_t {
  kStopsJob,
  kSpoilsData,     // rows or values are lost or changed
  kMayStopJob,     // that depends on the server
  kCutsFractions,  // of a second, outside a key
  kNotKnown,
};

struct ColumnFault {
  enum class Cause : std::uint8_t { kType, kKey, kDefault, kName };

  Cause cause = Cause::kType;
  Harm harm = Harm::kStopsJob;
  // A word or two that tell it from the connector's other faults. Baselines store it.
  std::string subject;
  std::string problem;  // follows the connector's name: "refuses the type TIME"
  Release mended_in = kNever;
  std::string cure = {};       // a clause: "set x to y"
  std::string_view cast = {};  // a type to which a transform can cast the column, if that cures it
};

// A column as it reaches the sink.
struct ArrivingColumn {
  std::string_view name;
  const schema::Type& type;
  bool is_key = false;
  bool is_unsigned = false;
  std::optional<std::string> default_text = {};  // as the source passes it on, without quotes
};

// A sink with its options, on one release.
struct SinkSetup {
  const Connector& block;
  Release release;
};

// A kind of type that a sink fails on. Of several rows that hold, the first counts.
struct TypeLimit {
  Root root;
  bool only_in_key = false;
  bool only_if_signed = false;
  Release mended_in = kNever;
  Harm harm = Harm::kStopsJob;
  std::string_view problem = "refuses the type {}";
  std::string_view cast = {};
};

// A FLOAT or a DOUBLE, which most sinks refuse as a key.
constexpr TypeLimit refused_as_key(Root root) {
  return {.root = root, .only_in_key = true, .problem = "refuses {} in a key", .cast = "VARCHAR"};
}

// "TIME", "ARRAY": a type's name without its sizes or elements.
std::string kind_of(const schema::Type& type);

// Doris and StarRocks get a default as text in quotes, and read that as a value of the column's
// type (ColumnDef.validateDefaultValue). `max_length` is that of the sink's type, for text.
std::optional<ColumnFault> judge_quoted_default(const ArrivingColumn& column, Release release,
                                                std::int64_t max_length,
                                                Release mends_zero_with_fraction_since);

}  // namespace route_router::connectors
