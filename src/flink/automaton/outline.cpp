#include "flink/automaton/outline.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::automaton {
namespace {

constexpr std::size_t kMaxSets = 30000;
constexpr std::size_t kMaxProduct = 8;
// One long list may be multiplied out up to this many atoms.
constexpr std::size_t kMaxListAtoms = std::size_t{2} << 20;
constexpr std::size_t kMaxAtomsWithDot = 4;
// Placing two dots adds up to four atoms.
constexpr std::size_t kMaxDraftAtoms = kMaxOutlineAtoms - 4;

Outline of_text(std::string_view text) {
  Outline outline;
  for (char c : text) outline += static_cast<unsigned char>(ascii_lower(c));
  return outline;
}

std::size_t longest(const std::vector<Outline>& outlines) {
  std::size_t atoms = 0;
  for (const Outline& outline : outlines) atoms = std::max(atoms, outline.size());
  return atoms;
}

void append(std::vector<Outline> more, std::vector<Outline>& outlines) {
  std::move(more.begin(), more.end(), std::back_inserter(outlines));
}

}  // namespace

// Once there are too many sets, these two stand for the rest.
Outliner::Outliner() {
  atom_for(~Bytes(), false);
  atom_for(~Bytes().set('.'), false);
}

Atom Outliner::atom_for(const Bytes& bytes, bool repeated) {
  auto known = atoms_.find(bytes);
  if (known == atoms_.end()) {
    if (sets_.size() == kMaxSets) return kFirstSet + (bytes['.'] ? 0 : 2) + (repeated ? 1 : 0);
    known = atoms_.emplace(bytes, kFirstSet + 2 * sets_.size()).first;
    sets_.push_back(bytes);
  }
  return known->second + (repeated ? 1 : 0);
}

Outliner::Bytes Outliner::bytes_of(std::u16string_view atoms) const {
  Bytes bytes;
  for (Atom atom : atoms) bytes |= atom < kFirstSet ? Bytes().set(atom) : set_of(atom);
  return bytes;
}

Outline Outliner::of_set(const regex::CharSet& chars) {
  Bytes bytes;
  for (const regex::Range& range : chars.ranges()) {
    if (range.first > 0x7F) break;
    for (char32_t c = range.first; c <= std::min(range.last, U'\x7F'); ++c) {
      bytes.set(ascii_lower(static_cast<char>(c)));
    }
  }
  if (by_parts_) bytes.reset('.');
  if (chars.empty() || chars.ranges().back().last <= 0x7F) return {atom_for(bytes, false)};
  const Bytes lead = ~Bytes() << 0xC0;
  const Bytes trail = (~Bytes() << 0x80) & ~lead;
  return {atom_for(bytes | lead, false), atom_for(trail, true)};
}

// One outline that holds them all.
Outline Outliner::blur(const Outlines& outlines) {
  Bytes bytes;
  bool never_empty = true;
  for (const Outline& outline : outlines) {
    poll_interrupt();
    bytes |= bytes_of(outline);
    never_empty &= !std::all_of(outline.begin(), outline.end(), repeats);
  }
  if (never_empty && !bytes['.']) return {atom_for(bytes, false), atom_for(bytes, true)};
  return {atom_for(bytes, true)};
}

void Outliner::blur_middle(Outline& outline, std::size_t begin, std::size_t end) {
  Atom any = atom_for(bytes_of(std::u16string_view(outline).substr(begin, end - begin)), true);
  outline.replace(begin, end - begin, 1, any);
}

Outliner::Outlines Outliner::concatenate(std::vector<Outlines> items) {
  std::size_t atoms = 0;
  std::vector<Outlines*> choices;
  for (Outlines& item : items) {
    atoms += longest(item);
    if (item.size() > 1) choices.push_back(&item);
  }
  // The longest list is multiplied out, and others while the product stays small. A choice between
  // a few characters, such as a range of shard numbers, tells too little to be worth it.
  std::stable_sort(choices.begin(), choices.end(),
                   [](const Outlines* a, const Outlines* b) { return a->size() > b->size(); });
  std::size_t product = 1;
  for (Outlines* choice : choices) {
    std::size_t more = product * choice->size();
    bool fits = (product == 1 || more <= kMaxProduct) && more * atoms <= kMaxListAtoms;
    if (fits && longest(*choice) > 2) {
      product = more;
    } else {
      *choice = {blur(*choice)};
    }
  }
  Outlines result(product);
  std::size_t stride = 1;
  for (const Outlines& item : items) {
    if (item.empty()) return {};
    poll_interrupt();
    for (std::size_t n = 0; n < product; ++n) result[n] += item[n / stride % item.size()];
    stride *= item.size();
  }
  return result;
}

