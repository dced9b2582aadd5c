#include "flink/pipeline/document.h"

#include <algorithm>
#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/yaml/credentials.h"
#include "flink/pipeline/keys.h"

namespace route_router::pipeline {
namespace {

constexpr const char* kShapeHint =
    R"(Give an array of rules, such as [{"source-table": "db.t", "sink-table": "ods.t"}], one )"
    R"(rule, or a pipeline with a "route" block. Read YAML with route_from_yaml().)";

const char* shape_of(const Value& value) {
  constexpr const char* kShapes[] = {"null",     "a boolean", "a number",
                                     "a string", "a list",    "a mapping"};
  return kShapes[static_cast<int>(value.type)];
}

// Calls visit(key, value) for each member that is present.
template <typename Visit>
void for_each_member(const Value& object, Visit visit) {
  for (std::size_t i = 0; i < object.keys.size(); ++i) {
    poll_interrupt();
    if (!object.items[i].is_null() && !is_added_member(object.keys[i])) {
      visit(object.keys[i], object.items[i]);
    }
  }
}

bool is_rule(const Value& item) {
  const Value* keys = item.find(kKeysKey);
  return item.find("sink-table") != nullptr ||
         (keys != nullptr && keys->find("sink-table") != nullptr);
}

bool has_block(const Value& root) {
  return std::ranges::any_of(kBlockKeys,
                             [&](std::string_view key) { return root.find(key) != nullptr; });
}

bool holds_rules(const Value& block) {
  return block.is_array() && std::ranges::any_of(block.items, is_rule);
}

// What 0.1.0 wrote in place of any transforms: an empty list, or the line of a route among them.
bool is_transform_stub(const Value& block) {
  return block.is_array() &&
         (block.items.empty() ||
          (line_of(block) && block.items[0].find(kKeysKey) == nullptr && is_rule(block.items[0])));
}

// 0.1.0 gave a block its line but no list of keys. Where a block was written by hand, an empty
// list of transforms is taken at its word.
bool is_from_first_release(const Value& root) {
  bool has_options = false;
  for (const char* name : {"source", "sink", "pipeline"}) {
    const Value* block = root.find(name);
    if (block == nullptr) continue;
    if (block->find(kLineKey) != nullptr && block->find(kKeysKey) == nullptr) return true;
    has_options = true;
  }
  const Value* transform = root.find("transform");
  return transform != nullptr && !has_options && is_transform_stub(*transform);
}

// 0.1.0 kept the options that bear on routing, and no record of the other keys.
void keep_only_routing(Document& document) {
  document.is_routing_only = true;
  document.functions.reset();
  document.models.reset();
  if (document.source) document.source->keys.clear();
  if (document.sink) document.sink->keys.clear();
  if (document.setting_keys) document.setting_keys->clear();
}

routing::RuleSpec read_rule(const Value& value) {
  routing::RuleSpec rule;
  if (!value.is_object()) {
    rule.malformed = fmt::format(R"(it is {}, not a mapping with "source-table" and "sink-table")",
                                 shape_of(value));
    return rule;
  }
  rule.line = line_of(value);
  for_each_member(value, [&](const std::string& key, const Value& member) {
    if (!is_one_of(key, kRuleKeys)) {
      rule.unknown_keys.push_back(key);
    } else if (key == "description") {
      rule.description = yaml::without_credentials(member.text);
    } else if (!member.is_scalar()) {
      rule.malformed = fmt::format("{} is {}, not text", quote(key), shape_of(member));
    } else if (key == "source-table") {
      rule.source_table = member.text;
    } else if (key == "sink-table") {
      rule.sink_table = member.text;
    } else {
      rule.replace_symbol = member.text;
    }
  });
  return rule;
}

class DocumentReader {
 public:
  Document read(const Value& root) {
    if (root.is_array()) {
      read_rules(root);
    } else if (!root.is_object()) {
      refuse_scalar(root);
    } else if (has_block(root)) {
      read_pipeline(root);
      if (is_from_first_release(root)) keep_only_routing(document_);
    } else if (is_single_rule(root)) {
      document_.rules.push_back(read_rule(root));
    } else {
      read_blockless(root);
    }
    return std::move(document_);
  }

