#include "audit/fix/mend.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "audit/audit.h"
#include "audit/checks/all.h"
#include "audit/fix/file_edits.h"
#include "audit/migration/change.h"
#include "base/keys.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "flink/automaton/leak.h"
#include "flink/automaton/search.h"
#include "flink/connectors/sinks.h"
#include "flink/pipeline/rule_set.h"
#include "flink/pipeline/transforms.h"
#include "flink/pipeline/yaml.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::fix {
namespace {

// Whether an edit of a pipeline is safe: every table is selected as before, with the same rows, and
// reaches the same sinks. Only a change of patterns, sinks and the mode can be shown to be; any
// other option might change the rows.

using connectors::Connector;
using pipeline::Document;

constexpr std::size_t kProofSteps = 1'000'000;
constexpr std::string_view kSelectingKeys[] = {connectors::kTablesKey, connectors::kExcludeKey};
// The options whose whole effect is on the routing, which is compared table by table.
constexpr std::string_view kRoutingKeys[] = {connectors::kTablesKey, connectors::kExcludeKey,
                                             connectors::kTopicMappingKey, "route-mode"};

template <typename Options>
Options without_routing_keys(Options options) {
  std::erase_if(options, [](const auto& option) { return is_one_of(option.first, kRoutingKeys); });
  return options;
}

bool same_keys(const connectors::GivenKeys& a, const connectors::GivenKeys& b) {
  const auto name = [](const auto& key) -> const std::string& { return key.first; };
  return std::ranges::equal(without_routing_keys(a), without_routing_keys(b), {}, name, name);
}

bool same_options(const std::optional<Connector>& a, const std::optional<Connector>& b) {
  if (!a || !b) return !a && !b;
  return a->written_type == b->written_type && same_keys(a->keys, b->keys) &&
         without_routing_keys(a->options) == without_routing_keys(b->options);
}

bool same_but_for_pattern(const pipeline::TransformSpec& a, const pipeline::TransformSpec& b) {
  return std::tie(a.projection, a.filter, a.primary_keys, a.partition_keys, a.converter,
                  a.unknown_keys) == std::tie(b.projection, b.filter, b.primary_keys,
                                              b.partition_keys, b.converter, b.unknown_keys);
}

// Whether the two agree in everything but their routing.
bool same_but_for_routing(const pipeline::RuleSet& before, const pipeline::RuleSet& after) {
  const Document& a = before.document();
  const Document& b = after.document();
  return before.is_readable() && after.is_readable() && same_options(a.source, b.source) &&
         same_options(a.sink, b.sink) &&
         without_routing_keys(a.settings) == without_routing_keys(b.settings) &&
         same_keys(a.setting_keys.value_or(connectors::GivenKeys()),
                   b.setting_keys.value_or(connectors::GivenKeys())) &&
         std::ranges::equal(a.transforms, b.transforms, same_but_for_pattern);
}

// Whether two patterns match the same ids.
bool same_language(const std::optional<std::string>& a, const std::optional<std::string>& b,
                   const Version& reading) {
  if (a == b) return true;
  if (!a || !b) return false;
  try {
    automaton::Budget budget(kProofSteps);
    automaton::Language one({*a, reading}, budget);
    automaton::Language other({*b, reading}, budget);
    const auto covers = [&](automaton::Language& wide, automaton::Language& narrow) {
      automaton::Product rest({&narrow}, {&wide}, budget);
      return find_id(rest, reading.dialect, budget, [](const std::string&) {
               return true;
             }).outcome == automaton::Search::Outcome::kNone;
    };
    return one.relaxed().empty() && other.relaxed().empty() && covers(one, other) &&
           covers(other, one);
  } catch (const automaton::OutOfBudget&) {
    return false;
  } catch (const Error&) {
    return false;
  }
}

bool same_rule(const routing::Router& before, const routing::Router& after, std::size_t index) {
  const routing::RuleSpec& a = before.specs()[index];
  const routing::RuleSpec& b = after.specs()[index];
  const routing::Rule* old_rule = before.rule(index);
  const routing::Rule* new_rule = after.rule(index);
  if (std::tie(a.source_table, a.sink_table, a.replace_symbol) ==
      std::tie(b.source_table, b.sink_table, b.replace_symbol)) {
    return (old_rule == nullptr) == (new_rule == nullptr);
  }
  if (old_rule == nullptr || new_rule == nullptr) return false;
  const auto same_segment = [](const auto& x, const auto& y) {
    return x.text == y.text && x.insert == y.insert;
  };
  if (old_rule->sink().fault() != nullptr || new_rule->sink().fault() != nullptr ||
      !std::ranges::equal(old_rule->sink().segments(), new_rule->sink().segments(), same_segment)) {
    return false;
  }
  // Where the sink is made by searching the id, more than the set of matches counts.
  const Version& version = before.version();
  if (version.expansion == routing::Expansion::kReplaceAll &&
      (!a.replace_symbol || !b.replace_symbol))
    return false;
  if (a.source_table == b.source_table) return true;
  if (version.expansion == routing::Expansion::kFullMatch &&
      automaton::anchored_pattern(a.source_table.value_or("")) == b.source_table) {
    return true;
  }
  return !old_rule->sink().uses_groups() && same_language(a.source_table, b.source_table, version);
}

std::optional<std::string> selecting_pattern(const pipeline::RuleSet& rules, std::string_view key) {
  const std::optional<Connector>& source = rules.document().source;
  if (!source || !rules.selection().has_list(key)) return std::nullopt;
  return rules.selection().as_pattern(key, source->option(key));
}

bool surely_match_alike(const pipeline::Transforms& before, const pipeline::Transforms& after,
                        std::string_view id) {
  try {
    return before.matching(id) == after.matching(id);
  } catch (const pipeline::TransformMatchError&) {
    return false;
  }
}

// Proved for every table that there could be. False also where the proof does not succeed.
bool provably_does_the_same(const pipeline::RuleSet& before, const pipeline::RuleSet& after) {
  const Document& a = before.document();
  const Document& b = after.document();
  const auto mapping = [](const Document& document) {
    return document.sink ? document.sink->option(connectors::kTopicMappingKey) : "";
  };
  const Version reading = pipeline::transform_reading(before.version());
  if (!same_but_for_routing(before, after) || mapping(a) != mapping(b) ||
      a.rules.size() != b.rules.size() ||
      before.selection().database() != after.selection().database() ||
      checks::lenient_mode(before, std::nullopt) != checks::lenient_mode(after, std::nullopt) ||
      !std::ranges::equal(a.transforms, b.transforms, [&](const auto& x, const auto& y) {
        return same_language(x.source_table, y.source_table, reading);
      })) {
    return false;
  }
  for (std::size_t rule = 0; rule < a.rules.size(); ++rule) {
    if (!same_rule(before.router(), after.router(), rule)) return false;
  }
  return std::ranges::all_of(kSelectingKeys, [&](std::string_view key) {
    return same_language(selecting_pattern(before, key), selecting_pattern(after, key),
                         before.selection().reading_of(key));
  });
}

// Checked on each table of one inventory; proved, if a rule fails on one of them.
bool does_the_same(const inventory::RoutedTables& before, const inventory::RoutedTables& after) {
  if (!same_but_for_routing(before.rules, after.rules)) return false;
  const pipeline::Transforms old_transforms(before.rules.document(), migration::version_of(before));
  const pipeline::Transforms new_transforms(after.rules.document(), migration::version_of(after));
  bool hides_sinks = false;
  for (std::size_t table = 0; table < after.size(); ++table) {
    const inventory::Failure* failure = before.failure(table);
    hides_sinks = hides_sinks || (failure != nullptr && failure->rule);
    const std::string_view id = after.emitted(table);
    if (migration::Change{before, after}.moves(table) || before.emitted(table) != id ||
        (!id.empty() && !surely_match_alike(old_transforms, new_transforms, id))) {
      return false;
    }
  }
  for (std::size_t sink = 0; sink < after.sinks().size(); ++sink) {
    poll_interrupt();
    if (downstream_name(before.rules.document().sink, after.sink(sink)) !=
        downstream_name(after.rules.document().sink, after.sink(sink))) {
      return false;
    }
  }
  // A table that a rule fails on, as over an unfilled ${VAR}, shows none of its other sinks.
  return !hides_sinks || provably_does_the_same(before.rules, after.rules);
}

constexpr std::size_t kMaxPasses = 100;

// A text, as one use runs it.
struct Running {
  Running(const Value& document, const Use& use)
      : rules(document, *use.version), tables(use.tables) {}

