#include "flink/connectors/kept_values.h"

#include <algorithm>
#include <array>

#include "base/keys.h"
#include "base/text.h"
#include "flink/connectors/options.h"
#include "flink/connectors/options_by_sink.h"

namespace route_router::connectors {
namespace {

// What tells whether two jobs read or write the same system.
constexpr auto kAddressKeys = std::to_array<std::string_view>(
    {"hostname", "fenodes", "benodes", "jdbc-url", "jdbc.url", "load-url", "url", "hosts",
     "endpoint", "bootstrap.servers", "properties.bootstrap.servers", "path",
     "catalog.properties.warehouse", "catalog.properties.uri"});

// Besides the options that have a fixed syntax, such as a number or a choice.
constexpr auto kPlainKeys = std::to_array<std::string_view>({
    "project",
    "schema.operator.uid",
    "operator.uid.prefix",
    "database",
    "server-time-zone",
    "slot.name",
    "jdbc.properties.tinyInt1isBit",
    "debezium.bigint.unsigned.handling.mode",
    "debezium.binary.handling.mode",
    "debezium.decimal.handling.mode",
    "debezium.hstore.handling.mode",
    "debezium.interval.handling.mode",
    "debezium.time.precision.mode",
    "debezium.include.unknown.datatypes",
    "debezium.publication.name",
    "debezium.publication.autocreate.mode",
    "debezium.snapshot.mode",
    "decoding.plugin.name",
    "catalog.properties.metastore",
    "catalog.properties.case-sensitive",
    "catalog.properties.allow-upper-case",
});

// "jdbc:mysql://user:secret@host/db?password=secret" becomes "jdbc:mysql://host/db". A password may
// hold any character, so an address in which "@" follows the start of the parameters is not kept.
std::optional<std::string> without_login(std::string_view address) {
  const std::size_t parameters = std::min(address.find_first_of("?#&=("), address.size());
  const std::size_t login_end = address.rfind('@');
  std::string kept(address.substr(0, parameters));
  if (login_end != std::string_view::npos) {
    if (login_end > parameters) return std::nullopt;
    const auto scheme_end = std::ranges::find_if_not(
        address, [](char c) { return is_ascii_alnum(c) || c == ':' || c == '+'; });
    const std::size_t slashes = scheme_end - address.begin();
    const bool has_scheme = slashes > 0 && address.substr(slashes - 1).starts_with("://");
    const std::size_t login = has_scheme ? slashes + 2 : 0;
    kept.erase(login, login_end + 1 - login);
  }
  // ";" parts both the hosts of a list and the "name=value" parameters of some JDBC drivers.
  if (parameters < address.size() && address[parameters] == '=') {
    const std::size_t name = kept.find_last_of(";:, ");
    kept.resize(name == std::string::npos ? 0 : name);
  }
  return kept;
}

}  // namespace

bool is_address_key(std::string_view key) { return is_one_of(key, kAddressKeys); }

bool keeps_value(std::string_view key) {
  return is_one_of(key, kAddressKeys) || is_one_of(key, kPlainKeys) || has_fixed_syntax(key) ||
         is_auto_partition_key(key);
}

std::optional<std::string> kept_value(std::string_view key, std::string_view text) {
  if (is_one_of(key, kAddressKeys)) return without_login(text);
  return keeps_value(key) ? std::optional<std::string>(text) : std::nullopt;
}

}  // namespace route_router::connectors
