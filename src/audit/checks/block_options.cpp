#include "audit/checks/block_options.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "audit/checks/file_findings.h"
#include "base/interrupt.h"
#include "base/nearest_name.h"
#include "base/text.h"
#include "flink/connectors/option_values.h"
#include "flink/pipeline/keys.h"

namespace route_router::checks {
namespace {

using connectors::GivenKey;
using connectors::Option;
using connectors::OptionPair;
using connectors::OptionPrefix;
using connectors::Presence;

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

class BlockChecker {
 public:
  BlockChecker(const OptionBlock& block, const pipeline::Document& document, const Version& version,
               std::vector<Finding>& findings)
      : block_(block), document_(document), version_(version), findings_(findings) {
    if (block.known != nullptr) {
      for (const Option* option : block.known->all(version)) note_if_absent(option->key);
    }
    if (!is_pipeline()) note_if_absent("type");
    if (block.name == "sink" && version.parser.reads_change_lists) {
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
      add("pipeline_structure", true, "type", fmt::format("the {} has no type", block_.name),
          R"(Name its connector, as in "type: mysql".)");
    }
    if (block_.known == nullptr) return;
    if (is_whole) check_required();
    for (const OptionPair& pair : block_.known->pairs) check_pair(pair, is_whole);
  }

 private:
  bool is_pipeline() const { return block_.name == "pipeline"; }

