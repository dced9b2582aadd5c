// Patterns that stand in for a pipeline's rules, to ask what would match if they were different.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "flink/routing/table_pattern.h"

namespace route_router::checks {

class PatternSet {
 public:
  struct Member {
    std::size_t rule;
    std::string typed;
    std::string cause;  // how it differs from the rule's own pattern
    routing::TablePattern pattern;
  };

  explicit PatternSet(const Version& version) : version_(version) {}

  // False if the version refuses the pattern. All are added before the first match.
  bool add(std::size_t rule, std::string typed, std::string cause = {}) {
    poll_interrupt();
    try {
      routing::TablePattern pattern(typed, version_);
      members_.push_back({rule, std::move(typed), std::move(cause), std::move(pattern)});
    } catch (const Error&) {
      return false;
    }
    return true;
  }

  struct Matches {
    std::vector<const Member*> members;  // in the order in which they were added
    bool complete = true;                // no match was given up
  };

  // Valid until the next call.
  const Matches& match(const routing::TableId& id) {
    if (!index_) {
      std::vector<const routing::TablePattern*> patterns;
      patterns.reserve(members_.size());
      for (const Member& member : members_) patterns.push_back(&member.pattern);
      index_.emplace(std::move(patterns));
    }
    found_.members.clear();
    found_.complete = true;
    for (std::uint32_t number : index_->find(id)) {
      poll_interrupt();
      const auto [pattern, selector] = index_->candidate(number);
      const Member& member = members_[pattern];
      if (!found_.members.empty() && found_.members.back() == &member) continue;
      try {
        if (member.pattern.whole() != nullptr ? member.pattern.matches(id)
                                              : member.pattern.selector_matches(selector, id)) {
          found_.members.push_back(&member);
        }
      } catch (const Error&) {
        found_.complete = false;
      }
    }
    return found_;
  }

 private:
  Version version_;
  std::deque<Member> members_;
  std::optional<routing::PatternIndex> index_;
  Matches found_;
};

}  // namespace route_router::checks
