#include "tables/merge/variants.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::merge {
namespace {

// Flink CDC's name for the type, or else the source's. Empty if neither is known.
std::string comparable_type(const OutputColumn& column) {
  return column.type.is_known() || column.source == nullptr ? name_of(column.type)
                                                            : column.source->type;
}

std::string spelled_type(const OutputColumn& column) {
  return column.source != nullptr ? column.source->type : name_of(column.type);
}

std::optional<std::string> shown_type(const ColumnDifference& difference,
                                      const OutputColumn* column) {
  if (column == nullptr) return std::nullopt;
  if (difference.is_only_not_null()) {
    return spelled_type(*column) + (column->type.nullable ? "" : " NOT NULL");
  }
  const bool spelled_alike = difference.own != nullptr && difference.usual != nullptr &&
                             spelled_type(*difference.own) == spelled_type(*difference.usual);
  const std::string type = spelled_alike ? comparable_type(*column) : spelled_type(*column);
  return type.empty() ? "computed" : type;
}

// The first variant of each class, the class with most tables first. `class_of` gives texts to
// compare, or none to leave a variant out.
template <typename ClassOf>
std::vector<const Variant*> rank_variants(std::span<const Variant> variants,
                                          const ClassOf& class_of) {
  std::map<std::vector<std::string>, std::size_t> numbers;
  std::vector<std::pair<const Variant*, std::size_t>> classes;
  for (const Variant& variant : variants) {
    poll_interrupt();
    std::optional<std::vector<std::string>> texts = class_of(variant.output());
    if (!texts) continue;
    const auto [number, is_new] = numbers.emplace(std::move(*texts), classes.size());
    if (is_new) classes.emplace_back(&variant, 0);
    classes[number->second].second += variant.tables.size();
  }
  std::ranges::stable_sort(classes, std::greater(), [](const auto& each) { return each.second; });
  std::vector<const Variant*> ranked;
  ranked.reserve(classes.size());
  for (const auto& each : classes) ranked.push_back(each.first);
  return ranked;
}

}  // namespace

std::vector<Variant> variants_of(std::span<const Contribution> tables) {
  std::vector<Variant> variants;
  std::map<std::pair<const Output*, std::uint32_t>, std::size_t> numbers;
  for (const Contribution& table : tables) {
    poll_interrupt();
    const auto [number, is_new] =
        numbers.try_emplace({&table.output(), table.delivery.sink}, variants.size());
    if (is_new) variants.emplace_back();
    variants[number->second].tables.push_back(table);
  }
  return variants;
}

const Variant* usual_columns(std::span<const Variant> variants) {
  const auto ranked = rank_variants(variants, [](const Output& output) {
    std::optional<std::vector<std::string>> columns;
    if (!output.is_complete()) return columns;
    columns.emplace();
    for (const OutputColumn& column : output.columns) {
      columns->push_back(std::string(column.name) + '\0' + comparable_type(column));
    }
    std::ranges::sort(*columns);
    return columns;
  });
  return ranked.empty() ? nullptr : ranked.front();
}

std::vector<const Variant*> by_commonest_key(std::span<const Variant> variants) {
  return rank_variants(variants, [](const Output& output) {
    return output.key && !output.key->empty() ? std::optional(sorted_key(output)) : std::nullopt;
  });
}

std::vector<std::string> sorted_key(const Output& output) {
  std::vector<std::string> key = output.key.value_or(std::vector<std::string>());
  std::ranges::sort(key);
  return key;
}

std::optional<std::string> ColumnDifference::type() const { return shown_type(*this, own); }
std::optional<std::string> ColumnDifference::usual_type() const { return shown_type(*this, usual); }

std::string ColumnDifference::describe() const {
  if (own == nullptr) return "lacks column " + quote(name);
  if (usual == nullptr) return "adds column " + quote(name);
  return fmt::format("has {} as {}, not {}", quote(name), shorten(type().value_or("")),
                     shorten(usual_type().value_or("")));
}

bool ColumnDifference::is_only_not_null() const {
  return own != nullptr && usual != nullptr && comparable_type(*own) == comparable_type(*usual);
}

std::vector<ColumnDifference> compare_columns(const Output& own, const Output& usual) {
  std::vector<ColumnDifference> differences;
  for (const OutputColumn& column : own.columns) {
    poll_interrupt();
    const OutputColumn* other = usual.columns.find(column.name);
    if (other != nullptr) {
      if (column.type.is_known() && column.type == other->type) continue;
      const std::string type = comparable_type(column);
      const std::string other_type = comparable_type(*other);
      if (type.empty() || other_type.empty()) continue;
      if (type == other_type && column.type.nullable == other->type.nullable) continue;
    }
    differences.push_back({column.name, &column, other});
  }
  for (const OutputColumn& column : usual.columns) {
    poll_interrupt();
    if (own.columns.find(column.name) == nullptr) {
      differences.push_back({column.name, nullptr, &column});
    }
  }
  std::ranges::sort(differences, {}, &ColumnDifference::name);
  return differences;
}

}  // namespace route_router::merge
