#include "audit/rewrite/rewrite.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "audit/migration/change.h"
#include "audit/rewrite/proposals.h"
#include "audit/rewrite/trial.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "flink/pipeline/keys.h"
#include "flink/pipeline/stated_version.h"

namespace route_router::rewrite {
namespace {

using inventory::RoutedTables;
using migration::Change;
using pipeline::RuleSet;
using pipeline::Status;
using routing::Mode;
using routing::RuleSpec;

// Nothing for a rule that stays as typed.
using Replacement = std::optional<std::vector<routing::RuleSpec>>;

// The search for one rule's replacement.
struct Draft {
  // What is proposed, from the most general: the rule as typed, a translation, a translation less
  // what earlier rules match, a translation less some tables, and a list of tables.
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

// Finds, for each rule, the most general replacement that does on the inventory what the rule did.
class Searcher {
 public:
  Searcher(const RoutedTables& like, const Version& version, Mode mode, const Goals& goals,
           const Lister& lister)
      : like_(like), version_(version), mode_(mode), goals_(goals), lister_(lister) {
    for (std::size_t goal = 0; goal < goals.ids.size(); ++goal) {
      poll_interrupt();
      translator_.part_counts.set(routing::TableId(goals.ids[goal]).part_count());
      for (const auto& [rule, sink] : goals.wants[goal])
        drafts_[rule].routes.push_back({goals.ids[goal], sink});
    }
  }