Outliner::Outlines Outliner::of_repeat(const regex::Node& node) {
  constexpr int kMaxCopies = 8;
  Outlines once = of_node(node.child());
  if (node.max == 1) {
    if (node.min == 0) once.emplace_back();
    return once;
  }
  Bytes bytes;
  for (const Outline& outline : once) bytes |= bytes_of(outline);
  int copies = once.size() == 1 && once.front().size() <= 2 ? std::min(node.min, kMaxCopies) : 0;
  Outline outline;
  for (int n = 0; n < copies; ++n) outline += once.front();
  if (copies < node.max) outline += atom_for(bytes, true);
  return {outline};
}

Outliner::Outlines Outliner::of_node(const regex::Node& node) {
  using enum regex::Kind;
  poll_interrupt();
  switch (node.kind) {
    case kLiteral:
      return {of_text(node.text)};
    case kSet:
      return {of_set(node.set)};
    case kRepeat:
      return of_repeat(node);
    case kBackref:
      return {{atom_for(~Bytes(), true)}};
    case kGroup:
    case kAtomic:
      return of_node(node.child());
    case kAlternation: {
      Outlines all;
      std::size_t atoms = 0;
      for (const regex::Node& child : node.children) {
        Outlines some = of_node(child);
        atoms += some.size() * longest(some);
        append(atoms > kMaxListAtoms ? Outlines{blur(some)} : std::move(some), all);
      }
      return all;
    }
    case kSequence: {
      std::vector<Outlines> items;
      std::size_t atoms = 0;
      for (const regex::Node& child : node.children) {
        Outlines& item = items.emplace_back(of_node(child));
        atoms += item.size() * longest(item);
        if (atoms > kMaxListAtoms) item = {blur(item)};
      }
      return concatenate(std::move(items));
    }
    default:
      return {Outline()};
  }
}

// Appends to `result` each way in which `rest` can follow `done` with at most `dots` dots.
void Outliner::place_dots(std::u16string_view rest, int dots, Outline done, Outlines& result) {
  for (; !rest.empty(); rest.remove_prefix(1)) {
    Atom atom = rest.front();
    if (atom == '.' && --dots < 0) return;
    if (atom < kFirstSet || !meet(atom, '.')) {
      done += atom;
      continue;
    }
    Atom other = atom_for(Bytes(set_of(atom)).reset('.'), repeats(atom));
    if (repeats(atom)) done += other;
    if (dots > 0) place_dots(rest.substr(repeats(atom) ? 0 : 1), dots - 1, done + u'.', result);
    if (!repeats(atom)) done += other;
  }
  if (!done.empty() && done.front() != '.' && done.back() != '.') result.push_back(std::move(done));
}

Outliner::Outlines Outliner::with_plain_dots(Outlines outlines) {
  Outlines result;
  std::vector<std::size_t> with_dot;
  for (Outline& outline : outlines) {
    poll_interrupt();
    if (outline.size() > kMaxDraftAtoms) {
      blur_middle(outline, kMaxDraftAtoms / 2, outline.size() - kMaxDraftAtoms / 2);
    }
    with_dot.clear();
    for (std::size_t at = 0; at < outline.size(); ++at) {
      if (outline[at] >= kFirstSet && meet(outline[at], '.')) with_dot.push_back(at);
    }
    if (with_dot.size() > kMaxAtomsWithDot) {
      blur_middle(outline, with_dot[1], with_dot[with_dot.size() - 2] + 1);
    }
    place_dots(outline, 2, {}, result);
    if (result.size() > kMaxListAtoms / 8) return of_anything();
  }
  return result;
}

std::vector<Outline> Outliner::of_pattern(const routing::TablePattern& pattern) {
  by_parts_ = pattern.whole() == nullptr;
  if (!by_parts_) return with_plain_dots(of_node(pattern.whole()->tree().root));
  Outlines all;
  std::size_t atoms = 0;
  for (const routing::TablePattern::Selector& selector : pattern.selectors()) {
    std::vector<Outlines> items;
    for (auto part = selector.rbegin(); part != selector.rend(); ++part) {
      Outlines names;
      for (const regex::Pattern& piece : *part) append(of_node(piece.tree().root), names);
      if (!items.empty()) items.insert(items.begin(), Outlines(1, u"."));
      items.insert(items.begin(), std::move(names));
      Outlines some = concatenate(items);
      atoms += some.size() * longest(some);
      if (atoms > kMaxListAtoms) return of_anything();
      append(std::move(some), all);
    }
  }
  return with_plain_dots(std::move(all));
}

std::vector<Outline> Outliner::of_id(std::string_view id) { return with_plain_dots({of_text(id)}); }

std::vector<Outline> Outliner::of_anything() {
  Outlines result;
  place_dots(Outline{atom_for(~Bytes(), true)}, 2, {}, result);
  return result;
}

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
