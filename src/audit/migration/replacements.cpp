#include "audit/migration/replacements.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "audit/migration/translation.h"

namespace route_router::migration {
namespace {

using routing::RuleSpec;

// The search for one rule's replacement.
struct Draft {
  enum class Stage : std::uint8_t { kTyped, kTranslated, kYielding, kExcepted, kListed };

  std::vector<Route> routes;
  Stage stage = Stage::kTyped;
  std::vector<RuleSpec> proposal;
  std::vector<RuleSpec> translations;  // those still to try, the next one last
  std::optional<RuleSpec> best;        // of the rule as typed and its translations
  bool best_is_typed = false;
  Score best_score;
};
using enum Draft::Stage;

class Searcher {
 public:
  explicit Searcher(const Search& search)
      : search_(search),
        specs_(search.like.rules.document().rules),
        translator_{version_of(search.like), search.version, {}},
        drafts_(specs_.size() + 1) {
    for (const Goal& goal : search.goals) {
      poll_interrupt();
      translator_.part_counts.set(routing::TableId(goal.id).part_count());
      for (const Goal::Want& want : goal.wants) {
        drafts_[want.rule].routes.push_back({goal.id, want.sink});
      }
    }
  }

  // Each round costs one pass over the inventory, however many rules are still open.
  std::vector<Replacement> run(bool sparing) {
    std::vector<Entry> open;
    for (std::size_t rule = 0; rule < specs_.size(); ++rule) {
      drafts_[rule].proposal = {specs_[rule]};
      open.push_back({rule, drafts_[rule].proposal});
    }
    list(drafts_.back(), {});
    while (!open.empty()) {
      std::vector<Score> scores = try_out(open, search_.goals, search_.version, search_.mode);
      std::vector<Entry> next;
      for (std::size_t i = 0; i < open.size(); ++i) {
        poll_interrupt();
        Draft& draft = drafts_[open[i].rule];
        const bool done = scores[i].perfect() || (sparing && draft.stage == kTyped &&
                                                  !scores[i].refused && !scores[i].moves_table);
        keep_if_best(draft, std::move(scores[i]));
        if (done) continue;
        advance(open[i].rule);
        if (draft.stage != kListed) next.push_back({open[i].rule, draft.proposal});
      }
      open = std::move(next);
    }

    std::vector<Replacement> replacements(drafts_.size());
    for (std::size_t rule = 0; rule < drafts_.size(); ++rule) {
      if (drafts_[rule].stage != kTyped) replacements[rule] = std::move(drafts_[rule].proposal);
    }
    return replacements;
  }

 private:
  // On a tie, a translation is truer to the rule than its old text.
  static void keep_if_best(Draft& draft, Score score) {
    if (draft.stage > kTranslated || score.refused) return;
    const bool beats = !draft.best || score.faults < draft.best_score.faults ||
                       (score.faults == draft.best_score.faults && draft.best_is_typed);
    if (!beats) return;
    draft.best = draft.proposal.front();
    draft.best_is_typed = draft.stage == kTyped;
    draft.best_score = std::move(score);
  }

  void advance(std::size_t rule) {
    Draft& draft = drafts_[rule];
    if (draft.stage == kTyped) {
      draft.translations = translator_.translate(
          specs_[rule], *search_.like.rules.router().rule(rule), draft.routes);
      std::ranges::reverse(draft.translations);
      // A rule whose sink has no translation must not stay to misroute the tables to come.
      if (draft.translations.empty() && !draft.routes.empty()) draft.best.reset();
      draft.stage = kTranslated;
    }
    if (!draft.translations.empty()) {
      draft.proposal = {std::move(draft.translations.back())};
      draft.translations.pop_back();
      return;
    }
    try {
      if (draft.best && draft.stage < kYielding && yield(draft, *draft.best)) return;
      if (draft.best && draft.stage < kExcepted && except(draft, *draft.best)) return;
    } catch (const Error&) {
      draft.best.reset();  // it cannot be narrowed
    }
    list(draft, specs_[rule]);
    // A rule with no table to list stays in sight, with its description, and matches nothing.
    if (draft.proposal.empty()) {
      RuleSpec& idle = draft.proposal.emplace_back();
      idle.source_table = "(?!)";
      idle.sink_table = "unused";
    }
  }

  // From first match to all matches: the rule leaves to earlier rules what they match.
  bool yield(Draft& draft, RuleSpec rule) const {
    const std::set<std::size_t>& earlier = draft.best_score.earlier;
    if (search_.like.mode != routing::Mode::kFirstMatch || earlier.empty() ||
        earlier.size() > Score::kMaxExceptions ||
        search_.version.dialect != routing::Dialect::kWholeId) {
      return false;
    }
    std::vector<std::string_view> patterns;
    for (std::size_t other : earlier) {
      const std::optional<RuleSpec>& best = drafts_[other].best;
      patterns.push_back(pattern_of(best ? *best : specs_[other]));
    }
    rule.source_table = yield_to(pattern_of(rule), patterns);
    draft.proposal = {std::move(rule)};
    draft.stage = kYielding;
    return true;
  }

  // The rule less the tables that it gets wrong, and lists for those that it then lacks.
  bool except(Draft& draft, RuleSpec rule) const {
    const std::vector<std::string_view>& spoiled = draft.best_score.spoiled;
    if (spoiled.size() > Score::kMaxExceptions) return false;
    rule.source_table = search_.lister.exclude(pattern_of(rule), spoiled);
    const routing::TablePattern narrowed(pattern_of(rule), search_.version);
    std::vector<Route> rest;
    for (const Route& route : draft.routes) {
      poll_interrupt();
      if (!narrowed.matches(routing::TableId(route.table))) rest.push_back(route);
    }
    if (!rest.empty() && rest.size() == draft.routes.size()) return false;
    draft.proposal = search_.lister.list(rest, rule);
    draft.proposal.push_back(std::move(rule));
    draft.stage = kExcepted;
    return true;
  }

  void list(Draft& draft, const RuleSpec& origin) const {
    draft.proposal = search_.lister.list(draft.routes, origin);
    draft.stage = kListed;
  }

  static std::string_view pattern_of(const RuleSpec& spec) {
    return spec.source_table ? *spec.source_table : std::string_view();
  }

  const Search& search_;
  const std::vector<RuleSpec>& specs_;
  Translator translator_;
  std::vector<Draft> drafts_;
};

}  // namespace

std::vector<Replacement> Search::run(bool sparing) const { return Searcher(*this).run(sparing); }

}  // namespace route_router::migration
