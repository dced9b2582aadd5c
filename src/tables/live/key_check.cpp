#include "tables/live/key_check.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "flink/schema/type.h"
#include "tables/live/catalog.h"
#include "tables/merge/sink_key.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::live {
namespace {

using merge::Contribution;
using merge::Origin;
using merge::OutputColumn;
using schema::Root;
using schema::Type;
using KeyNames = std::vector<std::string>;

KeyNames key_of(const Contribution& table) { return sink_key(table).value_or(KeyNames()); }

// A table's rows on their way to a sink, and the server's name for it: empty if it lacks the table.
struct ServedTable : Contribution {
  bool is_hidden() const { return name->name.empty() || output().shape == nullptr; }

  const TableName* name;
};

// Whether the column is a text joined from names, literals, and columns whose values the server
// spells as Java does.
bool is_plain_join(const OutputColumn& column, const schema::Shape& shape) {
  const auto is_read = [&](const merge::Piece& piece) {
    return piece.is_column() && (piece.type.is_text() || piece.type.is_integer()) &&
           std::ranges::count(shape.columns, piece.expression->text, &schema::Column::name) > 0;
  };
  return column.type.is_text() && !column.pieces.empty() &&
         std::ranges::all_of(column.pieces, [&](const merge::Piece& piece) {
           return piece.is_fixed || is_read(piece);
         });
}

// A text of one character is a separator and no secret, so it does not count.
bool has_quoted_text(const pipeline::Expression& expression) {
  bool found = false;
  for_each_part(expression, [&](const pipeline::Expression& part) {
    found = found || (part.kind == pipeline::Expression::Kind::kString && part.text.size() > 1);
  });
  return found;
}

// Why the keys of one table cannot be read, if they cannot.
std::optional<std::string> why_unreadable(const ServedTable& table) {
  const merge::Output& output = table.output();
  const std::string subject = "table " + quote(table.table_id());
  if (table.is_hidden()) {
    return fmt::format("the server does not show {} to this account", subject);
  }
  if (!output.faults.empty()) return "a transform stops the job at " + subject;
  if (!output.is_understood) {
    return fmt::format("the projection for {} was not understood", subject);
  }
  if (!output.key) return fmt::format("the key of {} is not known", subject);
  if (output.key->empty()) return subject + " has no key";
  if (output.rules.drops_rows) return "a filter leaves out rows of " + subject;
  for (const std::string& key : key_of(table)) {
    const OutputColumn* column = output.columns.find(key);
    if (column == nullptr) return fmt::format("{} lacks key column {}", subject, quote(key));
    if (column->origin == Origin::kComputed && !is_plain_join(*column, *output.shape)) {
      return fmt::format("key column {} of {} is computed", quote(key), subject);
    }
  }
  return std::nullopt;
}

bool has_same_columns(const KeyNames& a, const KeyNames& b) {
  return a == b || std::set(a.begin(), a.end()) == std::set(b.begin(), b.end());
}

// The types that the sink's column may end with. Without widening, it keeps the first table's.
std::set<Type> possible_sink_types(const std::set<Type>& types,
                                   const merge::TransformedTables& job) {
  if (!job.evolution.alters_types || job.evolution.stops_on_change) return types;
  std::optional<Type> merged = *types.begin();
  for (const Type& type : types) {
    if (merged) merged = schema::merge_types(*merged, type, job.version());
  }
  return {merged.value_or(Type())};
}

// How the values of one key column are compared.
enum class CompareAs : std::uint8_t { kStored, kDoubles, kTexts };

// Unset where the sink would change values in a way that is not worked out here.
std::optional<CompareAs> way_to_compare(const std::set<Type>& types,
                                        const merge::TransformedTables& job) {
  const auto all = [&](const auto& test) { return std::ranges::all_of(types, test); };
  if (!all([](const Type& t) { return t.is_known() && t.root != Root::kNested; })) return {};
  const std::set<Type> sink_types = possible_sink_types(types, job);
  const bool is_double = sink_types.size() == 1 && sink_types.begin()->root == Root::kDouble;
  if (is_double) return CompareAs::kDoubles;
  for (const Type& sink_type : sink_types) {
    const auto is_kept = [&](const Type& type) {
      return schema::coerce(type, sink_type, job.version()) == schema::Coercion::kKept;
    };
    if (!sink_type.is_known() || !all(is_kept)) return {};
  }
  if (all([](const Type& t) { return t.is_exact(); })) return CompareAs::kStored;
  if (all([](const Type& t) { return t.is_exact() || t.is_approximate(); })) {
    return CompareAs::kDoubles;
  }
  if (all([](const Type& t) { return t.is_text(); }) ||
      all([](const Type& t) { return t.is_binary(); }) ||
      all([](const Type& t) { return t.root == Root::kDate || t.root == Root::kTimestamp; }) ||
      all([&](const Type& t) { return t.root == types.begin()->root; })) {
    return CompareAs::kStored;
  }
  const auto is_text = [](const Type& t) { return t.is_text(); };
  const bool whole_numbers_become_text =
      std::ranges::all_of(sink_types, is_text) &&
      all([](const Type& t) { return t.is_text() || (t.is_exact() && t.scale == 0); });
  return whole_numbers_become_text ? std::optional(CompareAs::kTexts) : std::nullopt;
}

Reading reading_of(const Type& type) {
  if (type.is_exact()) return Reading::kNumber;
  const bool is_time = type.root == Root::kDate || type.root == Root::kTime || type.is_timestamp();
  return is_time ? Reading::kTime : Reading::kBytes;
}

// Unset for a type that its index orders in a way of its own, as an enum.
std::optional<Order> order_of(const OutputColumn& column) {
  const std::string& spelled = column.source->type;
  if (column.type.is_exact()) return Order::kNumbers;
  if (column.type.root == Root::kDate || column.type.is_timestamp()) return Order::kDates;
  if (spelled.starts_with("bit")) return std::nullopt;
  if (column.type.is_binary() || spelled == "uuid") return Order::kBytes;
  const bool is_collated = spelled == "text" || spelled.starts_with("character varying") ||
                           spelled.starts_with("varchar") || spelled.starts_with("char(");
  return is_collated ? std::optional(Order::kCollation) : std::nullopt;
}

// One table's KeySource, built a column at a time.
class KeySourceBuilder {
 public:
  explicit KeySourceBuilder(const ServedTable& table)
      : table_(table),
        is_mysql_(table.output().shape->dialect == schema::Dialect::kMySql),
        syntax_(is_mysql_ ? sqltext::Syntax::kMySql : sqltext::Syntax::kPostgres),
        own_key_(table.output().shape->primary_key.value_or(KeyNames())),
        // A table that inherits from this one is captured as itself.
        source_{std::string(table.table_id()),
                (is_mysql_ ? "" : "ONLY ") + table.name->in_sql(syntax_)} {}

