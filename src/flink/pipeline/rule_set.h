// The `rules` argument, read and compiled for one version: what the cache holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/meter.h"
#include "base/value.h"
#include "flink/connectors/selection.h"
#include "flink/pipeline/document.h"
#include "flink/routing/router.h"
#include "flink/version.h"

namespace route_router::pipeline {

// The version that the rules run on unless an argument says otherwise, as the user spelled it.
inline std::string_view own_version(const Document& document) {
  return document.version ? std::string_view(*document.version) : kDefaultVersion;
}

class RuleSet {
 public:
  // Throws only past a limit. What is wrong with the rules is listed in the document and the
  // router.
  // Without `version`, it is the one that the document states, or else the default.
  RuleSet(Document document, const Version* version);
  RuleSet(const Value& rules, const Version& version) : RuleSet(read_document(rules), &version) {}

  const Document& document() const { return document_; }
  const Version& version() const { return router_.version(); }
  const routing::Router& router() const { return router_; }
  // Built on first use. What is wrong with the source's options is listed there.
  const connectors::Selection& selection() const;

  // Throws the first fault that would stop Flink from routing with these rules.
  void check() const;
  // Throws the first fault that leaves the selected tables unknown.
  void check_selection() const;
  // Whether check_selection() passes. Single rules may still be refused.
  bool is_readable() const;

 private:
  Document document_;
  routing::Router router_;
  mutable std::unique_ptr<connectors::Selection> selection_;
  Footprint footprint_;
};

enum class Status : std::uint8_t { kRouted, kUnrouted, kExcluded, kError };

constexpr std::string_view name_of(Status status) {
  constexpr std::string_view kNames[] = {"routed", "unrouted", "excluded", "error"};
  return kNames[static_cast<int>(status)];
}

struct Delivery {
  std::optional<std::size_t> rule;  // from 0; none for an unrouted table
  std::string sink;
};

// What the pipeline does with one table: selection, then routing. Reuse one from table to table, so
// that it keeps its buffers.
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
