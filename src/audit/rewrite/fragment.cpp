#include "audit/rewrite/fragment.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "audit/findings/finding.h"
#include "audit/rewrite/sink_names.h"
#include "audit/rewrite/suggest.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/routing/table_id.h"
#include "tables/inventory/family.h"
#include "tables/inventory/namesakes.h"
#include "tables/merge/sink_key.h"

namespace route_router::rewrite {
namespace {

using inventory::Inventory;
using merge::Variant;

// The tables under some rules, and no transforms.
struct Preview {
  Preview(const Inventory& tables, std::span<const routing::RuleSpec> specs)
      : rules(to_value(specs), find_version(kDefaultVersion)),
        routed(tables, rules, routing::Mode::kAllMatch),
        job(routed) {}

  pipeline::RuleSet rules;
  inventory::RoutedTables routed;
  merge::TransformedTables job;
};

std::string name_some(const Shards& ids) {
  return quote(ids.front()) + and_more(ids.size(), "table");
}

void note_some(const Shards& tables, std::string_view what, Fragment& fragment) {
  if (tables.empty()) return;
  fragment.notes.push_back(fmt::format("{}: {}.", what, name_some(tables)));
}

// Flink CDC would split a name at its dot.
bool is_routable(std::string_view id) try {
  const std::size_t parts = routing::TableId(id).part_count();
  return !contains(id, "\"") || inventory::split_id(id).size() == parts;
} catch (const Error&) {
  return false;
}

// Those that a source can read and Flink CDC can name.
std::vector<std::uint32_t> routable_tables(const Inventory& tables, Fragment& fragment) {
  for (const inventory::UnreadStatement& statement : tables.unread) {
    fragment.notes.push_back(fmt::format("Tables may be missing: {}.", describe(statement)));
  }
  std::vector<std::uint32_t> routable;
  Shards invalid;
  for (std::uint32_t table = 0; table < tables.size(); ++table) {
    poll_interrupt();
    if (!is_captured(tables.kind(table))) continue;
    if (is_routable(tables.id(table))) {
      routable.push_back(table);
    } else {
      invalid.push_back(tables.id(table));
    }
  }
  note_some(invalid, "Left out, as Flink CDC takes no such id", fragment);
  return routable;
}

// Why tables with this output cannot share a sink with those of `usual`, which may be the same.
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
  for (const Variant& variant : variants_of(family)) {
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

// Each gets a sink of its own.
void take_dated_copies(const inventory::Namesakes& namesakes,
                       std::vector<merge::Contribution>& family, std::vector<Shards>& sinks,
                       Fragment& fragment) {
  Shards ids;
  for (const merge::Contribution& each : family) ids.push_back(namesakes.of(each.delivery.table));
  Shards copies;
  for (const std::size_t place : inventory::dated_copies(ids)) {
    sinks.push_back({copies.emplace_back(family[place].table_id())});
  }
  note_some(copies, "Not merged, as a date among numbered shards is likely a copy's", fragment);
  std::erase_if(family, [&](const merge::Contribution& each) {
    return std::ranges::binary_search(copies, each.table_id());
  });
}

// The ids that give a sink its name. A part that all its tables have stays as it is, unless they
// are partitions.
Shards ids_for_name(const Inventory& tables, const inventory::Namesakes& namesakes,
                    const Shards& ids, TextArena& arena) {
  const auto is_shared = [&](std::string_view (*part_of)(std::string_view)) {
    return std::ranges::all_of(ids, [&](std::string_view id) {
      poll_interrupt();
      return part_of(id) == part_of(ids.front()) &&
             tables.kind(tables.find(id).value_or(0)) != schema::Kind::kPartition;
    });
  };
  const bool keeps_database = is_shared(inventory::database_of);
  const bool keeps_name = is_shared(inventory::own_name);
  Shards named;
  for (const std::string_view id : ids) {
    poll_interrupt();
    const std::string_view other = namesakes.of(tables.find(id).value_or(0));
    named.push_back(other == id ? id
                                : arena.keep(fmt::format(
                                      "{}{}", inventory::database_of(keeps_database ? id : other),
                                      inventory::own_name(keeps_name ? id : other))));
  }
  return named;
}

// A further kind merges too if it has its databases to itself, since they then give it a name.
void divide_family(std::span<const merge::Contribution> family, std::vector<Shards>& sinks,
                   Fragment& fragment) {
  const std::vector<Kind> kinds = kinds_of(family);
  std::set<std::string_view> used_databases;
  for (const Kind& kind : kinds) {
    const bool merges = !obstacle(*kind.output, *kind.output) &&
                        std::ranges::none_of(kind.ids, [&](std::string_view id) {
                          return used_databases.contains(inventory::database_of(id));
                        });
    if (merges) sinks.push_back(kind.ids);
    for (const std::string_view id : kind.ids) {
      poll_interrupt();
      used_databases.insert(inventory::database_of(id));
      if (!merges) sinks.push_back({id});
    }
    const Kind& usual = kinds.front();
    const std::optional<std::string> why = obstacle(*kind.output, *usual.output);
    if (!why || family.size() == 1) continue;
    fragment.notes.push_back(fmt::format(
        "Not merged{}: {}, as {} {}.", &kind == &usual ? "" : " with " + quote(usual.ids.front()),
        name_some(kind.ids), kind.ids.size() > 1 ? "each" : "it", *why));
  }
}

// Unless asked, PostgreSQL's source leaves the database out of an id. A job reads one database, so
// for several the rules can only be for ids that have it.
void add_ids_without_database(const Inventory& tables, std::vector<Wish>& wishes,
                              Fragment& fragment) {
  std::set<std::string_view> databases;
  std::vector<Wish> shorter;
  for (const Wish& wish : wishes) {
    poll_interrupt();
    if (std::ranges::count(wish.table, '.') != 2) continue;
    const std::optional<std::size_t> table = tables.find(wish.table);
    const schema::Shape* shape = table ? tables.shape(*table) : nullptr;
    if (shape == nullptr || shape->dialect != schema::Dialect::kPostgres) continue;
    const std::size_t dot = wish.table.find('.');
    databases.insert(wish.table.substr(0, dot));
    shorter.push_back({wish.table.substr(dot + 1), wish.sink});
  }
  if (databases.size() > 1) {
    fragment.notes.emplace_back(
        "The patterns name the database, so from 3.6 the source needs "
        "table-id.include-database: true.");
  } else {
    wishes.insert(wishes.end(), shorter.begin(), shorter.end());
  }
}

// The cure tells today's tables apart. But a pattern such as `db_\d+.t_\d+` also takes the next
// database, whose tables may have the same names.
void key_by_database_too(const merge::TransformedTables& job, std::span<merge::CuredRule> rules) {
  std::set<std::string> taken;
  job.for_each_output([&](const merge::Output& output, std::span<const std::uint32_t> /*tables*/) {
    poll_interrupt();
    for (const merge::OutputColumn& column : output.columns) taken.insert(ascii_lower(column.name));
  });
  std::string alias = "src_db";
  for (int number = 2; taken.contains(alias); ++number) alias = fmt::format("src_db_{}", number);
  for (merge::CuredRule& rule : rules) {
    const bool takes_next = std::ranges::any_of(split(rule.pattern, ','), [](auto entry) {
      return contains(inventory::database_of(entry), "+");
    });
    if (!takes_next || contains(rule.columns, "__schema_name__")) continue;
    rule.columns += ", __schema_name__ AS " + alias;
    rule.key += ", " + alias;
  }
}

void add_transforms(const Inventory& tables, Fragment& fragment) {
  const Preview preview(tables, fragment.rules);
  const Groups<inventory::Delivery>& arrivals = preview.routed.arrivals();
  const auto sink_of = [&](std::size_t sink) {
    return preview.routed.sink(arrivals[sink].front().sink);
  };
  std::vector<std::size_t> colliding;
  Shards unknown;
  for (std::size_t sink = 0; sink < arrivals.size(); ++sink) {
    poll_interrupt();
    if (arrivals[sink].size() < 2) continue;
    const std::vector<Variant> variants =
        variants_of(contributions_of(preview.job, arrivals[sink]));
    if (std::ranges::any_of(variants, [](const Variant& each) { return !each.output().key; })) {
      unknown.push_back(sink_of(sink));
    } else if (find_key_overlap(variants)) {
      colliding.push_back(sink);
    }
    for (const Variant& variant : variants) {
      const std::optional<std::string> why = obstacle(variant.output(), variants.front().output());
      if (!why) continue;
      fragment.notes.push_back(fmt::format("Merged into {} as asked, though {} {}.",
                                           quote(sink_of(sink)), quote(variant.first().table_id()),
                                           *why));
      break;
    }
  }
  merge::KeyCure cure = merge::KeyCures(preview.job).cure(colliding);
  fragment.transforms = std::move(cure.rules);
  key_by_database_too(preview.job, fragment.transforms);
  Shards uncured;
  for (const std::size_t sink : colliding) {
    if (!std::ranges::binary_search(cure.sinks, sink)) uncured.push_back(sink_of(sink));
  }
  note_some(uncured, "Rows may overwrite each other, as no one key fits all tables of the sink",
            fragment);
  note_some(unknown, "Rows may overwrite each other, as it takes a dump or -d to know the keys of",
            fragment);
}

void add_rules(const Inventory& tables, std::vector<Wish> wishes, Fragment& fragment) {
  add_ids_without_database(tables, wishes, fragment);
  fragment.rules = suggest_rules(wishes);
  add_transforms(tables, fragment);
}

}  // namespace

Fragment suggest_for_database(const Inventory& tables, std::string_view database) {
  Fragment fragment;
  const Preview preview(tables, {});
  const inventory::Namesakes namesakes(tables);
  TextPool keys;
  std::vector<std::vector<merge::Contribution>> families;  // in step with `keys`
  for (const std::uint32_t table : routable_tables(tables, fragment)) {
    poll_interrupt();
    const std::uint32_t family = keys.add(shard_key(namesakes.of(table)));
    families.resize(keys.size());
    families[family].push_back({&preview.job, {table, 0, std::nullopt}});
  }
  std::vector<Shards> sinks;
  TextArena arena;
  std::vector<Shards> named_for;  // in step with `sinks`
  for (auto& family : families) {
    const bool is_alone = family.size() == 1;
    take_dated_copies(namesakes, family, sinks, fragment);
    divide_family(family, sinks, fragment);
    while (named_for.size() < sinks.size()) {
      const Shards& ids = sinks[named_for.size()];
      named_for.push_back(ids.size() > 1 || is_alone ? ids_for_name(tables, namesakes, ids, arena)
                                                     : ids);
    }
  }
  std::vector<std::string> names = name_sinks(named_for);
  std::vector<Wish> wishes;
  for (std::size_t sink = 0; sink < sinks.size(); ++sink) {
    poll_interrupt();
    names[sink] = fmt::format("{}.{}", database, names[sink]);
    for (const std::string_view id : sinks[sink]) wishes.push_back({id, names[sink]});
  }
  add_rules(tables, std::move(wishes), fragment);
  return fragment;
}

Fragment suggest_for_sinks(const Inventory& tables, const inventory::ExpectedSinks& expected) {
  Fragment fragment;
  std::vector<Wish> wishes;
  Shards unlisted;
  for (const std::uint32_t table : routable_tables(tables, fragment)) {
    poll_interrupt();
    if (expected.tables.find(tables.id(table))) continue;
    wishes.push_back({unlisted.emplace_back(tables.id(table))});
  }
  Shards absent;
  Shards unwanted;
  for (std::size_t table = 0; table < expected.tables.size(); ++table) {
    poll_interrupt();
    const std::string_view id = expected.tables.id(table);
    if (!tables.find(id)) absent.push_back(id);
    if (expected.sinks[table].empty()) wishes.push_back({unwanted.emplace_back(id)});
    for (const std::string_view sink : expected.sinks[table]) wishes.push_back({id, sink});
  }
  note_some(unlisted, "In no rule, and not in the file of expected sinks", fragment);
  note_some(unwanted, "In no rule, and the source must not select", fragment);
  note_some(absent, "Expected, but not among the source's tables", fragment);
  add_rules(tables, std::move(wishes), fragment);
  return fragment;
}

}  // namespace route_router::rewrite
