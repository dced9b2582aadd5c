#include "merge/key_overlap.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/text_pool.h"

namespace route_router::merge {
namespace {

using pipeline::Metadata;

// A sink with more has a finding on its keys anyway.
constexpr std::size_t kMostKeysTried = 8;

// How one variant fills the columns of a key.
class KeyLabeller {
 public:
  KeyLabeller(const Variant& variant, const std::vector<std::string>& key) {
    const Output& output = variant.output();
    is_known = output.is_understood;
    for (const std::string& name : key) {
      const OutputColumn* column = output.columns.find(name);
      if (column == nullptr) {
        parts_.push_back({output.has_unknown_columns ? "own" : "NULL"});
      } else if (column->origin == Origin::kSource) {
        parts_.push_back({"own"});
      } else if (column->origin == Origin::kComputed) {
        add_computed(*column, variant.first().job->transforms);
      } else {
        parts_.push_back({.fixed = column});
        has_name = has_name || column->origin == Origin::kName;
      }
      is_generated = is_generated || (column != nullptr && column->generated);
    }
  }

  std::string label_of(const Contribution& table) const {
    std::string label;
    for (const Part& part : parts_) {
      const auto value = part.fixed != nullptr ? table.value_of(*part.fixed) : std::nullopt;
      label += part.fixed == nullptr ? part.text : value ? "=" + *value : "NULL";
      for (const Metadata name : part.names) {
        label.append(".").append(name_part(name, table.emitted()).value_or(""));
      }
      label += '\0';
    }
    return label;
  }

  bool is_known = true;
  bool is_generated = false;
  bool has_name = false;

 private:
  struct Part {
    std::string text = {};
    const OutputColumn* fixed = nullptr;
    std::vector<Metadata> names = {};
  };

  // At best, an expression tells apart the tables whose names that it uses differ.
  void add_computed(const OutputColumn& column, const pipeline::Transforms& transforms) {
    Part part{origin_text(column)};
    bool has_inputs = false;  // UUID() has none
    if (column.expression != nullptr) {
      for_each_part(*column.expression, [&](const pipeline::Expression& used) {
        if (used.kind != pipeline::Expression::Kind::kColumn) return;
        has_inputs = true;
        const auto metadata = transforms.metadata(used.text);
        if (metadata && metadata <= Metadata::kTable) part.names.push_back(*metadata);
      });
    }
    is_known = is_known && has_inputs;
    has_name = has_name || !part.names.empty();
    parts_.push_back(std::move(part));
  }

  std::vector<Part> parts_;
};

// One table under two sink ids, or two partitions of what is taken to be one table: PostgreSQL
// keeps their keys apart.
bool hold_one_table(const Contribution& a, const Contribution& b) {
  if (a.job != b.job) return false;
  const auto is_partition = [](const Contribution& table) {
    return table.job->routed.tables.kind(table.delivery.table) == schema::Kind::kPartition;
  };
  return a.delivery.table == b.delivery.table ||
         (is_partition(a) && is_partition(b) &&
          name_part(Metadata::kSchema, a.emitted()) == name_part(Metadata::kSchema, b.emitted()));
}

std::optional<KeyOverlap> find_overlap_under(const std::vector<std::string>& key,
                                             std::span<const Variant> variants) {
  struct Holder {
    const Contribution* table;
    bool is_generated;
  };
  std::optional<KeyOverlap> overlap;
  TextPool labels;
  std::vector<Holder> holders;  // the first table with each label
  for (const Variant& variant : variants) {
    const KeyLabeller labeller(variant, key);
    if (!labeller.is_known) continue;
    for (const Contribution& table : variant.tables) {
      poll_interrupt();
      const std::size_t label = labels.add(labeller.label_of(table));
      if (label == holders.size()) holders.push_back({&table, labeller.is_generated});
      const Holder& holder = holders[label];
      const bool is_generated = holder.is_generated || labeller.is_generated;
      if ((!is_generated && !labeller.has_name) || hold_one_table(*holder.table, table)) continue;
      if (overlap) {
        ++overlap->repeats;
      } else {
        overlap = {
            .key = key, .table = *holder.table, .other = table, .is_generated = is_generated};
      }
    }
  }
  return overlap;
}

}  // namespace

std::optional<KeyOverlap> find_key_overlap(std::span<const Variant> variants) {
  std::vector<const Variant*> keyed = by_commonest_key(variants);
  keyed.resize(std::min(keyed.size(), kMostKeysTried));
  for (const Variant* variant : keyed) {
    const auto& key = variant->output().key;
    if (auto overlap = key ? find_overlap_under(*key, variants) : std::nullopt) return overlap;
  }
  return std::nullopt;
}

}  // namespace route_router::merge
