#include "audit/fix/rewritten_rules.h"

#include <optional>
#include <utility>
#include <vector>

#include "audit/fix/file_edits.h"
#include "flink/pipeline/document.h"
#include "flink/pipeline/keys.h"
#include "flink/pipeline/stated_version.h"
#include "flink/pipeline/yaml_reader.h"
#include "flink/pipeline/yaml_writer.h"

namespace route_router::fix {
namespace {

using routing::RuleSpec;

constexpr std::pair<const char*, std::optional<std::string> RuleSpec::*> kRuleMembers[] = {
    {"source-table", &RuleSpec::source_table},
    {"sink-table", &RuleSpec::sink_table},
    {"replace-symbol", &RuleSpec::replace_symbol},
    {"description", &RuleSpec::description}};

template <typename Made>
Made needed(std::optional<Made> made) {
  if (made) return std::move(*made);
  throw Error(
      ErrorKind::kUnsupported, "the rewritten rules cannot be put into this file",
      "Leave out --fix and --diff, and paste the block that is printed.",
      "That takes a list of rules that is written out, and new values that keep each ${VAR}.");
}

// A rewritten rule keeps the line of the rule that it comes from. Several rules can start on one
// line, so each is given its number instead.
Value with_numbers_for_lines(Value document) {
  for (std::size_t block = 0; block < document.keys.size(); ++block) {
    if (document.keys[block] != "route") continue;
    std::int64_t number = 0;
    for (Value& rule : document.items[block].items)
      rule.add(std::string(pipeline::kLineKey), Value::number(++number));
  }
  return document;
}

class RuleListEdits {
 public:
  explicit RuleListEdits(const FileEdits& file) : file_(file) {}

  void change(std::size_t rule, const RuleSpec& from, const RuleSpec& to) {
    std::vector<Edit> edits;
    for (const auto& [key, member] : kRuleMembers) {
      if (from.*member == to.*member) continue;
      edits.push_back({{"route", rule, key},
                       to.*member ? Edit::Kind::kSet : Edit::Kind::kRemove,
                       (to.*member).value_or("")});
    }
    for (const std::string& key : from.unknown_keys) {
      if (to.unknown_keys.empty()) edits.push_back({{"route", rule, key}, Edit::Kind::kRemove});
    }
    make(edits);
  }

  void make(const std::vector<Edit>& edits) {
    const Splices made = needed(file_.splices_for(edits));
    splices.insert(splices.end(), made.begin(), made.end());
  }

  // Beside a rule of the file, with whose variables it is written if it comes from that.
  void add(std::size_t rule, bool before, const RuleSpec& spec) {
    const Written beside = item(rule);
    yaml::Members members;
    for (const auto& [key, member] : kRuleMembers) {
      const std::optional<std::string>& value = spec.*member;
      const yaml::Node* typed = spec.line ? beside.value->find(key) : nullptr;
      if (value)
        members.emplace_back(
            key, typed == nullptr ? *value : needed(file_.with_variables(*value, *typed)));
    }
    splices.push_back(file_.editor.add_item(*beside.parent, *beside.value, before, members));
  }

  void remove(std::size_t rule) {
    const Written written = item(rule);
    splices.push_back(file_.editor.remove_item(*written.parent, *written.value));
  }

  Splices splices;

 private:
  Written item(std::size_t rule) const {
    const Written written = file_.written.find({"route", rule});
    const bool usable = written.missing_steps == 0 && written.parent != nullptr &&
                        written.parent->is_list() && written.value->has_own_span;
    return needed(usable ? std::optional(written) : std::nullopt);
  }

  const FileEdits& file_;
};

}  // namespace

std::string with_rewritten_rules(std::string_view text, const Value& variables,
                                 const std::function<Value(const Value&)>& rewrite) {
  const Value numbered = with_numbers_for_lines(pipeline::read_yaml(text, variables));
  const pipeline::Document before = pipeline::read_document(numbered);
  const pipeline::Document after = pipeline::read_document(rewrite(numbered));
  const FileEdits file(text, variables);
  RuleListEdits edits(file);
  std::vector<bool> stays(before.rules.size());
  std::optional<std::size_t> last;
  for (const RuleSpec& spec : after.rules) {
    if (spec.line && !stays[*spec.line - 1]) {
      const std::size_t rule = last.emplace(*spec.line - 1);
      stays[rule] = true;
      edits.change(rule, before.rules[rule], spec);
    } else {
      edits.add(last.value_or(0), !last, spec);
    }
  }
  for (std::size_t rule = 0; rule < stays.size(); ++rule) {
    if (!stays[rule]) edits.remove(rule);
  }
  if (after.route_mode != before.route_mode) {
    edits.make({{{"pipeline", {}, "route-mode"}, Edit::Kind::kSet, after.route_mode.value_or("")}});
  }
  std::string result = needed(yaml::apply(text, std::move(edits.splices)));
  if (after.version) result = pipeline::restate_version(result, *after.version);
  const bool reads_back =
      write_route_block(pipeline::read_document(pipeline::read_yaml(result, variables))) ==
      write_route_block(after);
  return needed(reads_back ? std::optional(result) : std::nullopt);
}

}  // namespace route_router::fix
