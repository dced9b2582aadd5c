// Dijkstra's algorithm over the automaton and the grammar of ids together. A letter costs more the
// less one would like to read it in an example.
#include "flink/automaton/search.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "base/text.h"

namespace route_router::automaton {
namespace {

struct Preference {
  Letter first;
  Letter last;
  std::uint32_t cost;
};

constexpr std::uint32_t kDotCost = 4;
constexpr std::uint32_t kOnePartCost = 300;  // sources emit two parts or three
constexpr std::uint32_t kEmptyPartCost = 400;
constexpr std::uint32_t kUnprintableCost = 1000;

// Every character that PostgreSQL can store, but the dot and the line breaks.
constexpr Preference kPreferences[] = {
    {'a', 'z', 4},
    {'1', '9', 5},
    {'0', '0', 6},
    {'_', '_', 6},
    {'A', 'Z', 7},
    {'-', '-', 20},
    {'!', ',', 30},
    {'/', '~', 30},
    {' ', ' ', 60},
    {0xE0, 0xF6, 200},
    {0x4E00, 0x9FA5, 200},
    {0xA1, 0x2027, 250},
    {0x202A, 0xD7FF, 250},
    {0xE000, regex::kMaxChar, 300},
    {0x01, 0x09, kUnprintableCost},
    {0x0B, 0x0C, kUnprintableCost},
    {0x0E, 0x84, kUnprintableCost},
    {0x86, 0xA0, kUnprintableCost},
};

// If the cheapest ids are not confirmed, a second pass takes this many ways into each state.
constexpr std::uint8_t kWaysOnRetry = 12;
constexpr int kMaxOffers = 200;
constexpr std::size_t kStepsPerOffer = 200;

// How far an id has come.
struct Shape {
  enum Phase : std::uint8_t {
    kPartStart,
    kInPart,
    kAfterBreak,   // one that is not final, so the text goes on
    kAfterReturn,  // the same, and a final line feed does not follow
    kBeforeFinalLineFeed,
    kAfterFinalBreak,
    kPhases
  };
  static constexpr std::size_t kCount = 3 * kPhases;

  std::size_t number() const { return phase * 3 + dots; }
  bool can_end() const { return phase == kInPart || phase == kAfterFinalBreak; }

  std::optional<Shape> after(Letter letter, bool by_parts) const {
    if (phase == kBeforeFinalLineFeed && letter != kFinalLineFeed) return std::nullopt;
    if (phase == kAfterReturn && letter == kFinalLineFeed) return std::nullopt;
    if (letter == '.') {
      bool first = phase == kPartStart && dots == 0;
      bool misplaced =
          by_parts ? phase == kAfterBreak || phase == kAfterReturn : phase == kAfterFinalBreak;
      if (first || misplaced || dots == 2) return std::nullopt;
      return Shape{kPartStart, static_cast<std::uint8_t>(dots + 1)};
    }
    if (phase == kAfterFinalBreak) return std::nullopt;
    if (letter == kReturnBeforeFinalLineFeed) return Shape{kBeforeFinalLineFeed, dots};
    if (letter >= kFinalBreak) return Shape{kAfterFinalBreak, dots};
    if (letter == '\r') return Shape{kAfterReturn, dots};
    bool is_break = std::find(kLineBreaks.begin(), kLineBreaks.end(), letter) != kLineBreaks.end();
    return Shape{is_break ? kAfterBreak : kInPart, dots};
  }

  Phase phase = kPartStart;
  std::uint8_t dots = 0;
};

class Searcher {
 public:
  Searcher(Dfa& dfa, bool by_parts, std::uint8_t ways, Budget& budget)
      : dfa_(dfa), by_parts_(by_parts), ways_(ways), budget_(budget) {}

  Search run(const std::function<bool(const std::string&)>& confirm) {
    Search result;
    push({0, 0, Dfa::kStart, {}}, 0);
    for (int offers = 0; !queue_.empty() && offers < kMaxOffers;) {
      auto [cost, number] = queue_.top();
      queue_.pop();
      if (paths_[number].letter != kEndOfText) {
        extend(number, cost);
        continue;
      }
      ++offers;
      result.outcome = Search::Outcome::kUnconfirmed;
      std::string id = spell(paths_[number].parent);
      budget_.spend(kStepsPerOffer + id.size());
      if (id.size() <= kMaxTableIdBytes && confirm(id)) return {Search::Outcome::kFound, id};
    }
    return result;
  }

