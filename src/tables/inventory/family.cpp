#include "tables/inventory/family.h"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <tuple>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::inventory {
namespace {

// Removes a run of digits, or else one byte, from the front of the text and returns it.
inline std::string_view take_number_or_byte(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && is_digit(text[size])) ++size;
  const std::string_view piece(text.data(), size == 0 && !text.empty() ? 1 : size);
  text.remove_prefix(piece.size());
  return piece;
}

std::string without_numbers(std::string_view name) {
  std::string rest;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool is_separator = (name[at] == '_' || name[at] == '-') && at + 1 < name.size();
    if (!is_digit(name[is_separator ? at + 1 : at])) rest += name[at];
  }
  return fold_case(rest);
}

std::string_view last_number(std::string_view name) {
  while (!name.empty() && !is_digit(name.back())) name.remove_suffix(1);
  std::size_t begin = name.size();
  while (begin > 0 && is_digit(name[begin - 1])) --begin;
  return name.substr(begin);
}

// As in 2025, 202503, 250301, 20250301 or 20250301120000.
bool is_date(std::string_view number) {
  const auto is_within = [&](std::size_t at, std::string_view most) {
    return number.substr(at, 2) >= "01" && number.substr(at, 2) <= most;
  };
  if (number.size() < 4 || number.size() > 14 || number.size() % 2 != 0) return false;
  if (number.starts_with("20") && (number.size() == 4 || is_within(4, "12"))) return true;
  return number.size() == 6 && number.starts_with('2') && is_within(2, "12") && is_within(4, "31");
}

// A long number among the others may be one of a range that reaches the dates.
std::vector<std::size_t> dated_in(std::span<const std::string_view> ids,
                                  std::string_view (*piece_of)(std::string_view)) {
  std::vector<std::size_t> dated;
  std::size_t longest = 0;
  for (std::size_t place = 0; place < ids.size(); ++place) {
    poll_interrupt();
    const std::string_view number = last_number(piece_of(ids[place]));
    if (is_date(number)) {
      dated.push_back(place);
    } else if (number.empty() || number.size() > 4) {
      return {};
    } else {
      longest = std::max(longest, number.size());
    }
  }
  if (longest > 2) {
    std::erase_if(dated,
                  [&](std::size_t at) { return last_number(piece_of(ids[at])).size() == 4; });
  }
  if (2 * dated.size() >= ids.size()) dated.clear();
  return dated;
}

}  // namespace

std::string family_key(std::string_view name) {
  std::string key(name);
  std::size_t size = 0;
  for (const char c : name) {
    const bool is_in_number = is_digit(c) && size > 0 && key[size - 1] == '0';
    if (!is_in_number) key[size++] = is_digit(c) ? '0' : c;
  }
  key.resize(size);
  return key;
}

std::string widen_family(std::string_view so_far, std::string_view member) {
  std::string name(so_far);
  std::size_t size = 0;
  while (!so_far.empty()) {
    const std::string_view ours = take_number_or_byte(so_far);
    const std::string_view theirs = take_number_or_byte(member);
    for (const char c : is_digit(ours[0]) && ours != theirs ? "N" : ours) name[size++] = c;
  }
  name.resize(size);
  return name;
}

std::string next_shard(std::string_view shard, std::string_view sibling) {
  std::string next(shard);
  std::size_t end = 0;
  for (std::string_view rest = shard; !rest.empty();) {
    const std::string_view piece = take_number_or_byte(rest);
    if (piece != take_number_or_byte(sibling) && is_digit(piece[0])) {
      end = shard.size() - rest.size();
    }
  }
  for (; end > 0 && next[end - 1] == '9'; --end) next[end - 1] = '0';
  if (end > 0 && is_digit(next[end - 1])) {
    ++next[end - 1];
  } else {
    next.insert(end, "1");
  }
  return next;
}

