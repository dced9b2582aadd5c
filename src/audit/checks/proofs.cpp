#include "audit/checks/proofs.h"

#include <algorithm>
#include <cstdint>

#include "audit/checks/proof_leak.h"
#include "audit/checks/proof_overlap.h"
#include "audit/checks/proof_unproven.h"
#include "flink/automaton/budget.h"

namespace route_router::checks {
namespace {

using automaton::Budget;

// Each rule pays into an account for each question, and may draw more than it paid while the
// account lasts. So a few hard rules are decided, and many cannot take more than linear time.
constexpr std::size_t kOpeningSteps = 30'000'000;
constexpr std::size_t kStepsPerRule = 10'000;
constexpr std::size_t kStepsPerByte = 200;
constexpr std::size_t kMaxDraw = 10'000'000;

// Automata are kept for the next rules until about this many steps have gone into them.
constexpr std::size_t kStepsKept = 1'000'000;

class Account {
 public:
  Account(Question question, std::vector<Finding>& findings)
      : question_(question), findings_(findings) {}

  // Returns the steps spent.
  template <typename Prove>
  std::size_t ask(std::size_t rule, std::size_t pattern_bytes, const Prove& prove) {
    balance_ += kStepsPerRule + kStepsPerByte * pattern_bytes;
    const std::size_t drawn = std::min(balance_, kMaxDraw);
    Budget budget(drawn);
    try {
      prove(budget);
    } catch (const automaton::OutOfBudget&) {
      budget = Budget(0);
      findings_.push_back(unproven(question_, rule, kOverBudget));
    }
    balance_ -= drawn - budget.left();
    return drawn - budget.left();
  }

 private:
  Question question_;
  std::vector<Finding>& findings_;
  std::size_t balance_ = kOpeningSteps;
};

}  // namespace

void prove_rules(const routing::Router& router, routing::Mode mode,
                 std::vector<Finding>& findings) {
  Account leaks(Question::kLeak, findings);
  Account overlaps(Question::kOverlap, findings);
  Account shadows(Question::kShadowed, findings);
  OverlapProver prover(router, mode, findings);
  std::size_t kept = 0;
  std::size_t dearest = 0;
  for (std::uint32_t rule = 0; rule < router.specs().size(); ++rule) {
    poll_interrupt();
    const std::optional<std::string>& pattern = router.specs()[rule].source_table;
    if (router.rule(rule) == nullptr || !pattern) continue;
    const std::size_t bytes = pattern->size();
    leaks.ask(rule, bytes, [&](Budget& budget) { prove_leak(router, rule, budget, findings); });
    prover.turn_to(rule);
    std::size_t spent =
        overlaps.ask(rule, bytes, [&](Budget& budget) { prover.prove_overlaps(budget); });
    if (mode == routing::Mode::kFirstMatch) {
      spent += shadows.ask(rule, bytes, [&](Budget& budget) { prover.prove_shadowed(budget); });
    }
    // The automaton of a long list must not be built anew for each rule that overlaps it.
    dearest = std::max(dearest, spent);
    kept += spent;
    if (kept > kStepsKept + std::min(4 * dearest, kMaxDraw)) {
      prover.forget_automata();
      kept = 0;
    }
  }
}

}  // namespace route_router::checks
