// The options of the `source:`, `sink:` and `pipeline:` blocks: the connectors' types, and each
// option against what that connector declares on this version.

#include "flink/connectors/options.h"
#include "audit/checks/patterns.h"
#include "audit/checks/support.h"
#include "flink/connectors/option_values.h"
#include "flink/pipeline/keys.h"

namespace route_router::checks {
namespace {

using connectors::ConnectorOptions;
using connectors::GivenKey;
using connectors::Option;
using connectors::OptionPair;
using connectors::OptionPrefix;
using connectors::Presence;
using routing::Mode;

struct OptionBlock {
  // The value as written, else the default of a choice. Nothing if the version lacks the option, or
  // if its value is not known.
  std::optional<std::string_view> value(std::string_view key) const {
    const Option* option = known == nullptr ? nullptr : known->find(key, version);
    if (option == nullptr) return std::nullopt;
    if (const auto written = values.find(key); written != values.end()) {
      if (connectors::is_unfilled(written->second) || judge_value(*option, written->second)) {
        return std::nullopt;
      }
      return written->second;
    }
    if (keys.contains(key) || option->syntax != connectors::Syntax::kChoice) return std::nullopt;
    return option->choices.substr(0, option->choices.find(' '));
  }

  // An error in the key's value or, unless `is_refused`, a warning that it is ignored.
  Finding at_value(std::string_view key, std::string message, std::string hint,
                   Code code = "invalid_option", bool is_refused = true) const {
    return refused_or_ignored(is_refused, code,
                              {.block = std::string(name), .key = std::string(key)},
                              line_of_key(keys, key, line), std::move(message), std::move(hint));
  }

  std::string_view name;  // "source", "sink" or "pipeline"
  const connectors::GivenKeys& keys;
  const connectors::OptionValues& values;
  std::optional<int> line;
  // Null for a connector that is not known, of which only the shape can be checked.
  const ConnectorOptions* known;
  const Version& version;
};

// What Debezium, Flink SQL or another connector calls the option.
constexpr OtherName kOtherOptionNames[] = {
    {"connector", "type"},
    {"host", "hostname"},
    {"host", "hosts"},
    {"user", "username"},
    {"table-name", "tables"},
    {"table-list", "tables"},
    {"table.include.list", "tables"},
    {"table.exclude.list", "tables.exclude"},
    {"exclude.tables", "tables.exclude"},
    {"database-name", "database"},
    {"plugin.name", "decoding.plugin.name"},
    {"startup.mode", "scan.startup.mode"},
    {"heartbeat.interval.ms", "heartbeat.interval"},
    {"url", "jdbc-url"},
    {"jdbc-url", "url"},
    {"format", "value.format"},
    {"bootstrap.servers", "properties.bootstrap.servers"},
    {"properties.bootstrap.servers", "bootstrap.servers"},
    {"metastore", "catalog.properties.metastore"},
    {"warehouse", "catalog.properties.warehouse"},
    {"uri", "catalog.properties.uri"},
    {"time-zone", "local-time-zone"},
    {"time-zone", "server-time-zone"},
    {"pipeline.route-mode", "route-mode"},
    {"user-defined-functions", "user-defined-function"},
    {"udf", "user-defined-function"},
};

// Checks the options of one block, each alone or with the one that it needs or excludes.
class BlockChecker {
 public:
  BlockChecker(const OptionBlock& block, const Document& document, const Report& report)
      : block_(block), document_(document), version_(block.version), report_(report) {
    if (block.known != nullptr) {
      for (const Option* option : block.known->all(version_)) note_if_absent(option->key);
    }
    if (!is_pipeline()) note_if_absent("type");
    if (block.name == "sink" && version_.parser.reads_change_lists) {
      note_if_absent(connectors::kIncludeChangesKey);
      note_if_absent(connectors::kExcludeChangesKey);
    }
    for (const pipeline::StructureFault& fault : document.faults) {
      poll_interrupt();
      if (fault.path.block == block.name) reported_.insert(fault.path.key);
    }
  }

