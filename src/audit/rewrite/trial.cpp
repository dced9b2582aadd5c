#include "audit/rewrite/trial.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "base/interrupt.h"
#include "flink/routing/router.h"
#include "flink/routing/table_pattern.h"

namespace route_router::rewrite {
namespace {

// For each candidate that matches a table, its sink; nothing if that fails, or if there are
// several.
using Results = std::map<std::size_t, std::optional<std::string>>;

// Unlike a router, it goes on past the first match and past a rule that fails.
class TrialRouter {
 public:
  TrialRouter(std::span<const Candidate> candidates, const Version& run, routing::Mode mode)
      : mode_(mode), router_(gather(candidates), run), index_(patterns()) {}

  void mark_refused(std::vector<Score>& scores) const {
    for (const routing::RuleError& fault : router_.faults()) {
      scores[owners_[fault.index]].refused = true;
    }
  }

  Results route(const routing::TableId& id) {
    Results results;
    std::optional<std::size_t> matched;
    for (std::uint32_t number : index_.find(id)) {
      poll_interrupt();
      const auto [spec, selector] = index_.candidate(number);
      if (spec == matched) continue;
      std::optional<std::string> sink;
      try {
        const routing::Rule& rule = *router_.rule(spec);
        if (!rule.selector_matches(selector, id, scratch_)) continue;
        sink = rule.sink_for(id, scratch_);
      } catch (const Error&) {
        sink.reset();
      }
      matched = spec;
      const auto [result, first] = results.try_emplace(owners_[spec], std::move(sink));
      if (!first && mode_ == routing::Mode::kAllMatch) result->second.reset();
    }
    return results;
  }

 private:
  const std::vector<routing::RuleSpec>& gather(std::span<const Candidate> candidates) {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      specs_.insert(specs_.end(), candidates[i].replacement.begin(),
                    candidates[i].replacement.end());
      owners_.resize(specs_.size(), i);
    }
    return specs_;
  }

  std::vector<const routing::TablePattern*> patterns() const {
    std::vector<const routing::TablePattern*> all(specs_.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (const routing::Rule* rule = router_.rule(i)) all[i] = &rule->source();
    }
    return all;
  }

  routing::Mode mode_;
  std::vector<routing::RuleSpec> specs_;
  std::vector<std::size_t> owners_;
  routing::Router router_;
  routing::PatternIndex index_;
  routing::Scratch scratch_;
};

}  // namespace

std::vector<Score> try_out(std::span<const Candidate> candidates, const Goals& goals,
                           const Version& run, routing::Mode mode) {
  std::vector<Score> scores(candidates.size());
  std::unordered_map<std::size_t, std::size_t> candidate_of;
  for (std::size_t i = 0; i < candidates.size(); ++i) candidate_of[candidates[i].rule] = i;
  TrialRouter router(candidates, run, mode);
  router.mark_refused(scores);

  for (std::size_t goal = 0; goal < goals.ids.size(); ++goal) {
    poll_interrupt();
    const auto count_fault = [&](Score& score, bool matched) {
      ++score.faults;
      score.moves_table |= !goals.moves.empty() && goals.moves[goal];
      if (matched && score.wrongly_matched.size() <= Score::kMaxExceptions)
        score.wrongly_matched.push_back(goals.ids[goal]);
    };
    const std::span<const Goals::Want> wants = goals.wants[goal];
    Results results = router.route(routing::TableId(goals.ids[goal]));
    for (const Goals::Want& want : wants) {
      const auto candidate = candidate_of.find(want.rule);
      if (candidate == candidate_of.end()) continue;
      const Results::node_type result = results.extract(candidate->second);
      if (!result || result.mapped() != want.sink) {
        count_fault(scores[candidate->second], !result.empty());
      }
    }
    for (const auto& [candidate, sink] : results) {
      const bool taken = !wants.empty() && wants.front().rule < candidates[candidate].rule;
      if (taken && mode == routing::Mode::kFirstMatch) continue;
      Score& score = scores[candidate];
      count_fault(score, true);
      if (taken && score.earlier.size() <= Score::kMaxExceptions) {
        score.earlier.insert(wants.front().rule);
      }
    }
  }
  return scores;
}

}  // namespace route_router::rewrite
