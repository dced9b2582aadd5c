#include "flink/routing/table_pattern.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "flink/routing/respell.h"
#include "regex/parser.h"

namespace route_router::routing {
namespace {

Spelled as_typed(std::string_view typed) {
  Spelled result{std::string(typed), std::vector<std::uint32_t>(typed.size() + 1)};
  std::iota(result.origin.begin(), result.origin.end(), 0);
  return result;
}

// `piece` lies within `whole.text`.
Spelled slice(const Spelled& whole, std::string_view piece) {
  auto first = whole.origin.begin() + (piece.data() - whole.text.data());
  return {std::string(piece), {first, first + static_cast<std::ptrdiff_t>(piece.size()) + 1}};
}

Spelled replace(Spelled source, std::string_view from, std::string_view to) {
  if (!contains(source.text, from)) return source;
  Spelled result{replace_all(source.text, from, to), {}};
  result.origin.reserve(result.text.size() + 1);
  std::string_view text = source.text;
  for (std::size_t at = 0; at <= text.size();) {
    poll_interrupt();
    bool hit = text.substr(at).starts_with(from);
    result.origin.insert(result.origin.end(), hit ? to.size() : 1, source.origin[at]);
    at += hit ? from.size() : 1;
  }
  return result;
}

[[noreturn]] void fail(std::string message, std::size_t offset) {
  throw regex::PatternError(ErrorKind::kInvalidPattern, std::move(message), offset);
}

// A backslash protects the next character. Empty pieces are dropped, the rest are trimmed, and a
// protected separator loses its backslash.
std::vector<Spelled> split_unprotected(const Spelled& source, char separator) {
  const char protected_separator[] = {'\\', separator, '\0'};
  std::string_view text = source.text;
  std::vector<Spelled> pieces;
  for (std::size_t begin = 0, at = 0; at <= text.size(); ++at) {
    poll_interrupt();
    if (at == text.size() || text[at] == separator) {
      std::string_view piece = text.substr(begin, at - begin);
      begin = at + 1;
      if (piece.empty()) continue;
      pieces.push_back(replace(slice(source, trim(piece)), protected_separator, {&separator, 1}));
    } else if (text[at] == '\\' && ++at == text.size()) {
      fail("backslash with nothing after it", source.origin[at - 1]);
    }
  }
  return pieces;
}

}  // namespace

Spelled spell_whole_id(std::string_view typed) {
  while (typed.ends_with(',')) typed.remove_suffix(1);
  Spelled joined;
  for (std::string_view piece : split(typed, ',')) {
    poll_interrupt();
    std::size_t comma = piece.data() + piece.size() - typed.data();
    piece = trim(piece);
    joined.text.append(piece) += '|';
    for (const char& c : piece) joined.origin.push_back(&c - typed.data());
    joined.origin.push_back(comma);
  }
  joined.text.pop_back();
  // Flink swaps the dots by way of this very text, so a pattern that holds it is changed too.
  constexpr std::string_view kPlaceholder = "_dot_placeholder_";
  return replace(replace(replace(std::move(joined), "\\.", kPlaceholder), ".", "\\."), kPlaceholder,
                 ".");
}

std::vector<SpelledSelector> spell_parts(std::string_view typed, bool collapse_equal_parts) {
  if (typed.empty()) fail("empty pattern", 0);
  std::vector<SpelledSelector> selectors;
  for (const Spelled& entry : split_unprotected(as_typed(typed), ',')) {
    std::vector<Spelled> parts;
    for (Spelled& part : split_unprotected(entry, '.')) {
      auto equal = [&](const Spelled& earlier) { return earlier.text == part.text; };
      if (collapse_equal_parts && std::any_of(parts.begin(), parts.end(), equal)) continue;
      if (parts.size() == 3) fail("fourth part of a table id", part.origin.front());
      parts.push_back(std::move(part));
    }
    if (parts.empty()) fail("list entry with no table name", entry.origin.front());
    SpelledSelector& selector = selectors.emplace_back();
    for (const Spelled& part : parts) selector.push_back(split_unprotected(part, ','));
  }
  return selectors;
}

namespace {

regex::Pattern compile(Spelled& spelled, const Version& version) {
  try {
    return {std::move(spelled.text), version.ignores_case};
  } catch (regex::PatternError& error) {
    error.offset = spelled.origin[error.offset];
    throw;
  }
}

}  // namespace

TablePattern::TablePattern(std::string_view typed, const Version& version) {
  if (typed.size() > kMaxPatternBytes) {
    throw regex::PatternError(ErrorKind::kLimit, "text beyond the first 1 MB", kMaxPatternBytes);
  }
  if (version.dialect == Dialect::kWholeId) {
    Spelled spelled = spell_whole_id(typed);
    whole_ = compile(spelled, version);
    return;
  }
  CompiledSizeLimit limit;
  for (SpelledSelector& spelled : spell_parts(typed, version.collapses_equal_parts)) {
    Selector& selector = selectors_.emplace_back(spelled.size());
    for (std::size_t part = 0; part < spelled.size(); ++part) {
      for (Spelled& piece : spelled[part]) {
        limit.check();
        selector[part].push_back(compile(piece, version));
      }
      footprint_.add(selector[part]);
    }
    footprint_.add(selector);
  }
  footprint_.add(selectors_);
}

bool TablePattern::matches(const TableId& id) const {
  if (whole_) return whole_->matches(id.subject());
  for (std::size_t selector = 0; selector < selectors_.size(); ++selector) {
    if (selector_matches(selector, id)) return true;
  }
  return false;
}

bool TablePattern::selector_matches(std::size_t selector, const TableId& id) const {
  if (whole_) return whole_->matches(id.subject());
  const Selector& parts = selectors_[selector];
  if (parts.size() < id.part_count()) return false;
  for (std::size_t from_right = id.part_count(); from_right-- > 0;) {
    regex::Subject name = id.part_from_right(from_right);
    const std::vector<regex::Pattern>& pieces = parts[parts.size() - 1 - from_right];
    auto matches = [&](const regex::Pattern& piece) {
      poll_interrupt();
      return piece.matches(name);
    };
    if (std::none_of(pieces.begin(), pieces.end(), matches)) return false;
  }
  return true;
}

regex::Skeletons TablePattern::selector_skeletons(std::size_t selector,
                                                  std::size_t part_count) const {
  if (whole_) return regex::skeletons_of(whole_->tree().root);
  const Selector& parts = selectors_[selector];
  if (parts.size() < part_count) return {};
  regex::Skeletons result = {""};
  for (std::size_t part = parts.size() - part_count; part < parts.size(); ++part) {
    regex::Skeletons names;
    for (const regex::Pattern& piece : parts[part]) {
      regex::Skeletons some = regex::skeletons_of(piece.tree().root);
      std::move(some.begin(), some.end(), std::back_inserter(names));
    }
    result = regex::concatenate(std::move(result), std::move(names));
    if (part + 1 < parts.size()) result = regex::concatenate(std::move(result), {"."});
  }
  return result;
}

std::string TablePattern::regex() const {
  if (whole_) return whole_->regex();
  std::vector<std::string> shown_selectors;
  for (const Selector& selector : selectors_) {
    std::vector<std::string> shown_parts;
    for (const std::vector<regex::Pattern>& pieces : selector) {
      std::string& shown = shown_parts.emplace_back();
      for (const regex::Pattern& piece : pieces) {
        shown.append(&piece == pieces.data() ? "" : "|").append(piece.regex());
      }
    }
    shown_selectors.push_back(join(shown_parts, " . "));
  }
  return join(shown_selectors, ", ");
}

TablePattern compile_option(std::string_view key, std::string_view typed, const Version& version) {
  try {
    return {typed, version};
  } catch (const regex::PatternError& fault) {
    const char* form = fault.kind == ErrorKind::kUnsupported ? "{} {} cannot be reproduced exactly"
                       : fault.kind == ErrorKind::kLimit     ? "{} {} exceeds a limit"
                                                             : "invalid {} {}";
    Error error(fault.kind, fmt::format(fmt::runtime(form), key, quote(typed)));
    error.message += fmt::format(": {} at position {}", fault.message,
                                 count_chars(typed.substr(0, fault.offset)) + 1);
    if (fault.kind != ErrorKind::kInvalidPattern) throw Error(std::move(error));
    if (std::optional<Respelling> mended = respell(typed, version)) {
      error.detail = mended->cause;
      error.hint = write_instead(typed, mended->pattern);
    }
    throw Error(std::move(error));
  }
}

namespace {

// Trying this many is quicker than asking an index.
constexpr std::size_t kFewCandidates = 2;
constexpr std::size_t kSmallestCrowd = 4;
// The room for a filter's patterns, and again for its states: for each member, and for all members
// of an index together.
constexpr std::size_t kFilterBytesEach = std::size_t{16} << 10;
constexpr std::size_t kFilterBytes = std::size_t{32} << 20;

using Entries = std::vector<regex::LiteralIndex::Entry>;

// What the members of a crowd have in common. The index has no use for a lone byte, and nearly
// every id has dots and underscores.
std::string_view crowd_key(std::string_view skeleton) {
  std::ptrdiff_t telling = 0;
  for (const std::string_view literal : split(skeleton, regex::kGap)) {
    if (literal.size() < 2) continue;
    telling += std::ranges::count_if(literal, [](char c) { return c != '.' && c != '_'; });
  }
  return telling > 1 ? skeleton : std::string_view(&regex::kGap, 1);
}

// Replaces the entries of each crowd by one, with an item from `first_item` on. Gives their items.
std::vector<std::vector<std::uint32_t>> gather_crowds(Entries& entries, std::uint32_t first_item) {
  TextPool keys;
  std::vector<std::uint32_t> key_of;
  std::vector<std::vector<std::uint32_t>> items;  // by key
  for (const auto& [skeleton, item] : entries) {
    poll_interrupt();
    const bool is_plain = skeleton.find(regex::kGap) == skeleton.npos;
    key_of.push_back(is_plain ? UINT32_MAX : keys.add(crowd_key(skeleton)));
    if (is_plain) continue;
    items.resize(keys.size());
    std::vector<std::uint32_t>& alike = items[key_of.back()];
    if (alike.empty() || alike.back() != item) alike.push_back(item);
  }
  Entries kept;
  for (std::size_t n = 0; n < entries.size(); ++n) {
    if (key_of[n] == UINT32_MAX || items[key_of[n]].size() < kSmallestCrowd) {
      kept.push_back(std::move(entries[n]));
    }
  }
  std::vector<std::vector<std::uint32_t>> crowds;
  for (std::size_t key = 0; key < items.size(); ++key) {
    if (items[key].size() < kSmallestCrowd) continue;
    kept.push_back({std::string(keys[key]), first_item++});
    crowds.push_back(std::move(items[key]));
  }
  entries = std::move(kept);
  return crowds;
}

}  // namespace

PatternIndex::PatternIndex(std::vector<const TablePattern*> patterns)
    : patterns_(std::move(patterns)) {
  for (std::uint32_t number = 0; number < patterns_.size(); ++number) {
    const TablePattern* pattern = patterns_[number];
    if (pattern == nullptr) continue;
    if (pattern->whole() != nullptr) all_.push_back(number);
    for (std::uint32_t selector = 0; selector < pattern->selectors().size(); ++selector) {
      all_.push_back(selectors_.size());
      selectors_.push_back({number, selector});
    }
  }
  footprint_.add(patterns_);
  footprint_.add(selectors_);
  footprint_.add(all_);
}

const std::vector<std::uint32_t>& PatternIndex::find(const TableId& id) const {
  if (all_.size() <= kFewCandidates) return all_;
  std::unique_ptr<Built>& built = by_part_count_[selectors_.empty() ? 0 : id.part_count()];
  if (built == nullptr) built = build(id.part_count());
  built->literals.find(id.printed(), found_);
  if (found_.empty() || found_.back() <= all_.back()) return found_;

  const std::size_t end = found_.size();
  const auto first = std::ranges::upper_bound(found_, all_.back()) - found_.begin();
  for (std::size_t n = first; n < end; ++n) sift(built->crowds[found_[n] - all_.back() - 1], id);
  found_.erase(found_.begin() + first, found_.begin() + static_cast<std::ptrdiff_t>(end));
  if (end > 1) {
    std::sort(found_.begin(), found_.end());
    found_.erase(std::unique(found_.begin(), found_.end()), found_.end());
  }
  return found_;
}

bool PatternIndex::matches(std::uint32_t number, const TableId& id) const {
  poll_interrupt();
  const auto [pattern, selector] = candidate(number);
  return patterns_[pattern]->selector_matches(selector, id);
}

std::optional<std::uint32_t> PatternIndex::first_match(const TableId& id) const {
  for (const std::uint32_t number : find(id)) {
    if (matches(number, id)) return candidate(number).pattern;
  }
  return std::nullopt;
}

// Whichever way is taken, a member that would throw is found exactly if the filter finds it. So no
// error depends on what the filter has seen before.
void PatternIndex::sift(automaton::Filter& crowd, const TableId& id) const {
  if (crowd.pays()) return crowd.find(id.printed(), found_);
  const std::size_t known = found_.size();
  try {
    for (const automaton::Nfa::Member& member : crowd.members()) {
      if (matches(member.item, id)) found_.push_back(member.item);
    }
  } catch (const Error&) {
    found_.resize(known);
    crowd.find(id.printed(), found_);
  }
}

std::unique_ptr<PatternIndex::Built> PatternIndex::build(std::size_t part_count) const {
  Entries entries;
  for (std::uint32_t number : all_) {
    auto [pattern, selector] = candidate(number);
    regex::LiteralIndex::add(patterns_[pattern]->selector_skeletons(selector, part_count), number,
                             entries);
  }
  const std::vector<std::vector<std::uint32_t>> crowds = gather_crowds(entries, all_.back() + 1);
  auto built = std::make_unique<Built>(Built{regex::LiteralIndex(entries)});
  std::size_t crowded = 0;
  for (const std::vector<std::uint32_t>& crowd : crowds) crowded += crowd.size();
  built->crowds.reserve(crowds.size());
  for (const std::vector<std::uint32_t>& crowd : crowds) {
    poll_interrupt();
    std::vector<automaton::Nfa::Member> members;
    for (const std::uint32_t number : crowd) {
      const auto [pattern, selector] = candidate(number);
      const TablePattern& own = *patterns_[pattern];
      members.push_back(
          {number, own.whole(), own.whole() != nullptr ? nullptr : &own.selectors()[selector]});
    }
    const std::size_t bytes_each = std::min(kFilterBytesEach, kFilterBytes / crowded);
    built->crowds.emplace_back(std::move(members), bytes_each, bytes_each * crowd.size());
  }
  return built;
}

}  // namespace route_router::routing
