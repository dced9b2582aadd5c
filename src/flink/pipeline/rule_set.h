// The `rules` argument, read and compiled for one version: what the cache holds.
#pragma once

#include <memory>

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
  void check_structure() const;

  Document document_;
  routing::Router router_;
  mutable std::unique_ptr<connectors::Selection> selection_;
  Footprint footprint_;
};

}  // namespace route_router::pipeline
