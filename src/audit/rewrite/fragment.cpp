#include "audit/rewrite/fragment.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "audit/findings/finding.h"
#include "audit/rewrite/sink_groups.h"
#include "audit/rewrite/suggest.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/routing/table_id.h"
#include "tables/inventory/family.h"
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

void note_some(const Shards& tables, std::string_view what, Fragment& fragment) {
  if (!tables.empty()) fragment.notes.push_back(fmt::format("{}: {}.", what, name_some(tables)));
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
  std::vector<SinkGroup> sinks =
      group_tables(preview.job, routable_tables(tables, fragment), fragment.notes);
  std::vector<Wish> wishes;
  for (SinkGroup& sink : sinks) {
    poll_interrupt();
    sink.name = fmt::format("{}.{}", database, sink.name);
    for (const std::string_view id : sink.tables) wishes.push_back({id, sink.name});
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
