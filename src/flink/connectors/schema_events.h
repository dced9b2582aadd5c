// The events by which a running job learns of DDL: which ones the source sends, and what becomes of
// one on its way into the sink.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "flink/connectors/connector.h"
#include "flink/schema/definition.h"
#include "flink/version.h"

namespace route_router::connectors {

// There is none for a table's new name or key.
enum class SchemaEvent : std::uint8_t {
  kAddColumn,
  kAlterColumnType,
  kDropColumn,
  kRenameColumn,
  kTruncateTable,
  kDropTable,
};

// As `include.schema.changes` has it: "add.column".
std::string_view name_of(SchemaEvent event);

struct EventFate {
  enum class Kind : std::uint8_t { kApplied, kSkipped, kStopsJob };

  Kind kind = Kind::kApplied;
  std::string reason = {};  // a clause, unless it is applied
  std::string hint = {};
};

class SchemaEvents {
 public:
  // `behavior` is that in force, in lower case. All must outlive this.
  SchemaEvents(const std::optional<Connector>& source, schema::Dialect dialect,
               const std::optional<Connector>& sink, std::string_view behavior,
               const Version& version)
      : source_(source), dialect_(dialect), sink_(sink), behavior_(behavior), version_(version) {}

  // Skipped if the source sends no such event. `by_change` is for MySQL's CHANGE, as against
  // MODIFY.
  EventFate at_source(SchemaEvent event, bool by_change = false) const;
  // Whether any event stops the job, before the lists or a merge can take it away.
  EventFate on_arrival() const;
  // Of one that is left after merging.
  EventFate at_sink(SchemaEvent event) const;

  // Whether `include.schema.changes` and `exclude.schema.changes` count.
  bool obeys_lists() const;
  // Whether the sink stops at a row with more fields than its table has columns.
  bool sink_counts_fields() const;
  // Whether CHANGE also alters a type that stays the same.
  bool alters_equal_types() const { return version_.release < "3.2"; }
  // Whether the job learns of each table only at its first change, so that it may take a shared
  // sink for one table's own.
  bool learns_tables_late() const;

 private:
  EventFate by_lists(SchemaEvent event) const;
  EventFate by_applier(SchemaEvent event) const;

  const std::optional<Connector>& source_;
  schema::Dialect dialect_;
  const std::optional<Connector>& sink_;
  std::string_view behavior_;
  const Version& version_;
};

}  // namespace route_router::connectors
