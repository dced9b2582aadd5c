#include "checks/shared_sinks.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/text.h"
#include "connectors/sink_facts.h"

namespace route_router::checks {
namespace {

// The same for texts that differ only in letter case. It is ASCII, since a database's encoding can
// have a letter and lack its lower case.
std::string caseless_key(std::string_view text) {
  if (is_ascii(text)) return ascii_lower(text);
  std::string key = "A";  // unlike any ASCII text in lower case
  for (std::size_t at = 0; at < text.size();) {
    key.append(std::to_string(u_tolower(static_cast<UChar32>(next_char(text, at))))).append(" ");
  }
  return key;
}

std::string family_of(std::string_view id) {
  const std::string_view name = id.substr(id.rfind('.') + 1);
  std::string family;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool joint = (name[at] == '_' || name[at] == '-') && at + 1 < name.size();
    if (!is_digit(name[joint ? at + 1 : at])) family += name[at];
  }
  return caseless_key(family);
}

std::size_t hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }

// Gives the deliveries of one table at a time.
class DeliveryReader {
 public:
  // With a part of the pipeline unknown, a table that seems unrouted may not be.
  DeliveryReader(const pipeline::RuleSet& rules, routing::Mode mode)
      : rules_(rules),
        mode_(mode),
        trusts_unrouted_(rules.is_readable() && rules.router().faults().empty()) {}

  template <typename Visit>
  void read(std::string_view id, const Visit& visit) {
    placement_.place(id, rules_, mode_);
    std::set<std::string_view> seen;
    for (const pipeline::Delivery& delivery : placement_.deliveries()) {
      if (!delivery.rule && !trusts_unrouted_) return;
      if (placement_.deliveries().size() > 1 && !seen.insert(delivery.sink).second) continue;
      if (delivery.sink != sink_ || name_.empty()) {
        sink_ = delivery.sink;
        name_ = caseless_key(downstream_name(rules_.document().sink, sink_));
      }
      visit(delivery, name_);
    }
  }

  std::string family() const { return family_of(placement_.emitted()); }

 private:
  const pipeline::RuleSet& rules_;
  routing::Mode mode_;
  bool trusts_unrouted_;
  pipeline::Placement placement_;
  std::string sink_;  // the last one, and its name
  std::string name_;
};

// Deliveries to one sink, reduced to hashes.
struct Digest {
  std::size_t name;
  std::size_t sink;
  std::optional<std::size_t> family;  // unset for a delivery that stands for no other
  std::size_t table;                  // the first
  std::size_t tables = 1;
};

std::vector<Digest> digest(std::span<const std::string_view> ids, DeliveryReader& reader,
                           bool with_shards) {
  std::vector<Digest> digests;
  digests.reserve(ids.size());
  for (std::size_t table = 0; table < ids.size(); ++table) {
    reader.read(ids[table], [&](const pipeline::Delivery& delivery, std::string_view name) {
      Digest next{hash_of(name), hash_of(delivery.sink), std::nullopt, table};
      if (delivery.rule && !with_shards) next.family = hash_of(reader.family());
      if (next.family && !digests.empty() && digests.back().sink == next.sink &&
          digests.back().family == next.family) {
        ++digests.back().tables;
      } else {
        digests.push_back(next);
      }
    });
  }
  return digests;
}

// Appends what stands for the digests of one name, which are in the order of sinks, then tables.
void keep_shared(std::span<const Digest> digests, std::vector<Digest>& kept) {
  const std::size_t before = kept.size();
  std::optional<std::size_t> first;  // in `kept`, the sink's first routed table
  bool mixed = false;
  for (const Digest& each : digests) {
    poll_interrupt();
    if (!each.family) {
      kept.push_back(each);
    } else if (!first || kept[*first].sink != each.sink) {
      first = kept.size();
      mixed = false;
      kept.push_back(each);
    } else if (!mixed && kept[*first].family != each.family) {
      mixed = true;
      kept.push_back(each);
    } else {
      kept[*first].tables += each.tables;
    }
  }
  if (kept.size() == before + 1) kept.pop_back();
}

// In the order of the tables, then of the sinks' hashes.
std::vector<Digest> find_shared(std::vector<Digest> digests) {
  std::ranges::sort(digests, [](const Digest& a, const Digest& b) {
    poll_interrupt();
    return std::tie(a.name, a.sink, a.table) < std::tie(b.name, b.sink, b.table);
  });
  std::vector<Digest> kept;
  for (auto first = digests.begin(), last = first; first != digests.end(); first = last) {
    last = std::find_if(first, digests.end(),
                        [&](const Digest& each) { return each.name != first->name; });
    keep_shared({first, last}, kept);
  }
  std::ranges::sort(kept, [](const Digest& a, const Digest& b) {
    poll_interrupt();
    return std::tie(a.table, a.sink) < std::tie(b.table, b.sink);
  });
  return kept;
}

}  // namespace

void for_each_shared_delivery(std::span<const std::string_view> ids, const pipeline::RuleSet& rules,
                              routing::Mode mode, bool with_shards,
                              const std::function<void(const SharedDelivery&)>& visit) {
  DeliveryReader reader(rules, mode);
  const std::vector<Digest> shared = find_shared(digest(ids, reader, with_shards));
  for (auto first = shared.begin(), last = first; first != shared.end(); first = last) {
    last = std::find_if(first, shared.end(),
                        [&](const Digest& each) { return each.table != first->table; });
    const std::string_view id = ids[first->table];
    reader.read(id, [&](const pipeline::Delivery& delivery, std::string_view name) {
      const std::size_t sink = hash_of(delivery.sink);
      const auto found = std::ranges::lower_bound(first, last, sink, {}, &Digest::sink);
      if (found != last && found->sink == sink) visit({id, delivery, name, found->tables});
    });
  }
}

}  // namespace route_router::checks
