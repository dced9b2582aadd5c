#include "flink/connectors/options.h"

#include <algorithm>
#include <initializer_list>

#include "base/text.h"

namespace route_router::connectors {
namespace {

constexpr Option kPipelineOptions[] = {
    {"name"},
    {"parallelism", kInt},
    {"local-time-zone", kLocalTimeZone},
    {"schema.change.behavior", kChoice, "3.0", kOptional, "evolve ignore exception"},
    {"schema.change.behavior", kChoice, "3.2", kOptional,
     "lenient evolve try_evolve ignore exception"},
    {"schema.operator.uid"},
    {"schema-operator.rpc-timeout", kDuration, "3.1"},
    {"user-defined-function", kText, "3.2"},
    {"model", kText, "3.3"},
    {"execution.runtime-mode", kChoice, "3.4", kOptional, "STREAMING BATCH"},
    {"operator.uid.prefix", kText, "3.5"},
    {"route-mode"},  // routing::effective_mode judges it
    {"sink.partitioning.strategy", kChoice, "3.7", kOptional, "SINK_DEFINED PRIMARY_KEY TABLE_ID"},
    {"transform.decimal.precision.mode", kChoice, "3.7", kOptional, "UP_TO_19 UP_TO_38"},
};
constexpr OptionPair kPipelinePairs[] = {
    {"operator.uid.prefix", "", kExcludes, "schema.operator.uid"}};
constexpr KeptKey kPipelineKept[] = {{"schema.operator.uid"}, {"operator.uid.prefix"}};
constexpr ConnectorOptions kPipelineBlock = {.type = "pipeline",
                                             .options = kPipelineOptions,
                                             .pairs = kPipelinePairs,
                                             .kept = kPipelineKept,
                                             .validates_since = std::nullopt};

template <typename Visit>
void for_each_row(const ConnectorOptions& connector, Visit visit) {
  for (const Option& row : connector.shared_options) visit(row);
  for (const Option& row : connector.options) visit(row);
}

template <typename Visit>
void for_each_block(Visit visit) {
  for (const auto& group : {known_sources(), known_sinks(), std::span(&kPipelineBlock, 1)}) {
    std::ranges::for_each(group, visit);
  }
}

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

const Option* ConnectorOptions::find(std::string_view key, const Version& version) const {
  const Option* found = nullptr;
  for_each_row(*this, [&](const Option& row) {
    if (row.key == key && row.since <= version.release) found = &row;
  });
  return found != nullptr && found->presence == kRefused ? nullptr : found;
}

std::vector<const Option*> ConnectorOptions::all(const Version& version) const {
  std::vector<const Option*> rows;
  for_each_row(*this, [&](const Option& row) {
    if (find(row.key, version) == &row) rows.push_back(&row);
  });
  return rows;
}

std::optional<Release> ConnectorOptions::added_after(std::string_view key,
                                                     const Version& version) const {
  std::optional<Release> first;
  for_each_row(*this, [&](const Option& row) {
    if (!first && row.key == key && row.since > version.release && row.presence != kRefused) {
      first = row.since;
    }
  });
  return first;
}

const ConnectorOptions& pipeline_options() { return kPipelineBlock; }

const std::vector<KeptKey>& kept_keys() {
  static const std::vector<KeptKey> all = [] {
    std::vector<KeptKey> keys;
    for_each_block([&](const ConnectorOptions& block) {
      keys.insert(keys.end(), block.kept.begin(), block.kept.end());
    });
    return keys;
  }();
  return all;
}

bool is_address_key(std::string_view key) {
  return std::ranges::any_of(kept_keys(), [&](const KeptKey& kept) {
    return kept.key == key && kept.content >= kServers;
  });
}

bool keeps_value(std::string_view key) {
  bool found = std::ranges::count(kept_keys(), key, &KeptKey::key) > 0;
  for_each_block([&](const ConnectorOptions& block) {
    found = found || (block.also_keeps != nullptr && block.also_keeps(key));
    for_each_row(block, [&](const Option& row) {
      found = found || (row.syntax != kText && row.key == key);
    });
  });
  return found;
}

std::optional<std::string> kept_value(std::string_view key, std::string_view text) {
  if (is_address_key(key)) return without_login(text);
  return keeps_value(key) ? std::optional<std::string>(text) : std::nullopt;
}

}  // namespace route_router::connectors
