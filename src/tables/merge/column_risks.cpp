#include "tables/merge/column_risks.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/text.h"
#include "flink/schema/type_merge.h"

namespace route_router::merge {
namespace {

using schema::Coercion;
using schema::Type;
using Level = ColumnRisk::Level;

// Any two lengths of one root merge as any other two do, so two stand for them all.
std::vector<Type> without_further_lengths(const std::set<Type>& types) {
  std::vector<Type> kept;
  for (const Type& type : types) {
    poll_interrupt();
    const auto is_alike = [&](const Type& other) {
      return other.root == type.root && other.nullable == type.nullable;
    };
    const bool has_length =
        type.is_text() || type.is_binary() || type.root == schema::Root::kNested;
    if (!has_length || std::ranges::count_if(kept, is_alike) < 2) kept.push_back(type);
  }
  return kept;
}

class ColumnAssessment {
 public:
  ColumnAssessment(std::string_view column, const std::set<Type>& types,
                   const TransformedTables& job)
      : name_(quote(column)),
        types_(without_further_lengths(types)),
        evolution_(job.evolution),
        version_(job.version()) {}

  ColumnRisk assess(bool is_missing_somewhere) {
    // The types with which the column can enter the sink.
    std::set<Type> entering(types_.begin(), types_.end());
    if (is_missing_somewhere) {
      assess_absence();
      if (evolution_.adds_columns && evolution_.adds_as_nullable) {
        for (const Type& type : types_) entering.insert(type.with_nullable(true));
      }
    }
    const std::set<Type> merged = merge_in_every_order(entering);
    for (const Type& sink : evolution_.alters_types ? merged : entering) {
      for (const Type& type : types_) {
        poll_interrupt();
        // A sink that can be altered takes a table's rows only after merging with it.
        if (!evolution_.alters_types || merge_types(sink, type, version_) == sink) {
          assess_values(type, sink);
        }
      }
    }
    return std::move(worst_);
  }

 private:
  void note(Level level, std::string outcome) {
    if (level > worst_.level) worst_ = {level, std::move(outcome)};
  }

  void assess_absence() {
    if (!evolution_.adds_columns) {
      note(Level::kLosesData, name_ + " is dropped if a table without it arrives first");
    } else if (evolution_.stops_on_change) {
      note(Level::kStopsJob,
           fmt::format("the job stops if a table without {} arrives first", name_));
    } else if (!std::ranges::all_of(types_, &Type::nullable)) {
      note(Level::kLosesData, name_ + " can stay NOT NULL, and gets NULL from tables without it");
    } else {
      note(Level::kAdapts, name_ + " gets NULL from tables without it");
    }
  }

  std::set<Type> merge_in_every_order(std::set<Type> reached) {
    std::vector<Type> waiting(reached.begin(), reached.end());
    while (!waiting.empty() && worst_.level < Level::kStopsJob) {
      const Type sink = std::move(waiting.back());
      waiting.pop_back();
      for (const Type& type : types_) {
        poll_interrupt();
        const std::optional<Type> merged = merge_types(sink, type, version_);
        if (!merged) {
          note(Level::kStopsJob,
               fmt::format("the job stops, as this version cannot merge {} with {} for {}",
                           full_name_of(sink), full_name_of(type), name_));
        } else if (*merged != sink && evolution_.alters_types && evolution_.stops_on_change) {
          note(Level::kStopsJob,
               fmt::format("the job stops if {} arrives first as {}", name_, full_name_of(sink)));
        } else if (reached.insert(*merged).second) {
          waiting.push_back(*merged);
        }
      }
    }
    return reached;
  }

  void assess_values(const Type& type, const Type& sink) {
    const std::string values = full_name_of(type) + " values of " + name_;
    const std::string column = " the sink's " + full_name_of(sink);
    switch (coerce(type, sink, version_)) {
      case Coercion::kStopsJob:
        return note(Level::kStopsJob, fmt::format("the job stops when {} reach{}", values, column));
      case Coercion::kBecomesNull:
        return note(Level::kLosesData, values + " can become NULL in" + column);
      case Coercion::kLosesDigits:
        return note(Level::kLosesData, values + " can lose digits in" + column);
      case Coercion::kKept:
        break;
    }
    if (type.nullable && !sink.nullable) {
      note(Level::kLosesData, name_ + " can stay NOT NULL, though some tables allow NULL");
    } else if (!equal_but_for_null(type, sink) && worst_.level == Level::kNone) {
      note(Level::kAdapts, evolution_.alters_types
                               ? name_ + " is widened to " + name_of(widest())
                               : name_ + " keeps the type of the table that arrives first");
    }
  }

  Type widest() const {
    Type merged = types_.front();
    for (const Type& type : types_) merged = merge_types(merged, type, version_).value_or(merged);
    return merged;
  }

  const std::string name_;
  const std::vector<Type> types_;
  const Evolution& evolution_;
  const Version& version_;
  ColumnRisk worst_;
};

}  // namespace

void ColumnRisks::add(const Output& output) {
  ++outputs_;
  for (const OutputColumn& column : output.columns) {
    poll_interrupt();
    Seen& seen = columns_[column.name];
    ++seen.outputs;
    if (column.type.is_known()) seen.types.insert(column.type);
  }
}

const ColumnRisk& ColumnRisks::risk_of(std::string_view column) {
  Seen& seen = columns_[column];
  if (!seen.risk) {
    seen.risk = ColumnAssessment(column, seen.types, job_)
                    .assess(seen.outputs > 0 && seen.outputs < outputs_);
  }
  return *seen.risk;
}

}  // namespace route_router::merge
