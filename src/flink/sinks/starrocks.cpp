// The StarRocks sink (StarRocksDataSinkFactory, StarRocksUtils).
#include <algorithm>
#include <utility>

#include "base/text.h"
#include "flink/connectors/option_values.h"
#include "flink/connectors/sinks.h"

namespace route_router::connectors::starrocks {
namespace {

constexpr Option kOptions[] = {
    {"jdbc-url", kText, "3.0", kRequired},
    {"load-url", kText, "3.0", kRequired},
    {"username", kText, "3.0", kCredential},
    {"password", kText, "3.0", kCredential},
    {"sink.at-least-once.use-transaction-stream-load", kBoolean},
    {"sink.buffer-flush.interval-ms", kLong},
    {"sink.buffer-flush.max-bytes", kLong},
    {"sink.connect.timeout-ms", kInt},
    {"sink.io.thread-count", kInt},
    {"sink.label-prefix"},
    {"sink.metric.histogram-window-size", kInt},
    {"sink.scan-frequency.ms", kLong},
    {"sink.socket.timeout-ms", kInt, "3.4"},
    {"sink.wait-for-continue.timeout-ms", kInt},
    {"table.create.num-buckets", kInt},
    {"table.schema-change.timeout", kDuration},
    {"unicode-char.max-bytes", kInt, "3.7"},
};
constexpr OptionPrefix kPrefixes[] = {{"table.create.properties."}, {"sink.properties."}};
constexpr KeptKey kKept[] = {{"jdbc-url", kServers}, {"load-url", kServers}};

// StarRocksUtils, and the server's CreateTableAnalyzer
constexpr TypeLimit kTypeLimits[] = {
    {.root = Root::kNested},
    {.root = Root::kTimestampTz},
    {.root = Root::kTime, .mended_in = "3.6", .cast = "VARCHAR"},
    {.root = Root::kBinary, .only_in_key = true, .problem = "refuses {} in a key"},
    {.root = Root::kVarBinary, .only_in_key = true, .problem = "refuses {} in a key"},
    {.root = Root::kBinary, .mended_in = "3.6"},
    {.root = Root::kVarBinary, .mended_in = "3.6"},
    {.root = Root::kDecimal,
     .only_in_key = true,
     .mended_in = "3.0.1",
     .problem = "refuses {} in a key on 3.0.0"},
    refused_as_key(Root::kFloat),
    refused_as_key(Root::kDouble),
};

// StarRocks counts a text's length in bytes.
std::int64_t bytes_of(const schema::Type& text, const SinkSetup& sink) {
  constexpr std::int64_t kMaxVarChar = 1048576;
  const auto chosen = sink.release >= "3.7"
                          ? parse_java_int(sink.block.option("unicode-char.max-bytes"))
                          : std::nullopt;
  return std::min(std::int64_t{text.size} * chosen.value_or(3), kMaxVarChar);
}

std::string type_of(const ArrivingColumn& column, const SinkSetup& sink) {
  constexpr std::int64_t kMaxChar = 255;
  const schema::Type& type = column.type;
  if (type.is_text()) {
    const std::int64_t bytes = bytes_of(type, sink);
    const bool stays_char =
        type.root == Root::kChar && bytes <= kMaxChar && (!column.is_key || sink.release < "3.0.1");
    return fmt::format("{}({})", stays_char ? "CHAR" : "VARCHAR", bytes);
  }
  if (type.root == Root::kDecimal && column.is_key) {
    return fmt::format("VARCHAR({})", type.size + (type.scale == 0 ? 1 : 2));
  }
  if (type.root == Root::kTime)
    return fmt::format("VARCHAR({})", type.size == 0 ? 8 : 9 + type.size);
  if (type.is_binary()) return "VARBINARY";
  return type.is_timestamp() ? "DATETIME" : name_of(type);
}

// The server's FeNameFormat
std::optional<ColumnFault> judge_name(std::string_view name) {
  if (name == "__op" || name == "__row") {
    return ColumnFault{.cause = ColumnFault::Cause::kName,
                       .subject = "reserved",
                       .problem = "reserves the names __op and __row"};
  }
  if (name.find_first_of("=<>!*") == std::string_view::npos) return std::nullopt;
  return ColumnFault{.cause = ColumnFault::Cause::kName,
                     .harm = Harm::kMayStopJob,
                     .subject = "characters",
                     .problem = "refuses any of = < > ! * in a name, on a shared-nothing cluster"};
}

// StarRocksCatalog puts a default in double quotes, and escapes nothing.
std::optional<ColumnFault> judge_default(const ArrivingColumn& column, const SinkSetup& sink) {
  if (!column.default_text || sink.release < "3.2") return std::nullopt;
  if (contains(*column.default_text, "\"")) {
    return ColumnFault{.cause = ColumnFault::Cause::kDefault,
                       .subject = "quotes",
                       .problem = "cannot parse a default that holds a double quote"};
  }
  return judge_quoted_default(column, sink.release, bytes_of(column.type, sink), "3.6");
}

void judge_column(const ArrivingColumn& column, const SinkSetup& sink,
                  std::vector<ColumnFault>& faults) {
  if (auto fault = judge_name(column.name)) faults.push_back(std::move(*fault));
  if (auto fault = judge_default(column, sink)) faults.push_back(std::move(*fault));
  if ((column.type.root != Root::kTimestamp && column.type.root != Root::kTimestampLtz) ||
      column.type.size == 0)
    return;
  faults.push_back(
      {.cause = column.is_key ? ColumnFault::Cause::kKey : ColumnFault::Cause::kType,
       .harm = column.is_key ? Harm::kSpoilsData : Harm::kCutsFractions,
       .subject = "fractions",
       .problem = column.is_key
                      ? "is sent whole seconds, so keys that differ by less overwrite each other"
                      : "is sent whole seconds, without their fractions",
       .cast = "VARCHAR"});
}

constexpr RefusedChange kRefusedChanges[] = {
    {.change = "alter.column.type", .until = "3.6", .is_tolerable = true},
    {.change = "rename.column", .until = "3.6", .is_tolerable = true},
};

constexpr SinkTraits kTraits = {
    .factory = {.type = "starrocks", .options = kOptions, .prefixes = kPrefixes, .kept = kKept},
    .product = "StarRocks",
    .naming = SinkTraits::Naming::kLastTwo,
    .database = {.max_chars = 256,
                 .only = "_-~!@#$%^&<>=+",
                 .never_first = "0123456789-~!@#$%^&<>=+",
                 .no_second_underscore = true},
    .table = {.max_chars = 1024},
    .statements = {.syntax = sqltext::Syntax::kMySql,
                   .rename = SinkStatementForms::Rename::kBare,
                   .create_options = kOneBucket},
    .needs_key = true,
    .type_limits = kTypeLimits,
    .refuses_nullable_key = true,
    .column_names_ignore_case = true,
    .judge_column = judge_column,
    .type_of = type_of,
    .obeys_change_lists = true,
    .drops_tables = true,
    .counts_fields = true,
    .refused_changes = kRefusedChanges,
    .unchecked =
        "The StarRocks server's version was not read; an older one may accept fewer names.",
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::starrocks
