#include "tables/merge/sink_key.h"

#include <algorithm>

#include "base/interrupt.h"

namespace route_router::merge {
namespace {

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
  // A counter is unique by itself, as where a date is in the key only for partitioning.
  for (const schema::Column& column : output.shape->columns) {
    const bool is_counter = column.generated || !column.sequence.empty();
    if (is_counter && keeping(column.name) == Keeping::kSurely) return std::nullopt;
  }
  return lost.columns.empty() ? doubtful : lost;
}

bool is_random(const OutputColumn& column) {
  return std::ranges::any_of(column.pieces,
                             [](const Piece& piece) { return piece.expression->is_call("UUID"); });
}

}  // namespace route_router::merge
