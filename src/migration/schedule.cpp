#include "migration/schedule.h"

#include <stdexcept>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "connectors/sink_facts.h"
#include "migration/change.h"

namespace route_router::migration {
namespace {

// How one side spells a name.
struct Spelling {
  void see(const std::string& text) {
    if (!first) first = text;
    several |= *first != text;
  }

  std::optional<std::string> first;
  bool several = false;
};

struct Candidate;

// A downstream name. Spellings that may be one table share it.
struct Name {
  bool live() const { return written.first || listed.first; }
  // A table in another letter case would stay behind.
  bool has_twin() const {
    return listed.several || (listed.first && listed.first != written.first);
  }
  bool vacated() const { return exits > 0 && !has_twin(); }

  Spelling written;  // by the old pipeline
  Spelling wanted;   // by the new one
  Spelling listed;
  bool loses_tables = false;
  std::size_t exits = 0;  // open candidates that lead away
  std::vector<Candidate*> entrances;
  bool emptied = false;
  Candidate* filled_by = nullptr;
  std::size_t departures = 0;         // other steps that lead away, and have no wave yet
  std::vector<std::size_t> arrivals;  // other steps that lead here
};

struct Candidate {
  std::string_view from_id;
  std::string_view to_id;
  Name& from;
  Name& to;
  Verdict& verdict;

  bool open() const { return !verdict.obstacle; }
};

class Scheduler {
 public:
  Scheduler(const pipeline::Document& before, const pipeline::Document& after)
      : sink_(sink_of(before, after)),
        typed_(sink_ && !sink_->type.empty()),
        other_sink_(typed_ && before.sink && !before.sink->type.empty() &&
                    before.sink->type != sink_->type) {}

  std::vector<Verdict> run(std::span<const Pair> pairs,
                           std::span<const std::string_view> existing) {
    std::vector<Verdict> verdicts(pairs.size());
    std::vector<Name*> origins(pairs.size());
    std::vector<Name*> targets(pairs.size());
    std::unordered_set<std::string_view> old_ids;
    names_.reserve(pairs.size() + existing.size());
    candidates_.reserve(pairs.size());
    for (std::string_view id : existing) see(trim(id), &Name::listed);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const Pair& pair = pairs[i];
      if (pair.to) targets[i] = &see(*pair.to, &Name::wanted);
      if (!pair.from) continue;
      Name& from = see(*pair.from, &Name::written);
      origins[i] = &from;
      old_ids.insert(*pair.from);
      from.loses_tables |= pair.moves && &from != targets[i];
      if (pair.one_to_one && pair.to) {
        candidates_.push_back({*pair.from, *pair.to, from, *targets[i], verdicts[i]});
      }
    }

    for (Candidate& candidate : candidates_) admit(candidate);
    close_blocked();
    choose();
    close_blocked();
    order();
    order_others(pairs, origins, targets, verdicts);

    for (std::size_t i = 0; i < pairs.size(); ++i) {
      poll_interrupt();
      verdicts[i].from_stays = origins[i] != nullptr && origins[i]->wanted.first;
      if (!pairs[i].moves) continue;
      if (const std::optional<std::string_view>& from = pairs[i].from; from && !other_sink_) {
        verdicts[i].from_refused =
            !origins[i]->listed.first && connectors::check_sink_name(sink_, *from);
      }
      const std::optional<std::string_view>& to = pairs[i].to;
      if (to) judge(*targets[i], old_ids.contains(*to), verdicts[i]);
    }
    return verdicts;
  }

 private:
  // Quoted PostgreSQL names keep their case. In other sinks that is up to the server.
  std::string key_of(const std::string& name) const { return typed_ ? ascii_lower(name) : name; }

  Name& see(std::string_view id, Spelling Name::*side) {
    poll_interrupt();
    const std::string spelling = connectors::downstream_name(sink_, id);
    Name& name = names_[key_of(spelling)];
    (name.*side).see(spelling);
    return name;
  }

  void admit(Candidate& candidate) {
    poll_interrupt();
    std::optional<std::string_view>& obstacle = candidate.verdict.obstacle;
    if (other_sink_) {
      obstacle = "sink_type";
    } else if (connectors::check_sink_name(sink_, candidate.to_id)) {
      obstacle = "refused";
    } else if (!connectors::rename_statement(sink_, candidate.from_id, candidate.to_id)) {
      obstacle = "unsupported";
    } else if (candidate.from.written.several || candidate.to.wanted.several) {
      obstacle = "letter_case";
    } else {
      ++candidate.from.exits;
      candidate.to.entrances.push_back(&candidate);
    }
  }

  // Closes the renames onto a name that stays live, whose own old names then stay live in turn.
  void close_blocked() {
    std::vector<Candidate*> pending;
    for (Candidate& candidate : candidates_) {
      if (candidate.to.live() && !candidate.to.vacated()) pending.push_back(&candidate);
    }
    while (!pending.empty()) {
      poll_interrupt();
      Candidate& candidate = *pending.back();
      pending.pop_back();
      if (!candidate.open()) continue;
      candidate.verdict.obstacle = "taken";
      Name& from = candidate.from;
      if (--from.exits > 0) continue;
      pending.insert(pending.end(), from.entrances.begin(), from.entrances.end());
    }
  }