  void add(const OutputColumn& column, CompareAs compare_as) {
    KeyPart& part =
        source_.parts.emplace_back(KeyPart{.expression = "", .reading = reading_of(column.type)});
    part.has_quoted_text = column.expression != nullptr && has_quoted_text(*column.expression);
    if (column.origin == Origin::kComputed) return add_join(column, part);
    if (column.origin != Origin::kSource) {
      if (const auto value = table_.value_of(column)) {
        part.constant = canonical(*value, part.reading);
      }
      return;
    }
    part.expression = sqltext::quote_name(column.source_name, syntax_);
    if (compare_as == CompareAs::kDoubles) {
      part = {part.expression + (is_mysql_ ? " + 0e0" : "::float8")};
    } else if (is_mysql_ && column.type.root == Root::kBoolean) {
      part.expression += " <> 0";
    } else {
      whole_columns_.insert(column.source_name);
      const bool is_indexed = !own_key_.empty() && own_key_.front() == column.source_name;
      const std::optional<Order> order = order_of(column);
      if (is_indexed && order && compare_as == CompareAs::kStored) {
        source_.index = {source_.parts.size() - 1, *order};
      }
    }
  }

  KeySource finish() {
    const auto is_whole = [&](const std::string& name) { return whole_columns_.contains(name); };
    source_.is_unique = !own_key_.empty() && std::ranges::all_of(own_key_, is_whole);
    return std::move(source_);
  }

 private:
  void add_join(const OutputColumn& column, KeyPart& part) const {
    std::vector<std::string> selected;
    std::string fixed;
    for (const merge::Piece& piece : column.pieces) {
      KeyPart& added =
          part.pieces.emplace_back(KeyPart{.expression = "", .reading = reading_of(piece.type)});
      if (piece.is_fixed) {
        added.constant =
            merge::fixed_value(*piece.expression, table_.emitted(), table_.job->transforms)
                .value_or("null");
        fixed += *added.constant;
      } else {
        selected.push_back(sqltext::quote_name(piece.expression->text, syntax_));
      }
    }
    part.expression = join(selected, ", ");
    if (selected.empty()) part.constant = fixed;
  }

