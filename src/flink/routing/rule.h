// One rule, compiled for one version.
#pragma once

#include <string>
#include <string_view>

#include "flink/routing/rule_spec.h"
#include "flink/routing/sink_template.h"
#include "flink/routing/table_id.h"
#include "flink/routing/table_pattern.h"
#include "flink/version.h"
#include "regex/pattern.h"

namespace route_router::routing {

// Buffers that are reused from table to table, so that routing does not allocate.
struct Scratch {
  regex::Captures captures;
  std::string sink;
};

class Rule {
 public:
  // Throws Error if the version refuses the rule, or if its answers could differ from Java's.
  Rule(const RuleSpec& spec, const Version& version);

  const TablePattern& source() const { return source_; }
  const SinkTemplate& sink() const { return sink_; }

  // Both leave in `scratch` what sink_for() needs.
  bool matches(const TableId& id, Scratch& scratch) const;
  bool selector_matches(std::size_t selector, const TableId& id, Scratch& scratch) const {
    return source_.whole() != nullptr ? matches(id, scratch)
                                      : source_.selector_matches(selector, id);
  }

  // The printed sink id, as a view into `scratch`, for the id that just matched. Throws Error.
  std::string_view sink_for(const TableId& id, Scratch& scratch) const;

 private:
  TablePattern source_;
  SinkTemplate sink_;
  bool replaces_all_ = false;
};

// The rule's `description`, or else a sentence that says what it does.
std::string describe(const RuleSpec& spec);

}  // namespace route_router::routing
