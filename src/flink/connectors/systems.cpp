#include "flink/connectors/systems.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/sources.h"

namespace route_router::connectors {
namespace {

// Empty if the option is absent, or holds a variable that was not filled in.
std::string_view known_option(const Connector& connector, std::string_view key) {
  const std::string_view value = trim(connector.option(key));
  return contains(value, "${") ? "" : value;
}

std::string_view without_scheme(std::string_view address) {
  const std::size_t slashes = address.find("://");
  if (slashes != std::string_view::npos) return address.substr(slashes + 3);
  return address.starts_with("file:") ? address.substr(5) : address;
}

using Hosts = std::map<std::string, std::set<std::string>>;

Hosts hosts_in(std::string_view list) {
  Hosts hosts;
  const std::string with_commas = replace_all(list, ";", ",");
  for (const std::string_view entry : split(with_commas, ',')) {
    poll_interrupt();
    std::string_view server = without_scheme(trim(entry));
    server = server.substr(0, server.find('/'));
    if (server.empty()) continue;
    const std::size_t colon = server.ends_with(']') ? std::string_view::npos : server.rfind(':');
    hosts[ascii_lower(server.substr(0, colon))].emplace(
        colon == std::string_view::npos ? "" : server.substr(colon + 1));
  }
  return hosts;
}

Hosts directory_in(std::string_view address) {
  const std::string_view path = without_scheme(address);
  return {{std::string(path.substr(0, path.find_last_not_of('/') + 1)), {""}}};
}

bool have_common_server(const Hosts& ours, const Hosts& theirs) {
  return std::ranges::any_of(ours, [&](const auto& host) {
    poll_interrupt();
    const auto found = theirs.find(host.first);
    if (found == theirs.end()) return false;
    const std::set<std::string>& ports = found->second;
    return ports.contains("") || std::ranges::any_of(host.second, [&](const std::string& port) {
             return port.empty() || ports.contains(port);
           });
  });
}

}  // namespace

SinkAddress::SinkAddress(const std::optional<Connector>& sink) {
  if (!sink) return;
  if (!contains(sink->type, "${")) type_ = sink->type;
  // A vendor's sink is taken to mean by a key what the known connectors do.
  for (const auto& [key, content] : kept_keys()) {
    const std::string_view value = known_option(*sink, key);
    if (content == kTenant) tenant_ += value;
    if (value.empty() || (content != kServers && content != kDirectory)) continue;
    Hosts hosts = content == kDirectory ? directory_in(value) : hosts_in(value);
    if (!hosts.empty()) places_[key] = std::move(hosts);
  }
}

bool SinkAddress::has_other_kind(const SinkAddress& other) const {
  const auto differ = [](const std::string& a, const std::string& b) {
    return !a.empty() && !b.empty() && a != b;
  };
  return differ(type_, other.type_) || differ(tenant_, other.tenant_);
}

bool SinkAddress::meets(const SinkAddress& other) const {
  if (has_other_kind(other)) return false;
  return std::ranges::any_of(places_, [&](const auto& ours) {
    return std::ranges::any_of(other.places_, [&](const auto& theirs) {
      return have_common_server(ours.second, theirs.second);
    });
  });
}

bool SinkAddress::plainly_differs_from(const SinkAddress& other) const {
  const auto is_in_both = [&](const auto& place) { return other.places_.contains(place.first); };
  return has_other_kind(other) || (std::ranges::any_of(places_, is_in_both) && !meets(other));
}

std::optional<std::string> source_server(const std::optional<Connector>& source,
                                         std::string_view database) {
  if (!source) return std::nullopt;
  const std::string host = ascii_lower(known_option(*source, "hostname"));
  // Each job may run beside a server, or a tunnel, of its own.
  const bool is_local = host == "localhost" || host == "127.0.0.1" || host == "::1";
  std::string_view port = trim(source->option("port"));
  if (host.empty() || is_local || contains(port, "${")) return std::nullopt;
  if (port == source_traits_of(source).default_port) port = "";
  return join({source->type, host, std::string(port), std::string(database)}, "\n");
}

}  // namespace route_router::connectors
