// Whether the connectors of two pipelines talk to one system. A file tells that only in part: a
// server can have several names, and an address can be missing or be a variable.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "flink/connectors/connector.h"

namespace route_router::connectors {

class SinkAddress {
 public:
  explicit SinkAddress(const std::optional<Connector>& sink);

  // They name one server or one warehouse.
  bool meets(const SinkAddress& other) const;
  // They have two types, or the same option has nothing in common and no other option meets.
  bool plainly_differs_from(const SinkAddress& other) const;
  // How much the file says: 0 for nothing, 1 for a type, 2 for an address.
  int detail() const { return !places_.empty() ? 2 : !type_.empty() ? 1 : 0; }

  auto operator<=>(const SinkAddress&) const = default;

 private:
  bool has_other_kind(const SinkAddress& other) const;

  std::string type_;
  std::string tenant_;
  // By option: for each host or directory its ports, where "" is one that was not given.
  std::map<std::string_view, std::map<std::string, std::set<std::string>>> places_;
};

// Equal for sources that name one server, and in PostgreSQL one database. Unset if the file does
// not tell. `database` is Selection::database().
std::optional<std::string> source_server(const std::optional<Connector>& source,
                                         std::string_view database);

}  // namespace route_router::connectors
