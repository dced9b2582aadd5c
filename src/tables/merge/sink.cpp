#include "tables/merge/sink.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/groups.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "tables/merge/sink_key.h"

namespace route_router::merge {
namespace {

// Why the table stops its job before it reaches any sink.
std::optional<std::string> find_own_error(const Contribution& table, bool creates_sink) {
  if (const auto rule = table.job->transforms.first_refused()) {
    return fmt::format("this version refuses transform {}", *rule + 1);
  }
  const Output& output = table.output();
  for (const OutputFault& fault : output.faults) {
    if (fault.kind == OutputFault::Kind::kMissingKeyColumn && !creates_sink) continue;
    return fmt::format("for table {}, {}", quote(table.table_id()), describe(fault));
  }
  return std::nullopt;
}

// The sink's columns while its tables arrive. Each step gives the reason if it stops the job.
class GrowingSink {
 public:
  explicit GrowingSink(const Output& first) {
    for (const OutputColumn& column : first.columns) add(column.name, column.type);
  }

  std::optional<std::string> admit(const Contribution& table) {
    const Evolution& evolution = table.job->evolution;
    for (const OutputColumn& column : table.output().columns) {
      poll_interrupt();
      const auto position = positions_.find(column.name);
      if (position == positions_.end()) {
        if (!evolution.adds_columns) continue;
        if (evolution.stops_on_change) return about(table, column, "would be added") + kForbidden;
        add(column.name,
            column.type.with_nullable(column.type.nullable || evolution.adds_as_nullable));
        continue;
      }
      schema::Type& type = columns[position->second].type;
      const auto merged = merge_types(type, column.type, table.job->version());
      if (!merged) return about(table, column, "cannot be merged with " + full_name_of(type));
      if (*merged == type || !evolution.alters_types) continue;
      if (evolution.stops_on_change && merged->is_known()) {
        return about(table, column, "would change the sink's " + full_name_of(type)) + kForbidden;
      }
      type = *merged;
    }
    return std::nullopt;
  }

  std::optional<std::string> write_rows(const Contribution& table) const {
    for (const OutputColumn& column : table.output().columns) {
      poll_interrupt();
      const auto position = positions_.find(column.name);
      if (position == positions_.end()) continue;
      const schema::Type& type = columns[position->second].type;
      if (type.is_known() && column.type.is_known() &&
          coerce(column.type, type, table.job->version()) == schema::Coercion::kStopsJob) {
        return about(table, column, "cannot be written into " + full_name_of(type));
      }
    }
    return std::nullopt;
  }

  std::vector<SinkColumn> columns;

 private:
  static constexpr const char* kForbidden = ", which schema.change.behavior exception forbids";

  static std::string about(const Contribution& table, const OutputColumn& column,
                           const std::string& what) {
    const std::string type =
        column.type.is_known() ? fmt::format(" ({})", full_name_of(column.type)) : "";
    return fmt::format("column {}{} of table {} {}", quote(column.name), type,
                       quote(table.table_id()), what);
  }

  void add(std::string_view name, schema::Type type) {
    positions_.emplace(name, columns.size());
    columns.push_back({name, std::move(type)});
  }