  const Contribution& table_;
  bool is_mysql_;
  sqltext::Syntax syntax_;
  KeyNames own_key_;
  KeySource source_;
  std::set<std::string_view> whole_columns_;  // whose different values stay different in the sink
};

std::optional<CompareAs> way_to_compare(std::span<const ServedTable> tables, std::string_view key) {
  std::set<Type> types;
  bool has_constants = false;
  for (const Contribution& table : tables) {
    poll_interrupt();
    const OutputColumn& column = *table.output().columns.find(key);
    const bool is_constant = column.origin != Origin::kSource;
    if (is_constant && column.origin != Origin::kComputed && !table.value_of(column)) continue;
    types.insert(column.type.with_nullable(true));
    has_constants |= is_constant;
  }
  if (types.empty()) return CompareAs::kStored;
  // A server spells other values, such as true or 1e3, in its own way.
  const auto is_spelled_alike = [](const Type& type) { return type.is_text() || type.is_exact(); };
  if (has_constants && !std::ranges::all_of(types, is_spelled_alike)) return std::nullopt;
  return way_to_compare(types, *tables.front().job);
}

// Where reading the keys could not show what the sink does, the outcome has the reason. Otherwise
// the result's tables are in step with `tables`.
SinkComparison plan_comparison(std::span<const ServedTable> tables) {
  SinkComparison sink = {{std::string(tables.front().sink())}, {}};
  const auto undecided = [&](std::string reason) {
    sink.outcome.reason = std::move(reason);
    return sink;
  };
  const KeyNames key = key_of(tables.front());
  const auto with_other_key = std::ranges::find_if(
      tables, [&](const Contribution& table) { return !has_same_columns(key, key_of(table)); });
  if (with_other_key == tables.end()) sink.outcome.key = key;
  for (const ServedTable& table : tables) {
    poll_interrupt();
    sink.outcome.was_prevented = table.is_hidden();
    if (auto obstacle = why_unreadable(table)) return undecided(*obstacle);
  }
  if (with_other_key != tables.end()) {
    return undecided(fmt::format(
        "the sink keeps the key of the table that arrives first, and {} and {} have different keys",
        quote(tables.front().table_id()), quote(with_other_key->table_id())));
  }

  std::vector<CompareAs> ways;
  for (const std::string& name : key) {
    const std::optional<CompareAs> way = way_to_compare(tables, name);
    if (!way) {
      return undecided("it is not known what the sink makes of the values of " + quote(name));
    }
    ways.push_back(*way);
  }
  for (const ServedTable& table : tables) {
    poll_interrupt();
    KeySourceBuilder builder(table);
    for (std::size_t i = 0; i < key.size(); ++i) {
      builder.add(*table.output().columns.find(key[i]), ways[i]);
    }
    sink.tables.push_back(builder.finish());
  }
  return sink;
}

bool is_shared(std::span<const inventory::Delivery> arrivals) {
  return !arrivals.empty() && arrivals.front().table != arrivals.back().table;
}

// The ids of the tables that share a sink, or have a transform that may change their key.
std::vector<std::string_view> tables_to_look_up(const inventory::RoutedTables& routed) {
  const merge::TransformedTables job(routed);
  std::vector<std::string_view> ids;
  for (std::size_t sink = 0; sink < routed.arrivals().size(); ++sink) {
    poll_interrupt();
    const std::span<const inventory::Delivery> arrivals = routed.arrivals()[sink];
    if (arrivals.empty() ||
        (!is_shared(arrivals) && job.output(arrivals.front().table).rules.matching.empty())) {
      continue;
    }
    for (const auto& delivery : arrivals) ids.push_back(routed.tables.id(delivery.table));
  }
  return ids;
}

// Gives the tables the server's definitions, and returns its names for them.
std::vector<TableName> look_up(Connection& connection, inventory::Inventory& tables) {
  std::vector<TableName> names(tables.size());
  inventory::InventoryBuilder builder;
  for (std::string_view id : tables.ids()) builder.add({std::string(id)});
  for_each_table(connection, [&](const TableName& name, const schema::Definition& definition) {
    if (const auto table = name.find_in(tables)) {
      names[*table] = name;
      builder.add({std::string(tables.id(*table)), definition.kind, definition.shape});
    }
  });
  tables = std::move(builder).finish();
  return names;
}

// Some tables of one job, as its server defines them.
struct ServedTables {
  ServedTables(const inventory::RoutedTables& all, Connection& server,
               std::span<const std::string_view> ids)
      : tables(ids),
        names(look_up(server, tables)),
        routed(tables, all.rules, all.mode),
        job(routed) {}

  ServedTable at(const inventory::Delivery& delivery) const {
    return {{&job, delivery}, &names[delivery.table]};
  }

  // Unset if the server's table is of a kind that is not read.
  std::optional<ServedTable> find(std::string_view id, std::optional<std::uint32_t> rule) const {
    const std::optional<std::size_t> table = tables.find(id);
    if (!table) return std::nullopt;
    for (const inventory::Delivery& delivery : routed.deliveries(*table)) {
      if (delivery.rule == rule) return at(delivery);
    }
    return std::nullopt;
  }

