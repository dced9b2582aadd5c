#include "tables/merge/sink_key.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/text_pool.h"

namespace route_router::merge {
namespace {

// The key that the source gives the table. Empty if there is none, or it is not known.
std::vector<std::string> source_key(const Output& output) {
  if (output.shape == nullptr) return {};
  return output.shape->unique_key.empty()
             ? output.shape->primary_key.value_or(std::vector<std::string>())
             : output.shape->unique_key;
}

Keeping keeping_of(const OutputColumn& column, std::string_view source) {
  if (column.origin == Origin::kSource) {
    return column.source_name == source ? Keeping::kSurely : Keeping::kNot;
  }
  // Several rules fill it, each in its own way.
  if (column.origin == Origin::kComputed && column.expression == nullptr) return Keeping::kPerhaps;
  const auto found = column.kept.find(source);
  return found == column.kept.end() ? Keeping::kNot : found->second;
}

}  // namespace

std::optional<std::vector<std::string>> sink_key(const Contribution& table) {
  const Output& output = table.output();
  std::optional<std::vector<std::string>> key = output.key;
  const auto& partitions = table.job->partitions_in_key;
  if (!key || key->empty() || !partitions) return key;
  const auto add = [&](const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      poll_interrupt();
      const bool exists = !output.is_complete() || output.columns.find(name) != nullptr;
      if (exists && std::ranges::count(*key, name) == 0) key->push_back(name);
    }
  };
  if (const auto named = partitions->find(table.sink()); named != partitions->end()) {
    add(named->second);
  } else if (const auto rule = output.rules.for_partitions) {
    add(table.job->transforms.rules()[*rule].partition_keys);
  }
  return key;
}

bool changes_key(const Output& output) {
  if (output.rules.matching.empty() || !output.key) return false;
  const std::vector<std::string> own = source_key(output);
  return !std::ranges::is_permutation(*output.key, own) ||
         std::ranges::any_of(own, [&](const std::string& name) {
           const OutputColumn* column = output.columns.find(name);
           return column != nullptr && column->source_name != name;
         });
}

std::optional<KeyLoss> find_key_loss(const Output& output, const std::vector<std::string>& key) {
  if (output.rules.matching.empty() || key.empty()) return std::nullopt;
  std::vector<const OutputColumn*> columns;
  for (const std::string& name : key) {
    const OutputColumn* column = output.columns.find(name);
    if (column == nullptr || is_random(*column)) return std::nullopt;
    columns.push_back(column);
  }
  const bool is_fixed = std::ranges::all_of(columns, [](const OutputColumn* column) {
    return column->origin == Origin::kName || column->origin == Origin::kConstant;
  });
  if (is_fixed) return KeyLoss{true, source_key(output), true};
  const auto keeping = [&](std::string_view source) {
    poll_interrupt();
    Keeping best = Keeping::kNot;
    for (const OutputColumn* column : columns) best = std::max(best, keeping_of(*column, source));
    return best;
  };
  KeyLoss lost = {true, {}};
  KeyLoss doubtful = {false, {}};
  for (const std::string& name : source_key(output)) {
    const Keeping kept = keeping(name);
    if (kept != Keeping::kSurely) (kept == Keeping::kNot ? lost : doubtful).columns.push_back(name);
  }
  if (lost.columns.empty() && doubtful.columns.empty()) return std::nullopt;
  const auto is_kept = [&](const std::string& name) { return keeping(name) == Keeping::kSurely; };
  for (const std::vector<std::string>& other : output.shape->other_keys) {
    if (std::ranges::all_of(other, is_kept)) return std::nullopt;
  }
  // A counter is unique by itself, as where a date is in the key only for partitioning.
  for (const schema::Column& column : output.shape->columns) {
    const bool is_counter = column.generated || !column.sequence.empty();
    if (is_counter && is_kept(column.name)) return std::nullopt;
  }
  return lost.columns.empty() ? doubtful : lost;
}

bool is_random(const OutputColumn& column) {
  return std::ranges::any_of(column.pieces,
                             [](const Piece& piece) { return piece.expression->is_call("UUID"); });
}

