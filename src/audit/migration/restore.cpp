#include "audit/migration/restore.h"

#include <optional>

#include "base/text.h"
#include "flink/connectors/sources.h"

namespace route_router::migration {
namespace {

struct StartupMode {
  std::string_view name;
  std::string_view cost;
};

constexpr StartupMode kStartupModes[] = {
    {"initial",
     "Under scan.startup.mode \"initial\", a start without state snapshots every table again, also "
     "those that do not move, and misses the deletes made while the job was down."},
    {"snapshot",
     "Under scan.startup.mode \"snapshot\", a start without state snapshots every table again, "
     "also those that do not move, and follows no changes."},
    {"latest-offset",
     "Under scan.startup.mode \"latest-offset\", a start without state takes no snapshot, and "
     "skips the changes made while the job was down, in every table."},
    {"earliest-offset",
     "Under scan.startup.mode \"earliest-offset\", a start without state takes no snapshot, and "
     "replays all the log that the source has kept, for every table."},
    {"specific-offset",
     "Under scan.startup.mode \"specific-offset\", a start without state takes no snapshot, and "
     "replays the log from the file's offset, which must not be after the stop."},
    {"timestamp",
     "Under scan.startup.mode \"timestamp\", a start without state takes no snapshot, and replays "
     "the log from the file's time, which must not be after the stop."},
    {"committed-offset",
     "Under scan.startup.mode \"committed-offset\", a start without state takes no snapshot, and "
     "goes on from the replication slot, which must be kept."},
};

constexpr std::string_view kUnknownModeCost =
    "A start without state follows scan.startup.mode: \"initial\" snapshots every table again, and "
    "\"latest-offset\" skips the changes made while the job was down.";

std::string outcome_of(Restore restore, const Version::Savepoint& traits) {
  switch (restore) {
    case Restore::kUnaffected:
      break;
    case Restore::kAnnouncesSink:
      return "A savepoint can be restored: this version announces a known table to its new sink, "
             "but sends none of its earlier rows.";
    case Restore::kSwitchesSilently:
      return std::string(
                 "A savepoint can be restored, but new rows then switch sinks silently, without "
                 "the earlier ones.") +
             (traits.skips_known_tables
                  ? " No schemas are merged: a column that the sink lacks is dropped, and a value "
                    "too wide for its type becomes NULL, in a key too. Restore only if the tables "
                    "have the same columns and types as those that the sink had before."
                  : " Compare the tables' columns and types with the sink's first.");
    case Restore::kFailsAtFirstRow:
      return "A savepoint cannot be restored: the restore would succeed, and the job would fail at "
             "the first row or DDL of a known table whose sink it never created.";
    case Restore::kFails:
      return "A savepoint cannot be restored: the job fails on a known table whose sink it never "
             "created.";
    case Restore::kWrongTable:
      return "A savepoint cannot be restored: its state describes a sink table that is not the one "
             "under that name by then, or has other columns or another key.";
    case Restore::kOtherLog:
      return "A savepoint cannot be restored: the new job reads another database or slot, and "
             "would miss changes. Start it with a snapshot. Once there is no way back, drop the "
             "old job's slot if it has one, as that holds WAL.";
  }
  return "";
}

}  // namespace

std::string restore_advice(Restore restore, const Version& version) {
  const Version::Savepoint& traits = version.restore;
  std::string advice = outcome_of(restore, traits);
  if (!advice.empty() && !traits.was_run) advice += " This is known of 3.2, and assumed before it.";
  return advice;
}

std::string_view restart_cost(const Change& change) {
  const pipeline::Document& document = change.after.rules.document();
  if (!document.source) return kUnknownModeCost;
  std::string name = ascii_lower(document.source->option("scan.startup.mode"));
  if (name.empty() && !document.is_routing_only && !document.source->type.empty()) name = "initial";
  for (const StartupMode& mode : kStartupModes) {
    if (mode.name == name) return mode.cost;
  }
  return kUnknownModeCost;
}

std::string_view restart_advice(const Change& change) {
  return connectors::source_traits_of(change.after.rules.document().source).restart_advice;
}

}  // namespace route_router::migration
