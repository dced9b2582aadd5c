#include "audit/rewrite/sink_groups.h"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "audit/findings/finding.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/family.h"
#include "tables/inventory/namesakes.h"
#include "tables/merge/sink_key.h"

namespace route_router::rewrite {
namespace {

// The tables of one family that could merge with each other.
struct Kind {
  const merge::Output* output;
  Shards ids = {};
};

// The one with most tables comes first, and those without a key last.
std::vector<Kind> kinds_of(std::span<const merge::Contribution> family) {
  // Each variant is compared with so many kinds at most, which keeps the time linear.
  constexpr std::size_t kMostCompared = 32;
  std::vector<Kind> kinds;
  for (const merge::Variant& variant : variants_of(family)) {
    const std::span<Kind> tried = std::span(kinds).last(std::min(kinds.size(), kMostCompared));
    const auto same = std::ranges::find_if(
        tried, [&](const Kind& kind) { return !obstacle(variant.output(), *kind.output); });
    Kind& kind = same != tried.end() ? *same : kinds.emplace_back(Kind{&variant.output()});
    for (const merge::Contribution& table : variant.tables) kind.ids.push_back(table.table_id());
  }
  std::ranges::stable_sort(kinds, std::greater(), [](const Kind& kind) {
    poll_interrupt();
    return std::pair(!obstacle(*kind.output, *kind.output), kind.ids.size());
  });
  return kinds;
}

// Equal for the shards of one table.
std::string shard_key(std::string_view id) {
  std::string key = inventory::family_key(id);
  for (const std::string_view number : inventory::numbers_in(id)) {
    if (inventory::is_in_term(id, number)) key.append(1, '\0').append(number);
  }
  return key;
}

class Grouper {
 public:
  Grouper(const merge::TransformedTables& job, std::vector<std::string>& notes)
      : job_(job), tables_(job.routed.tables), namesakes_(tables_), notes_(notes) {}

  std::vector<SinkGroup> run(std::span<const std::uint32_t> tables) {
    TextPool keys;
    std::vector<std::vector<merge::Contribution>> families;  // in step with `keys`
    for (const std::uint32_t table : tables) {
      poll_interrupt();
      const std::uint32_t family = keys.add(shard_key(namesakes_.of(table)));
      families.resize(keys.size());
      families[family].push_back({&job_, {table, 0, std::nullopt}});
    }
    for (const auto& family : families) divide(family);
    std::vector<std::string> names = name_sinks(named_for_);
    for (std::size_t sink = 0; sink < names.size(); ++sink)
      sinks_[sink].name = std::move(names[sink]);
    return std::move(sinks_);
  }

 private:
  std::size_t number_of(std::string_view id) const {
    poll_interrupt();
    return tables_.find(id).value_or(0);
  }

  // A further kind merges too if it has its databases to itself, since they then give it a name.
  void divide(std::span<const merge::Contribution> family) {
    const std::vector<Kind> kinds = kinds_of(family);
    std::set<std::string_view> used_databases;
    for (const Kind& kind : kinds) {
      const bool merges = !obstacle(*kind.output, *kind.output) &&
                          std::ranges::none_of(kind.ids, [&](std::string_view id) {
                            return used_databases.contains(inventory::database_of(id));
                          });
      if (merges) add_merge(kind.ids);
      for (const std::string_view id : kind.ids) {
        poll_interrupt();
        used_databases.insert(inventory::database_of(id));
        if (!merges) add_alone(id);
      }
      const Kind& usual = kinds.front();
      const std::optional<std::string> why = obstacle(*kind.output, *usual.output);
      if (!why || family.size() == 1) continue;
      notes_.push_back(fmt::format("Not merged{}: {}, as {} {}.",
                                   &kind == &usual ? "" : " with " + quote(usual.ids.front()),
                                   name_some(kind.ids), kind.ids.size() > 1 ? "each" : "it", *why));
    }
  }

  void add_alone(std::string_view id) {
    sinks_.push_back({{id}, ""});
    named_for_.push_back({id});
  }

  // Dated copies are no shards.
  void add_merge(Shards ids) {
    Shards named;
    for (const std::string_view id : ids) named.push_back(namesakes_.of(number_of(id)));
    Shards copies;
    for (const std::size_t place : inventory::dated_copies(named)) {
      add_alone(copies.emplace_back(std::exchange(ids[place], {})));
    }
    if (!copies.empty()) {
      notes_.push_back(
          fmt::format("Not merged, as a date among numbered shards is likely a copy's: {}.",
                      name_some(copies)));
    }
    std::erase(ids, "");
    named_for_.push_back(ids_for_name(ids));
    sinks_.push_back({std::move(ids), ""});
  }

  // A part that all the tables have stays as it is, unless they are partitions.
  Shards ids_for_name(const Shards& ids) {
    const auto is_shared = [&](std::string_view (*part_of)(std::string_view)) {
      return std::ranges::all_of(ids, [&](std::string_view id) {
        return part_of(id) == part_of(ids.front()) &&
               tables_.kind(number_of(id)) != schema::Kind::kPartition;
      });
    };
    const bool keeps_database = is_shared(inventory::database_of);
    const bool keeps_name = is_shared(inventory::own_name);
    Shards named;
    for (const std::string_view id : ids) {
      const std::string_view other = namesakes_.of(number_of(id));
      named.push_back(
          arena_.keep(fmt::format("{}{}", inventory::database_of(keeps_database ? id : other),
                                  inventory::own_name(keeps_name ? id : other))));
    }
    return named;
  }

  const merge::TransformedTables& job_;
  const inventory::Inventory& tables_;
  inventory::Namesakes namesakes_;
  std::vector<std::string>& notes_;
  std::vector<SinkGroup> sinks_;
  std::vector<Shards> named_for_;  // in step with `sinks_`
  TextArena arena_;
};

}  // namespace

std::vector<SinkGroup> group_tables(const merge::TransformedTables& job,
                                    std::span<const std::uint32_t> tables,
                                    std::vector<std::string>& notes) {
  return Grouper(job, notes).run(tables);
}

std::optional<std::string> obstacle(const merge::Output& own, const merge::Output& usual) {
  if (own.key && own.key->empty()) return "has no primary key";
  if (own.key && contains(join(*own.key, ""), ",")) return "has a key that no transform can name";
  if (own.columns.find("__table_name__") != nullptr ||
      own.columns.find("__schema_name__") != nullptr)
    return "has a column that hides its own name from a transform";
  if (own.is_complete() != usual.is_complete()) return "has no definition to compare";
  if (!own.is_complete()) return std::nullopt;
  for (const merge::ColumnDifference& difference : compare_columns(own, usual)) {
    if (!difference.is_only_not_null()) return difference.describe();
  }
  if (sorted_key(own) == sorted_key(usual)) return std::nullopt;
  return fmt::format("has the primary key ({}), not ({})", shorten(join(sorted_key(own), ", ")),
                     shorten(join(sorted_key(usual), ", ")));
}

std::string name_some(const Shards& ids) {
  return quote(ids.front()) + and_more(ids.size(), "table");
}

}  // namespace route_router::rewrite
