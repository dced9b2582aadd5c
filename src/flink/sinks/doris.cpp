// The Doris sink (DorisDataSinkFactory, DorisMetadataApplier).
#include <algorithm>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/sinks.h"
#include "flink/routing/table_pattern.h"

namespace route_router::connectors::doris {
namespace {

constexpr Option kOptions[] = {
    {"fenodes", kText, "3.0", kRequired},
    {"username", kText, "3.0", kCredential},
    {"password"},
    {"benodes"},
    {"jdbc-url"},
    {"auto-redirect", kBoolean},
    {"charset-encoding", kText, "3.3"},
    {"sink.buffer-count", kInt},
    {"sink.buffer-size", kInt},
    {"sink.buffer-flush.interval", kDuration},
    {"sink.buffer-flush.max-bytes", kInt},
    {"sink.buffer-flush.max-rows", kInt},
    {"sink.check-interval", kInt},
    {"sink.enable-2pc", kBoolean},
    {"sink.enable-delete", kBoolean},
    {"sink.enable.batch-mode", kBoolean},
    {"sink.flush.queue-size", kInt},
    {"sink.ignore.update-before", kBoolean},
    {"sink.label-prefix"},
    {"sink.max-retries", kInt},
    {"sink.use-cache", kBoolean},
};
constexpr std::string_view kAutoPartition = "table.create.auto-partition.properties.";
constexpr OptionPrefix kPrefixes[] = {
    {"table.create.properties."}, {"sink.properties."}, {kAutoPartition, "3.4"}};
// Jobs may load one cluster through different backends, so `benodes` tells nothing of which it is.
constexpr KeptKey kKept[] = {
    {"fenodes", kServers}, {"jdbc-url", kServers}, {"benodes", kOtherAddress}};

bool is_auto_partition_key(std::string_view key) {
  return key.starts_with(kAutoPartition) &&
         (key.ends_with("partition-key") || key.ends_with("partition-unit") ||
          key.ends_with(".include") || key.ends_with(".exclude"));
}

// A list's entry for just this id.
std::string entry_for(std::string_view id) {
  std::string entry;
  for (std::size_t at = 0; at < id.size();) {
    const char32_t c = next_char(id, at);
    entry += is_ascii_alnum(c) || c == '_' || c == '.'
                 ? std::string(1, static_cast<char>(c))
                 : fmt::format("\\x{{{:x}}}", static_cast<unsigned>(c));
  }
  return entry;
}

// The lists `include` and `exclude` are matched part by part on every version, as 3.3 matches a
// route's. Throws Error.
routing::TablePattern table_list(std::string_view typed) { return {typed, find_version("3.3")}; }

// DorisSchemaUtils. A list that cannot be read is passed over.
std::vector<std::string> auto_partition_columns(const Connector& sink, const TextPool& ids) {
  const auto option = [&](std::string_view name) {
    return trim(sink.option(fmt::format("{}{}", kAutoPartition, name)));
  };
  std::vector<std::string> columns(ids.size());
  for (std::size_t id = 0; id < ids.size(); ++id) {
    poll_interrupt();
    const std::string_view own = option(fmt::format("{}.partition-key", ids[id]));
    columns[id] = own.empty() ? option("default-partition-key") : own;
  }
  for (const std::string_view name : {"include", "exclude"}) {
    if (option(name).empty()) continue;
    try {
      const routing::TablePattern list = table_list(option(name));
      for (std::size_t id = 0; id < ids.size(); ++id) {
        poll_interrupt();
        if (list.matches(routing::TableId(ids[id])) == (name == "exclude")) columns[id].clear();
      }
    } catch (const Error&) {
      continue;
    }
  }
  return columns;
}

void restate_auto_partition(const Connector& sink, std::span<const StandIn> tables,
                            RestatedOptions& restated) {
  const std::string prefix(kAutoPartition);
  for (const auto& [id, other] : tables) {
    poll_interrupt();
    for (const char* name : {".partition-key", ".partition-unit"}) {
      if (const auto value = restated.read(sink, prefix + std::string(id) + name)) {
        restated.values[prefix + other + name] = *value;
      }
    }
  }
  for (const char* name : {"include", "exclude"}) {
    const std::string key = prefix + name;
    const std::string_view typed = restated.read(sink, key).value_or("");
    if (trim(typed).empty()) continue;
    try {
      const routing::TablePattern list = table_list(typed);
      std::vector<std::string> entries;
      bool differs = false;
      for (const auto& [id, other] : tables) {
        poll_interrupt();
        const bool has_id = list.matches(routing::TableId(id));
        differs |= has_id != list.matches(routing::TableId(other));
        if (has_id) entries.push_back(entry_for(other));
      }
      if (differs) restated.values[key] = entries.empty() ? "no.table" : join(entries, ",");
    } catch (const Error&) {
      restated.unknown.push_back(key);
    }
  }
}

constexpr NameRule kName = {
    .max_chars = 64, .only = "_-", .non_ascii = true, .never_first = "0123456789_-"};

// DorisTypeMapper, DorisRowConverter, and the server's ColumnDefinition
constexpr TypeLimit kTypeLimits[] = {
    {.root = Root::kBinary, .mended_in = "3.2"},
    {.root = Root::kTime,
     .mended_in = "3.6",
     .problem = "cannot be sent a value of type {}",
     .cast = "VARCHAR"},
    {.root = Root::kNested, .problem = "cannot be sent a value of type {}"},
    {.root = Root::kTimestampTz,
     .harm = Harm::kSpoilsData,
     .problem = "is sent a number in place of a {}"},
    refused_as_key(Root::kFloat),
    refused_as_key(Root::kDouble),
};

constexpr std::int64_t kMaxChar = 255;
constexpr std::int64_t kMaxVarChar = 65533;

// Doris counts a text's length in bytes.
std::int64_t bytes_of(const schema::Type& text, Release release) {
  if (release >= "3.1") return std::int64_t{text.size} * 3;
  return std::int64_t{text.size} * (text.root == Root::kChar ? 1 : 4);
}

bool becomes_string(const schema::Type& type, Release release) {
  return type.is_text()
             ? bytes_of(type, release) >= kMaxVarChar
             : type.is_binary() || type.root == Root::kTime || type.root == Root::kNested;
}

std::string type_of(const ArrivingColumn& column, const SinkSetup& sink) {
  const schema::Type& type = column.type;
  if (becomes_string(type, sink.release)) {
    return column.is_key ? fmt::format("VARCHAR({})", kMaxVarChar) : "STRING";
  }
  if (type.is_text()) {
    const std::int64_t bytes = bytes_of(type, sink.release);
    return fmt::format("{}({})", type.root == Root::kChar && bytes <= kMaxChar ? "CHAR" : "VARCHAR",
                       bytes);
  }
  if (type.is_timestamp()) return fmt::format("DATETIMEV2({})", std::min(type.size, 6));
  if (type.root == Root::kDecimal) return fmt::format("DECIMALV3({}, {})", type.size, type.scale);
  return type.root == Root::kDate ? "DATEV2" : name_of(type);
}

// A table without a key is sorted and distributed by its first column.
std::string_view refused_first_column(const schema::Type& type, Release release) {
  if (type.is_approximate()) return "a FLOAT or a DOUBLE";
  return release < "3.5" && becomes_string(type, release) ? "a STRING, on this version" : "";
}

// DorisSchemaFactory puts a default in single quotes, and escapes nothing.
void judge_column(const ArrivingColumn& column, const SinkSetup& sink,
                  std::vector<ColumnFault>& faults) {
  if (!column.default_text || sink.release < "3.2") return;
  if (column.type.is_timestamp() &&
      equal_ignoring_case(*column.default_text, "current_timestamp")) {
    return;
  }
  if (auto fault =
          judge_quoted_default(column, sink.release, bytes_of(column.type, sink.release), "3.7")) {
    faults.push_back(std::move(*fault));
  } else if (contains(replace_all(*column.default_text, "''", ""), "'")) {
    faults.push_back(
        {.cause = ColumnFault::Cause::kDefault,
         .subject = "quotes",
         .problem = "cannot parse a default that comes with its quotes, as 'a'::text does"});
  }
}

constexpr RefusedChange kRefusedChanges[] = {
    {.change = "alter.column.type", .until = "3.2"},
};

constexpr SinkTraits kTraits = {
    .factory = {.type = "doris",
                .options = kOptions,
                .prefixes = kPrefixes,
                .kept = kKept,
                .also_keeps = is_auto_partition_key},
    .product = "Doris",
    .naming = SinkTraits::Naming::kLastTwo,
    .database = kName,
    .table = {.max_chars = 64},
    .table_on_older_servers = kName,
    .statements = {.syntax = sqltext::Syntax::kMySql,
                   .rename = SinkStatementForms::Rename::kBare,
                   .create_options = kOneBucket},
    .restate_partitions = restate_auto_partition,
    .partition_columns = auto_partition_columns,
    .refused_first_column = refused_first_column,
    .keyless_loss = "adds a row for each update and each delete",
    .type_limits = kTypeLimits,
    .column_names_ignore_case = true,
    .judge_column = judge_column,
    .type_of = type_of,
    .obeys_change_lists = true,
    .drops_tables = true,
    .counts_fields = true,
    .refused_changes = kRefusedChanges,
    .unchecked =
        "The Doris server's version and settings were not read. They decide on hyphens, "
        "on letters outside ASCII and on the longest table name, taken to be 64.",
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::doris
