// The options that every database source has.
#pragma once

#include "flink/connectors/options.h"

namespace route_router::connectors {

inline constexpr Option kDatabaseOptions[] = {
    {"hostname", kText, "3.0", kRequired},
    {"port", kInt},
    {"username", kText, "3.0", kCredential},
    {"password", kText, "3.0", kCredential},
    {"tables", kText, "3.0", kRequired},
    {"server-time-zone", kZoneId},
    {"connect.timeout", kDuration},
    {"connect.max-retries", kIntFromOne},
    {"connection.pool.size", kIntFromTwo},
    {"scan.snapshot.fetch.size", kIntFromTwo},
    {"scan.incremental.snapshot.chunk.size", kIntFromTwo},
    {"scan.incremental.snapshot.backfill.skip", kBoolean, "3.5"},
    {"scan.incremental.close-idle-reader.enabled", kBoolean},
    {"chunk-meta.group.size", kIntFromTwo},
    {"chunk-key.even-distribution.factor.lower-bound", kFraction},
    {"chunk-key.even-distribution.factor.upper-bound", kDoubleFromOne},
    // Fallback names, which the validation overlooks until 3.6.
    {"split-key.even-distribution.factor.lower-bound", kFraction},
    {"split-key.even-distribution.factor.lower-bound", kFraction, "3.2", kRefused},
    {"split-key.even-distribution.factor.lower-bound", kFraction, "3.6"},
    {"split-key.even-distribution.factor.upper-bound", kDoubleFromOne},
    {"split-key.even-distribution.factor.upper-bound", kDoubleFromOne, "3.2", kRefused},
    {"split-key.even-distribution.factor.upper-bound", kDoubleFromOne, "3.6"},
};
inline constexpr OptionPrefix kDatabasePrefixes[] = {{"jdbc.properties."}, {"debezium."}};

inline constexpr std::string_view kRestartAtTimestamp =
    "To miss no change and snapshot nothing, set the source's scan.startup.mode to \"timestamp\", "
    "and its scan.startup.timestamp-millis to some minutes before the time that you noted, in "
    "milliseconds since 1970. No table's columns may have changed since. Take both out once the "
    "job has a savepoint.";

// Debezium then leaves columns out of the rows, while the source announces them all.
constexpr OptionTrap column_filter(std::string_view key) {
  return {.key = key,
          .problem =
              "takes columns out of the rows but not out of the schema, so values land in the "
              "wrong columns",
          .hint = "Remove it. From 3.1, the projection of a transform can leave columns out."};
}

}  // namespace route_router::connectors
