#include "base/keys.h"

#include <numeric>
#include <utility>
#include <vector>

namespace route_router {
namespace {

// The edit distance, but two letters that changed places are one typo.
std::size_t count_typos(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = std::exchange(diagonal, row[j]) + (c == b[j - 1] ? 0 : 1);
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back() == 2 && std::ranges::is_permutation(a, b) ? 1 : row.back();
}

}  // namespace

std::optional<std::string_view> nearest_name(std::string_view written, Keys known,
                                             std::span<const OtherName> others) {
  constexpr std::size_t kLongestName = 100;
  constexpr std::size_t kShortestWithTypo = 3;
  constexpr std::size_t kShortestWithTwoTypos = 8;
  if (written.size() > kLongestName) return std::nullopt;
  const std::string loose = loose_key(written);
  for (std::string_view name : known) {
    if (loose_key(name) == loose) return name;
  }
  for (const OtherName& other : others) {
    if (loose_key(other.written) == loose && is_one_of(other.meant, known)) return other.meant;
  }
  std::optional<std::string_view> nearest;
  std::size_t fewest = 3;
  for (std::string_view name : known) {
    const std::string candidate = loose_key(name);
    const std::size_t allowed = candidate.size() >= kShortestWithTwoTypos ? 2
                                : candidate.size() >= kShortestWithTypo   ? 1
                                                                          : 0;
    if (std::max(loose.size(), candidate.size()) - std::min(loose.size(), candidate.size()) > 2) {
      continue;
    }
    const std::size_t typos = count_typos(loose, candidate);
    if (typos <= allowed && typos < fewest) {
      nearest = name;
      fewest = typos;
    }
  }
  return nearest;
}

}  // namespace route_router
