#include "flink/connectors/selection.h"

#include <algorithm>
#include <utility>

#include "base/interrupt.h"
#include "base/keys.h"
#include "base/limits.h"
#include "base/text.h"

namespace route_router::connectors {

using routing::BinlogTables;
using routing::TableId;

namespace {

using enum SourceTraits::Ids;

// The id with each part like "a.b" unquoted and its dots disguised; nothing if it has no such part.
std::optional<std::string> disguise_dots(std::string_view id) {
  if (id.size() > kMaxTableIdBytes || !contains(id, "\"")) return std::nullopt;
  std::string result;
  bool found = false;
  for (std::size_t at = 0; at < id.size();) {
    std::size_t end = std::min(id.find('.', at), id.size());
    std::size_t close = id[at] == '"' ? id.find('"', at + 1) : std::string_view::npos;
    while (close < id.size() - 1 && id[close + 1] == '"') close = id.find('"', close + 2);
    if (close < id.size() && close > end && (close + 1 == id.size() || id[close + 1] == '.')) {
      result +=
          replace_all(replace_all(id.substr(at + 1, close - at - 1), "\"\"", "\""), ".", "\1");
      found = true;
      end = close + 1;
    } else {
      result += id.substr(at, end - at);
    }
    result += id.substr(end, 1);
    at = end + 1;
  }
  return found ? std::optional(result) : std::nullopt;
}

}  // namespace

Selection::Selection(const std::optional<Connector>& source, const Version& version)
    : traits_(source_traits_of(source)), version_(version) {
  footprint_.add(sizeof(Selection));
  if (!source) return;
  includes_database_ = read_flag(*source, kIncludeDatabaseKey, version.source.has_include_database);
  includes_database_ |= traits_.ids == kDatabaseSchemaTable;
  binlog_tables_ =
      read_flag(*source, kBinlogTablesKey, version.source.binlog_tables != BinlogTables::kNoOption);
  for (const auto& [key, typed] : source->options) {
    if (key == kTablesKey) read_list(kTablesKey, typed, tables_);
    if (key != kExcludeKey) continue;
    if (traits_.has_exclude && version.source.has_exclude) {
      read_list(kExcludeKey, typed, exclude_);
    } else {
      missing_options_.push_back(kExcludeKey);
    }
  }
  for (const Fault& fault : faults_) {
    footprint_.add(sizeof(Fault) + fault.error.message.size() + fault.error.hint.size());
  }
}

bool Selection::read_flag(const Connector& source, std::string_view key, bool exists) {
  const auto option = source.options.find(key);
  if (option == source.options.end() || traits_.own_flag != key) return false;
  if (!exists) {
    missing_options_.push_back(key);
    return false;
  }
  const bool set = equal_ignoring_case(option->second, "true");
  if (!set && !equal_ignoring_case(option->second, "false")) {
    faults_.push_back(
        {key,
         {ErrorKind::kInvalidValue, fmt::format("invalid {} {}", key, quote(option->second)),
          "Write true or false."}});
  }
  return set;
}

bool Selection::reads_as_pattern(std::string_view key) const {
  const bool plain_regex =
      binlog_tables_ && version_.source.binlog_tables == BinlogTables::kOneRegex;
  return key == kExcludeKey || (key == kTablesKey && !plain_regex);
}

std::optional<std::size_t> Selection::parts_of(std::string_view key) const {
  if (traits_.ids == kAsListed) return std::nullopt;
  const bool names_database = key == kTablesKey && traits_.names_one_database;
  return names_database || traits_.ids == kDatabaseSchemaTable ? 3 : 2;
}

Version Selection::reading_of(std::string_view key) const {
  Version reading = version_;
  reading.ignores_case = true;
  reading.dialect =
      binlog_tables_ && key == kTablesKey ? routing::Dialect::kWholeId : routing::Dialect::kParts;
  return reading;
}

// The binlog reader's regex is respelled in the whole-id dialect.
std::string Selection::as_pattern(std::string_view key, std::string_view typed) const {
  if (key != kTablesKey || !binlog_tables_) return std::string(typed);
  if (version_.source.binlog_tables == BinlogTables::kList) return replace_all(typed, ",", "|");
  if (version_.source.binlog_tables != BinlogTables::kOneRegex) return std::string(typed);
  if (contains(typed, ",")) {
    throw Error(ErrorKind::kInvalidPattern,
                "this version refuses a comma in tables beside " + std::string(kBinlogTablesKey),
                R"(Separate the patterns with "|".)");
  }
  return replace_all(replace_all(typed, "\\.", "."), ".", "\\.");
}

char Selection::separator_of(std::string_view key) const {
  return reads_as_pattern(key) ? ',' : '|';
}

bool Selection::lists_tables_once() const { return traits_.ids != kAsListed && !binlog_tables_; }

bool Selection::could_follow_new_tables() const {
  return traits_.own_flag == kBinlogTablesKey &&
         version_.source.binlog_tables != BinlogTables::kNoOption;
}

bool Selection::exclusion_misses_binlog() const {
  return binlog_tables_ && exclude_.pattern &&
         version_.release < traits_.excludes_from_binlog_since;
}

void Selection::read_list(std::string_view key, std::string_view typed, List& list) {
  try {
    routing::TablePattern pattern =
        routing::compile_option(key, as_pattern(key, typed), reading_of(key));
    if (key == kTablesKey && traits_.names_one_database) read_database(typed);
    list.index.emplace(
        std::vector<const routing::TablePattern*>{&list.pattern.emplace(std::move(pattern))});
  } catch (Error& error) {
    faults_.push_back({key, std::move(error)});
  }
}

void Selection::read_database(std::string_view typed) {
  const auto refuse = [&](const std::string& cause, std::string hint) {
    return Error(
        ErrorKind::kInvalidValue,
        fmt::format("invalid tables {}: a {} source {}", quote(typed), traits_.factory.type, cause),
        std::move(hint));
  };
  const std::vector<routing::SpelledSelector> selectors = routing::spell_parts(typed, false);
  const auto is_bare = [](const routing::SpelledSelector& selector) {
    return selector.size() == 1 && std::ranges::none_of(selector[0], [](const auto& piece) {
             return contains(piece.text, ".");
           });
  };
  const bool skips_bare = traits_.takes_bare_names && !std::ranges::all_of(selectors, is_bare);
  std::string database;
  for (const routing::SpelledSelector& selector : selectors) {
    if (skips_bare && is_bare(selector)) continue;
    if (selector.size() != 3) {
      throw refuse("needs three parts in each entry", "Write each entry as database.schema.table.");
    }
    const std::string name = selector[0].size() == 1 ? selector[0][0].text : "";
    if (name.empty() || name.find_first_of("\\.*+?|()[]{}") != name.npos ||
        (!database.empty() && name != database)) {
      throw refuse("reads one database",
                   "Spell out the same database in each entry, and give each other database a "
                   "pipeline of its own.");
    }
    if (traits_.broken_database_rule != nullptr) {
      const std::string_view rule = traits_.broken_database_rule(name, version_.release);
      if (!rule.empty())
        throw refuse("refuses the database name " + quote(name), std::string(rule));
    }
    database = name;
  }
  database_ = database;
  footprint_.add(database_);
}

std::optional<std::size_t> Selection::emitted_parts() const {
  if (traits_.ids == kAsListed) return std::nullopt;
  return includes_database_ ? 3 : 2;
}

std::optional<TableId> Selection::as_listed(const TableId& id, std::string& buffer) const {
  poll_interrupt();
  const std::string_view first = id.part_from_right(id.part_count() - 1).text;
  if (id.part_count() == 2 && is_one_of(first, traits_.hidden_databases)) return std::nullopt;
  if (id.part_count() == 3 && !database_.empty() &&
      (traits_.database_case_matters ? first != database_
                                     : !equal_ignoring_case(first, database_))) {
    return std::nullopt;
  }
  if (id.part_count() == 3 && traits_.ids == kSchemaTable) {
    return TableId(id.printed().substr(first.size() + 1));
  }
  return traits_.ids == kDatabaseSchemaTable ? with_database(id, buffer) : id;
}

TableId Selection::with_database(const TableId& id, std::string& buffer) const {
  if (id.part_count() != 2 || database_.empty()) return id;
  return TableId(buffer.assign(database_).append(".").append(id.printed()));
}

std::optional<TableId> Selection::choose(const TableId& id, std::string& buffer) const {
  const std::optional<TableId> listed = as_listed(id, buffer);
  if (!listed || (tables_.pattern && !tables_.matches(*listed)) || exclude_.matches(*listed)) {
    return std::nullopt;
  }
  return includes_database_ ? with_database(id, buffer) : listed;
}

std::optional<TableId> Selection::listed(std::string_view id, std::string& buffer) const {
  const std::optional<std::string> disguised = disguise_dots(id);
  if (!disguised) return as_listed(TableId(id), buffer);
  std::string scratch;
  const std::optional<TableId> listed = as_listed(TableId(*disguised), scratch);
  return listed ? std::optional(TableId(buffer.assign(listed->printed()))) : std::nullopt;
}

std::optional<std::string> Selection::id_of_rows(std::string_view emitted) const {
  if (version_.release >= traits_.keeps_ids_since) return std::nullopt;
  const auto is_kept = [](char32_t c) {
    return is_ascii_alnum(c) || c == '_' || c == '.' || c == '-';
  };
  if (std::ranges::all_of(emitted, is_kept)) return std::nullopt;
  // A topic is named after the schema and the table; a database before them comes from `tables`.
  std::size_t at = std::ranges::count(emitted, '.') == 2 ? emitted.find('.') : 0;
  std::string id(emitted.substr(0, at));
  while (at < emitted.size()) {
    const char32_t c = next_char(emitted, at);
    const std::size_t java_chars = c > 0xFFFF ? 2 : 1;
    id.append(java_chars, is_kept(c) ? static_cast<char>(c) : '_');
  }
  return id == emitted ? std::nullopt : std::optional(std::move(id));
}

bool Selection::selects(std::string_view id) const {
  std::string buffer;
  const std::optional<std::string> disguised = disguise_dots(id);
  return choose(TableId(disguised ? *disguised : id), buffer).has_value();
}

std::optional<TableId> Selection::emitted(std::string_view id, std::string& buffer) const {
  const std::optional<std::string> disguised = disguise_dots(id);
  if (!disguised) return choose(TableId(id), buffer);
  if (!choose(TableId(*disguised), buffer)) return std::nullopt;
  throw Error(ErrorKind::kInvalidValue,
              fmt::format("table {} has a dot in a name, which Flink CDC takes for a separator",
                          shorten(id)),
              "Rename it, or keep the source from selecting it.");
}

}  // namespace route_router::connectors