  std::unordered_map<std::string_view, std::size_t> positions_;
};

}  // namespace

MergedSink merge_sink(std::span<const Contribution> tables) {
  // A second table of one Output changes nothing more.
  std::vector<Contribution> distinct;
  std::unordered_set<const Output*> seen;
  for (const Contribution& table : tables) {
    poll_interrupt();
    if (seen.insert(&table.output()).second) distinct.push_back(table);
  }
  MergedSink sink;
  if (std::ranges::any_of(distinct, [](const Contribution& table) {
        return table.job->document().is_routing_only;
      })) {
    return sink;
  }
  sink.key = sink_key(distinct.front());
  GrowingSink growing(distinct.front().output());
  bool is_complete = true;
  for (const Contribution& table : distinct) {
    is_complete = is_complete && table.output().is_complete();
    sink.error = find_own_error(table, &table == &distinct.front());
    if (!sink.error && is_complete) sink.error = growing.admit(table);
    if (!sink.error && is_complete) sink.error = growing.write_rows(table);
    if (sink.error) return sink;
  }
  if (!is_complete) return sink;
  // The earlier tables go on sending rows, into the sink as it has become.
  for (const Contribution& table : distinct) {
    sink.error = growing.write_rows(table);
    if (sink.error) return sink;
  }
  const TransformedTables& job = *distinct.front().job;
  for (SinkColumn& column : growing.columns) {
    poll_interrupt();
    const bool is_key = sink.key && std::ranges::count(*sink.key, column.name) > 0;
    column.sink_type =
        connectors::sink_type_of(job.document().sink, job.version().release,
                                 {.name = column.name, .type = column.type, .is_key = is_key});
  }
  sink.columns = std::move(growing.columns);
  return sink;
}

void for_each_sink(const TransformedTables& job, std::size_t least_tables,
                   const std::function<void(const SinkRow&)>& visit) {
  const inventory::RoutedTables& routed = job.routed;
  const Groups<inventory::Delivery> by_sink(routed.sinks().size(), [&](const auto& put) {
    for (std::size_t group = 0; group < routed.arrivals().size(); ++group) {
      for (const inventory::Delivery& each : routed.arrivals()[group]) put(each.sink, each);
    }
  });
  std::vector<std::uint32_t> sinks;
  for (std::uint32_t sink = 0; sink < by_sink.size(); ++sink) {
    if (by_sink[sink].size() >= least_tables) sinks.push_back(sink);
  }
  std::ranges::sort(sinks, [&](std::uint32_t a, std::uint32_t b) {
    poll_interrupt();
    return routed.sink(a) < routed.sink(b);
  });
  for (const std::uint32_t sink : sinks) {
    const std::vector<Contribution> tables = contributions_of(job, by_sink[sink]);
    visit({routed.sink(sink), tables, merge_sink(tables)});
  }
}

Value columns_value(const MergedSink& sink) {
  if (!sink.columns) return {};
  Value columns = Value::array();
  for (const auto& [name, type, sink_type] : *sink.columns) {
    poll_interrupt();
    Value& column = columns.items.emplace_back(Value::object());
    column.add("name", Value::of(name))
        .add("type", type.is_known() ? Value::of(name_of(type)) : Value())
        .add("nullable", Value::of(type.nullable))
        .add("sink_type", Value::of(sink_type));
  }
  return columns;
}

std::vector<std::string_view> table_ids(std::span<const Contribution> tables) {
  std::vector<std::string_view> ids;
  ids.reserve(tables.size());
  for (const Contribution& table : tables) ids.push_back(table.table_id());
  return ids;
}

Value to_value(const SinkRow& row) {
  Value value = Value::object();
  value.add("sink_table", Value::of(row.sink_table))
      .add("source_tables", Value::of(table_ids(row.tables)))
      .add("columns", columns_value(row.merged))
      .add("primary_key", Value::of(row.merged.key))
      .add("error", Value::of(row.merged.error));
  return value;
}

namespace {

using schema::Coercion;
using schema::Type;
using Level = ColumnRisk::Level;

// Any two lengths of one root merge as any other two do, so two stand for them all.
std::vector<Type> with_two_lengths_at_most(const std::set<Type>& types) {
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

// Finds the worst risk of one column, from the types that the tables give it.
class ColumnAssessment {
 public:
  ColumnAssessment(std::string_view column, const std::set<Type>& types,
                   const TransformedTables& job)
      : name_(quote(column)),
        types_(with_two_lengths_at_most(types)),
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
    const std::string values = fmt::format("{} values of {}", full_name_of(type), name_);
    const std::string column = "the sink's " + full_name_of(sink);
    switch (coerce(type, sink, version_)) {
      case Coercion::kStopsJob:
        return note(Level::kStopsJob,
                    fmt::format("the job stops when {} reach {}", values, column));
      case Coercion::kBecomesNull:
        return note(Level::kLosesData, fmt::format("{} can become NULL in {}", values, column));
      case Coercion::kLosesDigits:
        return note(Level::kLosesData, fmt::format("{} can lose digits in {}", values, column));
      case Coercion::kKept:
        break;
    }
    if (type.nullable && !sink.nullable) {
      note(Level::kLosesData, name_ + " can stay NOT NULL, though some tables allow NULL");
    } else if (!equal_but_for_null(type, sink) && worst_.level == Level::kNone) {
      note(Level::kAdapts, evolution_.alters_types
                               ? fmt::format("{} is widened to {}", name_, name_of(widest()))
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
