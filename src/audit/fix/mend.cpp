#include "audit/fix/mend.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <iterator>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "audit/audit.h"
#include "audit/checks/all.h"
#include "audit/fix/differences.h"
#include "audit/fix/file_edits.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "flink/pipeline/rule_set.h"
#include "flink/pipeline/yaml.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::fix {
namespace {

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
    if (tables == nullptr) return differences_of(rules, other.rules, nullptr);
    const migration::Change change = {routing(), other.routing()};
    return differences_of(rules, other.rules, &change);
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
    // Moves the picked ones to `later`, unless that is all of them.
    const auto put_off = [&](const std::function<bool(const Fix&)>& picks) {
      Fixes rest;
      for (const Fix* fix : fixes) (picks(*fix) ? later : rest).push_back(fix);
      if (rest.empty()) later.clear();
      if (!later.empty()) fixes = std::move(rest);
      return !later.empty();
    };
    if (count > kFewFixes && !request_.allows_unsafe) {
      // Nothing can be shown of a pipeline that is refused as a whole.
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
