#include "migration/links.h"

#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/text.h"
#include "connectors/sink_facts.h"
#include "migration/schedule.h"

namespace route_router::migration {
namespace {

// The distinct sinks of one side.
class Ends {
 public:
  Ends(const pipeline::Placement& placement, const std::optional<connectors::Connector>& sink) {
    for (const pipeline::Delivery& delivery : placement.deliveries()) {
      if (!ids_.insert(delivery.sink).second) continue;
      std::string name = connectors::downstream_name(sink, delivery.sink);
      const bool first = names_.insert(name).second;
      all.push_back({delivery.sink, std::move(name), first});
    }
  }

  bool has_id(const LinkEnd& end) const { return end.sink && ids_.contains(*end.sink); }
  bool has_name(const LinkEnd& end) const { return end.name && names_.contains(*end.name); }
  bool within(const Ends& other) const { return std::ranges::includes(other.ids_, ids_); }

  std::vector<LinkEnd> all;

 private:
  std::set<std::string_view> ids_;
  std::set<std::string> names_;
};

std::vector<Link> links_of(const TableChange& fate,
                           const std::optional<connectors::Connector>& sink) {
  const Ends before(fate.before, sink);
  const Ends after(fate.after, sink);
  std::vector<Link> links;
  std::set<const LinkEnd*> used;
  const auto link = [&](const LinkEnd* from, const LinkEnd* to, bool needs_step, bool follows) {
    poll_interrupt();
    const auto use = [&](const LinkEnd* end) {
      return end == nullptr ? LinkEnd()
                            : LinkEnd{end->sink, end->name, end->counts && used.insert(end).second};
    };
    links.push_back({use(from), use(to), needs_step, follows});
  };

  const bool gains = !after.within(before);
  const bool loses = !before.within(after);
  for (const LinkEnd& from : before.all) {
    const bool kept = after.has_id(from);
    const bool leaves = from.counts && !after.has_name(from);
    for (const LinkEnd& to : after.all) {
      if (kept && to.sink != from.sink) continue;
      link(&from, &to, !before.has_id(to), leaves && to.counts);
    }
    if (!kept && !gains) link(&from, nullptr, true, false);
  }
  for (const LinkEnd& to : after.all) {
    if (!loses && !before.has_id(to)) link(nullptr, &to, true, false);
  }
  if (links.empty() && (fails(fate.before) || fails(fate.after))) {
    link(nullptr, nullptr, true, false);
  }
  return links;
}

}  // namespace

void for_each_link(const Change& change, std::span<const std::string_view> tables,
                   const std::function<void(const TableChange&, const Link&)>& visit) {
  const auto& sink = sink_of(change.before.rules.document(), change.after.rules.document());
  // A hash that collides only keeps a table in that could have been left out.
  const auto hash = [](const std::string& name) {
    return std::hash<std::string>()(ascii_lower(name));
  };
  const std::size_t spare = hash(std::string(kSpareStem));
  std::unordered_set<std::size_t> touched = {spare};
  std::vector<std::pair<std::size_t, std::string_view>> staying;

  for_each_table_change(change, tables, [&](const TableChange& fate) {
    if (!fails(fate.after) && !fate.moves()) {
      for (const pipeline::Delivery& delivery : fate.after.deliveries()) {
        const std::string name = connectors::downstream_name(sink, delivery.sink);
        staying.emplace_back(hash(name), fate.table);
        if (contains(ascii_lower(name), kSpareStem)) staying.emplace_back(spare, fate.table);
      }
      return;
    }
    for (const Link& link : links_of(fate, sink)) {
      for (const LinkEnd* end : {&link.from, &link.to}) {
        if (end->name) touched.insert(hash(*end->name));
      }
      visit(fate, link);
    }
  });

  std::vector<std::string_view> bystanders;
  for (const auto& [name, table] : staying) {
    poll_interrupt();
    if (touched.contains(name) && (bystanders.empty() || bystanders.back() != table)) {
      bystanders.push_back(table);
    }
  }
  for_each_table_change(change, bystanders, [&](const TableChange& fate) {
    for (const Link& link : links_of(fate, sink)) visit(fate, link);
  });
}

}  // namespace route_router::migration
