// What makes a finding the same finding in another run. An identity is built from the names of the
// finding's objects, and from no line or rule number, so it outlives moved lines and added rules:
//
//   case_mismatch table="shop.Orders" rule=["shop.orders","ods.orders"]
//
// A baseline lists identities, and a fingerprint is the hash of one. Users store both, so a change
// here makes their known findings new again.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "audit/findings/list.h"
#include "base/text_pool.h"
#include "flink/pipeline/document.h"

namespace route_router {

// Names the findings of one audit, in their order.
class Identities {
 public:
  // Findings with the same objects, as on two equal rules, are told apart by ` repeat=2` and so on.
  // `job` is empty unless there are several.
  std::string next(const ListedFinding& finding, std::string_view job,
                   const pipeline::Document& document);

 private:
  TextPool seen_;
  std::vector<std::uint32_t> repeats_;  // in step with `seen_`
};

// The identity of one of the tables that a finding stands for, and the way back.
std::string with_member(std::string identity, std::string_view member);
std::string_view without_member(std::string_view identity);

// Whether it is a sink_collision of two sink ids, and not of an unrouted table.
bool is_about_two_sinks(const ListedFinding& finding);

// 32 hexadecimal digits.
std::string fingerprint_of(std::string_view identity);

}  // namespace route_router