std::vector<std::string_view> numbers_in(std::string_view name) {
  std::vector<std::string_view> numbers;
  while (!name.empty()) {
    if (const std::string_view piece = take_number_or_byte(name); is_digit(piece[0])) {
      numbers.push_back(piece);
    }
  }
  return numbers;
}

std::size_t count_numbers(std::string_view name) {
  std::size_t count = 0;
  while (!name.empty()) count += is_digit(take_number_or_byte(name)[0]) ? 1 : 0;
  return count;
}

std::string stem_of(std::string_view id) { return without_numbers(own_name(id)); }

std::string database_stem_of(std::string_view id) {
  std::string stem = without_numbers(database_of(id));
  const std::string words = replace_all(replace_all(stem, "-", "_"), ".", "_");
  std::string long_words;
  for (std::string_view word : split(words, '_')) {
    if (word.size() > 2) long_words.append(word) += '_';
  }
  return long_words.empty() ? stem : long_words;
}

std::string_view hex_ending(std::string_view name) {
  std::size_t begin = name.size();
  while (begin > 0 && std::isxdigit(static_cast<unsigned char>(name[begin - 1])) != 0) --begin;
  return begin > 1 && (name[begin - 1] == '_' || name[begin - 1] == '-') ? name.substr(begin) : "";
}

bool is_in_term(std::string_view id, std::string_view number) {
  const auto* begin = number.begin();
  while (begin != id.begin() && is_ascii_letter(begin[-1])) --begin;
  return is_listed(ascii_lower({begin, number.begin()}), "v ipv oauth sha md utf http tls iso");
}

std::vector<std::size_t> dated_copies(std::span<const std::string_view> ids) {
  std::vector<std::size_t> dated;
  std::ranges::set_union(dated_in(ids, own_name), dated_in(ids, database_of),
                         std::back_inserter(dated));
  if (dated.size() == ids.size()) dated.clear();
  return dated;
}

bool comes_before(std::string_view a, std::string_view b) {
  const auto rank = [](std::string_view piece) {
    if (!is_digit(piece[0])) return std::tuple(piece, std::size_t{0}, piece);
    piece.remove_prefix(std::min(piece.find_first_not_of('0'), piece.size()));
    return std::tuple(std::string_view("0"), piece.size(), piece);
  };
  std::size_t same = std::ranges::mismatch(a, b).in1 - a.begin();
  while (same > 0 && is_digit(a[same - 1])) --same;
  std::string_view rest_of_a = a.substr(same);
  std::string_view rest_of_b = b.substr(same);
  while (!rest_of_a.empty() && !rest_of_b.empty()) {
    const auto order =
        rank(take_number_or_byte(rest_of_a)) <=> rank(take_number_or_byte(rest_of_b));
    if (std::is_neq(order)) return std::is_lt(order);
  }
  return std::pair(rest_of_a.size(), a) < std::pair(rest_of_b.size(), b);
}

void Ranking::offer(std::string_view name, std::size_t count) {
  poll_interrupt();
  const Entry entry = {count, name};
  if (entries_.size() == most_) {
    if (most_ == 0 || !(entry < *entries_.rbegin())) return;
    entries_.erase(std::prev(entries_.end()));
  }
  entries_.insert(entry);
}

void FamilyTally::add(std::string_view name) {
  poll_interrupt();
  ++total_;
  const std::size_t family = keys_.add(family_key(name));
  if (family == counts_.size()) return counts_.push_back({name, 1});
  Count& count = counts_[family];
  ++count.members;
  const std::string wider = widen_family(count.name, name);
  if (wider != count.name) count.name = widened_.keep(wider);
}

std::vector<Family> FamilyTally::largest(std::size_t most) const {
  Ranking ranking(most);
  for (const Count& count : counts_) ranking.offer(count.name, count.members);
  std::vector<Family> families;
  std::size_t rest = total_;
  for (const Ranking::Entry& family : ranking.entries()) {
    families.push_back({std::string(family.name), family.count});
    rest -= family.count;
  }
  if (rest > 0) families.push_back({std::nullopt, rest});
  return families;
}

}  // namespace route_router::inventory