 private:
  struct Path {
    std::uint32_t parent;
    Letter letter;
    Dfa::State state;
    Shape shape;
  };

  std::uint8_t& visits(Dfa::State state, Shape shape) {
    if (state >= visits_.size()) {
      budget_.spend((state - visits_.size()) / 16);
      visits_.resize(state + 1);
    }
    return visits_[state][shape.number()];
  }

  void push(Path path, std::uint64_t cost) {
    budget_.spend(3);
    queue_.emplace(cost, paths_.size());
    paths_.push_back(path);
  }

  void extend(std::uint32_t number, std::uint64_t cost) {
    const Path path = paths_[number];
    std::uint8_t& seen = visits(path.state, path.shape);
    if (seen == ways_) return;
    ++seen;
    Dfa::Row row = dfa_.row(path.state, budget_);
    if (row.accepts && path.shape.can_end()) {
      push({number, kEndOfText, 0, {}}, cost + (path.shape.dots == 0 ? kOnePartCost : 0));
    }
    for (const Dfa::Edge& edge : row.edges) {
      budget_.spend();
      letters_of(edge, [&](Letter letter, std::uint32_t more) {
        std::optional<Shape> shape = path.shape.after(letter, by_parts_);
        if (!shape || visits(edge.to, *shape) == ways_) return;
        if (letter == '.' && path.shape.phase == Shape::kPartStart) more += kEmptyPartCost;
        push({number, letter, edge.to, *shape}, cost + more);
      });
    }
  }

  // The edge's letters that the grammar tells apart, and the best of the others.
  template <typename Take>
  void letters_of(const Dfa::Edge& edge, const Take& take) const {
    auto take_if_held = [&](Letter letter, std::uint32_t cost) {
      if (edge.first <= letter && letter <= edge.last) take(letter, cost);
    };
    for (const Preference& preference : kPreferences) {
      Letter letter = std::max(edge.first, preference.first);
      Letter last = std::min(edge.last, preference.last);
      if (letter > last) continue;
      take(letter, preference.cost);
      if (ways_ > 1 && letter < last) take(letter + 1, preference.cost);
      break;
    }
    take_if_held('.', kDotCost);
    for (Letter letter : kLineBreaks) take_if_held(letter, kUnprintableCost);
    for (Letter letter = std::max(edge.first, kFinalBreak); letter <= edge.last; ++letter) {
      take(letter, kUnprintableCost);
    }
  }

  std::string spell(std::uint32_t number) const {
    std::u32string letters;
    for (; number != 0; number = paths_[number].parent) letters += paths_[number].letter;
    std::string id;
    std::for_each(letters.rbegin(), letters.rend(),
                  [&](Letter letter) { append_char(id, char_of(letter)); });
    return id;
  }

  using Queued = std::pair<std::uint64_t, std::uint32_t>;  // a cost and a path

  Dfa& dfa_;
  bool by_parts_;
  std::uint8_t ways_;
  Budget& budget_;
  std::vector<Path> paths_;
  std::priority_queue<Queued, std::vector<Queued>, std::greater<>> queue_;
  std::vector<std::array<std::uint8_t, Shape::kCount>> visits_;
};

}  // namespace

Language::Language(const routing::TablePattern& pattern, Budget& budget)
    : Anchored(pattern.whole() != nullptr ? Nfa(*pattern.whole(), budget)
                                          : Nfa(pattern.selectors(), budget),
               budget) {}

Search find_id(Dfa& dfa, routing::Dialect dialect, Budget& budget,
               const std::function<bool(const std::string&)>& confirm) {
  bool by_parts = dialect == routing::Dialect::kParts;
  Search result = Searcher(dfa, by_parts, 1, budget).run(confirm);
  if (result.outcome != Search::Outcome::kUnconfirmed) return result;
  return Searcher(dfa, by_parts, kWaysOnRetry, budget).run(confirm);
}

}  // namespace route_router::automaton
