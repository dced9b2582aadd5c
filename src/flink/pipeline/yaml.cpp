#include "flink/pipeline/yaml.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/yaml/file.h"
#include "base/yaml/scalar.h"
#include "base/yaml/tree.h"
#include "base/yaml/variables.h"
#include "flink/connectors/options.h"
#include "flink/pipeline/blocks.h"
#include "flink/pipeline/keys.h"
#include "flink/pipeline/stated_version.h"
#include "flink/version.h"

namespace route_router::pipeline {
namespace {

constexpr const char* kDashHint =
    R"(Start each rule with "- source-table:", and line up its other keys under "source-table".)";

struct Member {
  std::string name;  // cut with "..." where a value may have run into it
  int line;
  const yaml::Node* value;
};

// The name of a key that is not kept, cut where a value may have run into it ("password:x y").
std::string shown_name(std::string_view key) {
  constexpr std::size_t kShownBytes = 100;
  if (key == "<<") return "<<";
  std::size_t end = 0;
  for (std::size_t next = 0; end < std::min(key.size(), kShownBytes); end = next) {
    const char32_t c = next_char(key, next);
    const bool in_name = c >= 0x80 || is_key_char(static_cast<char>(c));
    if (!in_name) break;
  }
  return std::string(key.substr(0, end)) + (end < key.size() ? "..." : "");
}

void check_key(const yaml::Node& mapping, const yaml::Node& key, const yaml::Node& value) {
  refuse_alias("a key", key);
  if (!key.is_scalar()) {
    throw yaml::error_at(
        key.line, "a key is a list or a mapping",
        "Render a template before reading it, and quote text that starts with [ or {.");
  }
  if (key.text == "<<") {
    throw yaml::error_at(key.line, "Flink CDC does not apply the YAML merge key \"<<\"",
                         "Write the merged keys out.");
  }
  if (auto error = yaml::find_lookalike(key.text, key.line)) throw std::move(*error);
  // libyaml takes this, and Flink's SnakeYAML does not.
  if (mapping.style == yaml::Node::Style::kFlow && value.is_plain() && contains(value.text, "?")) {
    throw yaml::error_at(value.line, "Flink CDC refuses an unquoted \"?\" inside { }",
                         "Put the value in single quotes.");
  }
  const bool has_no_value = value.is_plain() && value.text.empty();
  if (mapping.style == yaml::Node::Style::kFlow && has_no_value &&
      !is_one_of(key.text, kRuleKeys)) {
    throw yaml::error_at(key.line, "a key inside { } has no value",
                         "Put a space after each colon, and quote any value that holds a comma.");
  }
}

// As Jackson has them: in order, with the last value of a repeated key, for which it adds a note.
// `path` is where the mapping stands.
std::vector<Member> members_of(const yaml::Node& mapping, const Place& path,
                               std::vector<FileNote>& notes) {
  std::vector<Member> members;
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < mapping.items.size(); i += 2) {
    poll_interrupt();
    const yaml::Node& key = mapping.items[i];
    if (is_added_member(key.text)) continue;
    Member member = {shown_name(key.text), key.line, &mapping.items[i + 1]};
    const auto [place, is_new] = places.emplace(member.name, members.size());
    if (is_new) {
      if (members.size() == kMaxRules) {
        throw Error(ErrorKind::kLimit,
                    fmt::format("a YAML mapping has more than {} keys", kMaxRules));
      }
      members.push_back(std::move(member));
      continue;
    }
    // Names that were cut short may differ in the rest.
    if (member.name == key.text && notes.size() < kMaxFileNotes) {
      Place repeated = path;
      (path.block.empty() ? repeated.block : repeated.key) = member.name;
      notes.push_back(
          {FileNote::Kind::kRepeatedKey, repeated, key.line, members[place->second].line});
    }
    members[place->second] = std::move(member);
  }
  return members;
}

// The same for a mapping that routing needs. Throws Error for a key that Flink CDC would not read
// as its author meant it.
std::vector<Member> checked_members(const yaml::Node& mapping, const Place& path,
                                    std::vector<FileNote>& notes) {
  bool has_source_table = false;
  for (std::size_t i = 0; i < mapping.items.size(); i += 2) {
    poll_interrupt();
    const yaml::Node& key = mapping.items[i];
    check_key(mapping, key, mapping.items[i + 1]);
    if (key.text == "source-table" && std::exchange(has_source_table, true)) {
      throw yaml::error_at(key.line, R"(a dash is missing: one rule has a second "source-table")",
                           kDashHint);
    }
  }
  return members_of(mapping, path, notes);
}

Value block_at(int line) { return std::move(Value::object().add(kLineKey, Value::number(line))); }

bool lists_rules(const yaml::Node& node) {
  return node.is_list() && std::ranges::any_of(node.items, [](const yaml::Node& item) {
           return item.find("sink-table") != nullptr;
         });
}

// All that read_document needs to report a member that is out of place.
Value stand_in(const Member& member) {
  Value block = block_at(member.line);
  if (!lists_rules(*member.value)) return block;
  return Value::array_of(block.add("sink-table", Value::string("")));
}

// Text where a block belongs most often lacks the space after a colon.
[[noreturn]] void refuse_shape(const std::string& what, const yaml::Node& node, const char* shape,
                               const char* hint) {
  refuse_alias(what, node);
  if (auto error = yaml::find_lookalike(node.text, node.line)) throw std::move(*error);
  const char* found = node.is_list()      ? " is a list"
                      : node.is_mapping() ? " is a mapping"
                      : node.is_null()    ? " is empty"
                                          : " is text";
  throw yaml::error_at(
      node.line, fmt::format("{}{}, not {}", what, found, shape),
      std::string(hint) + (node.is_scalar() ? " Put a space after each colon." : ""));
}

// An unrendered `{{ name }}`, which is a mapping to YAML and will be text when Flink CDC sees it.
bool is_template(const yaml::Node& node) {
  return node.is_mapping() && !node.items.empty() && node.items.front().is_mapping();
}

// What stands for a value that is no text. For text, nothing.
std::optional<Value> empty_of_same_shape(const yaml::Node& node) {
  if (node.is_null()) return Value();
  if (node.is_list()) return Value::array();
  if (node.is_mapping() && !is_template(node)) return Value::object();
  return std::nullopt;
}

Value block_with_keys(int line, const std::vector<Member>& members) {
  Value keys = Value::object();
  for (const Member& member : members) keys.add(member.name, Value::number(member.line));
  return std::move(block_at(line).add(kKeysKey, std::move(keys)));
}

class PipelineReader {
 public:
  PipelineReader(const yaml::Document& file, const Value& variables)
      : file_(file), root_(file.root), variables_(variables, file.root) {}