  void check() {
    for (const auto& [key, given] : block_.keys) {
      poll_interrupt();
      if (!reported_.contains(key)) check_key(key, given);
    }
    const bool is_whole = is_whole_file(document_);
    if (is_whole && !is_pipeline() && !is_given("type")) {
      refuse("pipeline_structure", "type", fmt::format("the {} has no type", block_.name),
             R"(Name its connector, as in "type: mysql".)");
    }
    if (block_.known == nullptr) return;
    if (is_whole) check_required();
    for (const OptionPair& pair : block_.known->pairs) check_pair(pair, is_whole);
  }

 private:
  bool is_pipeline() const { return block_.name == "pipeline"; }

  std::string subject() const {
    if (block_.known == nullptr || is_pipeline()) return fmt::format("the {}", block_.name);
    return fmt::format("the {} {}", block_.known->type, block_.name);
  }

  void note_if_absent(std::string_view key) {
    if (!block_.keys.contains(key)) absent_.push_back(key);
  }

  // Also true for a key that is only misspelt, which has its own finding.
  bool is_given(std::string_view key) const {
    const auto given = block_.keys.find(key);
    return given == block_.keys.end() ? renamed_.contains(key)
                                      : given->second.shape != GivenKey::Shape::kEmpty;
  }

  Finding at_key(Code code, bool is_refused, std::string_view key, std::string message,
                 std::string hint) const {
    Finding finding = block_.at_value(key, std::move(message), std::move(hint), code, is_refused);
    finding.place.blames_key = true;
    return finding;
  }

  void refuse(Code code, std::string_view key, std::string message, std::string hint) const {
    report_(at_key(code, true, key, std::move(message), std::move(hint)));
  }

  void check_key(const std::string& key, const GivenKey& given) {
    // These are lists, and have checks of their own.
    if (is_pipeline() ? (key == pipeline::kFunctionsKey || key == pipeline::kModelsKey) &&
                            block_.known->find(key, version_) != nullptr
                      : block_.name == "sink" && pipeline::lists_schema_changes(key) &&
                            version_.parser.reads_change_lists) {
      return;
    }
    if (given.shape == GivenKey::Shape::kList || given.shape == GivenKey::Shape::kMapping) {
      report_nested(key, given);
    } else if (const Option* option = block_.known ? block_.known->find(key, version_) : nullptr) {
      check_value(*option, given);
    } else if (is_pipeline() || (key != "type" && key != "name" && !has_prefix(key))) {
      check_unknown(key);
    }
  }

  // The parser turns the block into a map of texts, whatever its connector.
  void report_nested(const std::string& key, const GivenKey& given) {
    const std::string home = where_it_belongs(key, block_.name);
    std::optional<Release> since = added_later(key);
    if (pipeline::lists_schema_changes(key)) since = "3.2";
    const bool is_list = given.shape == GivenKey::Shape::kList;
    Finding finding =
        at_key("pipeline_structure", true, key,
               fmt::format("{} is {} under {}", quote(key),
                           home.empty() ? "not text, as an option must be" : "misplaced",
                           quote(block_.name)),
               !home.empty() ? home
               : since       ? needs_release(*since)
               : is_list     ? "Write one text, in single quotes if it starts with [."
                         : R"(Write each option on a line of its own, with dots: "a.b: value".)");
    const auto meant = nearest_name(key, absent_, kOtherOptionNames);
    if (meant && (meant == pipeline::kFunctionsKey || meant == pipeline::kModelsKey ||
                  (is_list && pipeline::lists_schema_changes(*meant)))) {
      suggest_name(finding, *meant);
    }
    report_(finding);
  }

