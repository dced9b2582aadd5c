#include "regex/automaton/filter.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace route_router::automaton {
namespace {

// In the steps of a Budget, for each member: a part of what it costs to try it on one text, and
// what it costs to add it to the automaton.
constexpr std::int64_t kStepsToTry = 2;
constexpr std::int64_t kStepsToBuild = 100;

constexpr std::size_t kBytesPerStep = 16;
constexpr std::size_t kBytesPerMapNode = 80;

}  // namespace

Filter::Filter(std::vector<Nfa::Member> members, std::size_t bytes_each, std::size_t state_bytes)
    : members_(std::move(members)),
      bytes_each_(bytes_each),
      state_bytes_(state_bytes),
      credit_(-kStepsToBuild * std::ssize(members_)) {
  footprint_.add(sizeof(*this));
  footprint_.add(members_);
}

bool Filter::pays() {
  credit_ += kStepsToTry * std::ssize(members_);
  return credit_ > 0;
}

void Filter::build() {
  Nfa nfa(members_, bytes_each_ / kBytesPerStep);
  letters_ = {0, '.', '.' + 1, 0x80};
  for (const Letter letter : kLineBreaks) letters_.insert(letters_.end(), {letter, letter + 1});
  for (const regex::CharSet& set : nfa.sets()) {
    poll_interrupt();
    for (const regex::Range& range : set.ranges()) {
      letters_.insert(letters_.end(), {range.first, range.last + 1});
    }
  }
  const Letter last = nfa.uses_unicode_data() ? 0x80 : regex::kMaxChar;
  std::erase_if(letters_, [last](Letter letter) { return letter > last; });
  letters_.push_back(kEndOfText);
  std::sort(letters_.begin(), letters_.end());
  letters_.erase(std::unique(letters_.begin(), letters_.end()), letters_.end());
  letters_.shrink_to_fit();
  for (Letter letter = 0; letter < 0x80; ++letter) ascii_columns_[letter] = column_of(letter);
  footprint_.add(letters_);
  footprint_.add(nfa.bytes());
  nfa_ = std::move(nfa);
}

std::size_t Filter::column_of(Letter letter) const {
  return std::upper_bound(letters_.begin(), letters_.end(), letter) - letters_.begin() - 1;
}

Filter::State Filter::state_of(const Nfa::Threads& threads) {
  if (const auto known = states_.by_threads.find(threads); known != states_.by_threads.end()) {
    return known->second;
  }
  // In this order, a failed allocation leaves at most a row that nothing leads to.
  const std::size_t row = states_.by_threads.size();
  states_.table.resize((row + 1) * letters_.size(), kUnknown);
  states_.threads.resize(row + 1);
  const auto added = states_.by_threads.emplace(threads, row * letters_.size()).first;
  states_.threads[row] = &added->first;
  const std::size_t bytes =
      kBytesPerMapNode + sizeof(Nfa::State) * threads.size() + 2 * sizeof(State) * letters_.size();
  states_.bytes += bytes;
  states_.footprint.add(bytes);
  credit_ -= static_cast<std::int64_t>(bytes / kBytesPerStep);
  return added->second;
}

// Fills in one cell of the table. After a flush, only the result is a valid state.
Filter::State Filter::next(State state, std::size_t column) {
  const Letter letter = letters_[column];
  // A line break is another letter at the end of a text, and Java has an older Unicode.
  if (std::ranges::count(kLineBreaks, letter) > 0 ||
      (letter == 0x80 && nfa_->uses_unicode_data())) {
    return states_.table[state + column] = kUndecided;
  }
  Nfa::Threads to;
  Budget budget(SIZE_MAX);
  try {
    nfa_->step(*states_.threads[state / letters_.size()], letter, to, budget);
  } catch (const OutOfBudget&) {
    return states_.table[state + column] = kUndecided;
  }
  credit_ -= static_cast<std::int64_t>(SIZE_MAX - budget.left() + 2 * to.size());
  if (to.size() == 1) return states_.table[state + column] = kDead;
  if (states_.bytes > state_bytes_) {
    states_ = {};
    state_of({Nfa::kAtStart, nfa_->start()});
    return state_of(to);
  }
  const State found = state_of(to);
  return states_.table[state + column] = found;
}

void Filter::find(std::string_view text, std::vector<std::uint32_t>& items) {
  if (!nfa_) build();
  if (states_.by_threads.empty()) state_of({Nfa::kAtStart, nfa_->start()});
  State state = 0;  // the first row is the start
  const auto read = [&](std::size_t column) {
    const State known = states_.table[state + column];
    state = known == kUnknown ? next(state, column) : known;
  };
  for (std::size_t at = 0; at < text.size() && state < kUndecided;) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte < 0x80) [[likely]] {
      read(ascii_columns_[byte]);
      ++at;
    } else {
      std::size_t end = at;
      read(column_of(next_char(text, end)));
      at = end;
    }
  }
  if (state < kUndecided) read(letters_.size() - 1);
  if (state == kUndecided) {
    for (const Nfa::Member& member : members_) items.push_back(member.item);
  } else if (state != kDead) {
    for (const Nfa::State end : std::span(*states_.threads[state / letters_.size()]).subspan(1)) {
      items.push_back(nfa_->item_of(end));
    }
  }
}

}  // namespace route_router::automaton