  Value read() {
    Value pipeline = read_blocks();
    if (file_.chars > yaml::kSnakeYamlMaxChars) notes_.push_back({FileNote::Kind::kTooLong, {}});
    if (file_.escaped_slash_line) {
      notes_.push_back({FileNote::Kind::kEscapedSlash, {}, file_.escaped_slash_line});
    }
    if (file_.unread_line) {
      notes_.push_back({FileNote::Kind::kUnreadDocument, {}, file_.unread_line});
    }
    read_version_comments(file_.comments, pipeline, notes_);
    if (!notes_.empty()) pipeline.add(kNotesKey, write_notes(notes_));
    return pipeline;
  }

 private:
  Value read_blocks() {
    if (!root_.is_list() && !root_.is_mapping()) {
      refuse_shape("the YAML", root_, "a pipeline",
                   "Give the content of a pipeline file, not its name, a table list or a dump.");
    }
    Value pipeline = Value::object();
    if (root_.is_list()) return std::move(pipeline.add("route", read_route(root_)));
    const std::vector<Member> members = checked_members(root_, {}, notes_);
    const auto is_block = [](std::string_view name) { return is_one_of(name, kBlockKeys); };
    if (std::ranges::any_of(members, means_table, &Member::name) &&
        std::ranges::none_of(members, is_block, &Member::name)) {
      notes_.clear();
      return std::move(pipeline.add("route", Value::array_of(read_rule(root_, 0))));
    }
    for (const Member& member : members) read_block(member, pipeline);
    return pipeline;
  }

