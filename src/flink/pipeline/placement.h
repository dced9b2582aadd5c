// What a pipeline does with the tables of an inventory: selection, then routing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "flink/pipeline/rule_set.h"

namespace route_router::pipeline {

enum class Status : std::uint8_t { kRouted, kUnrouted, kExcluded, kError };

constexpr std::string_view name_of(Status status) {
  constexpr std::string_view kNames[] = {"routed", "unrouted", "excluded", "error"};
  return kNames[static_cast<int>(status)];
}

struct Delivery {
  std::optional<std::size_t> rule;  // from 0; none for an unrouted table
  std::string sink;
};

// Reuse one from table to table, so that it keeps its buffers.
class Placement {
 public:
  // A failure of this table alone is kError, never an exception.
  void place(std::string_view id, const RuleSet& rules, routing::Mode mode);

  Status status() const { return status_; }
  // The id that the router sees; empty for an excluded table or an invalid id.
  const std::string& emitted() const { return emitted_; }
  // In rule order. An unrouted table has one, to its emitted id; an excluded or failed one, none.
  std::span<const Delivery> deliveries() const { return {deliveries_.data(), count_}; }
  // For kError: the cause, and the rule if one is to blame.
  const Error& error() const { return error_; }
  std::optional<std::size_t> failed_rule() const { return failed_rule_; }

 private:
  void deliver(std::optional<std::size_t> rule, std::string_view sink);

  Status status_ = Status::kExcluded;
  std::string emitted_;
  std::string buffer_;
  std::vector<Delivery> deliveries_;
  std::size_t count_ = 0;
  Error error_{ErrorKind::kInvalidValue, ""};
  std::optional<std::size_t> failed_rule_;
};

}  // namespace route_router::pipeline
