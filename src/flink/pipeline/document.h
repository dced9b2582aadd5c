// The `rules` argument, read into its parts. Reading never fails over a bad shape: faults are
// listed, so that lint can report them all and routing can raise the first fatal one.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/value.h"
#include "flink/connectors/connector.h"
#include "flink/pipeline/blocks.h"
#include "flink/routing/rule.h"

namespace route_router::pipeline {

struct StructureFault {
  Error error;
  bool fatal;  // the routes cannot be told, so routing raises `error`; else only lint reports it
  std::optional<int> line;
  Place path = {};
};

struct Document {
  // Throws the first fatal fault.
  void check_structure() const;

  std::vector<routing::RuleSpec> rules;
  std::optional<std::string> route_mode;  // `pipeline.route-mode` as typed
  std::optional<int> route_mode_line;
  std::optional<std::string> version;  // the stated one, as typed; JSON may state an unknown one
  std::optional<connectors::Connector> source;
  std::optional<connectors::Connector> sink;
  std::vector<TransformSpec> transforms;  // one for each item of the list, sound or not
  // The options of the `pipeline:` block, such as `schema.change.behavior`.
  connectors::OptionValues settings;
  // True for a value that 0.1.0 stored, which kept only what bears on routing. Its transforms and
  // other options are unknown, not absent.
  bool is_routing_only = false;
  std::vector<StructureFault> faults;

  // How the file is written, for the checks of what each version's parser makes of it.
  std::optional<connectors::GivenKeys> setting_keys;  // nothing without a `pipeline:` block
  std::optional<int> settings_line;
  bool has_route_block = false;
  connectors::GivenKeys unknown_blocks;
  std::optional<ItemList> written_transforms;
  std::optional<ItemList> functions;  // an item's `values` has its "name"
  std::optional<ItemList> models;     // or its "model-name"
  std::vector<FileNote> notes;
};

Error too_many_rules();

// Whether the value is one rule, and not a list or a pipeline.
bool is_single_rule(const Value& rules);

// Takes an array of rules, one rule, or a whole pipeline. Throws only past kMaxRules.
Document read_document(const Value& rules);

}  // namespace route_router::pipeline
