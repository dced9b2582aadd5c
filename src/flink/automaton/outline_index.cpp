#include "flink/automaton/outline_index.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace route_router::automaton {
namespace {

constexpr Atom kEnd = 0xFFFE;
// Past this, in both tries together, a pattern is entered as one that matches anything.
constexpr std::size_t kMaxNodes = std::size_t{24} << 20;
constexpr std::size_t kFirstAttemptSteps = 512;

// Bit n: the text so far can end before atom n of the key.
using Positions = unsigned __int128;
static_assert(kMaxOutlineAtoms + 2 <= 128);

int lowest(Positions positions) {
  auto low = static_cast<std::uint64_t>(positions);
  return low != 0 ? std::countr_zero(low)
                  : 64 + std::countr_zero(static_cast<std::uint64_t>(positions >> 64));
}

// The number of dots comes first: outlines that differ in it never meet.
Outline key_of(const Outline& outline, bool backwards) {
  Outline key(1, std::count(outline.begin(), outline.end(), u'.'));
  key += outline;
  if (backwards) std::reverse(key.begin() + 1, key.end());
  return key + kEnd;
}

}  // namespace

void OutlineIndex::add(const std::vector<Outline>& outlines, std::uint32_t item) {
  auto enter = [&](const Outline& outline) {
    poll_interrupt();
    for (bool backwards : {false, true})
      insert(key_of(outline, backwards), item, tries_[backwards]);
  };
  for (const Outline& outline : outlines) {
    if (tries_[0].atoms.size() + tries_[1].atoms.size() > kMaxNodes) {
      for (const Outline& any : outliner_.of_anything()) enter(any);
      return;
    }
    enter(outline);
  }
}

void OutlineIndex::insert(const Outline& key, std::uint32_t item, Trie& trie) {
  std::uint32_t node = 0;
  std::size_t shared = 0;
  while (!trie.atoms.empty() && shared < key.size()) {
    if (trie.atoms[node] == key[shared]) {
      ++node;
      ++shared;
    } else if (trie.siblings[node] != 0) {
      node = trie.siblings[node];
    } else {
      trie.siblings[node] = trie.atoms.size();
      break;
    }
  }
  if (shared < key.size()) {
    trie.atoms.insert(trie.atoms.end(), key.begin() + shared, key.end());
    trie.siblings.resize(trie.atoms.size());
    node = trie.atoms.size();
  }
  std::vector<std::uint32_t>& items = trie.items[node - 1];
  if (items.empty() || items.back() != item) items.push_back(item);
}

std::set<std::uint32_t> OutlineIndex::find(const std::vector<Outline>& outlines, std::size_t limit,
                                           Budget& budget) {
  std::set<std::uint32_t> found;
  if (tries_[0].atoms.empty()) return found;
  for (const Outline& outline : outlines) {
    for (std::size_t steps = kFirstAttemptSteps;
         !walk(tries_[quicker_], key_of(outline, quicker_ != 0), steps, limit, found, budget);
         steps *= 2) {
      quicker_ = 1 - quicker_;
    }
  }
  return found;
}

// Runs the key as an automaton down every branch that it can follow. False if `steps` ran out.
bool OutlineIndex::walk(const Trie& trie, const Outline& key, std::size_t steps, std::size_t limit,
                        std::set<std::uint32_t>& found, Budget& budget) const {
  const std::size_t end = key.size() - 1;
  Positions loops = 0;
  for (std::size_t at = 0; at < end; ++at) loops |= Positions{Outliner::repeats(key[at])} << at;
  auto read = [&](Positions from, Atom atom) {
    Positions readers = 0;
    for (from &= (Positions{1} << end) - 1; from != 0; from &= from - 1) {
      int at = lowest(from);
      readers |= Positions{outliner_.meet(key[at], atom)} << at;
    }
    // The carry of the sum skips each run of loops.
    Positions to = (readers & loops) | (readers & ~loops) << 1;
    return to | ((loops + (to & loops)) ^ loops);
  };

  std::vector<std::pair<std::uint32_t, Positions>> pending = {{0, 1}};
  while (!pending.empty() && found.size() < limit) {
    if (steps-- == 0) return false;
    budget.spend();
    auto [node, positions] = pending.back();
    pending.pop_back();
    if (trie.siblings[node] != 0) pending.emplace_back(trie.siblings[node], positions);
    Atom atom = trie.atoms[node];
    if (atom == kEnd) {
      if ((positions >> end & 1) == 0) continue;
      for (std::uint32_t item : trie.items.at(node)) {
        budget.spend();
        found.insert(item);
        if (found.size() == limit) break;
      }
    } else if (Outliner::repeats(atom)) {
      for (Positions fresh = positions; fresh != 0; positions |= fresh) {
        fresh = read(fresh, atom) & ~positions;
      }
      pending.emplace_back(node + 1, positions);
    } else if (Positions next = read(positions, atom); next != 0) {
      pending.emplace_back(node + 1, next);
    }
  }
  return true;
}

}  // namespace route_router::automaton
