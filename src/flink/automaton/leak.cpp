#include "flink/automaton/leak.h"

#include <algorithm>
#include <limits>
#include <span>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "flink/routing/table_pattern.h"
#include "regex/analysis.h"

namespace route_router::automaton {
namespace {

using regex::Anchor;
using regex::Kind;
using regex::Node;

// If not, no id that the pattern matches has one, and `$` holds only at its end.
bool reads_line_break(const Node& root) {
  static const std::vector<std::string> breaks = [] {
    std::vector<std::string> texts;
    for (char32_t c : kLineBreaks) append_char(texts.emplace_back(), c);
    return texts;
  }();
  bool reads = false;
  regex::walk(root, [&](const Node& node) {
    for (std::size_t n = 0; n < breaks.size(); ++n) {
      reads |= node.kind == Kind::kSet ? node.set.contains(kLineBreaks[n])
                                       : contains(node.text, breaks[n]);
    }
  });
  return reads;
}

bool ends_at_end(const Node& node, bool dollar_is_end) {
  auto ends = [&](const Node& child) { return ends_at_end(child, dollar_is_end); };
  switch (node.kind) {
    case Kind::kAnchor:
      return node.anchor == Anchor::kTextEnd ||
             (dollar_is_end && node.anchor == Anchor::kFinalLineEnd);
    case Kind::kSequence:
    case Kind::kGroup:
      return !node.children.empty() && ends(node.children.back());
    case Kind::kAlternation:
      return std::all_of(node.children.begin(), node.children.end(), ends);
    default:
      return false;
  }
}

bool never_empty_at_end(const Node& node) {
  switch (node.kind) {
    case Kind::kAnchor:
      return node.anchor == Anchor::kTextStart;
    case Kind::kSequence:
    case Kind::kGroup:
      return std::any_of(node.children.begin(), node.children.end(), never_empty_at_end);
    case Kind::kAlternation:
      return std::all_of(node.children.begin(), node.children.end(), never_empty_at_end);
    default:
      return regex::length_of(node).min > 0;
  }
}

std::span<const Node> branches_of(const Node& root) {
  return root.kind == Kind::kAlternation ? std::span(root.children) : std::span(&root, 1);
}

bool same_letter_case(const Node& a, const Node& b) {
  bool has_letter = a.kind == Kind::kBackref || ascii_lower(a.text) != ascii_upper(a.text);
  return a.kind == b.kind && a.text == b.text && a.set == b.set &&
         (a.fold == b.fold || !has_letter) &&
         std::equal(a.children.begin(), a.children.end(), b.children.begin(), b.children.end(),
                    same_letter_case);
}

// The same pattern without the blanks and final commas that Flink drops.
std::string tidy(std::string_view typed) {
  while (typed.ends_with(',')) typed.remove_suffix(1);
  std::vector<std::string> entries;
  for (std::string_view entry : split(typed, ',')) entries.emplace_back(trim(entry));
  std::string text = join(entries, ",");
  if (text.ends_with(',')) text.back() = '|';
  return text;
}

struct Ending {
  std::string_view anchor;
  std::string_view closer;  // of what is still open at the end of the pattern
};

// (?m) changes `$`, and an open \Q or a comment swallows it.
constexpr Ending kEndings[] = {{"$", ""}, {"\\z", ""}, {"\\z", "\\E"}, {"\\z", "\n"}};

// Puts `^` before each branch that can be empty, and the ending after each that lacks one.
std::string add_anchors(std::string_view typed, const routing::Spelled& spelled, const Node& root,
                        Ending ending) {
  const bool dollar_is_end = !reads_line_break(root);
  std::span<const Node> branches = branches_of(root);
  std::string result;
  std::size_t begin = 0;
  for (const Node& branch : branches) {
    poll_interrupt();
    bool last = &branch == &branches.back();
    std::size_t bar = std::min(spelled.text.find('|', branch.span.end), spelled.text.size());
    std::size_t end = last ? typed.size() : std::max<std::size_t>(spelled.origin[bar], begin);
    if (!never_empty_at_end(branch)) result += '^';
    result += typed.substr(begin, end - begin);
    if (!ends_at_end(branch, dollar_is_end)) {
      result.append(last ? ending.closer : "").append(ending.anchor);
    }
    result += typed.substr(end, 1);
    begin = std::min(end + 1, typed.size());
  }
  return result;
}

// Whether `mended` is `original` with nothing but anchors around its branches.
bool only_adds_anchors(const regex::Tree& original, const regex::Tree& mended) {
  auto same = [](const Node& a, const Node& b) {
    regex::Length before = regex::length_of(a);
    regex::Length after = regex::length_of(b);
    return before.min == after.min && before.max == after.max;
  };
  std::span<const Node> before = branches_of(original.root);
  std::span<const Node> after = branches_of(mended.root);
  return original.group_count == mended.group_count &&
         std::equal(before.begin(), before.end(), after.begin(), after.end(), same);
}

}  // namespace

bool is_anchored(const Node& root) {
  return ends_at_end(root, true) && ends_at_end(root, !reads_line_break(root)) &&
         never_empty_at_end(root);
}

std::optional<std::string> anchored_pattern(std::string_view typed) {
  const std::string text = tidy(typed);
  const routing::Spelled spelled = routing::spell_whole_id(text);
  try {
    regex::Tree tree = regex::parse(spelled.text, false);
    bool adds_flag = !same_letter_case(tree.root, regex::parse(spelled.text, true).root);
    for (Ending ending : kEndings) {
      if (ending.closer == "\\E" && !contains(text, "\\Q")) continue;
      std::string mended =
          (adds_flag ? "(?i)" : "") + add_anchors(text, spelled, tree.root, ending);
      if (mended.size() > kMaxPatternBytes) break;
      regex::Tree check = regex::parse(routing::spell_whole_id(mended).text, false);
      if (is_anchored(check.root) && only_adds_anchors(tree, check)) return mended;
    }
  } catch (const regex::PatternError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

namespace {

constexpr int kMaxLanes = 63;
constexpr std::uint64_t kNoLane = std::uint64_t{1} << kMaxLanes;  // where no group's text goes

struct Group {
  regex::Span span = {0, std::numeric_limits<std::uint32_t>::max()};
  int outer = 0;
  bool repeated = false;
  bool reads = false;  // some character, outside its inner groups
};

void describe_groups(const regex::Node& node, int outer, bool repeated,
                     std::vector<Group>& groups) {
  if (node.kind == regex::Kind::kLiteral || node.kind == regex::Kind::kSet) {
    groups[outer].reads = true;
  } else if (node.kind == regex::Kind::kGroup && node.group != 0) {
    groups[node.group] = {node.span, outer, repeated};
    outer = node.group;
  }
  repeated |= node.kind == regex::Kind::kRepeat && node.max > 1;
  for (const regex::Node& child : node.children) describe_groups(child, outer, repeated, groups);
}

}  // namespace

struct LeakDfa::Run {
  static constexpr char32_t kNoClass = std::numeric_limits<char32_t>::max();

  Run() = default;

  explicit Run(const Key& key)
      : context(key[0]), at_start(key[1] != 0), searching(key[2]), stopped(key[3]), later(key[4]) {
    std::size_t count = (key.size() - 5) / 2;
    threads.assign(key, 5, count);
    classes.assign(key, 5 + count);
  }

  void write(Key& key) const {
    key = {context, at_start, searching, stopped, later};
    key.append(threads).append(classes);
  }

  Nfa::Context context = Nfa::kAtStart;
  bool at_start = true;
  char32_t searching = 0;       // this many leading threads are ahead of every match so far
  char32_t stopped = kNoClass;  // the class of the stopped search, while it may equal a thread's
  State later = Unanchored::kMatched;  // meaningful with `stopped`
  Key threads;
  Key classes;
};

LeakDfa::LeakDfa(const regex::Tree& tree, const routing::SinkTemplate& sink, Budget& budget)
    : nfa_(tree.root, budget), later_(nfa_, budget) {
  assign_lanes(tree, sink, budget);
  Run start;
  start.searching = 1;
  start.threads = {nfa_.start()};
  start.classes = {0};
  Key key;
  start.write(key);
  state_of(key, budget);
}

void LeakDfa::assign_lanes(const regex::Tree& tree, const routing::SinkTemplate& sink,
                           Budget& budget) {
  std::vector<Group> groups(tree.group_count + 1);
  describe_groups(tree.root, 0, false, groups);
  lanes_by_group_.resize(groups.size());
  bool comparable = relaxed().empty();
  int lane = -1;
  const Group* previous = nullptr;
  for (const routing::SinkTemplate::Segment& segment : sink.segments()) {
    budget.spend();
    sink_has_text_ |= !segment.text.empty();
    if (!segment.text.empty()) previous = nullptr;
    if (segment.insert < 0) continue;
    const Group& group = groups[segment.insert];
    if (previous == nullptr || previous->span.end > group.span.begin) ++lane;
    previous = &group;
    // A repeated group keeps only its last round, which no class records.
    comparable &= !group.repeated && lane < kMaxLanes;
    if (comparable) lanes_by_group_[segment.insert] |= Lanes{1} << lane;
  }
  if (!comparable || previous == nullptr) {
    std::fill(lanes_by_group_.begin(), lanes_by_group_.end(), 0);
    lanes_of_kept_text_ = kNoLane;
    return;
  }
  lanes_of_kept_text_ = Lanes{1} << lane;
  copies_every_match_ = !sink_has_text_ && lane == 0;
  // An outer group has a lower number.
  for (std::size_t number = 0; number < groups.size(); ++number) {
    lanes_by_group_[number] |= lanes_by_group_[groups[number].outer];
    copies_every_match_ &= !groups[number].reads || lanes_by_group_[number] != 0;
  }
}

bool LeakDfa::expand(const Key& key, std::vector<Edge>& edges, Budget& budget) {
  if (copies_every_match_) return false;
  const Run from(key);
  Run to;
  Key written;
  for (regex::Range letters : nfa_.alphabet(from.threads, Nfa::Letters::kReadable, budget)) {
    for (Letter last = 0; letters.first <= letters.last; letters.first = last + 1) {
      last = advance(from, letters, to, budget);
      if (to.threads.empty()) continue;
      to.write(written);
      add_edge({letters.first, last}, written, edges, budget);
    }
  }
  return differs_at_end(from, budget);
}

// Reads the first of the letters, and returns the last that would give the same.
Letter LeakDfa::advance(const Run& from, regex::Range letters, Run& to, Budget& budget) {
  const Letter letter = letters.first;
  to.context = nfa_.context_after(letter);
  to.at_start = false;
  to.searching = 0;
  to.stopped = Run::kNoClass;
  to.threads.clear();
  to.classes.clear();
  to.later = Unanchored::kMatched;
  classes_.clear();
  // A class splits by where its members send this letter.
  auto class_of = [&](char32_t before, Lanes lanes) -> char32_t {
    budget.spend(classes_.size() / 4);
    return std::find(classes_.begin(), classes_.end(), std::pair(before, lanes)) - classes_.begin();
  };

  char32_t stopped = from.stopped;
  bool stops_here = false;
  nfa_.begin_round();
  for (std::size_t n = 0; n < from.threads.size(); ++n) {
    for (Nfa::State state : nfa_.follow(from.threads[n], from.context, letter, budget)) {
      bool searching = n < from.searching && !stops_here;
      if (state == Nfa::kMatch && searching) {
        stops_here = true;
        stopped = from.classes[n];
      }
      if (!nfa_.reads(state, letter)) continue;
      Lanes lanes = lanes_by_group_[nfa_.group_of(state)];
      to.threads += nfa_.after(state);
      to.classes += class_of(from.classes[n], lanes);
      if (to.classes.back() == classes_.size()) classes_.emplace_back(from.classes[n], lanes);
      to.searching += searching ? 1 : 0;
    }
  }
  if (stops_here && !relaxed().empty()) to.searching = 0;

  auto behind = to.classes.begin() + to.searching;
  char32_t kept = class_of(stopped, lanes_of_kept_text_);
  if (std::find(behind, to.classes.end(), kept) == to.classes.end()) return letters.last;
  if (from.at_start) {
    // After an empty match, the next search starts one character on.
    to.later = later_.begin(to.context, budget);
  } else {
    State later = stops_here ? later_.begin(from.context, budget) : from.later;
    std::span<const Edge> edges = later_.row(later, budget).edges;
    auto edge = std::partition_point(edges.begin(), edges.end(),
                                     [&](const Edge& each) { return each.last < letter; });
    to.later = edge->to;
    letters.last = std::min(letters.last, edge->last);
  }
  if (to.later != Unanchored::kMatched) to.stopped = kept;
  return letters.last;
}

bool LeakDfa::differs_at_end(const Run& run, Budget& budget) {
  std::size_t full = 0;
  nfa_.begin_round();
  while (full < run.threads.size() && !matches_at_end(run.threads[full], run.context, budget))
    ++full;
  if (full == run.threads.size()) return false;
  // An empty match at the end adds the sink's fixed text once more.
  if (sink_has_text_ || !relaxed().empty()) {
    if (!empty_match_at_end_.contains(run.context)) {
      nfa_.begin_round();
      empty_match_at_end_[run.context] = matches_at_end(nfa_.start(), run.context, budget);
    }
    if (empty_match_at_end_[run.context]) return true;
  }
  if (full < run.searching) return false;
  return run.classes[full] != run.stopped || later_.row(run.later, budget).accepts;
}

bool LeakDfa::matches_at_end(Nfa::State from, Nfa::Context context, Budget& budget) {
  std::span<const Nfa::State> states = nfa_.follow(from, context, kEndOfText, budget);
  return std::find(states.begin(), states.end(), Nfa::kMatch) != states.end();
}

}  // namespace route_router::automaton