 private:
  // Without rules in `route`, misplaced routes are the only ones there are.
  bool misplacing_is_fatal() const { return !has_route_; }

  void fault(bool fatal, std::optional<int> line, std::string message, std::string hint) {
    if (line) message += " at line " + std::to_string(*line);
    document_.faults.push_back(
        {Error(ErrorKind::kInvalidValue, std::move(message), std::move(hint)), fatal, line, at_});
  }

  // The text is never shown: it may be a whole pipeline file, password and all.
  void refuse_scalar(const Value& root) {
    const std::string_view text = trim(root.text);
    if (text.starts_with("[") || text.starts_with("{")) {
      fault(true, std::nullopt, "rules are a JSON string that itself holds JSON",
            "Cast the text with ::jsonb instead of to_jsonb(), or unwrap it with "
            "(rules #>> '{}')::jsonb.");
    } else if (contains(text, ":")) {
      fault(true, std::nullopt, "rules are a JSON string that holds YAML",
            "Pass the text through route_from_yaml().");
    } else {
      fault(true, std::nullopt, std::string("rules are ") + shape_of(root), kShapeHint);
    }
  }

  void read_rules(const Value& list) {
    if (list.items.size() > kMaxRules) throw too_many_rules();
    document_.rules.reserve(list.items.size());
    for (const Value& item : list.items) {
      poll_interrupt();
      document_.rules.push_back(read_rule(item));
    }
  }

  // An object with none of a pipeline's blocks is one only if it is empty.
  void read_blockless(const Value& root) {
    read_pipeline(root);
    if (!document_.faults.empty() || document_.unknown_blocks.empty()) return;
    const auto [key, given] = *document_.unknown_blocks.begin();
    document_.unknown_blocks.clear();
    at_ = {.block = key};
    fault(true, given.line, "rules are neither a pipeline nor a rule: unknown key " + quote(key),
          kShapeHint);
  }

  void read_pipeline(const Value& root) {
    const Value* route = root.find("route");
    has_route_ = route != nullptr && !route->items.empty();
    document_.has_route_block = route != nullptr;
    document_.notes = read_notes(root.find(kNotesKey));
    for_each_member(root, [&](const std::string& key, const Value& block) {
      at_ = {.block = std::string(key == kDisplacedBlockKey ? kVersionKey : key)};
      if (key == kVersionKey && block.is_scalar()) {
        document_.version = block.text;
      } else if (key == "route") {
        read_route(block);
      } else if (key == "source") {
        document_.source = read_connector(key, block, kSourceKeys);
      } else if (key == "sink") {
        document_.sink = read_connector(key, block, kSinkKeys);
      } else if (key == "pipeline") {
        read_settings(block);
      } else if (key == "transform") {
        read_transforms(block);
      } else {
        check_other_block(at_.block, block);
      }
    });
  }

  void read_route(const Value& route) {
    if (route.is_array()) {
      read_rules(route);
      return;
    }
    fault(true, line_of(route), fmt::format(R"("route" is {}, not a list)", shape_of(route)),
          R"(Start each rule with a dash in YAML ("- source-table: ..."), or put the rules in [ ] )"
          "in JSON.");
  }

  void read_transforms(const Value& block) {
    for (std::size_t index = 0; block.is_array() && index < block.items.size(); ++index) {
      poll_interrupt();
      if (!is_rule(block.items[index])) continue;
      at_.item = index;
      fault(misplacing_is_fatal(), line_of(block.items[index]),
            R"("transform" holds a rule with "sink-table")",
            R"(Move the rule to a top-level "route" block.)");
    }
    if (is_transform_stub(block)) return;
    document_.written_transforms = read_item_list(block);
    if (!block.is_array()) return;
    for (const Item& item : document_.written_transforms->items) {
      document_.transforms.push_back(transform_of(item));
    }
  }