  void read_block(const Member& member, Value& pipeline) {
    const std::string& name = member.name;
    if (means_table(name)) {
      throw yaml::error_at(
          member.line,
          fmt::format("a dash or an indent is missing: {} is outside any rule", quote(name)),
          kDashHint);
    }
    if (!is_one_of(name, kBlockKeys)) {
      pipeline.add(name, stand_in(member));
    } else if (member.value->is_null()) {
      notes_.push_back({FileNote::Kind::kEmptyBlock, {.block = name}, member.line});
      if (name == "route") pipeline.add(name, Value::array());
    } else if (name == "route") {
      pipeline.add(name, read_route(*member.value));
    } else if (name == "transform") {
      // An empty list is left out, since 0.1.0 wrote one in place of any transforms.
      if (member.value->is_list() && member.value->items.empty()) return;
      pipeline.add(name, read_items(member, {.block = name}));
    } else {
      pipeline.add(name, read_options(member, name == "source" ? Keys(kSourceKeys)
                                              : name == "sink" ? Keys(kSinkKeys)
                                                               : Keys(kPipelineKeys)));
    }
  }

  Value read_options(const Member& block, Keys needed) {
    if (!block.value->is_mapping()) {
      refuse_shape(quote(block.name), *block.value, "a mapping",
                   R"(Indent its options below it as "key: value", without dashes.)");
    }
    const std::vector<Member> members =
        checked_members(*block.value, {.block = block.name}, notes_);
    Value options = block_with_keys(block.line, members);
    for (const Member& member : members) {
      std::optional<Value> value = read_option(block.name, member, needed);
      if (!value) continue;
      if (member.name == "route-mode" && value->is_scalar()) {
        options.items.front() = Value::number(member.line);
      }
      options.add(member.name, std::move(*value));
    }
    return options;
  }

  std::optional<Value> read_option(const std::string& block, const Member& member, Keys needed) {
    const std::string& name = member.name;
    const yaml::Node& node = *member.value;
    if (is_one_of(name, needed)) {
      return node.is_null() ? Value() : Value::string(read_needed_value(name, node, variables_));
    }
    if (means_route(name) || means_table(name) || lists_rules(node)) {
      return stand_in(member);
    }
    if (block == "pipeline" && (name == kFunctionsKey || name == kModelsKey) && !node.is_null()) {
      return read_items(member, {.block = block, .key = name});
    }
    if (lists_schema_changes(name) && node.is_list()) return read_texts(node);
    note_if_alias(member, {.block = block});
    if (auto shape = empty_of_same_shape(node)) return shape;
    if (!connectors::keeps_value(name)) return std::nullopt;
    const std::optional<std::string> text = yaml::read_option_value(node, variables_);
    const auto kept = text ? connectors::kept_value(name, *text) : std::nullopt;
    return kept ? std::optional(Value::string(*kept)) : std::nullopt;
  }

  // Transforms, functions or models. Routing needs none of them, so no shape is refused here.
  Value read_items(const Member& list, Place path) {
    if (!list.value->is_list()) return read_item(*list.value, list.line, path);
    if (list.value->items.size() > kMaxRules) throw too_many_rules();
    Value items = Value::array();
    for (const yaml::Node& item : list.value->items) {
      poll_interrupt();
      if (path.key.empty()) path.item = items.items.size();
      items.items.push_back(read_item(item, item.line, path));
    }
    return items;
  }

  Value read_item(const yaml::Node& node, int line, const Place& path) {
    if (!node.is_mapping()) return empty_of_same_shape(node).value_or(Value::string(""));
    const std::vector<Member> members = members_of(node, path, notes_);
    Value item = block_with_keys(line, members);
    for (const Member& member : members) {
      if (path.item && member.name != "description") note_if_alias(member, path);
      if (auto value = read_item_value(member, path.item.has_value())) {
        item.add(member.name, std::move(*value));
      }
    }
    // Table options may hold a credential, and only their form is checked.
    if (const auto options = std::ranges::find(item.keys, kTableOptionsKey);
        options != item.keys.end()) {
      Value& value = item.items[options - item.keys.begin()];
      value.text = outline_of_table_options(value.text, item.find(kDelimiterKey));
    }
    return item;
  }

  std::optional<Value> read_item_value(const Member& member, bool is_transform) {
    const yaml::Node& node = *member.value;
    const bool is_kept = is_transform ? is_kept_of_transform(member.name) : names_item(member.name);
    if (is_kept && member.name != kTableOptionsKey && node.is_list()) return read_texts(node);
    if (auto shape = empty_of_same_shape(node)) return shape;
    if (!is_kept) return std::nullopt;
    const bool is_sql = member.name == "projection" || member.name == "filter";
    // A template or an alias stands for a text that is not known here.
    return Value::string(node.is_scalar() ? yaml::read_transform_value(node, is_sql, variables_)
                                          : "{{ ... }}");
  }

