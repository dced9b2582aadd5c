// What a connector or the `pipeline:` block takes as options, release by release. The rows restate
// a connector's factory: its requiredOptions() and optionalOptions(), the prefixes that it exempts
// from validation, and the checks that it makes before it connects. They are in the connector's
// file, in flink/sources or flink/sinks.
//
// Any key may hold a credential, a misspelt or a vendor's one too. So a value is kept, shown and
// hashed only if its key is known to hold none. Of every other option only the name is known.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "flink/version.h"

namespace route_router::connectors {

// As a "since": no release so far. It sorts after all of them.
inline constexpr Release kNever = "never";

enum class Syntax : std::uint8_t {
  kText,  // anything; or a check of its own judges it
  kBoolean,
  kInt,
  kIntFromOne,
  kIntFromTwo,
  kLong,
  kFraction,  // from 0 to 1
  kDoubleFromOne,
  kDuration,
  kMemorySize,
  kChoice,      // one of `choices`, in any letter case
  kChoiceList,  // some of `choices`, with commas
  kServerIds,
  kZoneId,
  kLocalTimeZone,
  kTablePairs,    // table:value;table:value
  kPatternPairs,  // the same, where each table is a pattern
  kBucketKeys,    // as kTablePairs, but empty entries and further colons are taken
  kBucketCounts,  // the same, with whole numbers
  kIndexSeparator,
  kSlotName,
};

enum class Presence : std::uint8_t {
  kOptional,
  kRequired,
  kCredential,  // required, but people take it out of the files that they share
  kRefused,
};

// A later row for the same key replaces an earlier one from its release on.
struct Option {
  std::string_view key;
  Syntax syntax = Syntax::kText;
  Release since = "3.0";
  Presence presence = Presence::kOptional;
  std::string_view choices = {};  // with spaces between them; the default, if any, comes first
};

// Keys that start with `text` are passed on unchecked.
struct OptionPrefix {
  std::string_view text;
  Release since = "3.0";
  std::string_view chosen_by = {};  // if set, only while that option's value is `text`
};

// While `key` has `value`, the connector needs one of `others`, or refuses it.
struct OptionPair {
  enum class Kind : std::uint8_t { kNeeds, kExcludes };

  std::string_view key;
  std::string_view value;  // empty for any
  Kind kind;
  std::string_view others;  // with spaces between them; an excluded one counts if it has `value`
};

// A key that the connector takes, and that does not do what it seems to.
struct OptionTrap {
  std::string_view key;
  bool is_ignored = false;   // else it does harm
  std::string_view problem;  // follows the key
  std::string_view hint;
};

// A key whose value is kept, though it has no fixed syntax such as a number or a choice.
struct KeptKey {
  enum class Content : std::uint8_t {
    kPlain,
    kTenant,        // with another value, the same servers are another system
    kServers,       // a list of them, or a URL
    kDirectory,     // of a warehouse
    kOtherAddress,  // one that does not tell which system it is
  };

  std::string_view key;
  Content content = Content::kPlain;
};

// So that a connector's rows are short.
using enum KeptKey::Content;
using enum OptionPair::Kind;
using enum Presence;
using enum Syntax;

struct ConnectorOptions {
  // The row in force, or nullptr if the version does not have the option.
  const Option* find(std::string_view key, const Version& version) const;
  // The rows in force.
  std::vector<const Option*> all(const Version& version) const;
  // The first later release that has the option.
  std::optional<Release> added_after(std::string_view key, const Version& version) const;

  std::string_view type;
  std::string_view other_names = {};  // that people write for it, with spaces between them
  Release since = "3.0";
  std::span<const Option> options = {};
  std::span<const Option> shared_options = {};
  std::span<const OptionPrefix> prefixes = {};
  std::span<const OptionPair> pairs = {};
  std::span<const OptionTrap> traps = {};
  std::span<const KeptKey> kept = {};
  bool (*also_keeps)(std::string_view key) = nullptr;  // for keys that hold a table's name
  // From when it refuses an option that it does not declare. Some never do.
  std::optional<Release> validates_since = "3.2";
  bool is_batch_only_as_snapshot = false;  // a source
  bool hashes_rows_itself = false;         // a sink
};

std::span<const ConnectorOptions> known_sources();
std::span<const ConnectorOptions> known_sinks();
const ConnectorOptions& pipeline_options();

// Those of all blocks. A key may be there twice.
const std::vector<KeptKey>& kept_keys();
// Whether the option says where the system is, such as `hostname`.
bool is_address_key(std::string_view key);
bool keeps_value(std::string_view key);
// Nothing unless keeps_value(key). An address loses its user info and its parameters.
std::optional<std::string> kept_value(std::string_view key, std::string_view text);

// A connector's file has one of these for its SourceTraits or SinkTraits, which makes them known
// before main() starts.
template <typename Traits>
struct Registration {
  struct Known {
    std::vector<const Traits*> traits;
    std::vector<ConnectorOptions> factories;
  };

  explicit Registration(const Traits& traits) {
    known().traits.push_back(&traits);
    known().factories.push_back(traits.factory);
  }

  static Known& known() {
    static Known all;
    return all;
  }
};

}  // namespace route_router::connectors