  // With fan-out, several renames can want one table or one name. Free names are given out first.
  void choose() {
    for (bool live : {false, true}) {
      for (Candidate& candidate : candidates_) {
        poll_interrupt();
        if (!candidate.open() || candidate.to.live() != live) continue;
        if (candidate.from.emptied || candidate.to.filled_by != nullptr) {
          candidate.verdict.obstacle = candidate.to.filled_by != nullptr ? "taken" : "renamed";
          --candidate.from.exits;
        } else {
          candidate.from.emptied = true;
          candidate.to.filled_by = &candidate;
        }
      }
    }
  }

  // What is open now is disjoint chains and cycles.
  void order() {
    for (Candidate& candidate : candidates_) {
      if (!candidate.open() || (candidate.to.live() && &candidate.to != &candidate.from)) continue;
      rename(candidate, candidate.from_id, candidate.to_id);
      follow(candidate);
    }
    for (Candidate& candidate : candidates_) {
      if (!candidate.open() || !candidate.verdict.renames.empty()) continue;
      const std::string spare = spare_beside(candidate.from_id);
      rename(candidate, candidate.from_id, spare);
      follow(candidate);
      rename(candidate, spare, candidate.to_id);
    }
  }

  // Fills the name that `done` has freed, then the one that this frees, and so on.
  void follow(const Candidate& done) {
    for (Candidate* next = done.from.filled_by;
         next != nullptr && next->open() && next->verdict.renames.empty();
         next = next->from.filled_by) {
      rename(*next, next->from_id, next->to_id);
    }
  }

  void rename(Candidate& candidate, std::string_view from, std::string_view to) {
    poll_interrupt();
    const auto statement = [&](std::string_view a, std::string_view b) {
      std::optional<std::string> text = connectors::rename_statement(sink_, a, b);
      if (!text) throw std::logic_error("a rename was admitted that has no statement");
      return std::move(*text);
    };
    candidate.verdict.renames.push_back(
        {++turns_, std::string(from), std::string(to), statement(from, to), statement(to, from)});
  }

  // Steps that wait for each other in a cycle go last.
  static void order_others(std::span<const Pair> pairs, const std::vector<Name*>& origins,
                           const std::vector<Name*>& targets, std::vector<Verdict>& verdicts) {
    const auto is_other = [&](std::size_t i) {
      poll_interrupt();
      return pairs[i].moves && verdicts[i].renames.empty() && origins[i] != targets[i];
    };
    const auto departs = [&](std::size_t i) { return origins[i] && !origins[i]->vacated(); };
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (is_other(i) && departs(i)) ++origins[i]->departures;
    }
    std::vector<std::size_t> ready;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (!is_other(i)) continue;
      const bool waits = targets[i] != nullptr && targets[i]->departures > 0;
      (waits ? targets[i]->arrivals : ready).push_back(i);
      if (waits) verdicts[i].wave = pairs.size();
    }
    for (std::size_t next = 0; next < ready.size(); ++next) {
      poll_interrupt();
      const std::size_t done = ready[next];
      if (!departs(done) || --origins[done]->departures > 0) continue;
      for (std::size_t i : origins[done]->arrivals) {
        verdicts[i].wave = verdicts[done].wave + 1;
        ready.push_back(i);
      }
    }
  }

  std::string spare_beside(std::string_view id) {
    const std::string stem = std::string(id.substr(0, id.rfind('.') + 1)).append(kSpareStem);
    for (;;) {
      poll_interrupt();
      std::string spare = stem + std::to_string(++spares_);
      if (!names_.contains(key_of(connectors::downstream_name(sink_, spare)))) return spare;
    }
  }

  static void judge(const Name& name, bool old_id, Verdict& verdict) {
    const bool stays = name.live() && !name.vacated();
    if (stays) {
      verdict.target = name.written.first && name.exits == 0 ? "in_use" : "left_over";
    } else if (name.filled_by != nullptr && name.filled_by->open() && verdict.renames.empty()) {
      verdict.target = "renamed";
    } else {
      verdict.target = "free";
    }
    verdict.stale = stays && (name.listed.first || name.loses_tables);
    verdict.in_state = old_id && name.exits == 0;
  }

  const std::optional<connectors::Connector>& sink_;
  bool typed_;
  bool other_sink_;
  std::unordered_map<std::string, Name> names_;
  std::vector<Candidate> candidates_;
  std::size_t turns_ = 0;
  std::size_t spares_ = 0;
};

}  // namespace

std::vector<Verdict> schedule(std::span<const Pair> pairs,
                              std::span<const std::string_view> existing,
                              const pipeline::Document& before, const pipeline::Document& after) {
  return Scheduler(before, after).run(pairs, existing);
}

}  // namespace route_router::migration
