#include "regex/automaton/dfa.h"

#include <algorithm>
#include <utility>

namespace route_router::automaton {
namespace {

constexpr std::size_t kStepsPerState = 12;

}  // namespace

Dfa::Row Dfa::row(State state, Budget& budget) {
  if (!entries_[state].expanded) {
    std::vector<Edge> edges;
    bool accepts = expand(*entries_[state].key, edges, budget);
    entries_[state] = {entries_[state].key, true, accepts, std::move(edges)};
  }
  return {entries_[state].accepts, entries_[state].edges};
}

Dfa::State Dfa::state_of(const Key& key, Budget& budget) {
  budget.spend(1 + key.size() / 4);
  if (auto known = states_.find(key); known != states_.end()) return known->second;
  budget.spend(kStepsPerState);
  auto added = states_.emplace(key, entries_.size()).first;
  entries_.push_back({&added->first});
  return added->second;
}

void Dfa::add_edge(regex::Range letters, const Key& to, std::vector<Edge>& edges, Budget& budget) {
  State state = state_of(to, budget);
  if (!edges.empty() && edges.back().to == state && edges.back().last + 1 == letters.first) {
    edges.back().last = letters.last;
  } else {
    edges.push_back({letters.first, letters.last, state});
  }
}

// A key is an Nfa::Threads.
Anchored::Anchored(Nfa nfa, Budget& budget) : nfa_(std::move(nfa)) {
  state_of({Nfa::kAtStart, nfa_.start()}, budget);
}

bool Anchored::expand(const Key& key, std::vector<Edge>& edges, Budget& budget) {
  std::span<const Nfa::State> threads = std::span(key).subspan(1);
  Key to;
  for (regex::Range letters : nfa_.alphabet(threads, Nfa::Letters::kReadable, budget)) {
    nfa_.step(key, letters.first, to, budget);
    if (to.size() > 1) add_edge(letters, to, edges, budget);
  }
  return nfa_.step(key, kEndOfText, to, budget);
}

// A key is as in Anchored, but the empty one stands for a search that has matched.
Unanchored::Unanchored(Nfa& nfa, Budget& budget) : nfa_(nfa) { state_of({}, budget); }

Dfa::State Unanchored::begin(Nfa::Context context, Budget& budget) {
  return state_of({context}, budget);
}

bool Unanchored::expand(const Key& key, std::vector<Edge>& edges, Budget& budget) {
  if (key.empty()) return true;
  const Key from = key + nfa_.start();
  Key to;
  for (regex::Range letters :
       nfa_.alphabet(std::span(from).subspan(1), Nfa::Letters::kAll, budget)) {
    if (nfa_.step(from, letters.first, to, budget)) to.clear();
    add_edge(letters, to, edges, budget);
  }
  return nfa_.step(key, kEndOfText, to, budget);
}

// A key has, for each member that is still alive, its number and its state.
Product::Product(std::vector<Dfa*> required, const std::vector<Dfa*>& excluded, Budget& budget)
    : required_(required.size()), members_(std::move(required)) {
  members_.insert(members_.end(), excluded.begin(), excluded.end());
  Key start;
  for (char32_t member = 0; member < members_.size(); ++member) start += {member, kStart};
  state_of(start, budget);
}

bool Product::expand(const Key& key, std::vector<Edge>& edges, Budget& budget) {
  bool accepts = true;
  std::vector<std::span<const Edge>> rest(key.size() / 2);
  for (std::size_t n = 0; n < rest.size(); ++n) {
    Row row = members_[key[2 * n]]->row(key[2 * n + 1], budget);
    accepts &= row.accepts == (n < required_);
    rest[n] = row.edges;
  }
  Key to;
  for (Letter first = 0, end = 0; first < kEndOfText; first = end) {
    to.clear();
    end = kEndOfText;
    for (std::size_t n = 0; n < rest.size(); ++n) {
      budget.spend();
      std::span<const Edge>& own = rest[n];
      for (; !own.empty() && own.front().last < first; own = own.subspan(1)) budget.spend();
      Letter begins = own.empty() ? kEndOfText : own.front().first;
      if (begins <= first) {
        to += {key[2 * n], own.front().to};
        end = std::min<Letter>(end, own.front().last + 1);
      } else if (n < required_) {
        to.clear();
        end = begins;
        break;
      } else {
        end = std::min(end, begins);
      }
    }
    if (!to.empty()) add_edge({first, end - 1}, to, edges, budget);
  }
  return accepts;
}

}  // namespace route_router::automaton
