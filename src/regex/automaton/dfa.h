// Deterministic automata, built only as far as a search walks them. One stays usable after
// OutOfBudget.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "regex/automaton/nfa.h"

namespace route_router::automaton {

class Dfa {
 public:
  using State = std::uint32_t;
  static constexpr State kStart = 0;

  struct Edge {
    Letter first;
    Letter last;
    State to;
  };

  struct Row {
    bool accepts = false;
    std::span<const Edge> edges;  // in order; valid as long as the automaton
  };

  Dfa() = default;
  Dfa(const Dfa&) = delete;
  Dfa& operator=(const Dfa&) = delete;
  virtual ~Dfa() = default;

  Row row(State state, Budget& budget);

 protected:
  // What a state stands for.
  using Key = std::u32string;

  // The first state to be named is kStart.
  State state_of(const Key& key, Budget& budget);
  // Appends an edge, or widens the last one.
  void add_edge(regex::Range letters, const Key& to, std::vector<Edge>& edges, Budget& budget);

 private:
  // Fills in the state's edges, and says whether it accepts.
  virtual bool expand(const Key& key, std::vector<Edge>& edges, Budget& budget) = 0;

  struct Entry {
    const Key* key;
    bool expanded = false;
    bool accepts = false;
    std::vector<Edge> edges = {};
  };

  std::unordered_map<Key, State> states_;
  std::vector<Entry> entries_;
};

// The texts that a pattern matches whole, or more if it is relaxed().
class Anchored : public Dfa {
 public:
  Anchored(Nfa nfa, Budget& budget);

  std::string_view relaxed() const { return nfa_.relaxed(); }

 private:
  bool expand(const Key& key, std::vector<Edge>& edges, Budget& budget) override;

  Nfa nfa_;
};

// A search in progress, as by Java's find(): it starts a thread at every letter. A state has an
// edge for each letter, and accepts if a thread that has read something matches at the end.
class Unanchored : public Dfa {
 public:
  static constexpr State kMatched = kStart;  // the one state with no edges

  Unanchored(Nfa& nfa, Budget& budget);

  State begin(Nfa::Context context, Budget& budget);

 private:
  bool expand(const Key& key, std::vector<Edge>& edges, Budget& budget) override;

  Nfa& nfa_;
};

// What all of `required` accept and none of `excluded` does. They must outlive the product.
class Product : public Dfa {
 public:
  Product(std::vector<Dfa*> required, const std::vector<Dfa*>& excluded, Budget& budget);

 private:
  bool expand(const Key& key, std::vector<Edge>& edges, Budget& budget) override;

  std::size_t required_;
  std::vector<Dfa*> members_;
};

}  // namespace route_router::automaton
