#include "audit/fix/mend.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <iterator>
#include <optional>
#include <set>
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

// A rule or a transform: its block, and its number.
using Item = std::pair<std::string, std::size_t>;
// Each thing that two pipelines do differently, with the items that may be to blame, if any.
using Differences = std::set<std::set<Item>>;

Differences unexplained_difference() { return {std::set<Item>()}; }

// Whether the two agree in everything but their rules, transforms and routing options.
bool same_frame(const pipeline::RuleSet& before, const pipeline::RuleSet& after) {
  const Document& a = before.document();
  const Document& b = after.document();
  return before.is_readable() && after.is_readable() && same_options(a.source, b.source) &&
         same_options(a.sink, b.sink) &&
         without_routing_keys(a.settings) == without_routing_keys(b.settings) &&
         same_keys(a.setting_keys.value_or(connectors::GivenKeys()),
                   b.setting_keys.value_or(connectors::GivenKeys())) &&
         a.transforms.size() == b.transforms.size();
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

// None only if that is proved for every table that there could be. The frames are the same.
Differences on_any_table(const pipeline::RuleSet& before, const pipeline::RuleSet& after) {
  const Document& a = before.document();
  const Document& b = after.document();
  const auto mapping = [](const Document& document) {
    return document.sink ? document.sink->option(connectors::kTopicMappingKey) : "";
  };
  const auto selects_alike = [&](std::string_view key) {
    return same_language(selecting_pattern(before, key), selecting_pattern(after, key),
                         before.selection().reading_of(key));
  };
  if (mapping(a) != mapping(b) || a.rules.size() != b.rules.size() ||
      before.selection().database() != after.selection().database() ||
      checks::lenient_mode(before, std::nullopt) != checks::lenient_mode(after, std::nullopt) ||
      !std::ranges::all_of(kSelectingKeys, selects_alike)) {
    return unexplained_difference();
  }
  Differences differences;
  const Version reading = pipeline::transform_reading(before.version());
  for (std::size_t item = 0; item < a.transforms.size(); ++item) {
    if (!same_language(a.transforms[item].source_table, b.transforms[item].source_table, reading))
      differences.insert({Item("transform", item)});
  }
  for (std::size_t item = 0; item < a.rules.size(); ++item) {
    if (!same_rule(before.router(), after.router(), item))
      differences.insert({Item("route", item)});
  }
  return differences;
}

std::set<Item> rules_of(const migration::Change& change, std::size_t table) {
  std::set<Item> rules;
  for (const inventory::RoutedTables* side : {&change.before, &change.after}) {
    for (const inventory::Delivery& delivery : side->deliveries(table)) {
      if (delivery.rule) rules.emplace("route", *delivery.rule);
    }
    const inventory::Failure* failure = side->failure(table);
    if (failure != nullptr && failure->rule) rules.emplace("route", *failure->rule);
  }
  return rules;
}

void compare_matches(const pipeline::Transforms& before, const pipeline::Transforms& after,
                     std::string_view id, Differences& differences) {
  try {
    pipeline::RuleList on_one_side;
    std::ranges::set_symmetric_difference(before.matching(id), after.matching(id),
                                          std::back_inserter(on_one_side));
    for (const std::size_t item : on_one_side) differences.insert({Item("transform", item)});
  } catch (const pipeline::TransformMatchError&) {
    differences.emplace();
  }
}

// On the tables of one inventory; on any table, if a rule fails on one of them.
Differences on_tables(const migration::Change& change) {
  const auto& [before, after] = change;
  const pipeline::Transforms old_transforms(before.rules.document(), migration::version_of(before));
  const pipeline::Transforms new_transforms(after.rules.document(), migration::version_of(after));
  Differences differences;
  bool hides_sinks = false;
  for (std::size_t table = 0; table < after.size(); ++table) {
    poll_interrupt();
    const inventory::Failure* failure = before.failure(table);
    hides_sinks = hides_sinks || (failure != nullptr && failure->rule);
    const std::string_view id = after.emitted(table);
    if (before.emitted(table) != id) return unexplained_difference();
    if (change.moves(table)) differences.insert(rules_of(change, table));
    if (!id.empty()) compare_matches(old_transforms, new_transforms, id, differences);
  }
  for (std::size_t sink = 0; sink < after.sinks().size(); ++sink) {
    poll_interrupt();
    if (downstream_name(before.rules.document().sink, after.sink(sink)) !=
        downstream_name(after.rules.document().sink, after.sink(sink))) {
      return unexplained_difference();
    }
  }
  // A table that a rule fails on, as over an unfilled ${VAR}, shows none of its other sinks.
  if (hides_sinks) differences.merge(on_any_table(before.rules, after.rules));
  return differences;
}

constexpr std::size_t kMaxPasses = 100;
constexpr std::size_t kFewFixes = 16;

// A text, as one use runs it.
struct Running {
  Running(const Value& document, const Use& use)
      : rules(document, *use.version), tables(use.tables) {}

  const inventory::RoutedTables& routing() {
    if (!routed) routed.emplace(*tables, rules, checks::lenient_mode(rules, std::nullopt));
    return *routed;
  }

  Differences compare_with(Running other) {
    if (!same_frame(rules, other.rules)) return unexplained_difference();
    Differences differences = tables != nullptr ? on_tables({routing(), other.routing()})
                                                : on_any_table(rules, other.rules);
    const auto& transforms = rules.document().transforms;
    for (std::size_t item = 0; item < transforms.size(); ++item) {
      if (!same_but_for_pattern(transforms[item], other.rules.document().transforms[item]))
        differences.insert({Item("transform", item)});
    }
    return differences;
  }

  pipeline::RuleSet rules;
  const inventory::Inventory* tables;
  std::optional<inventory::RoutedTables> routed;  // only once a fix is judged
};

struct Fix {
  Splices splices;
  std::optional<Item> item;  // if it edits one, and nothing else
};
using Fixes = std::vector<const Fix*>;

std::optional<Item> item_of(std::span<const Edit> edits) {
  const Place& first = edits.front().place;
  const auto is_in_first = [&](const Edit& edit) {
    return edit.kind != Edit::Kind::kAddItem && edit.place.block == first.block &&
           edit.place.item == first.item;
  };
  if (!first.item || !std::ranges::all_of(edits, is_in_first)) return std::nullopt;
  return Item(first.block, *first.item);
}

struct Blame {
  std::set<Item> unsafe;    // each is the only edited item in some difference
  std::set<Item> doubtful;  // of several in one difference, the later half
};

Blame blame(const std::set<Item>& edited, const Differences& differences) {
  Blame found;
  for (const std::set<Item>& items : differences) {
    std::vector<Item> suspects;
    std::ranges::copy_if(items, std::back_inserter(suspects),
                         [&](const Item& item) { return edited.contains(item); });
    const auto middle = suspects.begin() + std::ssize(suspects) / 2;
    (suspects.size() == 1 ? found.unsafe : found.doubtful).insert(middle, suspects.end());
  }
  return found;
}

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
      audit::for_each_finding(
          job, [this](const Finding& finding) { offer(finding); }, options);
    }
  }

  Mended run() {
    Fixes all;
    for (const Fix& fix : fixes_) all.push_back(&fix);
    try_fixes(std::move(all));
    // A cure for keys fits the routes and transforms as they are, so it takes a pass of its own.
    for (const Fix& cure : key_cures_) {
      if (mended_.fixes == 0) try_fixes({&cure});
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
      (finding.code == "key_collision" ? key_cures_ : fixes_)
          .push_back({std::move(*splices), item_of(finding.fix)});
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

  // Takes them all if it can. Otherwise they are tried in two groups, and so on.
  void try_fixes(Fixes all) {
    std::vector<Fixes> waiting = {std::move(all)};
    while (!waiting.empty()) {
      Fixes fixes = std::move(waiting.back());
      waiting.pop_back();
      if (fixes.empty()) continue;
      const std::optional<Differences> differences = take_if_allowed(fixes);
      if (differences && differences->empty()) continue;
      if (fixes.size() == 1) {
        mended_.unsafe_left += differences ? 1 : 0;
        continue;
      }
      waiting.push_back(split_off(fixes, differences.value_or(Differences())));
      waiting.push_back(std::move(fixes));
    }
  }

  // Nothing if they do not fit together, change nothing, or leave a text that cannot be read.
  std::optional<Differences> take_if_allowed(const Fixes& fixes) {
    Splices splices = taken_;
    for (const Fix* fix : fixes)
      splices.insert(splices.end(), fix->splices.begin(), fix->splices.end());
    std::optional<std::string> text = yaml::apply(file_.written.text(), splices);
    if (!text || *text == mended_.text) return std::nullopt;
    Differences differences;
    try {
      const Value document = pipeline::read_yaml(*text, request_.variables);
      for (std::size_t use = 0; use < before_.size() && !request_.allows_unsafe; ++use) {
        differences = before_[use].compare_with({document, request_.uses[use]});
        if (!differences.empty()) return differences;
      }
    } catch (const Error&) {
      return std::nullopt;
    }
    taken_ = std::move(splices);
    mended_.text = std::move(*text);
    mended_.fixes += fixes.size();
    for (const Fix* fix : fixes) {
      if (fix->item) mended_items_.insert(*fix->item);
    }
    return differences;
  }

  // Removes some of the fixes that failed together, and returns those to be tried after the rest.
  // Each try reads and routes everything, so halving is only for a few. Many are first narrowed to
  // one for each item, since the differences then tell which are unsafe.
  Fixes split_off(Fixes& fixes, const Differences& differences) {
    Fixes later;
    const std::size_t count = fixes.size();
    const auto put_off = [&](const std::function<bool(const Fix&)>& picks) {
      Fixes rest;
      for (const Fix* fix : fixes) (picks(*fix) ? later : rest).push_back(fix);
      if (rest.empty()) later.clear();
      if (!later.empty()) fixes = std::move(rest);
      return !later.empty();
    };
    if (count > kFewFixes && !request_.allows_unsafe) {
      if (!std::ranges::all_of(before_, &pipeline::RuleSet::is_readable, &Running::rules)) {
        mended_.unsafe_left += std::exchange(fixes, {}).size();
        return {};
      }
      // The next pass looks at a mended item again.
      if (std::erase_if(fixes, [&](const Fix* fix) {
            return fix->item && mended_items_.contains(*fix->item);
          }) > 0) {
        return {};
      }
      std::set<Item> edited;
      if (put_off([&](const Fix& fix) { return !fix.item || !edited.insert(*fix.item).second; }))
        return later;
      const Blame found = blame(edited, differences);
      mended_.unsafe_left += std::erase_if(
          fixes, [&](const Fix* fix) { return fix->item && found.unsafe.contains(*fix->item); });
      put_off([&](const Fix& fix) { return fix.item && found.doubtful.contains(*fix.item); });
      if (fixes.size() < count) return later;
    }
    later.assign(fixes.begin() + static_cast<std::ptrdiff_t>(count / 2), fixes.end());
    fixes.resize(count / 2);
    return later;
  }

  const Request& request_;
  FileEdits file_;
  std::deque<Running> before_;  // in step with the request's uses
  TextPool offered_;
  std::vector<Fix> fixes_;
  std::vector<Fix> key_cures_;
  std::set<Item> mended_items_;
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