  void check_other_block(const std::string& key, const Value& block) {
    const std::optional<int> line = line_of(block);
    if (means_route(key) || holds_rules(block)) {
      fault(misplacing_is_fatal(), line, "Flink CDC reads no routes from " + quote(key),
            R"(Put the rules in a top-level block named "route".)");
    } else if (means_table(key)) {
      fault(misplacing_is_fatal(), line, quote(key) + " is outside any rule",
            R"(Indent it under "route", and start each rule with a dash.)");
    } else {
      document_.unknown_blocks[key].line = line;
    }
  }

  // Whether the block is a mapping. Reports what belongs elsewhere.
  bool check_block(const std::string& name, const Value& block, Keys keys) {
    if (!block.is_object()) {
      fault(true, line_of(block),
            fmt::format("{} is {}, not a mapping", quote(name), shape_of(block)),
            R"(Give its options as "key: value" pairs. A rule's keys are "source-table" and )"
            R"("sink-table".)");
      return false;
    }
    for_each_member(block, [&](const std::string& key, const Value& member) {
      const std::optional<int> line = line_of(member) ? line_of(member) : line_of(block);
      at_.key = key;
      if (is_one_of(key, keys)) {
        if (member.is_scalar()) return;
        fault(true, line,
              fmt::format("{} is {}, not text", quote(name + "." + key), shape_of(member)),
              "Write one text; several patterns are separated by commas.");
      } else if (means_route(key) || means_table(key) || holds_rules(member)) {
        fault(misplacing_is_fatal(), line, quote(key) + " is misplaced under " + quote(name),
              fmt::format(
                  R"(Put the rules in a top-level block named "route", indented as far as {}.)",
                  quote(name)));
      }
    });
    return true;
  }

  std::optional<connectors::Connector> read_connector(const std::string& name, const Value& block,
                                                      Keys keys) {
    if (!check_block(name, block, keys)) return std::nullopt;
    connectors::Connector connector{.type = {},
                                    .options = kept_options(block, keys),
                                    .line = line_of(block),
                                    .keys = given_keys(block)};
    if (auto type = connector.options.extract("type")) connector.written_type = type.mapped();
    connector.type = ascii_lower(trim(connector.written_type));
    return connector;
  }

  void read_settings(const Value& block) {
    if (!check_block("pipeline", block, kPipelineKeys)) return;
    document_.settings = kept_options(block, kPipelineKeys);
    document_.setting_keys = given_keys(block);
    document_.settings_line = line_of(block);
    document_.functions = read_setting_list(block, kFunctionsKey);
    document_.models = read_setting_list(block, kModelsKey);
    const Value* mode = block.find("route-mode");
    if (mode == nullptr || !mode->is_scalar()) return;
    document_.route_mode = mode->text;
    document_.route_mode_line = line_of(block);
  }

  std::optional<ItemList> read_setting_list(const Value& block, std::string_view key) const {
    const auto given = document_.setting_keys->find(key);
    if (given == document_.setting_keys->end()) return std::nullopt;
    const Value* written = block.find(key);
    ItemList list = written == nullptr ? ItemList{Shape::kEmpty, {}, {}} : read_item_list(*written);
    if (given->second.line) list.line = given->second.line;
    return list;
  }

  Document document_;
  bool has_route_ = false;
  Place at_;  // what is being read
};

}  // namespace

void Document::check_structure() const {
  for (const StructureFault& fault : faults) {
    if (fault.fatal) throw Error(fault.error);
  }
}

Error too_many_rules() {
  return {ErrorKind::kLimit, fmt::format("more than {} rules", kMaxRules),
          "Let one pattern cover a family of tables."};
}

bool is_single_rule(const Value& rules) {
  return !has_block(rules) && std::ranges::any_of(rules.keys, means_table);
}

Document read_document(const Value& rules) { return DocumentReader().read(rules); }

}  // namespace route_router::pipeline
