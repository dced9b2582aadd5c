#include "regex/literal_index.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <iterator>
#include <unordered_map>
#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/words.h"

namespace route_router::regex {
namespace {

constexpr std::size_t kMaxProduct = 32;
// A long list is worth one copy of the text around it for each entry, up to these sizes.
constexpr std::size_t kMaxSkeletonBytes = 256;
constexpr std::size_t kMaxListBytes = std::size_t{8} << 20;

Skeletons anything() { return {std::string(1, kGap)}; }

// What does not fit becomes a gap.
void append(std::string& skeleton, std::string_view more) {
  if (skeleton.ends_with(kGap) && more.starts_with(kGap)) more.remove_prefix(1);
  if (skeleton.size() > kMaxSkeletonBytes) return;
  std::size_t room = kMaxSkeletonBytes - skeleton.size();
  skeleton.append(more.substr(0, room));
  if (more.size() > room) skeleton += kGap;
}

std::size_t total_bytes(const Skeletons& skeletons) {
  std::size_t total = 0;
  for (const std::string& skeleton : skeletons) total += skeleton.size();
  return total;
}

Skeletons of_set(const CharSet& set) {
  if (set.empty()) return {};
  char32_t c = set.ranges().back().last;
  bool both_cases = is_ascii_letter(c) && set == CharSet{{c, c}, {c ^ 32, c ^ 32}};
  if (!both_cases && set != CharSet::of(c)) return anything();
  std::string text;
  append_char(text, c);
  return {ascii_lower(text)};
}

Skeletons of_repeat(const Node& node) {
  if (node.min == 0 && node.max != 1) return anything();
  Skeletons once = skeletons_of(node.child());
  if (node.max > 1) return concatenate(std::move(once), anything());
  if (node.min == 0 && once != anything()) once.emplace_back();
  return once;
}

}  // namespace

Skeletons concatenate(Skeletons left, Skeletons right) {
  bool many = left.size() > 1 && right.size() > 1 && left.size() * right.size() > kMaxProduct;
  if (many || total_bytes(left) * right.size() + total_bytes(right) * left.size() > kMaxListBytes) {
    (left.size() < right.size() ? left : right) = anything();
  }
  if (right.size() == 1) {
    for (std::string& head : left) append(head, right.front());
    return left;
  }
  Skeletons result;
  for (const std::string& head : left) {
    for (const std::string& tail : right) {
      poll_interrupt();
      append(result.emplace_back(head), tail);
    }
  }
  return result;
}

Skeletons skeletons_of(const Node& node) {
  poll_interrupt();
  Skeletons result;
  switch (node.kind) {
    case Kind::kLiteral:
      append(result.emplace_back(), ascii_lower(node.text));
      return result;
    case Kind::kSet:
      return of_set(node.set);
    case Kind::kRepeat:
      return of_repeat(node);
    case Kind::kBackref:
      return anything();
    case Kind::kAlternation:
      for (const Node& child : node.children) {
        Skeletons branch = skeletons_of(child);
        std::move(branch.begin(), branch.end(), std::back_inserter(result));
      }
      if (std::find(result.begin(), result.end(), anything().front()) != result.end()) {
        return anything();
      }
      return result;
    case Kind::kSequence:
    case Kind::kGroup:
    case Kind::kAtomic: {
      result.emplace_back();
      int after_list = 0;
      for (const Node& child : node.children) {
        // Each further item costs a pass over a long list.
        if (result.size() > kMaxProduct && ++after_list > 16) {
          return concatenate(std::move(result), anything());
        }
        result = concatenate(std::move(result), skeletons_of(child));
      }
      return result;
    }
    default:
      return {""};
  }
}

namespace {

constexpr std::size_t kWindow = sizeof(Word);
constexpr std::size_t kMaxEntries = 500000;
// A window that no more skeletons than this share needs no further one.
constexpr unsigned kRare = 3;

Word mix(Word bytes, Word seed) {
  Word product = (bytes + seed) * 0x9E3779B97F4A7C15;
  return (product ^ (product >> 29)) * 0xBF58476D1CE4E5B9 | 1;
}

// Setting this bit in every byte merges the letter cases, and harmlessly a few other characters.
constexpr unsigned char kCaseBit = 0x20;

// The key of the first `length` of eight readable bytes.
Word key_at(const char* bytes, std::size_t length) {
  return mix((load_word(bytes) | each_byte(kCaseBit)) & first_bytes(length), length);
}

Word window_key(std::string_view window) {
  char padded[kWindow] = {};
  window.copy(padded, kWindow);
  return key_at(padded, window.size());
}

Word whole_key(const PaddedText& text, std::size_t size) {
  Word key = 1;
  for (std::size_t at = 0; at < size; at += sizeof(Word)) {
    key = mix(load_word(text.bytes + at) | each_byte(kCaseBit), key);
  }
  return key;
}

std::uint32_t tag_of(Word key) { return std::max<std::uint32_t>(key >> 18 & 0x3FFF, 1); }

bool has_gap(std::string_view skeleton) { return skeleton.find(kGap) != skeleton.npos; }

template <typename Visit>
void each_window(std::string_view skeleton, const Visit& visit) {
  poll_interrupt();
  for (std::string_view literal : split(skeleton, kGap)) {
    std::size_t length = std::min(kWindow, literal.size());
    for (std::size_t at = 0; length > 1 && at + length <= literal.size(); ++at) {
      visit(literal.substr(at, length));
    }
  }
}

// The windows that a skeleton is keyed on, the rarest first; those not needed are empty.
using Choice = std::array<std::string_view, 3>;

// How often each window occurs among the skeletons; windows that collide share a count.
class WindowCounts {
 public:
  explicit WindowCounts(const std::vector<LiteralIndex::Entry>& entries) {
    std::size_t bytes = 0;
    for (const auto& entry : entries) bytes += has_gap(entry.skeleton) ? entry.skeleton.size() : 0;
    counts_.resize(std::bit_ceil(std::min<std::size_t>(4 * bytes + 1, 1 << 22)));
    for (const auto& entry : entries) {
      if (!has_gap(entry.skeleton)) continue;
      each_window(entry.skeleton, [&](std::string_view window) {
        std::uint16_t& count = counts_[index_of(window)];
        if (count < UINT16_MAX) ++count;
      });
    }
  }

