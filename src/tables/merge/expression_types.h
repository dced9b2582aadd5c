// The types of a transform's expressions, as far as they can be told without evaluating any.
#pragma once

#include <string>
#include <vector>

#include "flink/pipeline/transforms.h"
#include "flink/schema/type.h"
#include "tables/merge/output.h"

namespace route_router::merge {

// The names that an expression may use. `aliases` hide the table's own columns, and may be null.
struct Scope {
  const OutputColumn* find(std::string_view name) const;

  const OutputColumns& own;
  const OutputColumns* aliases;
  const pipeline::Transforms& transforms;
};

// Unknown but for columns, most literals, casts, sums of integers and the common text functions.
schema::Type type_of(const pipeline::Expression& expression, const Scope& scope);

// Flink CDC compiles `=` to Java's equals, so a Long is never an Integer, and IN to a method that
// wants one class throughout. Appends a fault for each comparison of two classes.
void check_comparisons(const pipeline::Expression& expression, const Scope& scope,
                       std::uint32_t rule, std::string_view key, std::vector<OutputFault>& faults);

}  // namespace route_router::merge
