// What the names of tables say about which of them are shards of one another.
//
// A family is the ids that differ only in their numbers: order_db_N.orders_N. Reports show a family
// as one line. A stem is looser. It is a table's own name without its numbers, so the families
// eu.orders_N and us.Orders have one stem, and may well be meant for one sink.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_pool.h"

namespace route_router::inventory {

// A key that is equal for the names of one family, and for no others.
std::string family_key(std::string_view name);

// The name of a family after one more member: N where their numbers differ. `so_far` starts as any
// one member, and the result does not depend on their order.
std::string widen_family(std::string_view so_far, std::string_view member);

// The id that follows `shard`: one more in the last number in which it differs from its sibling.
std::string next_shard(std::string_view shard, std::string_view sibling);

// The runs of digits, as views into the name.
std::vector<std::string_view> numbers_in(std::string_view name);
std::size_t count_numbers(std::string_view name);

// The last part of the id, and what stands before it, with its dot.
inline std::string_view own_name(std::string_view id) { return id.substr(id.rfind('.') + 1); }
inline std::string_view database_of(std::string_view id) { return id.substr(0, id.rfind('.') + 1); }

// The table's own name, without letter case, numbers, and a "_" or "-" before a number.
std::string stem_of(std::string_view id);
// The same for its database, which also loses a region's two letters: shop_eu and shop_2 are shop.
std::string database_stem_of(std::string_view id);

// The name's last word after a "_" or "-", if it has only hexadecimal digits.
std::string_view hex_ending(std::string_view name);

// Whether a number, which is a view into the id, is part of a term, as in `address_v2` or
// `ipv6_nets`.
bool is_in_term(std::string_view id, std::string_view number);

// Which ids have a date where most have a shard's number, at the end of the table's name or of
// the database's: `orders_20250301` beside `orders_1` to `orders_8`. They come as their places, in
// order.
std::vector<std::size_t> dated_copies(std::span<const std::string_view> ids);

// Natural order: t_2 before t_10. Only equal names tie.
bool comes_before(std::string_view a, std::string_view b);

// Keeps the names with the highest counts, and among equals the first in natural order.
class Ranking {
 public:
  struct Entry {
    std::size_t count;
    std::string_view name;

    bool operator<(const Entry& other) const {
      return count != other.count ? count > other.count : comes_before(name, other.name);
    }
  };

  explicit Ranking(std::size_t most) : most_(most) {}

  // The name must outlive the ranking.
  void offer(std::string_view name, std::size_t count = 1);
  const std::multiset<Entry>& entries() const { return entries_; }

 private:
  std::size_t most_;
  std::multiset<Entry> entries_;
};

struct Family {
  std::optional<std::string> name;  // none for all the smaller families together
  std::size_t members;
};

// Folds any number of names into their few largest families.
class FamilyTally {
 public:
  // Each name is added once, and must outlive the tally.
  void add(std::string_view name);

  // The largest families, and then the rest.
  std::vector<Family> largest(std::size_t most) const;

 private:
  struct Count {
    std::string_view name;
    std::size_t members;
  };

  TextPool keys_;
  TextArena widened_;
  std::vector<Count> counts_;  // in step with `keys_`
  std::size_t total_ = 0;
};

}  // namespace route_router::inventory
