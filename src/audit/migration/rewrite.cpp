#include "audit/migration/rewrite.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "audit/migration/replacements.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "flink/pipeline/keys.h"
#include "flink/pipeline/stated_version.h"

namespace route_router::migration {
namespace {

using inventory::RoutedTables;
using pipeline::RuleSet;
using pipeline::Status;
using routing::Mode;
using routing::RuleSpec;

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
bool has_case_twins(std::span<const Goal> goals, const Version& run) {
  const bool whole = run.dialect == routing::Dialect::kWholeId;
  TextPool spellings;
  TextPool names;
  return std::ranges::any_of(goals, [&](const Goal& goal) {
    poll_interrupt();
    for (std::string_view tail = goal.id;; tail.remove_prefix(tail.find('.') + 1)) {
      // Until there is a twin, both number their texts alike.
      if (spellings.add(tail) != names.add(ascii_lower(tail))) return true;
      if (whole || !contains(tail, ".")) return false;
    }
  });
}

class Rewriter {
 public:
  Rewriter(Value rules, const RoutedTables& like, const Version& run, std::optional<Mode> mode)
      : rules_(std::move(rules)), like_(like), run_(run), mode_argument_(mode) {}

  Value run() {
    if (!set_goals()) return std::move(rules_);
    const Lister lister(run_, has_case_twins(goals_, run_));
    std::vector<Replacement> replacements;
    Miss miss;
    for (bool sparing : {true, false}) {
      replacements = Search{like_, run_, mode_, goals_, lister}.run(sparing);
      Value result = assemble({}, replacements);
      miss = verify(result);
      if (miss.tables.empty()) return result;
    }
    // Part by part, a rule for db.t also matches the id t. Under first match, t can go before it.
    std::vector<Miss::Table> pinned;
    for (int round = 0; round < 3 && mode_ == Mode::kFirstMatch && !miss.failure; ++round) {
      pinned.insert(pinned.end(), miss.tables.begin(), miss.tables.end());
      Value result = assemble(pins(pinned, lister), replacements);
      miss = verify(result);
      if (miss.tables.empty()) return result;
    }
    throw miss.failure.value_or(refusal(
        miss.tables.front().id, "no rules were found that route it alike",
        "Part by part, a pattern also matches the ids that lack its leading parts. Give all ids "
        "the same number of parts."));
  }

 private:
  struct Miss {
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
                        version_of(like_).name, why),
            std::move(hint), std::move(detail)};
  }

  // Returns whether the rules need any change.
  bool set_goals() {
    const RuleSet typed(rules_, run_);
    typed.check_selection();
    mode_ = routing::effective_mode(mode_argument_, typed.document().route_mode, run_);
    bool changes = !typed.router().faults().empty();
    goals_.reserve(like_.size());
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
      Goal& goal = goals_.emplace_back(Goal{ids_.keep(as_typed.emitted(table)), {}, moves});
      for (const inventory::Delivery& delivery : wanted) {
        const std::string_view sink = like_.sink(delivery.sink);
        // An unrouted table needs a rule of its own if the source emits another id for it.
        if (!delivery.rule && sink == goal.id) continue;
        goal.wants.push_back({delivery.rule.value_or(typed.document().rules.size()), sink});
      }
    }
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

  // Shorter ids first.
  static std::vector<RuleSpec> pins(const std::vector<Miss::Table>& tables, const Lister& lister) {
    std::vector<RuleSpec> rules;
    for (std::size_t count = 1; count <= 3; ++count) {
      std::vector<Route> routes;
      for (const Miss::Table& table : tables) {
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
  Miss verify(const Value& result) const {
    const RuleSet rewritten(result, run_);
    rewritten.check();
    const Mode mode =
        routing::effective_mode(mode_argument_, rewritten.document().route_mode, run_);
    Miss miss;
    const RoutedTables routed(like_.tables, rewritten, mode);
    for (std::size_t table = 0; table < like_.size(); ++table) {
      if (!Change{like_, routed}.moves(table)) continue;
      const inventory::Failure* failure = like_.failure(table);
      const std::span<const inventory::Delivery> wanted = like_.deliveries(table);
      miss.tables.push_back({std::string(routed.emitted(table)),
                             wanted.empty() ? "" : std::string(like_.sink(wanted.front().sink))});
      if (failure != nullptr && !miss.failure) {
        miss.failure = refusal(like_.tables.id(table), "routing it fails there",
                               "Correct the rule, or leave the table out of the inventory.",
                               fmt::format("The failure is: {}.", failure->error.message));
      }
    }
    return miss;
  }

  Value rules_;
  const RoutedTables& like_;
  const Version& run_;
  std::optional<Mode> mode_argument_;
  Mode mode_ = Mode::kAllMatch;  // in force on `run_`
  TextArena ids_;
  std::vector<Goal> goals_;
};

}  // namespace

Value rewrite(const Value& rules, const RoutedTables& like, const Version& run,
              std::optional<Mode> mode) {
  Value rewritten = Rewriter(rules, like, run, mode).run();
  if (!like.rules.document().version) return rewritten;
  return pipeline::with_version(std::move(rewritten), run.name);
}

}  // namespace route_router::migration
