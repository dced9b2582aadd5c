// Why a table moves. Each cause is shown by experiment: the table is routed again with one factor
// taken from the other side, and its sinks change. docs/functions-migrating.md has the method.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "migration/change.h"
#include "routing/router.h"

namespace route_router::migration {

class CauseFinder {
 public:
  explicit CauseFinder(const Change& change);

  // At least one for a table that moves, in a fixed order.
  std::vector<std::string_view> causes_of(const TableChange& fate);

 private:
  // A set of factors. As a setting, it holds those that are taken from the new side.
  using Factors = unsigned;
  // Sorted. Nothing if routing fails.
  using Sinks = std::optional<std::vector<std::string>>;

  Factors find(const TableChange& fate);
  bool template_matters(const TableChange& fate, Factors end);
  bool matters(const TableChange& fate, Factors setting, Factors factor);
  const Sinks& sinks(const TableChange& fate, Factors setting);
  const routing::Router& router(Factors setting);
  const Side& side(Factors setting, Factors factor) const;

  Change change_;
  Factors differing_ = 0;
  std::map<Factors, routing::Router> routers_;  // compiled when first needed
  std::map<Factors, Sinks> results_;            // for the table in hand
};

}  // namespace route_router::migration