  // One for each rule, and one more for the goals that want a rule past the last. With
  // `keeps_harmless`, a rule stays as typed if the only tables that it treats differently do not
  // move. Each round costs one pass over the inventory, however many rules are still open.
  std::vector<Replacement> run(bool keeps_harmless) {
    std::vector<Candidate> open;
    for (std::size_t rule = 0; rule < specs_.size(); ++rule) {
      drafts_[rule].proposal = {specs_[rule]};
      open.push_back({rule, drafts_[rule].proposal});
    }
    list(drafts_.back(), {});
    while (!open.empty()) {
      std::vector<Score> scores = try_out(open, goals_, version_, mode_);
      std::vector<Candidate> next;
      for (std::size_t i = 0; i < open.size(); ++i) {
        poll_interrupt();
        Draft& draft = drafts_[open[i].rule];
        const bool done = scores[i].perfect() || (keeps_harmless && draft.stage == kTyped &&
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
      draft.translations =
          translator_.translate(specs_[rule], *like_.rules.router().rule(rule), draft.routes);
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
    if (like_.mode != routing::Mode::kFirstMatch || earlier.empty() ||
        earlier.size() > Score::kMaxExceptions || version_.dialect != routing::Dialect::kWholeId) {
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
    const std::vector<std::string_view>& wrongly_matched = draft.best_score.wrongly_matched;
    if (wrongly_matched.size() > Score::kMaxExceptions) return false;
    rule.source_table = lister_.exclude(pattern_of(rule), wrongly_matched);
    const routing::TablePattern narrowed(pattern_of(rule), version_);
    std::vector<Route> rest;
    for (const Route& route : draft.routes) {
      poll_interrupt();
      if (!narrowed.matches(routing::TableId(route.table))) rest.push_back(route);
    }
    if (!rest.empty() && rest.size() == draft.routes.size()) return false;
    draft.proposal = lister_.list(rest, rule);
    draft.proposal.push_back(std::move(rule));
    draft.stage = kExcepted;
    return true;
  }

  void list(Draft& draft, const RuleSpec& origin) const {
    draft.proposal = lister_.list(draft.routes, origin);
    draft.stage = kListed;
  }

  static std::string_view pattern_of(const RuleSpec& spec) {
    return spec.source_table ? *spec.source_table : std::string_view();
  }

  const RoutedTables& like_;
  const Version& version_;
  Mode mode_;
  const Goals& goals_;
  const Lister& lister_;
  const std::vector<RuleSpec>& specs_ = like_.rules.document().rules;
  Translator translator_{like_.rules.version(), version_, {}};
  std::vector<Draft> drafts_{specs_.size() + 1};
};

Value* member(Value& object, std::string_view key) { return const_cast<Value*>(object.find(key)); }

// `origin` with the keys of `spec`, so that its description and line stay.
Value write_rule(const RuleSpec& spec, const Value& origin) {
  Value rule = Value::object();
  const auto put = [&](const char* key, const std::optional<std::string>& text) {
    if (text) rule.add(key, Value::string(*text));
  };
  put("source-table", spec.source_table);
  put("sink-table", spec.sink_table);
  put("replace-symbol", spec.replace_symbol);
  for (std::string_view key : {std::string_view("description"), pipeline::kLineKey}) {
    if (const Value* kept = origin.find(key)) rule.add(std::string(key), *kept);
  }
  return rule;
}

// Tails count too, since a part-by-part pattern for db.t also matches T.
bool has_case_twins(std::span<const std::string_view> ids, const Version& run) {
  const bool whole = run.dialect == routing::Dialect::kWholeId;
  TextPool names;
  std::vector<const char*> spellings;  // the first of each
  return std::ranges::any_of(ids, [&](std::string_view tail) {
    poll_interrupt();
    for (;; tail.remove_prefix(tail.find('.') + 1)) {
      const std::uint32_t name = names.add(ascii_lower(tail));
      if (name == spellings.size()) spellings.push_back(tail.data());
      if (tail != std::string_view(spellings[name], tail.size())) return true;
      if (whole || !contains(tail, ".")) return false;
    }
  });
}

// Sets a goal for each table, has the replacements found, and verifies the rules that they make.
class Rewriter {
 public:
  Rewriter(Value rules, const RoutedTables& like, const Version& run, std::optional<Mode> mode)
      : rules_(std::move(rules)), like_(like), run_(run), mode_argument_(mode) {}

  Value run() {
    if (!set_goals()) return std::move(rules_);
    const Lister lister(run_, has_case_twins(goals_.ids, run_));
    std::vector<Replacement> replacements;
    Mismatches mismatches;
    for (bool keeps_harmless : {true, false}) {
      replacements = Searcher(like_, run_, mode_, goals_, lister).run(keeps_harmless);
      Value result = assemble({}, replacements);
      mismatches = verify(result);
      if (mismatches.tables.empty()) return result;
    }
    // Part by part, a rule for db.t also matches the id t. Under first match, t can go before it.
    std::vector<Mismatches::Table> listed_first;
    for (int round = 0; round < 3 && mode_ == Mode::kFirstMatch && !mismatches.failure; ++round) {
      listed_first.insert(listed_first.end(), mismatches.tables.begin(), mismatches.tables.end());
      Value result = assemble(list_by_length(listed_first, lister), replacements);
      mismatches = verify(result);
      if (mismatches.tables.empty()) return result;
    }
    throw mismatches.failure.value_or(refusal(
        mismatches.tables.front().id, "no rules were found that route it alike",
        "Part by part, a pattern also matches the ids that lack its leading parts. Give all ids "
        "the same number of parts."));
  }

 private:
  // The tables that a result routes otherwise than it should.
  struct Mismatches {
    struct Table {
      std::string id;
      std::string sink;
    };

    std::vector<Table> tables;
    std::optional<Error> failure;  // one of them fails on the version to imitate
  };

  Error refusal(std::string_view table, const std::string& why, std::string hint,
                std::string detail = {}) const {
    return {ErrorKind::kInvalidValue,
            fmt::format("cannot route table {} on {} as on {}: {}", quote(table), run_.name,
                        like_.rules.version().name, why),
            std::move(hint), std::move(detail)};
  }

  // Returns whether the rules need any change.
  bool set_goals() {
    const RuleSet typed(rules_, run_);
    typed.check_selection();
    mode_ = routing::effective_mode(mode_argument_, typed.document().route_mode, run_);
    bool changes = !typed.router().faults().empty();
    std::vector<std::uint32_t> tables;  // in step with the goals
    const RoutedTables as_typed(like_.tables, typed, mode_);
    for (std::size_t table = 0; table < like_.size(); ++table) {
      const bool moves = Change{like_, as_typed}.moves(table);
      changes |= moves;
      if ((like_.status(table) == Status::kExcluded) !=
          (as_typed.status(table) == Status::kExcluded)) {
        throw refusal(like_.tables.id(table), "the source selects it on only one of them",
                      "Change the source's tables option; routes cannot select a table.");
      }
      const std::span<const inventory::Delivery> wanted = like_.deliveries(table);
      if (wanted.empty() || as_typed.emitted(table).empty()) continue;
      if (wanted.size() > 1 && mode_ == Mode::kFirstMatch) allow_fan_out(like_.tables.id(table));
      const std::string_view id = as_typed.emitted(table);
      goals_.ids.push_back(id == like_.tables.id(table) ? like_.tables.id(table) : ids_.keep(id));
      goals_.moves.push_back(moves);
      tables.push_back(table);
    }
    const auto put_wants = [&](const auto& put) {
      for (std::size_t goal = 0; goal < tables.size(); ++goal) {
        for (const auto& [table, sink, rule] : like_.deliveries(tables[goal])) {
          // An unrouted table needs a rule of its own if the source emits another id for it.
          if (!rule && like_.sink(sink) == goals_.ids[goal]) continue;
          put(goal, {rule.value_or(typed.document().rules.size()), like_.sink(sink)});
        }
      }
    };
    goals_.wants = {tables.size(), put_wants};
    return changes;
  }

  void allow_fan_out(std::string_view table) {
    Value* settings = member(rules_, "pipeline");
    Value* route_mode = settings != nullptr ? member(*settings, "route-mode") : nullptr;
    if (run_.fixed_mode || mode_argument_ || route_mode == nullptr) {
      throw refusal(table, "it has several sinks, and only the first match would apply",
                    run_.fixed_mode ? "Give the table one sink, or run a later version."
                                    : "Use the mode ALL_MATCH.");
    }
    mode_ = Mode::kAllMatch;
    *route_mode = Value::string(std::string(name_of(mode_)));
  }

  // The rules in the shape that they came in.
  Value assemble(const std::vector<RuleSpec>& first,
                 const std::vector<Replacement>& replacements) const {
    Value result = rules_;
    const bool lone_rule =
        result.is_object() && result.find("route") == nullptr && replacements.size() > 1;
    if (lone_rule) result = {Value::Type::kArray, {}, {}, {rules_}};
    if (result.is_object() && result.find("route") == nullptr) result.add("route", Value::array());
    std::vector<Value>& route = (result.is_array() ? result : *member(result, "route")).items;

    std::vector<Value> typed = std::exchange(route, {});
    typed.resize(replacements.size());
    for (const RuleSpec& spec : first) route.push_back(write_rule(spec, {}));
    for (std::size_t i = 0; i < typed.size(); ++i) {
      poll_interrupt();
      if (const Replacement& replacement = replacements[i]) {
        for (const RuleSpec& spec : *replacement) route.push_back(write_rule(spec, typed[i]));
      } else {
        route.push_back(std::move(typed[i]));
      }
    }
    if (route.size() > kMaxRules) {
      throw Error(ErrorKind::kLimit, fmt::format("the rewrite needs more than {} rules", kMaxRules),
                  "Rewrite for a version that can build the sink's name from the table's.");
    }
    return lone_rule && route.size() == 1 ? std::move(route.front()) : std::move(result);
  }

  // Rules that name these tables, with the ids of fewer parts first.
  static std::vector<RuleSpec> list_by_length(const std::vector<Mismatches::Table>& tables,
                                              const Lister& lister) {
    std::vector<RuleSpec> rules;
    for (std::size_t count = 1; count <= 3; ++count) {
      std::vector<Route> routes;
      for (const Mismatches::Table& table : tables) {
        poll_interrupt();
        if (routing::TableId(table.id).part_count() == count)
          routes.push_back({table.id, table.sink});
      }
      const std::vector<RuleSpec> some = lister.list(routes, {});
      rules.insert(rules.end(), some.begin(), some.end());
    }
    return rules;
  }

  // Reads the result afresh, as route_diff would.
  Mismatches verify(const Value& result) const {
    const RuleSet rewritten(result, run_);
    rewritten.check();
    const Mode mode =
        routing::effective_mode(mode_argument_, rewritten.document().route_mode, run_);
    Mismatches mismatches;
    const RoutedTables routed(like_.tables, rewritten, mode);
    for (std::size_t table = 0; table < like_.size(); ++table) {
      if (!Change{like_, routed}.moves(table)) continue;
      const inventory::Failure* failure = like_.failure(table);
      const std::span<const inventory::Delivery> wanted = like_.deliveries(table);
      mismatches.tables.push_back(
          {std::string(routed.emitted(table)),
           wanted.empty() ? "" : std::string(like_.sink(wanted.front().sink))});
      if (failure != nullptr && !mismatches.failure) {
        mismatches.failure = refusal(like_.tables.id(table), "routing it fails there",
                                     "Correct the rule, or leave the table out of the inventory.",
                                     fmt::format("The failure is: {}.", failure->error.message));
      }
    }
    return mismatches;
  }

  Value rules_;
  const RoutedTables& like_;
  const Version& run_;
  std::optional<Mode> mode_argument_;
  Mode mode_ = Mode::kAllMatch;  // in force on `run_`
  TextArena ids_;
  Goals goals_;
};

}  // namespace

Value for_version(const Value& rules, const RoutedTables& like, const Version& run,
                  std::optional<Mode> mode) {
  Value rewritten = Rewriter(rules, like, run, mode).run();
  if (!like.rules.document().version) return rewritten;
  return pipeline::with_version(std::move(rewritten), run.name);
}

}  // namespace route_router::rewrite