  Value read_texts(const yaml::Node& list) {
    Value texts = Value::array();
    for (const yaml::Node& item : list.items) {
      poll_interrupt();
      if (auto text = yaml::read_option_value(item, variables_)) {
        texts.items.push_back(Value::string(std::move(*text)));
      }
    }
    return texts;
  }

  void note_if_alias(const Member& member, Place path) {
    if (member.value->kind != yaml::Node::Kind::kAlias || notes_.size() >= kMaxFileNotes) return;
    path.key = member.name;
    notes_.push_back({FileNote::Kind::kAlias, std::move(path), member.line});
  }

  Value read_route(const yaml::Node& route) {
    if (route.is_mapping()) {
      // This names the cause better if "-" lacks its space or is a lookalike.
      checked_members(route, {}, notes_);
      throw yaml::error_at(route.line, R"(a dash is missing: "route" is a mapping, not a list)",
                           kDashHint);
    }
    if (!route.is_list()) refuse_shape("\"route\"", route, "a list of rules", kDashHint);
    if (route.items.size() > kMaxRules) throw too_many_rules();
    Value rules = Value::array();
    rules.items.reserve(route.items.size());
    for (const yaml::Node& rule : route.items) {
      if (!rule.is_mapping()) {
        refuse_shape("rule " + std::to_string(rules.items.size() + 1), rule, "a mapping",
                     kDashHint);
      }
      rules.items.push_back(read_rule(rule, rules.items.size()));
    }
    return rules;
  }

  Value read_rule(const yaml::Node& mapping, std::size_t index) {
    Value rule = block_at(mapping.line);
    for (const Member& member : checked_members(mapping, {"route", index}, notes_)) {
      if (!is_one_of(member.name, kRuleKeys)) {
        rule.add(member.name, Value::string(""));
      } else if (member.name != "description") {
        rule.add(member.name,
                 Value::string(read_needed_value(member.name, *member.value, variables_)));
      } else if (auto description = yaml::read_description(*member.value, variables_)) {
        rule.add(member.name, Value::string(std::move(*description)));
      }
    }
    return rule;
  }

  const yaml::Document& file_;
  const yaml::Node& root_;
  yaml::Variables variables_;
  std::vector<FileNote> notes_;
};

void append_rule(std::string& yaml, const routing::RuleSpec& rule) {
  const char* indent = "  - ";
  const auto append = [&](std::string_view key, const std::optional<std::string>& value) {
    if (!value) return;
    const char* tag = value->empty() && key == "replace-symbol" ? "!!str " : "";
    yaml +=
        fmt::format("{}{}: {}{}\n", std::exchange(indent, "    "), key, tag, yaml::spell(*value));
  };
  append("source-table", rule.source_table);
  append("sink-table", rule.sink_table);
  append("replace-symbol", rule.replace_symbol);
  append("description", rule.description);
}

}  // namespace

Value read_yaml(std::string_view yaml, const Value& variables) {
  const yaml::Document file = yaml::find_pipeline(yaml);
  return PipelineReader(file, variables).read();
}

std::string write_route_block(const Document& document) {
  document.check_structure();
  std::string yaml;
  if (document.version) {
    find_version(*document.version);
    yaml = version_comment(*document.version) + "\n";
  }
  yaml += document.rules.empty() ? "route: []\n" : "route:\n";
  std::size_t number = 0;
  for (const routing::RuleSpec& rule : document.rules) {
    ++number;
    if (rule.malformed || !rule.source_table || !rule.sink_table) {
      const char* missing =
          rule.source_table ? R"("sink-table" is missing)" : R"("source-table" is missing)";
      throw Error(ErrorKind::kInvalidValue,
                  fmt::format("rule {}: {}", number, rule.malformed.value_or(missing)));
    }
    append_rule(yaml, rule);
  }
  if (document.route_mode) {
    yaml += fmt::format("# Keep under \"pipeline\": route-mode: {}\n",
                        yaml::spell(*document.route_mode));
  }
  return yaml;
}

}  // namespace route_router::pipeline
