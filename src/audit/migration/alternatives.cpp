#include "audit/migration/alternatives.h"

#include <algorithm>
#include <string>
#include <utility>

#include "audit/rewrite/rewrite.h"
#include "audit/rewrite/suggest.h"
#include "base/interrupt.h"

namespace route_router::migration {
namespace {

// The new pipeline on another version.
struct Variant {
  Variant(const Change& change, const Version& version)
      : rules(change.after.rules.document(), &version),
        mode(version.fixed_mode.value_or(
            version_of(change.after).fixed_mode
                ? routing::effective_mode(std::nullopt, rules.document().route_mode, version)
                : change.after.mode)) {
    rules.check();
    rules.check_selection();
  }

  pipeline::RuleSet rules;
  routing::Mode mode;
};

std::size_t count_moves(const Change& change) {
  std::size_t moves = 0;
  for (std::size_t table = 0; table < change.after.size(); ++table) {
    moves += change.moves(table) ? 1 : 0;
  }
  return moves;
}

// As much of a pipeline as routing reads.
Value routing_value(const pipeline::Document& document) {
  Value rules = Value::object().add("route", rewrite::to_value(document.rules));
  if (document.source) {
    Value source = Value::object();
    if (!document.source->type.empty()) source.add("type", Value::of(document.source->type));
    for (const auto& [key, value] : document.source->options) source.add(key, Value::of(value));
    rules.add("source", std::move(source));
  }
  if (document.route_mode) {
    rules.add("pipeline", Value::object().add("route-mode", Value::of(document.route_mode)));
  }
  return rules;
}

// The rewritten rules do on the new version what the new rules would do on the old. A rule that was
// written for the new version may do something else there, so each table that no fault moves must
// get its sinks of one side.
std::optional<std::size_t> moves_after_rewrite(const Change& change,
                                               std::span<const Move> moves) try {
  const Variant old(change, version_of(change.before));
  const inventory::RoutedTables like(change.after.tables, old.rules, old.mode);
  const Causes faults = faults_of(version_of(change.after));
  std::size_t left = 0;
  auto move = moves.begin();
  for (std::uint32_t table = 0; table < like.size(); ++table) {
    const bool is_faulty =
        move != moves.end() && move->table == table && (move++->causes & faults) != 0;
    if (!Change{change.before, like}.moves(table)) continue;
    if (!is_faulty && Change{change.after, like}.moves(table)) return std::nullopt;
    ++left;
  }
  if (left >= moves.size()) return std::nullopt;
  rewrite::for_version(routing_value(old.rules.document()), like, version_of(change.after),
                       std::nullopt);
  return left;
} catch (const Error&) {
  return std::nullopt;
}

bool moves_nothing(const Change& change, std::span<const Move> moves, const Version& version) try {
  const Variant other(change, version);
  // A table that moves already is likely to show it, which spares routing them all.
  const std::uint32_t likely = moves.front().table;
  pipeline::Placement placement;
  placement.place(change.after.tables.id(likely), other.rules, other.mode);
  if (!placement.deliveries().empty() &&
      std::ranges::none_of(change.before.deliveries(likely), [&](const inventory::Delivery& old) {
        return change.before.sink(old.sink) == placement.deliveries().front().sink;
      })) {
    return false;
  }
  return count_moves({change.before, {change.after.tables, other.rules, other.mode}}) == 0;
} catch (const Error&) {
  return false;
}

}  // namespace

Alternatives find_alternatives(const Change& change, std::span<const Move> moves) {
  const Release from = version_of(change.before).release;
  const Release to = version_of(change.after).release;
  Alternatives found;
  if (from == to || moves.empty()) return found;
  for (const Move& move : moves) {
    poll_interrupt();
    const Causes faults = move.causes & faults_of(version_of(change.after));
    found.faults |= faults;
    found.faulty_moves += faults != 0 ? 1 : 0;
  }
  found.moves_after_rewrite = moves_after_rewrite(change, moves);
  for (const Version* other = &find_version("3.0"); other != nullptr;
       other = next_version(*other)) {
    const bool is_last_of_series = std::ranges::count(other->name, '.') == 1;
    if (is_last_of_series && other->release != to &&
        (to > from ? other->release > from : other->release < from) &&
        moves_nothing(change, moves, *other)) {
      found.calm_versions.push_back(other->name);
    }
  }
  return found;
}

}  // namespace route_router::migration
