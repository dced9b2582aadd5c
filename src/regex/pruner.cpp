#include "regex/pruner.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::regex {

Pruner::Pruner(const Node& root) : index_(number_branches(root)) {}

std::vector<LiteralIndex::Entry> Pruner::number_branches(const Node& root) {
  constexpr std::size_t kLongAlternation = 8;
  std::vector<LiteralIndex::Entry> entries;
  std::uint32_t number = 0;
  walk(root, [&](const Node& node) {
    if (node.kind != Kind::kAlternation || node.children.size() < kLongAlternation) return;
    first_branch_[&node] = number;
    for (const Node& branch : node.children) {
      // A branch is part of a match, so even a plain name may stand anywhere in the text.
      LiteralIndex::add(concatenate(skeletons_of(branch), {{kGap}}), number++, entries);
    }
  });
  return entries;
}

void Pruner::select(std::string_view text) {
  index_.find(text, selected_);
  text_ = text;
  lower_text_ = ascii_lower(text);
}

// Whether the selected text holds each literal that the node needs outside its alternations. The
// index looks at a few bytes of a branch, which hundreds of like names can share.
bool Pruner::has_literals_of(const Node& node) const {
  poll_interrupt();
  if (node.kind == Kind::kLiteral) return contains(node.fold ? lower_text_ : text_, node.text);
  bool needs_children = node.kind == Kind::kSequence || node.kind == Kind::kGroup ||
                        node.kind == Kind::kAtomic || (node.kind == Kind::kRepeat && node.min > 0);
  return !needs_children ||
         std::all_of(node.children.begin(), node.children.end(),
                     [this](const Node& child) { return has_literals_of(child); });
}

std::vector<const Node*> Pruner::branches(const Node& alternation) const {
  std::vector<const Node*> result;
  auto consider = [&](const Node& branch) {
    if (has_literals_of(branch)) result.push_back(&branch);
  };
  auto first = first_branch_.find(&alternation);
  if (first == first_branch_.end()) {
    for (const Node& branch : alternation.children) consider(branch);
    return result;
  }
  for (auto it = std::lower_bound(selected_.begin(), selected_.end(), first->second);
       it != selected_.end() && *it - first->second < alternation.children.size(); ++it) {
    consider(alternation.children[*it - first->second]);
  }
  return result;
}

}  // namespace route_router::regex