  inventory::Inventory tables;
  std::vector<TableName> names;
  inventory::RoutedTables routed;
  merge::TransformedTables job;
};

std::vector<SinkComparison> plan_sinks(const ServedTables& served) {
  std::vector<SinkComparison> sinks;
  for (std::size_t sink = 0; sink < served.routed.arrivals().size(); ++sink) {
    const std::span<const inventory::Delivery> arrivals = served.routed.arrivals()[sink];
    if (arrivals.empty() ||
        (!is_shared(arrivals) && !changes_key(served.job.output(arrivals.front().table)))) {
      continue;
    }
    std::vector<ServedTable> tables;
    for (const inventory::Delivery& delivery : arrivals) {
      // A table that arrives under two spellings of the sink writes the same rows twice.
      if (tables.empty() || tables.back().delivery.table != delivery.table)
        tables.push_back(served.at(delivery));
    }
    sinks.push_back(plan_comparison(tables));
  }
  std::ranges::sort(sinks, {}, [](const SinkComparison& sink) -> const std::string& {
    return sink.outcome.sink_table;
  });
  return sinks;
}

SinkComparison plan_across(std::span<const KeyedJob> jobs,
                           const std::map<std::uint32_t, ServedTables>& served,
                           std::span<const JobDelivery> sink) {
  const KeyedJob& first = jobs[sink.front().job];
  const auto undecided = [&](std::string reason) {
    return SinkComparison{
        {.sink_table = std::string(first.routed->sink(sink.front().delivery.sink)),
         .reason = std::move(reason)},
        {}};
  };
  std::vector<ServedTable> tables;
  for (const auto& [number, delivery] : sink) {
    poll_interrupt();
    const KeyedJob& job = jobs[number];
    if (job.server == nullptr) {
      return undecided(fmt::format("job {} has no database", quote(job.name)));
    }
    if (job.server->dialect() != first.server->dialect()) {
      return undecided("the values of MySQL and of PostgreSQL are not compared");
    }
    const std::string_view id = job.routed->tables.id(delivery.table);
    const std::optional<ServedTable> table = served.at(number).find(id, delivery.rule);
    if (!table) return undecided(quote(id) + " is no table on the server");
    tables.push_back(*table);
  }
  SinkComparison plan = plan_comparison(tables);
  for (std::size_t i = 0; i < plan.tables.size(); ++i) {
    plan.tables[i].server = jobs[sink[i].job].server;
    plan.tables[i].job = jobs[sink[i].job].name;
  }
  return plan;
}

// Runs `read` with a snapshot open on each server. The limit on jobs bounds the recursion.
void in_snapshots(std::span<Connection* const> servers, const std::function<void()>& read) {
  if (servers.empty()) return read();
  servers.front()->in_snapshot([&] { in_snapshots(servers.subspan(1), read); });
}

}  // namespace

std::vector<KeyOutcome> check_keys(Connection& connection, const inventory::RoutedTables& routed,
                                   const KeyOptions& options) {
  const std::vector<std::string_view> ids = tables_to_look_up(routed);
  std::vector<KeyOutcome> outcomes;
  if (ids.empty()) return outcomes;
  connection.in_snapshot([&] {
    std::vector<SinkComparison> sinks = plan_sinks(ServedTables(routed, connection, ids));
    compare_keys(connection, sinks, options);
    for (SinkComparison& sink : sinks) outcomes.push_back(std::move(sink.outcome));
  });
  return outcomes;
}

std::vector<KeyOutcome> check_keys_across(std::span<const KeyedJob> jobs,
                                          std::span<const std::vector<JobDelivery>> sinks,
                                          const KeyOptions& options) {
  std::map<std::uint32_t, std::vector<std::string_view>> ids;
  std::set<Connection*> distinct;
  for (const std::vector<JobDelivery>& sink : sinks) {
    for (const auto& [job, delivery] : sink) {
      poll_interrupt();
      if (jobs[job].server == nullptr) continue;
      ids[job].push_back(jobs[job].routed->tables.id(delivery.table));
      distinct.insert(jobs[job].server);
    }
  }
  const std::vector<Connection*> servers(distinct.begin(), distinct.end());
  std::vector<KeyOutcome> outcomes;
  in_snapshots(servers, [&] {
    std::map<std::uint32_t, ServedTables> served;
    for (const auto& [job, own] : ids)
      served.try_emplace(job, *jobs[job].routed, *jobs[job].server, own);
    std::vector<SinkComparison> plans;
    for (const std::vector<JobDelivery>& sink : sinks) {
      plans.push_back(plan_across(jobs, served, sink));
    }
    if (!servers.empty()) compare_keys(*servers.front(), plans, options);
    for (SinkComparison& plan : plans) outcomes.push_back(std::move(plan.outcome));
  });
  return outcomes;
}

}  // namespace route_router::live
