#include "audit/fix/mend.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <span>
#include <utility>

#include "audit/checks/all.h"
#include "audit/checks/lint.h"
#include "audit/fix/file_edits.h"
#include "audit/fix/safety.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "flink/pipeline/yaml_reader.h"
#include "tables/live/key_check.h"

namespace route_router::fix {
namespace {

constexpr std::size_t kMaxPasses = 100;

// A text, as one use runs it.
struct Running {
  Running(const Value& document, const Use& use) : rules(document, *use.version) {
    if (use.tables != nullptr)
      routed.emplace(*use.tables, rules, checks::lenient_mode(rules, std::nullopt));
  }

  bool is_like(const Running& other) const {
    return routed && other.routed ? does_the_same(*routed, *other.routed)
                                  : provably_does_the_same(rules, other.rules);
  }

  pipeline::RuleSet rules;
  std::optional<inventory::RoutedTables> routed;
};

class Pass {
 public:
  Pass(const std::string& text, const Request& request)
      : request_(request), file_(text, request.variables), mended_{text} {
    const Value document = pipeline::read_yaml(text, request.variables);
    for (const Use& use : request.uses) {
      const Running& running = before_.emplace_back(document, use);
      if (!use.is_audited) continue;
      std::optional<merge::TransformedTables> transformed;
      if (running.routed) transformed.emplace(*running.routed);
      // A new key is never a safe fix, so the server is spared unless it can be made.
      std::vector<live::KeyOutcome> keys;
      if (use.keys_from != nullptr && request.allows_unsafe && running.routed &&
          running.rules.is_readable() && running.rules.router().faults().empty()) {
        keys = live::check_keys(*use.keys_from, *running.routed, request.key_options);
      }
      checks::check_all(
          running.rules, std::nullopt, transformed ? &*transformed : nullptr,
          [this](const Finding& finding) { offer(finding); }, keys);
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
      key.append(place.block).append(std::to_string(place.item.value_or(0))).append(place.key);
      key.append(1, static_cast<char>(kind)).append(text).append(key_of(changes));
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
  std::optional<bool> judge(const std::string& text) const {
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
