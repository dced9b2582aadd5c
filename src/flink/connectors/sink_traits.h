// One row of facts for each `sink.type`. docs/flink-cdc.md names their sources.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "flink/connectors/connector.h"
#include "flink/version.h"

namespace route_router::connectors {

// What one name may be. The defaults allow anything.
struct NameRule {
  std::size_t max_chars = SIZE_MAX;
  std::size_t max_bytes = SIZE_MAX;
  // If set, all that is allowed beside ASCII letters and digits.
  std::optional<std::string_view> only = std::nullopt;
  bool non_ascii = false;  // allowed in spite of `only`
  std::string_view never = {};
  std::string_view never_first = {};
  std::string_view never_prefix = {};
  bool no_second_underscore = false;  // a leading "_" needs a letter or a digit after it
  bool lower_case = false;
};

struct SinkTraits {
  enum class Naming : std::uint8_t {
    kWholeId,
    kTopic,              // the whole id, unless the options name a topic
    kLastTwo,            // a database and a table; a namespace is dropped
    kExactlyTwo,         // a database and a table
    kNamespaceAndTable,  // the middle part is dropped
  };
  enum class Rename : std::uint8_t {
    kNone,
    kPostgres,     // ALTER TABLE "s"."a" RENAME TO "b"
    kBare,         // ALTER TABLE `d`.`a` RENAME `b`
    kQualified,    // ALTER TABLE `d`.`a` RENAME TO `d`.`b`
    kByCatalog,    // as kQualified, in the catalogs that can
    kRenameTable,  // RENAME TABLE `d`.`a` TO `d`.`b`
  };

  std::string_view type;
  std::string_view product = {};
  Naming naming = Naming::kWholeId;
  NameRule database = {};
  NameRule table = {};  // or the whole id, where that is the name
  std::optional<NameRule> table_on_older_servers = std::nullopt;
  std::optional<Release> refuses_namespace_since = std::nullopt;  // in spite of kLastTwo
  // Before this release, the connector's Hive catalog takes only names in lower case.
  Release hive_takes_upper_case_since = "3.0";
  Rename rename = Rename::kNone;
  std::string_view unchecked = {};
};

const SinkTraits& traits_of(std::string_view type);
const SinkTraits& traits_of(const std::optional<Connector>& sink);

}  // namespace route_router::connectors