namespace {

// Some parts of a key hold one value for a whole table: its name, or a constant. Those values are
// the table's label. Tables with different labels can never have equal keys; tables with the same
// label have only their own data to keep them apart.

using pipeline::Metadata;

// A sink with more distinct keys has a finding on its keys anyway.
constexpr std::size_t kMaxKeysTried = 8;

// In a label, these bytes stand for the parts that are not fixed text.
constexpr char kEndOfColumn = '\0';
constexpr char kAnyInteger = '\1';
constexpr char kAnyValue = '\2';
constexpr char kNull = '\3';

// The most fixed text that a value beside it is tried with. No name is longer in MySQL or
// PostgreSQL.
constexpr std::size_t kLongestOverhang = 256;

// What an expression that is not worked out here is taken to do. Being optimistic also means that
// the partitions in one schema have one parent.
enum class Assumption : std::uint8_t {
  kOptimistic,   // it tells apart tables that differ in it, or in the names that it uses
  kPessimistic,  // it can have any value
};

// How one variant fills the columns of a key.
class KeyLabeller {
 public:
  KeyLabeller(const Variant& variant, const std::vector<std::string>& key, Assumption assumption)
      : transforms_(variant.first().job->transforms), assumption_(assumption) {
    const Output& output = variant.output();
    is_known = output.is_understood;
    for (const std::string& name : key) {
      const OutputColumn* column = output.columns.find(name);
      if (column == nullptr) {
        parts_.push_back({{output.has_unknown_columns ? kAnyValue : kNull}});
      } else {
        add(*column);
      }
      parts_.push_back({{kEndOfColumn}});
    }
  }

  std::string label_of(const Contribution& table) const {
    std::string label;
    for (const Part& part : parts_) {
      label +=
          part.fixed == nullptr
              ? part.text
              : fixed_value(*part.fixed, table.emitted(), transforms_).value_or(std::string{kNull});
    }
    return label;
  }

  bool is_known = true;
  bool is_generated = false;
  std::string_view sequence;  // that the key draws on along with other tables
  bool has_name = false;
  bool joins_values = false;

 private:
  struct Part {
    std::string text = {};
    const pipeline::Expression* fixed = nullptr;
  };

  void add(const OutputColumn& column) {
    is_generated = is_generated || column.generated;
    if (!column.sequence.empty()) sequence = column.sequence;
    is_known = is_known && !is_random(column);
    joins_values = joins_values || column.pieces.size() > 1;
    if (column.expression == nullptr) {
      parts_.push_back({{column.origin == Origin::kConstant ? kNull : kAnyValue}});
      return;
    }
    has_name = has_name || !names_in(*column.expression).empty();
    if (column.origin != Origin::kComputed) parts_.push_back({.fixed = column.expression});
    for (const Piece& piece : column.pieces) {
      if (piece.is_fixed) {
        parts_.push_back({.fixed = piece.expression});
      } else if (piece.is_column() || assumption_ == Assumption::kPessimistic) {
        const bool is_joined_integer = column.pieces.size() > 1 && piece.type.is_integer();
        parts_.push_back({{is_joined_integer ? kAnyInteger : kAnyValue}});
      } else {
        parts_.push_back({canonical_text(*piece.expression)});
        for (const pipeline::Expression* name : names_in(*piece.expression)) {
          parts_.insert(parts_.end(), {{"."}, {.fixed = name}});
        }
      }
    }
  }

  std::vector<const pipeline::Expression*> names_in(const pipeline::Expression& expression) const {
    std::vector<const pipeline::Expression*> names;
    for_each_part(expression, [&](const pipeline::Expression& used) {
      if (used.kind != pipeline::Expression::Kind::kColumn) return;
      const auto metadata = transforms_.metadata(used.text);
      if (metadata && metadata <= Metadata::kTable) names.push_back(&used);
    });
    return names;
  }

