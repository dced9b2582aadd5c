#include "flink/pipeline/placement.h"

#include <utility>

namespace route_router::pipeline {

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