  void check_value(const Option& option, const GivenKey& given) {
    const std::string key(option.key);
    if (given.shape == GivenKey::Shape::kEmpty && !is_pipeline() &&
        option.presence == Presence::kOptional && key != "password" &&
        !version_.parser.takes_empty_options) {
      refuse("invalid_option", key,
             fmt::format("this version fails on {} without a value", quote(key)),
             "Give it one, or remove it.");
    }
    const auto value = block_.values.find(key);
    if (value == block_.values.end()) return;
    const std::optional<connectors::ValueFault> fault = judge_value(option, value->second);
    if (!fault) return;
    Finding finding =
        block_.at_value(key, fmt::format("{} refuses {} {}", subject(), key, quote(value->second)),
                        fmt::format("Write {}.", fault->expected),
                        is_pipeline() ? Code("pipeline_structure") : Code("invalid_option"));
    if (fault->suggestion) suggest_text(finding, *fault->suggestion);
    report_(finding);
  }

  bool is_in_force(const OptionPrefix& prefix) const {
    if (prefix.since > version_.release) return false;
    if (prefix.chosen_by.empty()) return true;
    const std::optional<std::string_view> chosen = block_.value(prefix.chosen_by);
    return !chosen || equal_ignoring_case(*chosen, prefix.text);
  }

  bool has_prefix(std::string_view key) const {
    return block_.known != nullptr &&
           std::ranges::any_of(block_.known->prefixes, [&](const OptionPrefix& prefix) {
             return key.starts_with(prefix.text) && is_in_force(prefix);
           });
  }

  std::optional<Release> added_later(std::string_view key) const {
    if (block_.known == nullptr) return std::nullopt;
    for (const OptionPrefix& prefix : block_.known->prefixes) {
      if (key.starts_with(prefix.text) && prefix.since > version_.release) return prefix.since;
    }
    return block_.known->added_after(key, version_);
  }

  std::optional<std::string> meant_by(std::string_view key) const {
    if (const auto name = nearest_name(key, absent_, kOtherOptionNames)) return std::string(*name);
    if (is_pipeline() && key.starts_with("pipeline.")) {
      const std::string_view rest = key.substr(key.find('.') + 1);
      if (is_one_of(rest, absent_)) return std::string(rest);
    }
    if (block_.known == nullptr) return std::nullopt;
    // A typo in a prefix: compare it with each start of the key that ends in a dot.
    for (std::size_t dot = 0; (dot = key.find('.', dot)) != std::string_view::npos; ++dot) {
      poll_interrupt();
      for (const OptionPrefix& prefix : block_.known->prefixes) {
        if (!prefix.chosen_by.empty() || !is_in_force(prefix) ||
            !nearest_name(key.substr(0, dot), {&prefix.text, 1})) {
          continue;
        }
        std::string mended = std::string(prefix.text).append(key.substr(dot + 1));
        if (!block_.keys.contains(mended)) return mended;
      }
    }
    return std::nullopt;
  }

  void check_unknown(const std::string& key) {
    const connectors::ConnectorOptions* known = block_.known;
    const bool is_validated =
        known != nullptr && known->validates_since && known->validates_since <= version_.release;
    const std::optional<Release> since = added_later(key);
    std::string hint = since ? needs_release(*since) : where_it_belongs(key, block_.name);
    const std::optional<std::string> meant = hint.empty() ? meant_by(key) : std::nullopt;
    // Where nothing is ever validated, a vendor's build may well read a key that is no typo.
    if (known == nullptr && !meant && !pipeline::means_route_mode(key)) return;
    if (known != nullptr && !known->validates_since && !meant && hint.empty()) return;

    const Option* option = meant && known != nullptr ? known->find(*meant, version_) : nullptr;
    const bool is_needed =
        meant == "type" || (option != nullptr && option->presence != Presence::kOptional);
    const bool is_refused = is_validated || (is_needed && is_whole_file(document_));
    if (hint.empty()) hint = "Remove it.";
    for (const OptionPrefix& prefix : known ? known->prefixes : std::span<const OptionPrefix>()) {
      if (since || prefix.chosen_by.empty() || !key.starts_with(prefix.text)) continue;
      hint =
          fmt::format("Remove it, or set {} to {}.", quote(prefix.chosen_by), quote(prefix.text));
    }
    Finding finding = at_key("invalid_option", is_refused, key,
                             fmt::format("{} has no option {} on this version{}", subject(),
                                         quote(key), is_refused ? "" : ", and ignores it"),
                             std::move(hint));
    if (meant) {
      suggest_name(finding, *meant);
      std::erase(absent_, *meant);
      renamed_.insert(*meant);
    }
    report_(finding);
  }