  const pipeline::Transforms& transforms_;
  Assumption assumption_;
  std::vector<Part> parts_;
};

// Another label that gives the same keys if a value takes in some of the text beside it.
std::optional<std::size_t> find_shorter_label(const std::string& label, const TextPool& labels) {
  for (std::size_t value = 0; value < label.size(); ++value) {
    const bool is_integer = label[value] == kAnyInteger;
    if (!is_integer && label[value] != kAnyValue) continue;
    const auto fits = [&](std::size_t at) {
      return is_integer ? is_digit(label[at]) : static_cast<unsigned char>(label[at]) > kNull;
    };
    const auto without = [&](std::size_t at, std::size_t size) {
      poll_interrupt();
      return labels.find(std::string(label).erase(at, size));
    };
    for (std::size_t size = 1; size <= std::min(value, kLongestOverhang) && fits(value - size);
         ++size) {
      if (is_integer && label[value - size] == '0') continue;
      if (const auto found = without(value - size, size)) return found;
    }
    for (std::size_t size = 1; size <= kLongestOverhang && fits(value + size); ++size) {
      if (const auto found = without(value + 1, size)) return found;
    }
  }
  return std::nullopt;
}

// One table under two sink ids, or two partitions of what is taken to be one table: PostgreSQL
// keeps their keys apart.
bool hold_one_table(const Contribution& a, const Contribution& b, Assumption assumption) {
  if (a.job != b.job) return false;
  const auto is_partition = [&](const Contribution& table) {
    return table.job->routed.tables.kind(table.delivery.table) == schema::Kind::kPartition &&
           (assumption == Assumption::kOptimistic ||
            !table.job->may_repeat_keys(table.delivery.table));
  };
  return a.delivery.table == b.delivery.table ||
         (is_partition(a) && is_partition(b) &&
          name_part(Metadata::kSchema, a.emitted()) == name_part(Metadata::kSchema, b.emitted()));
}

// The optimistic pass finds only the tables for which there is reason to expect equal keys.
std::optional<KeyOverlap> find_overlap_under(const std::vector<std::string>& key,
                                             std::span<const Variant> variants,
                                             Assumption assumption) {
  using enum KeyOverlap::Cause;
  struct Holder {
    const Contribution* table;
    bool is_generated;
    std::string_view sequence;
    bool joins_values;
  };
  std::optional<KeyOverlap> overlap;
  const auto record = [&](const Contribution& table, const Contribution& other,
                          KeyOverlap::Cause cause) {
    if (overlap) {
      ++overlap->repeats;
    } else {
      overlap = {key, table, other, assumption == Assumption::kOptimistic ? cause : kUnknown};
    }
  };
  const auto add = [&](const Contribution& table, const Contribution& other,
                       KeyOverlap::Cause cause) {
    if (!hold_one_table(table, other, assumption)) record(table, other, cause);
  };
  TextPool labels;
  std::vector<Holder> holders;  // the first table with each label
  for (const Variant& variant : variants) {
    const KeyLabeller labeller(variant, key, assumption);
    if (!labeller.is_known) continue;
    for (const Contribution& table : variant.tables) {
      poll_interrupt();
      const std::size_t label = labels.add(labeller.label_of(table));
      const auto as_holder = [&] {
        return Holder{&table, labeller.is_generated, labeller.sequence, labeller.joins_values};
      };
      if (label == holders.size()) holders.push_back(as_holder());
      Holder& holder = holders[label];
      // Sequences of one name on two servers are two sequences.
      const bool has_other_sequence =
          !holder.sequence.empty() && !labeller.sequence.empty() &&
          (holder.sequence != labeller.sequence ||
           &holder.table->job->routed.tables != &table.job->routed.tables);
      const bool is_generated = holder.is_generated || labeller.is_generated;
      if (has_other_sequence) {
        record(*holder.table, table, kGenerated);
      } else if (is_generated || labeller.has_name || assumption == Assumption::kPessimistic) {
        add(*holder.table, table, is_generated ? kGenerated : kSameNames);
      }
      // Later sequences are compared with the first.
      if (!holder.is_generated && holder.sequence.empty() && !labeller.sequence.empty()) {
        holder = as_holder();
      }
    }
  }
  if (overlap) return overlap;
  for (std::size_t label = 0; label < holders.size(); ++label) {
    if (!holders[label].joins_values) continue;
    if (const auto shorter = find_shorter_label(std::string(labels[label]), labels)) {
      add(*holders[*shorter].table, *holders[label].table, kRunTogether);
    }
  }
  return overlap;
}

}  // namespace

std::optional<KeyOverlap> find_key_overlap(std::span<const Variant> variants) {
  if (variants.size() == 1 && variants.front().tables.size() == 1) return std::nullopt;
  std::vector<std::vector<std::string>> keys;
  const auto try_key_of = [&](const Variant& variant) {
    poll_interrupt();
    auto key = sink_key(variant.first());
    if (key && !key->empty() && keys.size() < kMaxKeysTried &&
        std::ranges::count(keys, *key) == 0) {
      keys.push_back(std::move(*key));
    }
  };
  for (const Variant* variant : by_commonest_key(variants)) try_key_of(*variant);
  // Tables of one key may differ in their partition columns.
  std::ranges::for_each(variants, try_key_of);
  for (const Assumption assumption : {Assumption::kOptimistic, Assumption::kPessimistic}) {
    for (const std::vector<std::string>& key : keys) {
      if (auto overlap = find_overlap_under(key, variants, assumption)) return overlap;
    }
  }
  return std::nullopt;
}

}  // namespace route_router::merge
