// Looks for a valid table id among the texts that an automaton accepts. A valid id is as Flink CDC
// prints it: not empty, with at most two dots, none of them first or last.
#pragma once

#include <functional>
#include <string>

#include "flink/routing/table_pattern.h"
#include "flink/version.h"
#include "regex/automaton/dfa.h"
#include "regex/automaton/nfa.h"

namespace route_router::automaton {

// The ids that a table pattern matches, or more if it is relaxed().
class Language : public Anchored {
 public:
  Language(const routing::TablePattern& pattern, Budget& budget);
};

struct Search {
  enum class Outcome {
    kNone,         // the automaton accepts no valid id: a proof
    kFound,        // `id`
    kUnconfirmed,  // it accepts some, but `confirm` took none of those tried
  };

  Outcome outcome = Outcome::kNone;
  std::string id = {};
};

// Offers `confirm` a limited number of accepted ids, short and readable ones first, until it takes
// one. None is longer than kMaxTableIdBytes. Throws OutOfBudget.
Search find_id(Dfa& dfa, routing::Dialect dialect, Budget& budget,
               const std::function<bool(const std::string&)>& confirm);

}  // namespace route_router::automaton