  const inventory::RoutedTables& routing() {
    if (!routed) routed.emplace(*tables, rules, checks::lenient_mode(rules, std::nullopt));
    return *routed;
  }

  bool is_like(Running other) {
    return tables != nullptr ? does_the_same(routing(), other.routing())
                             : provably_does_the_same(rules, other.rules);
  }

  pipeline::RuleSet rules;
  const inventory::Inventory* tables;
  std::optional<inventory::RoutedTables> routed;  // only once a fix is judged
};

// Audits a text, and makes those of the suggested fixes that fit together and are allowed.
class Pass {
 public:
  Pass(const std::string& text, const Request& request)
      : request_(request), file_(text, request.variables), mended_{text} {
    const Value document = pipeline::read_yaml(text, request.variables);
    for (const Use& use : request.uses) {
      const Running& running = before_.emplace_back(document, use);
      if (!use.is_audited) continue;
      const audit::Job job = {.pipeline = {running.rules, std::nullopt, use.version->name},
                              .tables = use.tables,
                              .source = use.keys_from};
      audit::Options options;
      // A new key is never a safe fix, so keys are compared only if unsafe fixes are allowed.
      if (use.keys_from != nullptr && request.allows_unsafe)
        options.check_keys = request.key_options;
      audit::for_each_finding_with(options, job,
                                   [this](const Finding& finding) { offer(finding); });
    }
  }

