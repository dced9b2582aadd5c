// What each `sink.type` makes of a sink id. Only confirmed facts are used (docs/flink-cdc.md):
// where there is none, nothing is claimed, and unchecked_for() says so. Ids are printed ids.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flink/connectors/connector.h"
#include "flink/version.h"

namespace route_router::connectors {

// The name that the id has downstream: two ids with one such name collide. For Kafka, where "."
// and "_" are one character, it has only "_"; ids that the options send to a topic share it by
// design and keep apart as "topic/id".
std::string downstream_name(const std::optional<Connector>& sink, std::string_view id);

// Equal for ids that are, or may be, one table downstream. Whether letter case tells two names
// apart is up to a server's settings, so names that differ only in it are never taken to be two
// tables.
std::string downstream_key(const std::optional<Connector>& sink, std::string_view id);

struct SinkNameProblem {
  std::string message;  // a whole message in an Error's style, naming the sink and the id
  std::string hint;
  bool certain = true;        // false if only older servers refuse the name
  std::string_view key = {};  // the sink's option that gives the name, if the id does not
};

// Why the sink refuses this id, if it is known to.
std::optional<SinkNameProblem> check_sink_name(const std::optional<Connector>& sink,
                                               std::string_view id, Release release = "3.7");
// Also what only this version's catalog refuses.
std::optional<SinkNameProblem> check_sink_name(const std::optional<Connector>& sink,
                                               std::string_view id, const Version& version);

// The statement, with its semicolon, in the sink's dialect or PostgreSQL's where there is no sink
// type. None across databases or schemas, for a name that PostgreSQL would cut, and where the sink
// is not known to rename.
std::optional<std::string> rename_statement(const std::optional<Connector>& sink,
                                            std::string_view from, std::string_view to);

// Sentences for a report's "checks not made".
std::vector<std::string> unchecked_for(const std::optional<Connector>& sink);

}  // namespace route_router::connectors
