// Tells some names in one place of an id from the others by their words.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace route_router::patterns {

// Up to this many names are easier to read as a list.
inline constexpr std::size_t kLongestList = 4;

// A regex for a family_key, or for a piece of one.
std::string any_of_family(std::string_view key);

// The tables of one database, or the databases of an inventory, each as its family_key.
class Siblings {
 public:
  // For each wanted key, the regex that lists it.
  using Wanted = std::map<std::string_view, std::string>;

  // The key must outlive this.
  void add(std::string_view key) { keys_.insert(key); }
  std::size_t size() const { return keys_.size(); }

  // Regexes that together take the wanted siblings and no other, with wildcards in place of a long
  // list. `end` matches where a name ends. If `is_narrow`, a wildcard keeps the words that all
  // share.
  std::vector<std::string> cover(const Wanted& wanted, std::string_view end, bool is_narrow);
  // The same, where only hexadecimal numbers are left open.
  std::vector<std::string> cover_numbers(const Wanted& wanted) {
    return cover_by_affixes(wanted, "..");
  }

 private:
  std::string common_affix(const Wanted& wanted);
  const std::vector<std::string_view>& keys_with(const std::string& affix);
  std::vector<std::string> cover_by_affixes(const Wanted& wanted, std::string_view ending);

  std::set<std::string_view> keys_;
  // By their first or last words, in lower case, as most versions match. Built on first use.
  std::map<std::string, std::vector<std::string_view>> keys_by_affix_;
};

}  // namespace route_router::patterns