  unsigned of(std::string_view window) const { return counts_[index_of(window)]; }

  // The rarest window that does not overlap `taken`. A short one counts as common, since it occurs
  // in texts by chance; and near ties go to the first, so that like rules choose alike.
  std::string_view rarest(std::string_view skeleton, const Choice& taken) const {
    std::string_view best;
    unsigned best_cost = UINT32_MAX;
    each_window(skeleton, [&](std::string_view window) {
      for (std::string_view other : taken) {
        if (!other.empty() && window.begin() < other.end() && other.begin() < window.end()) return;
      }
      unsigned cost = std::max(of(window), 2U)
                      << (2 * (4 - std::min<std::size_t>(4, window.size())));
      if (2 * cost > best_cost) return;
      best = window;
      best_cost = cost;
    });
    return best;
  }

 private:
  std::size_t index_of(std::string_view window) const {
    return (window_key(window) >> 32) & (counts_.size() - 1);
  }

  std::vector<std::uint16_t> counts_;
};

std::vector<Choice> choose_windows(const std::vector<LiteralIndex::Entry>& entries) {
  WindowCounts counts(entries);
  std::vector<Choice> choices(entries.size());
  std::unordered_map<Word, unsigned> pair_counts;
  auto pair_count = [&](const Choice& choice) -> unsigned& {
    return pair_counts[mix(window_key(choice[0]), 3 * window_key(choice[1]))];
  };
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (!has_gap(entries[i].skeleton)) continue;
    Choice& choice = choices[i];
    choice[0] = counts.rarest(entries[i].skeleton, choice);
    if (choice[0].empty() || counts.of(choice[0]) <= kRare) continue;
    choice[1] = counts.rarest(entries[i].skeleton, choice);
    if (!choice[1].empty()) ++pair_count(choice);
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    poll_interrupt();
    Choice& choice = choices[i];
    if (!choice[1].empty() && pair_count(choice) > kRare) {
      choice[2] = counts.rarest(entries[i].skeleton, choice);
    }
  }
  return choices;
}

}  // namespace

void LiteralIndex::add(Skeletons skeletons, std::uint32_t item, std::vector<Entry>& entries) {
  if (skeletons.size() > 1 && entries.size() + skeletons.size() > kMaxEntries) {
    std::string common = skeletons.front();
    for (const std::string& skeleton : skeletons) {
      common.erase(
          std::mismatch(common.begin(), common.end(), skeleton.begin(), skeleton.end()).first,
          common.end());
    }
    skeletons = {common + kGap};
  }
  for (std::string& skeleton : skeletons) entries.push_back({std::move(skeleton), item});
}

LiteralIndex::LiteralIndex(const std::vector<Entry>& entries) {
  std::vector<Choice> choices = choose_windows(entries);
  std::size_t keys = entries.size();
  for (const auto& [first, second, third] : choices) {
    keys += (second.empty() ? 0 : 1) + (third.empty() ? 0 : 1);
  }

  slots_.resize(std::bit_ceil(2 * keys + 1));
  std::vector<std::pair<std::uint32_t, Posting>> placed;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    poll_interrupt();
    const auto& [skeleton, item] = entries[i];
    const auto& [first, second, third] = choices[i];
    if (!has_gap(skeleton)) {
      has_whole_keys_ = true;
      placed.push_back({claim(whole_key(PaddedText(skeleton), skeleton.size())), {item}});
    } else if (first.empty()) {
      always_.push_back(item);
    } else {
      placed.push_back({claim_window(first), {item, claim_window(second), claim_window(third)}});
    }
  }

  std::stable_sort(placed.begin(), placed.end(), [](const auto& a, const auto& b) {
    poll_interrupt();
    return a.second.second < b.second.second;
  });
  postings_ = Groups<Posting>(slots_.size(), [&](const auto& put) {
    for (const auto& [slot, posting] : placed) put(slot, posting);
  });
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    const std::span<const Posting> own = postings_[slot];
    if (own.size() == 1 && own.front().second == kNoSlot) {
      slots_[slot].item = std::min(own.front().item, kListed);
    }
  }
  footprint_.add(sizeof(*this));
  footprint_.add(slots_);
  footprint_.add(slots_.size() * sizeof(std::uint32_t) + placed.size() * sizeof(Posting));
  footprint_.add(always_);
}

