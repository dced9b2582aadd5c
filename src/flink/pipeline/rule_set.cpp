#include "flink/pipeline/rule_set.h"

#include <algorithm>
#include <utility>

#include "flink/sinks/kafka.h"

namespace route_router::pipeline {

RuleSet::RuleSet(Document document, const Version* version)
    : document_(std::move(document)),
      router_(document_.rules,
              version != nullptr ? *version : find_version(own_version(document_))) {
  // Compiled at once, or a migration would charge its memory to the other pipeline.
  if (document_.sink) connectors::topic_mapping_of(*document_.sink);
  footprint_.add(document_.rules);
  footprint_.add(document_.faults);
  for (const routing::RuleSpec& spec : document_.rules) {
    for (const auto* text :
         {&spec.source_table, &spec.sink_table, &spec.replace_symbol, &spec.description}) {
      if (*text) footprint_.add(**text);
    }
    footprint_.add(spec.unknown_keys);
  }
}

const connectors::Selection& RuleSet::selection() const {
  if (selection_ == nullptr) {
    selection_ = std::make_unique<connectors::Selection>(document_.source, router_.version());
  }
  return *selection_;
}

void RuleSet::check_selection() const {
  document_.check_structure();
  if (!selection().faults().empty()) throw Error(selection().faults().front().error);
}

bool RuleSet::is_readable() const {
  return std::ranges::none_of(document_.faults, &StructureFault::fatal) &&
         selection().faults().empty();
}

void RuleSet::check() const {
  document_.check_structure();
  if (!router_.faults().empty()) throw routing::RuleError(router_.faults().front());
}

void Placement::place(std::string_view id, const RuleSet& rules, routing::Mode mode) {
  count_ = 0;
  emitted_.clear();
  failed_rule_.reset();
  try {
    const std::optional<routing::TableId> emitted = rules.selection().emitted(id, buffer_);
    status_ = emitted ? Status::kRouted : Status::kExcluded;
    if (!emitted) return;
    emitted_ = emitted->printed();
    rules.router().route(*emitted, mode,
                         [&](std::size_t rule, std::string_view sink) { deliver(rule, sink); });
    if (count_ > 0) return;
    status_ = Status::kUnrouted;
    deliver(std::nullopt, emitted_);
    return;
  } catch (routing::RuleError& error) {
    failed_rule_ = error.index;
    error_ = std::move(static_cast<Error&>(error));
  } catch (Error& error) {
    error_ = std::move(error);
  }
  status_ = Status::kError;
  count_ = 0;
}

void Placement::deliver(std::optional<std::size_t> rule, std::string_view sink) {
  if (count_ == deliveries_.size()) deliveries_.emplace_back();
  deliveries_[count_].rule = rule;
  deliveries_[count_++].sink = sink;
}

}  // namespace route_router::pipeline
