#include "pipeline/yaml_reader.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "pipeline/document.h"
#include "pipeline/keys.h"
#include "yaml/file.h"
#include "yaml/scalar.h"
#include "yaml/variables.h"

namespace route_router::pipeline {
namespace {

constexpr const char* kDashHint =
    R"(Start each rule with "- source-table:", and line up its other keys under "source-table".)";

// The name of a key that is not kept, cut where a value may have run into it ("password:x y").
std::string shown_name(std::string_view key) {
  constexpr std::size_t kShownBytes = 100;
  std::size_t end = 0;
  for (std::size_t next = 0; end < std::min(key.size(), kShownBytes); end = next) {
    const char32_t c = next_char(key, next);
    const bool in_name = c >= 0x80 || is_key_char(static_cast<char>(c));
    if (!in_name) break;
  }
  return std::string(key.substr(0, end)) + (end < key.size() ? "..." : "");
}

struct Member {
  std::string name;
  int line;
  const yaml::Node* value;
};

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

// A mapping's members in order, with the last value of a repeated key, as Jackson has them.
std::vector<Member> members_of(const yaml::Node& mapping) {
  std::vector<Member> members;
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < mapping.items.size(); i += 2) {
    poll_interrupt();
    const yaml::Node& key = mapping.items[i];
    check_key(mapping, key, mapping.items[i + 1]);
    if (key.text == kLineKey) continue;
    Member member = {shown_name(key.text), key.line, &mapping.items[i + 1]};
    const auto [place, is_new] = places.emplace(member.name, members.size());
    if (is_new) {
      if (members.size() == kMaxRules) {
        throw Error(ErrorKind::kLimit,
                    "a YAML mapping has more than " + std::to_string(kMaxRules) + " keys");
      }
      members.push_back(std::move(member));
    } else if (key.text == "source-table") {
      throw yaml::error_at(key.line, R"(a dash is missing: one rule has a second "source-table")",
                           kDashHint);
    } else {
      members[place->second] = std::move(member);
    }
  }
  return members;
}

Value block_at(int line) {
  Value block = Value::object();
  block.add(std::string(kLineKey), Value::number(line));
  return block;
}

Value list_of(Value item) {
  Value list = Value::array();
  list.items.push_back(std::move(item));
  return list;
}

const yaml::Node* first_rule_in(const yaml::Node& node) {
  if (!node.is_list()) return nullptr;
  const auto rule = std::find_if(node.items.begin(), node.items.end(), [](const yaml::Node& item) {
    return item.find("sink-table") != nullptr;
  });
  return rule == node.items.end() ? nullptr : &*rule;
}

// All that read_document needs to report a member that is out of place.
Value stand_in(const Member& member) {
  const yaml::Node* rule = first_rule_in(*member.value);
  if (rule == nullptr) return block_at(member.line);
  Value block = block_at(member.name == "transform" ? rule->line : member.line);
  block.add("sink-table", Value::string(""));
  return list_of(std::move(block));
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
      node.line, what + found + ", not " + shape,
      std::string(hint) + (node.is_scalar() ? " Put a space after each colon." : ""));
}

class PipelineReader {
 public:
  PipelineReader(const yaml::Node& root, const Value& variables)
      : root_(root), variables_(variables, root) {}

  Value read() {
    if (!root_.is_list() && !root_.is_mapping()) {
      refuse_shape("the YAML", root_, "a pipeline",
                   "Give the content of a pipeline file, not its name.");
    }
    Value pipeline = Value::object();
    if (root_.is_list()) return std::move(pipeline.add("route", read_route(root_)));
    const std::vector<Member> members = members_of(root_);
    const auto any_name = [&](auto test) {
      return std::any_of(members.begin(), members.end(),
                         [&](const Member& member) { return test(member.name); });
    };
    if (any_name(means_table) &&
        !any_name([](std::string_view name) { return is_one_of(name, kBlockKeys); })) {
      return std::move(pipeline.add("route", list_of(read_rule(root_))));
    }
    for (const Member& member : members) read_block(member, pipeline);
    return pipeline;
  }

 private:
  void read_block(const Member& member, Value& pipeline) {
    const std::string& name = member.name;
    if (means_table(name)) {
      throw yaml::error_at(
          member.line, "a dash or an indent is missing: " + quote(name) + " is outside any rule",
          kDashHint);
    }
    if (!is_one_of(name, kBlockKeys)) {
      pipeline.add(name, stand_in(member));
    } else if (name == "route") {
      pipeline.add(name, member.value->is_null() ? Value::array() : read_route(*member.value));
    } else if (name == "transform") {
      pipeline.add(name, first_rule_in(*member.value) ? stand_in(member) : Value::array());
    } else if (!member.value->is_null()) {
      pipeline.add(name, read_options(member, name == "source" ? Keys(kSourceKeys)
                                              : name == "sink" ? Keys(kSinkKeys)
                                                               : Keys(kPipelineKeys)));
    }
  }

  Value read_options(const Member& block, Keys keys) {
    if (!block.value->is_mapping()) {
      refuse_shape(quote(block.name), *block.value, "a mapping",
                   R"(Indent its options below it as "key: value", without dashes.)");
    }
    Value options = block_at(block.line);
    for (const Member& member : members_of(*block.value)) {
      if (is_one_of(member.name, keys)) {
        if (member.value->is_null()) continue;
        options.add(member.name,
                    Value::string(read_needed_value(member.name, *member.value, variables_)));
        if (member.name == "route-mode") options.items.front() = Value::number(member.line);
      } else if (means_route(member.name) || means_route_mode(member.name) ||
                 means_table(member.name) || first_rule_in(*member.value) != nullptr) {
        options.add(member.name, stand_in(member));
      }
    }
    return options;
  }

  Value read_route(const yaml::Node& route) {
    if (route.is_mapping()) {
      members_of(route);  // names the cause better if "-" lacks its space or is a lookalike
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
      rules.items.push_back(read_rule(rule));
    }
    return rules;
  }

  Value read_rule(const yaml::Node& mapping) {
    Value rule = block_at(mapping.line);
    for (const Member& member : members_of(mapping)) {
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

  const yaml::Node& root_;
  yaml::Variables variables_;
};

}  // namespace

Value read_yaml(std::string_view yaml, const Value& variables) {
  const yaml::Node root = yaml::find_pipeline(yaml);
  return PipelineReader(root, variables).read();
}

}  // namespace route_router::pipeline