  void check_required() {
    std::vector<std::string> credentials;
    for (const Option* option : block_.known->all(version_)) {
      if (option->presence == Presence::kOptional || is_given(option->key)) continue;
      if (option->presence == Presence::kCredential) {
        credentials.emplace_back(option->key);
      } else {
        refuse("invalid_option", option->key,
               fmt::format("{} lacks the required option {}", subject(), quote(option->key)),
               "Add it.");
      }
    }
    if (credentials.empty()) return;
    Finding finding = at_key("incomplete_pipeline", true, credentials.front(),
                             fmt::format("{} has no {}", subject(), join(credentials, " and no ")),
                             "The job needs it to start. For an empty password, write \"\".");
    finding.severity = Severity::kInfo;
    report_(finding);
  }

  void check_pair(const OptionPair& pair, bool is_whole) {
    const auto holds = [&](std::string_view key) {
      if (block_.known->find(key, version_) == nullptr || !is_given(key)) return false;
      const std::optional<std::string_view> value = block_.value(key);
      return value && (pair.value.empty() || equal_ignoring_case(*value, pair.value));
    };
    if (!holds(pair.key) || reported_.contains(pair.key)) return;
    const std::string setting =
        quote(pair.key) + (pair.value.empty() ? "" : " as ") + std::string(pair.value);
    if (pair.kind == OptionPair::Kind::kExcludes && holds(pair.others)) {
      refuse("invalid_option", pair.key,
             fmt::format("{} refuses {} together with {}", subject(), quote(pair.key),
                         quote(pair.others)),
             "Remove one of them.");
    } else if (pair.kind == OptionPair::Kind::kNeeds && is_whole &&
               std::ranges::none_of(split(pair.others, ' '),
                                    [&](std::string_view key) { return is_given(key); })) {
      refuse("invalid_option", pair.key,
             fmt::format("{} needs {}", setting, replace_all(pair.others, " ", " or ")), "Add it.");
      reported_.emplace(pair.key);
    }
  }

