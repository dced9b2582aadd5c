// Which tables a pipeline's source reads, and under which id the router sees each.
// docs/flink-cdc.md has the facts.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/meter.h"
#include "flink/connectors/connector.h"
#include "flink/connectors/sources.h"
#include "flink/routing/table_id.h"
#include "flink/routing/table_pattern.h"
#include "flink/version.h"

namespace route_router::connectors {

class Selection {
 public:
  struct Fault {
    std::string_view key;
    Error error;
  };

  // An option that Flink refuses is listed in faults(), and keeps no table out.
  Selection(const std::optional<Connector>& source, const Version& version);
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;

  const std::vector<Fault>& faults() const { return faults_; }
  // The options that were given, and that this source does not have on this version.
  const std::vector<std::string_view>& missing_options() const { return missing_options_; }
  // Whether the option of that key is a table pattern; if so, how it is read, and how many parts
  // it needs.
  bool reads_as_pattern(std::string_view key) const;
  Version reading_of(std::string_view key) const;
  std::optional<std::size_t> parts_of(std::string_view key) const;
  // How many parts the emitted ids have, if the source's type tells.
  std::optional<std::size_t> emitted_parts() const;
  // The one database that `tables` names, for the sources that have one; else empty.
  const std::string& database() const { return database_; }
  bool may_select_nothing() const { return binlog_tables_; }
  // Whether the source is known to list its tables once, when the job starts; and whether this
  // version has an option against that.
  bool lists_tables_once() const;
  bool could_follow_new_tables() const;
  // Whether the binlog reader still handles the changes of the tables in `tables.exclude`.
  bool exclusion_misses_binlog() const;

  // For `tables` and `tables.exclude`: whether the option is in force, and whether it matches an id
  // that listed() gave.
  bool has_list(std::string_view key) const { return list_of(key).pattern.has_value(); }
  bool list_matches(std::string_view key, const routing::TableId& id) const {
    return list_of(key).matches(id);
  }
  // A value of that option, as a pattern for reading_of(key). Throws Error.
  std::string as_pattern(std::string_view key, std::string_view typed) const;
  // What stands between two entries of the option.
  char separator_of(std::string_view key) const;

  // Both take an id of an inventory, and throw Error for an invalid one. A part in double quotes
  // that holds a dot is one name.
  bool selects(std::string_view id) const;
  // Nothing if the table is not selected; else a view into `id` or `buffer`. Also throws for a
  // selected table with a dot in a name, since an id cannot express that.
  std::optional<routing::TableId> emitted(std::string_view id, std::string& buffer) const;
  // The id as the source lists it, for its options to match. Nothing if the source never looks in
  // the table's database. Throws Error for an invalid id.
  std::optional<routing::TableId> listed(std::string_view id, std::string& buffer) const;
  // The id under which the table's rows come, if that is not the emitted one.
  std::optional<std::string> id_of_rows(std::string_view emitted) const;

 private:
  struct List {
    bool matches(const routing::TableId& id) const { return index && index->first_match(id); }

    std::optional<routing::TablePattern> pattern;
    std::optional<routing::PatternIndex> index;
  };

  const List& list_of(std::string_view key) const { return key == kTablesKey ? tables_ : exclude_; }
  bool read_flag(const Connector& source, std::string_view key, bool exists);
  void read_list(std::string_view key, std::string_view typed, List& list);
  void read_database(std::string_view typed);
  std::optional<routing::TableId> as_listed(const routing::TableId& id, std::string& buffer) const;
  routing::TableId with_database(const routing::TableId& id, std::string& buffer) const;
  std::optional<routing::TableId> choose(const routing::TableId& id, std::string& buffer) const;

  const SourceTraits& traits_;
  Version version_;
  bool includes_database_ = false;
  bool binlog_tables_ = false;
  std::string database_;
  List tables_;
  List exclude_;
  std::vector<Fault> faults_;
  std::vector<std::string_view> missing_options_;
  Footprint footprint_;
};

}  // namespace route_router::connectors
