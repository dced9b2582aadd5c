// For a pattern too large for PCRE2, such as a list of 5,000 names: the branches of its
// alternations that one text could match. The pattern is then compiled for that text alone.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "regex/literal_index.h"
#include "regex/parser.h"

namespace route_router::regex {

class Pruner {
 public:
  // The tree must outlive the pruner.
  explicit Pruner(const Node& root);

  void select(std::string_view text);
  // Those of the alternation's branches that the selected text could match, in order.
  std::vector<const Node*> branches(const Node& alternation) const;

 private:
  std::vector<LiteralIndex::Entry> number_branches(const Node& root);
  bool has_literals_of(const Node& node) const;

  std::unordered_map<const Node*, std::uint32_t> first_branch_;
  LiteralIndex index_;
  std::vector<std::uint32_t> selected_;
  std::string text_;
  std::string lower_text_;
};

}  // namespace route_router::regex
