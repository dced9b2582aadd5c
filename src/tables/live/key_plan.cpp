#include "tables/live/key_plan.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/text.h"
#include "flink/schema/type_merge.h"
#include "tables/merge/sink_key.h"

namespace route_router::live {
namespace {

using merge::Contribution;
using merge::Origin;
using merge::OutputColumn;
using schema::Root;
using schema::Type;
using KeyNames = std::vector<std::string>;

KeyNames key_of(const Contribution& table) { return sink_key(table).value_or(KeyNames()); }

bool is_hidden(const Contribution& table, const TableName& name) {
  return name.name.empty() || table.output().shape == nullptr;
}

// A text of names, literals, and columns whose values the server spells as Java does.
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

// A mere separator does not count.
bool has_quoted_text(const pipeline::Expression& expression) {
  bool found = false;
  for_each_part(expression, [&](const pipeline::Expression& part) {
    found = found || (part.kind == pipeline::Expression::Kind::kString && part.text.size() > 1);
  });
  return found;
}

// Why the keys of one table cannot be read, if they cannot.
std::optional<std::string> obstacle_in(const Contribution& table, const TableName& name) {
  const merge::Output& output = table.output();
  const std::string subject = "table " + quote(table.table_id());
  if (is_hidden(table, name)) {
    return fmt::format("the server does not show {} to this account", subject);
  }
  if (std::ranges::any_of(output.faults, [](const merge::OutputFault& fault) {
        return fault.kind != merge::OutputFault::Kind::kMixedTypes;
      }))
    return "a transform stops the job at " + subject;
  if (!output.is_understood)
    return fmt::format("the projection for {} was not understood", subject);
  if (!output.key) return fmt::format("the key of {} is not known", subject);
  if (output.key->empty()) return subject + " has no key";
  if (output.rules.drops_rows) return "a filter leaves out rows of " + subject;
  for (const std::string& key : key_of(table)) {
    const OutputColumn* column = output.columns.find(key);
    if (column == nullptr) return subject + " lacks key column " + quote(key);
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
enum class Comparing : std::uint8_t { kAsTheyAre, kAsDoubles, kAsTexts };

// Unset where the sink would change values in a way that is not worked out here.
std::optional<Comparing> way_to_compare(const std::set<Type>& types,
                                        const merge::TransformedTables& job) {
  const auto all = [&](const auto& test) { return std::ranges::all_of(types, test); };
  if (!all([](const Type& t) { return t.is_known() && t.root != Root::kNested; })) return {};
  const std::set<Type> sink_types = possible_sink_types(types, job);
  const bool is_double = sink_types.size() == 1 && sink_types.begin()->root == Root::kDouble;
  if (is_double) return Comparing::kAsDoubles;
  for (const Type& sink_type : sink_types) {
    const auto is_kept = [&](const Type& type) {
      return schema::coerce(type, sink_type, job.version()) == schema::Coercion::kKept;
    };
    if (!sink_type.is_known() || !all(is_kept)) return {};
  }
  if (all([](const Type& t) { return t.is_exact(); })) return Comparing::kAsTheyAre;
  if (all([](const Type& t) { return t.is_exact() || t.is_approximate(); })) {
    return Comparing::kAsDoubles;
  }
  if (all([](const Type& t) { return t.is_text(); }) ||
      all([](const Type& t) { return t.is_binary(); }) ||
      all([](const Type& t) { return t.root == Root::kDate || t.root == Root::kTimestamp; }) ||
      all([&](const Type& t) { return t.root == types.begin()->root; })) {
    return Comparing::kAsTheyAre;
  }
  const auto is_text = [](const Type& t) { return t.is_text(); };
  const bool whole_numbers_become_text =
      std::ranges::all_of(sink_types, is_text) &&
      all([](const Type& t) { return t.is_text() || (t.is_exact() && t.scale == 0); });
  return whole_numbers_become_text ? std::optional(Comparing::kAsTexts) : std::nullopt;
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
class SourceBuilder {
 public:
  SourceBuilder(const Contribution& table, const TableName& name)
      : table_(table),
        is_mysql_(table.output().shape->dialect == schema::Dialect::kMySql),
        syntax_(is_mysql_ ? sqltext::Syntax::kMySql : sqltext::Syntax::kPostgres),
        own_key_(table.output().shape->primary_key.value_or(KeyNames())),
        // A table that inherits from this one is captured as itself.
        source_{std::string(table.table_id()), (is_mysql_ ? "" : "ONLY ") + name.in_sql(syntax_)} {}

  void add(const OutputColumn& column, Comparing comparing) {
    KeyPart& part =
        source_.parts.emplace_back(KeyPart{.expression = "", .reading = reading_of(column.type)});
    part.has_quoted_text = column.expression != nullptr && has_quoted_text(*column.expression);
    if (column.origin == Origin::kComputed) return add_join(column, part);
    if (column.origin != Origin::kSource) {
      if (const auto value = table_.value_of(column))
        part.constant = canonical(*value, part.reading);
      return;
    }
    part.expression = sqltext::quote_name(column.source_name, syntax_);
    if (comparing == Comparing::kAsDoubles) {
      part = {part.expression + (is_mysql_ ? " + 0e0" : "::float8")};
    } else if (is_mysql_ && column.type.root == Root::kBoolean) {
      part.expression += " <> 0";
    } else {
      whole_columns_.insert(column.source_name);
      const bool is_indexed = !own_key_.empty() && own_key_.front() == column.source_name;
      const std::optional<Order> order = order_of(column);
      if (is_indexed && order && comparing == Comparing::kAsTheyAre) {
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

std::optional<Comparing> way_to_compare(std::span<const Contribution> tables,
                                        std::string_view key) {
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
  if (types.empty()) return Comparing::kAsTheyAre;
  // A server spells other values, such as true or 1e3, in its own way.
  const auto is_spelled_alike = [](const Type& type) { return type.is_text() || type.is_exact(); };
  if (has_constants && !std::ranges::all_of(types, is_spelled_alike)) return std::nullopt;
  return way_to_compare(types, *tables.front().job);
}

}  // namespace

SharedSink plan_comparison(std::span<const Contribution> tables, const NameOf& name_of) {
  SharedSink sink = {{std::string(tables.front().sink())}, {}};
  const auto undecided = [&](std::string reason) {
    sink.outcome.reason = std::move(reason);
    return sink;
  };
  const KeyNames key = key_of(tables.front());
  const auto with_other_key = std::ranges::find_if(
      tables, [&](const Contribution& table) { return !has_same_columns(key, key_of(table)); });
  if (with_other_key == tables.end()) sink.outcome.key = key;
  for (const Contribution& table : tables) {
    poll_interrupt();
    sink.outcome.was_prevented = is_hidden(table, name_of(table));
    if (auto obstacle = obstacle_in(table, name_of(table))) return undecided(*obstacle);
  }
  if (with_other_key != tables.end()) {
    return undecided(fmt::format(
        "the sink keeps the key of the table that arrives first, and {} and {} have different keys",
        quote(tables.front().table_id()), quote(with_other_key->table_id())));
  }

  std::vector<Comparing> ways;
  for (const std::string& name : key) {
    const std::optional<Comparing> way = way_to_compare(tables, name);
    if (!way)
      return undecided("it is not known what the sink makes of the values of " + quote(name));
    ways.push_back(*way);
  }
  for (const Contribution& table : tables) {
    poll_interrupt();
    SourceBuilder builder(table, name_of(table));
    for (std::size_t i = 0; i < key.size(); ++i) {
      builder.add(*table.output().columns.find(key[i]), ways[i]);
    }
    sink.tables.push_back(builder.finish());
  }
  return sink;
}

}  // namespace route_router::live