std::size_t LiteralIndex::pair_of(const char* text) {
  std::uint16_t pair = 0;
  std::memcpy(&pair, text, sizeof pair);
  return ((pair | kCaseBit * 0x101U) * 0x9E3779B1U) >> (32 - std::countr_zero(kPairs));
}

// The slot that holds the key, or the free one where it would go.
inline std::uint32_t LiteralIndex::slot_of(Key key) const {
  std::size_t mask = slots_.size() - 1;
  std::size_t slot = (key >> 32) & mask;
  while (slots_[slot].tag != tag_of(key) && slots_[slot].tag != 0) slot = (slot + 1) & mask;
  return slot;
}

std::uint32_t LiteralIndex::claim(Key key) {
  std::uint32_t slot = slot_of(key);
  slots_[slot].tag = tag_of(key);
  return slot;
}

std::uint32_t LiteralIndex::claim_window(std::string_view window) {
  if (window.empty()) return kNoSlot;
  has_windows_ = true;
  const std::size_t size = window.size();
  lengths_[pair_of(window.data())] |= 1 << (size - 1);
  for (int any = 0; any < (size == 2 ? 256 : 1); ++any) {
    const char later[] = {window[1], size == 2 ? static_cast<char>(any) : window[2]};
    lengths_[pair_of(later)] |= 1 << (kWindow + size - 1);
  }
  return claim(window_key(window));
}

// Adds the slot's items whose further keys are among the sorted `hits`.
inline void LiteralIndex::collect(std::uint32_t slot, std::span<const std::uint32_t> hits,
                                  std::vector<std::uint32_t>& items) const {
  auto occurs = [&](std::uint32_t key) {
    return key == kNoSlot || std::binary_search(hits.begin(), hits.end(), key);
  };
  const std::span<const Posting> own = postings_[slot];
  for (auto posting = own.begin(), end = own.end(); posting != end;) {
    if (occurs(posting->second)) {
      if (occurs(posting->third)) items.push_back(posting->item);
      ++posting;
      continue;
    }
    auto hit = std::upper_bound(hits.begin(), hits.end(), posting->second);
    std::uint32_t next = hit == hits.end() ? kNoSlot : *hit;
    posting =
        std::partition_point(posting, end, [next](const Posting& p) { return p.second < next; });
  }
}

void LiteralIndex::find(std::string_view text, std::vector<std::uint32_t>& items) const {
  PaddedText padded(text);
  std::size_t size = text.size();
  std::uint32_t hits[kMaxTableIdBytes * kWindow + 1];
  std::uint32_t* hits_end = hits;
  auto probe = [&](Key key) {
    std::uint32_t slot = slot_of(key);
    if (slots_[slot].tag != 0) *hits_end++ = slot;
  };
  if (has_whole_keys_) probe(whole_key(padded, size));
  constexpr std::size_t kBlock = 128;
  for (std::size_t block = 0; has_windows_ && block < size; block += kBlock) {
    // A bit for each pair that may belong to a window, found without branches.
    Word pairs = 0;
    for (std::size_t pair = (std::min(size - block, kBlock) + 1) / 2; pair-- > 0;) {
      pairs = 2 * pairs + (lengths_[pair_of(padded.bytes + block + 2 * pair)] != 0 ? 1 : 0);
    }
    for (; pairs != 0; pairs &= pairs - 1) {
      const std::size_t at = block + 2 * static_cast<std::size_t>(std::countr_zero(pairs));
      unsigned lengths = lengths_[pair_of(padded.bytes + at)] & (at == 0 ? 0xFF : 0xFFFF);
      for (; lengths != 0; lengths &= lengths - 1) {
        const unsigned bit = std::countr_zero(lengths);
        probe(key_at(padded.bytes + at - bit / kWindow, bit % kWindow + 1));
      }
    }
  }
  if (hits_end - hits > 1) {
    std::sort(hits, hits_end);
    hits_end = std::unique(hits, hits_end);
  }

  items.clear();
  for (const std::uint32_t item : always_) items.push_back(item);
  for (const std::uint32_t* hit = hits; hit != hits_end; ++hit) {
    const std::uint32_t item = slots_[*hit].item;
    if (item != kListed) {
      items.push_back(item);
    } else {
      collect(*hit, {hits, hits_end}, items);
    }
  }
  if (items.size() > 1) {
    if (!std::is_sorted(items.begin(), items.end())) std::sort(items.begin(), items.end());
    items.erase(std::unique(items.begin(), items.end()), items.end());
  }
}

}  // namespace route_router::regex
