// What the real key values of a sink's tables showed.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace route_router::merge {

struct KeyEvidence {
  enum class Result : std::uint8_t { kDisjoint, kCollide, kUndecided };

  Result result = Result::kUndecided;
  std::uint64_t lost_rows = 0;  // rows less distinct keys
  // For kCollide: the ids of two tables that have a key in common.
  std::string table = {};
  std::string other_table = {};
  std::string reason =
      {};  // for kUndecided, a clause; for kCollide, an example if one was asked for
};

// By sink id. Where several ids are one table downstream, any of them will do.
using KeyEvidenceMap = std::map<std::string, KeyEvidence, std::less<>>;

}  // namespace route_router::merge