  std::string subject() const {
    const bool has_type = block_.known != nullptr && !is_pipeline();
    return fmt::format("the {}{}", has_type ? std::string(block_.known->type) + " " : "",
                       block_.name);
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

  Finding& add(Code code, bool is_refused, std::string_view key, std::string message,
               std::string hint) {
    const Place place = {
        .block = std::string(block_.name), .key = std::string(key), .blames_key = true};
    return findings_.emplace_back(refused_or_ignored(is_refused, code, place, block_.line_of(key),
                                                     std::move(message), std::move(hint)));
  }

  void check_key(const std::string& key, const GivenKey& given) {
    // These are lists, and have checks of their own.
    if (is_pipeline() ? (key == pipeline::kFunctionsKey || key == pipeline::kModelsKey) &&
                            block_.known->find(key, version_) != nullptr
                      : block_.name == "sink" && pipeline::lists_schema_changes(key) &&
                            version_.parser.reads_change_lists) {
      return;
    }
    // 0.1.0 stored a mapping in place of a misplaced key's value.
    const bool is_nested =
        given.shape == GivenKey::Shape::kList || given.shape == GivenKey::Shape::kMapping;
    if (is_nested && document_.keeps_all) {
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
    Finding& finding = add(
        "pipeline_structure", true, key,
        quote(key) +
            (home.empty() ? " is not text, as an option must be under " : " is misplaced under ") +
            quote(block_.name),
        !home.empty() ? home
        : since       ? needs_release(*since)
        : is_list     ? "Write one text, in single quotes if it starts with [."
                      : R"(Write each option on a line of its own, with dots: "a.b: value".)");
    const auto meant = nearest_name(key, absent_, kOtherOptionNames);
    if (meant && (meant == pipeline::kFunctionsKey || meant == pipeline::kModelsKey ||
                  (is_list && pipeline::lists_schema_changes(*meant)))) {
      suggest_name(finding, *meant);
    }
  }

  void check_value(const Option& option, const GivenKey& given) {
    const std::string key(option.key);
    if (given.shape == GivenKey::Shape::kEmpty && !is_pipeline() &&
        option.presence == Presence::kOptional && key != "password" &&
        !version_.parser.takes_empty_options) {
      add("invalid_option", true, key,
          fmt::format("this version fails on {} without a value", quote(key)),
          "Give it one, or remove it.");
    }
    const auto value = block_.values.find(key);
    if (value == block_.values.end()) return;
    const std::optional<connectors::ValueFault> fault = judge_value(option, value->second);
    if (!fault) return;
    Finding& finding =
        add(is_pipeline() ? Code("pipeline_structure") : Code("invalid_option"), true, key,
            fmt::format("{} refuses {} {}", subject(), key, quote(value->second)),
            fmt::format("Write {}.", fault->expected));
    finding.place.blames_key = false;
    if (fault->suggestion) suggest_text(finding, *fault->suggestion);
  }

  bool is_in_force(const OptionPrefix& prefix) const {
    if (prefix.since > version_.release) return false;
    if (prefix.chosen_by.empty()) return true;
    const std::optional<std::string_view> chosen = block_.value(prefix.chosen_by, version_);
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
    // A slip in a prefix: compare it with each start of the key that ends in a dot.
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
    // Where nothing is ever validated, a vendor's build may well read a key that is no slip.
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
    Finding& finding = add("invalid_option", is_refused, key,
                           fmt::format("{} has no option {} on this version{}", subject(),
                                       quote(key), is_refused ? "" : ", and ignores it"),
                           std::move(hint));
    if (!meant) return;
    suggest_name(finding, *meant);
    std::erase(absent_, *meant);
    renamed_.insert(*meant);
  }

  void check_required() {
    std::vector<std::string> credentials;
    for (const Option* option : block_.known->all(version_)) {
      if (option->presence == Presence::kOptional || is_given(option->key)) continue;
      if (option->presence == Presence::kCredential) {
        credentials.emplace_back(option->key);
      } else {
        add("invalid_option", true, option->key,
            subject() + " lacks the required option " + quote(option->key), "Add it.");
      }
    }
    if (credentials.empty()) return;
    Finding& finding = add("incomplete_pipeline", true, credentials.front(),
                           subject() + " has no " + join(credentials, " and no "),
                           "The job needs it to start. For an empty password, write \"\".");
    finding.severity = Severity::kInfo;
  }

  void check_pair(const OptionPair& pair, bool is_whole) {
    const auto holds = [&](std::string_view key) {
      if (block_.known->find(key, version_) == nullptr || !is_given(key)) return false;
      const std::optional<std::string_view> value = block_.value(key, version_);
      return value && (pair.value.empty() || equal_ignoring_case(*value, pair.value));
    };
    if (!holds(pair.key) || reported_.contains(pair.key)) return;
    const std::string setting =
        quote(pair.key) + (pair.value.empty() ? "" : " as ") + std::string(pair.value);
    if (pair.kind == OptionPair::Kind::kExcludes && holds(pair.others)) {
      add("invalid_option", true, pair.key,
          fmt::format("{} refuses {} together with {}", subject(), quote(pair.key),
                      quote(pair.others)),
          "Remove one of them.");
    } else if (pair.kind == OptionPair::Kind::kNeeds && is_whole &&
               std::ranges::none_of(split(pair.others, ' '),
                                    [&](std::string_view key) { return is_given(key); })) {
      add("invalid_option", true, pair.key,
          setting + " needs " + replace_all(pair.others, " ", " or "), "Add it.");
      reported_.emplace(pair.key);
    }
  }

  const OptionBlock& block_;
  const pipeline::Document& document_;
  const Version& version_;
  std::vector<Finding>& findings_;
  std::vector<std::string_view> absent_;         // known keys that a misspelt one may stand for
  std::set<std::string, std::less<>> renamed_;   // those that one does stand for
  std::set<std::string, std::less<>> reported_;  // keys that have their finding
};

}  // namespace

std::optional<std::string_view> OptionBlock::value(std::string_view key,
                                                   const Version& version) const {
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

std::optional<int> OptionBlock::line_of(std::string_view key) const {
  const auto given = keys.find(key);
  return given != keys.end() && given->second.line ? given->second.line : line;
}

void check_block_options(const OptionBlock& block, const pipeline::Document& document,
                         const Version& version, std::vector<Finding>& findings) {
  BlockChecker(block, document, version, findings).check();
}

}  // namespace route_router::checks