  const OptionBlock& block_;
  const Document& document_;
  const Version& version_;
  const Report& report_;
  std::vector<std::string_view> absent_;         // known keys that a misspelt one may stand for
  std::set<std::string, std::less<>> renamed_;   // those that one does stand for
  std::set<std::string, std::less<>> reported_;  // keys that have their finding
};

// Reports a type that the version lacks. Returns the connector whose options the block should have,
// which is the one meant if the type is only misspelt.
const ConnectorOptions* check_type(const std::string& block, const Connector& given,
                                   std::span<const ConnectorOptions> known, const Version& version,
                                   const Report& report) {
  const std::string& type = given.written_type;
  if (type.empty() || connectors::is_unfilled(type)) return nullptr;
  std::vector<std::string_view> types;
  std::vector<OtherName> other_names;
  for (const ConnectorOptions& connector : known) {
    types.push_back(connector.type);
    for (const std::string_view name : split(connector.other_names, ' ')) {
      if (!name.empty()) other_names.push_back({name, connector.type});
    }
  }
  const std::optional<std::string_view> meant = nearest_name(trim(type), types, other_names);
  const auto row = std::ranges::find(known, meant.value_or(""), &ConnectorOptions::type);
  const bool exists = meant && row->since <= version.release;
  if (exists && type == meant) return &*row;

  Finding finding = refused("unknown_connector", {.block = block, .key = "type"},
                            line_of_key(given.keys, "type", given.line),
                            fmt::format("Flink CDC has no {} of type {}", block, quote(type)), "");
  if (exists) {
    suggest_text(finding, *meant);
  } else if (meant) {
    finding.message += " on this version";
    finding.hint =
        fmt::format("The {} {} needs {} or later.", block, quote(*meant), row->since.name);
  } else {
    finding.severity = Severity::kInfo;
    finding.hint = "It may be a vendor's or your own. Its options are not checked.";
  }
  report(finding);
  return exists ? &*row : nullptr;
}

void check_change_list(const OptionBlock& sink, std::string_view key, const Report& report) {
  const auto given = sink.keys.find(key);
  const auto tags = sink.values.find(key);
  if (given == sink.keys.end() || tags == sink.values.end()) return;
  if (given->second.shape == connectors::GivenKey::Shape::kText) {
    report(sink.at_value(key, quote(key) + " is text, so Flink CDC reads it as an empty list",
                         "Put the changes in brackets, as in [drop.table, truncate.table].",
                         "ignored_setting", false));
  }
  if (tags->second.empty()) return;
  std::vector<std::string_view> known;
  for (const KnownName& tag : kSchemaChanges) {
    if (tag.since <= sink.version.release) known.push_back(tag.name);
  }
  for (std::string_view tag : split(tags->second, ',')) {
    poll_interrupt();
    if (is_one_of(tag, known) || connectors::is_unfilled(tag)) continue;
    const auto* newer = std::ranges::find(kSchemaChanges, tag, &KnownName::name);
    const std::optional<std::string_view> meant = nearest_name(tag, known);
    Finding finding = sink.at_value(
        key, fmt::format("{} has the unknown change {}", quote(key), quote(tag)),
        newer != std::end(kSchemaChanges) ? needs_release(newer->since)
        : meant                           ? fmt::format("Write {}.", quote(*meant))
                : fmt::format("Write some of {}.", join({known.begin(), known.end()}, ", ")),
        "pipeline_structure");
    // An edit cannot reach into a list.
    if (meant) finding.with("suggestion", *meant);
    report(finding);
  }
}

// Reader n takes the n-th id of the range, and ServerIdRange lets it run over by one.
void check_server_ids(const OptionBlock& source, const OptionBlock& settings,
                      const Report& report) {
  const auto ids = connectors::parse_server_ids(source.value("server-id").value_or(""));
  const auto readers = connectors::parse_java_int(settings.value("parallelism").value_or(""));
  if (!ids) return;
  const std::int64_t count = std::int64_t{ids->second} - ids->first + 1;
  const std::int64_t needed = std::max(readers.value_or(1), 1);
  if (needed <= count + 1) return;
  Finding finding = source.at_value(
      "server-id", fmt::format("server-id has too few ids for a parallelism of {}", needed),
      "Give a range with an id for each reader.");
  const std::string range = fmt::format("{}-{}", ids->first, ids->first + needed - 1);
  if (connectors::parse_server_ids(range)) {
    suggest_text(finding, range);
    // Only a person knows which ids are free on the server.
    finding.fix.clear();
    finding.hint += " No other client of the server may use these ids.";
  }
  report(finding);
}

void check_batch_mode(const OptionBlock& source, const OptionBlock& settings, bool is_whole,
                      const Report& report) {
  constexpr std::string_view kStartupKey = "scan.startup.mode";
  const auto runtime = settings.value(kRuntimeModeKey);
  const auto startup = source.value(kStartupKey);
  if (!runtime || !startup || !source.known->is_batch_only_as_snapshot ||
      !equal_ignoring_case(*runtime, "BATCH") || equal_ignoring_case(*startup, "snapshot") ||
      (!is_whole && !source.keys.contains(kStartupKey))) {
    return;
  }
  Finding finding = source.at_value(
      kStartupKey, "in BATCH mode the source refuses scan.startup.mode " + quote(*startup), "");
  suggest_text(finding, "snapshot");
  report(finding);
}

void check_partitioning(const OptionBlock& sink, const OptionBlock& settings,
                        const Report& report) {
  constexpr std::string_view kStrategyKey = "sink.partitioning.strategy";
  const auto strategy = settings.value(kStrategyKey);
  if (!strategy || sink.known == nullptr || !sink.known->hashes_rows_itself ||
      equal_ignoring_case(*strategy, "SINK_DEFINED")) {
    return;
  }
  Finding finding = settings.at_value(
      kStrategyKey,
      fmt::format("the {} sink refuses {} {}", sink.known->type, kStrategyKey, quote(*strategy)),
      "");
  suggest_text(finding, "SINK_DEFINED");
  report(finding);
}

}  // namespace

void check_connector_options(const Document& document, const Version& version,
                             const Report& report) {
  const connectors::GivenKeys no_keys;
  const OptionBlock settings = {"pipeline",
                                document.setting_keys ? *document.setting_keys : no_keys,
                                document.settings,
                                document.settings_line,
                                &connectors::pipeline_options(),
                                version};
  const auto check_connector = [&](const char* name, const Connector& given,
                                   std::span<const ConnectorOptions> known) {
    const OptionBlock block = {name,
                               given.keys,
                               given.options,
                               given.line,
                               check_type(name, given, known, version, report),
                               version};
    BlockChecker(block, document, report).check();
    return block;
  };
  if (document.source) {
    const auto source = check_connector("source", *document.source, connectors::known_sources());
    check_server_ids(source, settings, report);
    check_batch_mode(source, settings, is_whole_file(document), report);
  }
  if (document.sink) {
    const auto sink = check_connector("sink", *document.sink, connectors::known_sinks());
    if (version.parser.reads_change_lists) {
      check_change_list(sink, connectors::kIncludeChangesKey, report);
      check_change_list(sink, connectors::kExcludeChangesKey, report);
    }
    check_partitioning(sink, settings, report);
  }
  BlockChecker(settings, document, report).check();
}

void check_route_mode(const RuleSet& rules, std::optional<Mode> argument, const Report& report) {
  const std::optional<std::string>& typed = rules.document().route_mode;
  const Version& version = rules.version();
  const auto placed = [&](Finding finding) {
    finding.line = rules.document().route_mode_line;
    finding.place = {.block = "pipeline", .key = "route-mode"};
    return finding;
  };
  if (version.fixed_mode) {
    const std::string fixed(name_of(*version.fixed_mode));
    const std::string asked = argument ? std::string(name_of(*argument)) : typed.value_or(fixed);
    if (equal_ignoring_case(asked, fixed)) return;
    return report(placed(
        {.severity = Severity::kWarning,
         .code = "ignored_setting",
         .message = fmt::format("this version ignores route-mode {}, and always routes as {}",
                                quote(asked), fixed),
         .hint = "Remove the mode and let no table match two rules, or run 3.6 or later.",
         .details = about_key("route-mode")}));
  }
  if (!typed) return;
  if (const std::string_view variable = find_variable(*typed); !variable.empty()) {
    return report(placed(unfilled_variable("route-mode", variable)));
  }
  const auto error = error_from([&] { routing::effective_mode(std::nullopt, typed, version); });
  if (!error) return;
  Finding finding = placed(finding_of("pipeline_structure", *error).with("key", "route-mode"));
  const std::string_view modes[] = {name_of(Mode::kAllMatch), name_of(Mode::kFirstMatch)};
  if (const auto meant = nearest_name(*typed, modes)) suggest_text(finding, *meant);
  report(finding);
}

}  // namespace route_router::checks