  Mended run() {
    try_fixes(fixes_);
    // A cure for keys fits the routes and transforms as they are, so it takes a pass of its own.
    for (const Splices& cure : key_cures_) {
      if (mended_.fixes == 0) try_fixes({&cure, 1});
    }
    return std::move(mended_);
  }

 private:
  // Many findings can suggest the same fix.
  void offer(const Finding& finding) {
    if (finding.fix.empty() || request_.ignored.contains(finding.code)) return;
    if (const std::size_t known = offered_.size(); offered_.add(key_of(finding.fix)) < known)
      return;
    if (std::optional<Splices> splices = file_.splices_for(finding.fix)) {
      (finding.code == "key_collision" ? key_cures_ : fixes_).push_back(std::move(*splices));
    }
  }

  static std::string key_of(std::span<const Edit> edits) {
    std::string key;
    for (const auto& [place, kind, text, changes] : edits) {
      key += fmt::format("{}{}{}{}{}{}", place.block, place.item.value_or(0), place.key,
                         static_cast<char>(kind), text, key_of(changes));
    }
    return key;
  }

  // Takes them all if it can. Otherwise each half is tried, which finds a few bad ones among many.
  void try_fixes(std::span<const Splices> fixes) {
    if (fixes.empty()) return;
    Splices splices = taken_;
    for (const Splices& fix : fixes) splices.insert(splices.end(), fix.begin(), fix.end());
    std::optional<std::string> text = yaml::apply(file_.written.text(), splices);
    const std::optional<bool> safe = text && *text != mended_.text ? judge(*text) : std::nullopt;
    if (text && safe == true) {
      taken_ = std::move(splices);
      mended_.text = std::move(*text);
      mended_.fixes += fixes.size();
    } else if (fixes.size() > 1) {
      try_fixes(fixes.first(fixes.size() / 2));
      try_fixes(fixes.subspan(fixes.size() / 2));
    } else if (safe == false) {
      ++mended_.unsafe_left;
    }
  }

  // Whether the request allows this text; nothing if it cannot be read.
  std::optional<bool> judge(const std::string& text) {
    try {
      const Value document = pipeline::read_yaml(text, request_.variables);
      for (std::size_t use = 0; use < before_.size() && !request_.allows_unsafe; ++use) {
        if (!before_[use].is_like({document, request_.uses[use]})) return false;
      }
    } catch (const Error&) {
      return std::nullopt;
    }
    return true;
  }

  const Request& request_;
  FileEdits file_;
  std::deque<Running> before_;  // in step with the request's uses
  TextPool offered_;
  std::vector<Splices> fixes_;
  std::vector<Splices> key_cures_;
  Splices taken_;
  Mended mended_;
};

}  // namespace

Mended mend(std::string text, const Request& request) {
  std::vector<Mended> states = {{std::move(text)}};
  while (states.size() <= kMaxPasses) {
    Mended next = Pass(states.back().text, request).run();
    // Usually that is the last state. Fixes that undo each other lead back to an earlier one.
    if (const auto seen = std::ranges::find(states, next.text, &Mended::text);
        seen != states.end()) {
      return {std::move(next.text), seen->fixes, next.unsafe_left};
    }
    next.fixes += states.back().fixes;
    states.push_back(std::move(next));
  }
  throw Error(ErrorKind::kLimit,
              fmt::format("fixes still lead to others after {} passes", kMaxPasses),
              "Follow the hints by hand, or leave out a code with --ignore.");
}

}  // namespace route_router::fix
