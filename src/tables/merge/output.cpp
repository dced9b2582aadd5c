#include "tables/merge/output.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/text.h"
#include "flink/expression/words.h"

namespace route_router::merge {

using pipeline::Expression;

std::optional<std::string> fixed_value(const Expression& expression, std::string_view emitted,
                                       const pipeline::Transforms& transforms) {
  if (expression.kind == Expression::Kind::kColumn) {
    const auto metadata = transforms.metadata(expression.text);
    const auto part = metadata ? name_part(*metadata, emitted) : std::nullopt;
    return part ? std::optional<std::string>(*part) : std::nullopt;
  }
  if (expression.kind == Expression::Kind::kKeyword && expression.text == "NULL") {
    return std::nullopt;
  }
  if (expression.kind != Expression::Kind::kCall) return expression.text;
  std::string joined;
  for (const Expression& operand : expression.operands) {
    poll_interrupt();
    // Java's String.join spells out a null.
    joined += fixed_value(operand, emitted, transforms).value_or("null");
  }
  return expression.is_call("UPPER")   ? ascii_upper(joined)
         : expression.is_call("LOWER") ? ascii_lower(joined)
                                       : joined;
}

void OutputColumns::put(OutputColumn column) {
  poll_interrupt();
  const auto [place, is_new] = places_.emplace(column.name, columns_.size());
  (is_new ? columns_.emplace_back() : columns_[place->second]) = std::move(column);
}

const OutputColumn* OutputColumns::find(std::string_view name) const {
  const auto place = places_.find(name);
  return place == places_.end() ? nullptr : &columns_[place->second];
}

const OutputColumn* Scope::find(std::string_view name) const {
  const OutputColumn* alias = aliases == nullptr ? nullptr : aliases->find(name);
  return alias != nullptr ? alias : own.find(name);
}

expression::Column Scope::operator()(std::string_view name) const {
  const OutputColumn* column = find(name);
  if (column == nullptr) return transforms.metadata_column(name);
  const OutputColumn* source =
      column->origin == Origin::kSource ? own.find(column->source_name) : nullptr;
  return {.type = column->type,
          .can_be_null = source != nullptr ? source->type.nullable : column->computes_null,
          .is_alias = own.size() > 0 && own.find(name) == nullptr && !transforms.metadata(name)};
}

std::string describe(const OutputFault& fault) {
  return fmt::format("the {} of transform {} {}", fault.key, fault.rule + 1, fault.reason);
}

OutputColumns source_columns(const schema::Shape* shape, const schema::TypeOptions& options) {
  OutputColumns columns;
  if (shape == nullptr) return columns;
  for (const schema::Column& column : shape->columns) {
    const bool nullable =
        column.nullable && (shape->dialect != schema::Dialect::kMySql ||
                            std::ranges::count(shape->unique_key, column.name) == 0);
    columns.put({.name = column.name,
                 .type = flink_type(column.type, shape->dialect, options).with_nullable(nullable),
                 .source_name = column.name,
                 .source = &column,
                 .generated = column.generated,
                 .sequence = column.sequence});
  }
  return columns;
}

std::optional<std::string> fixed_value(const OutputColumn& column, std::string_view emitted,
                                       const pipeline::Transforms& transforms) {
  if (column.expression == nullptr) return std::nullopt;
  return fixed_value(*column.expression, emitted, transforms);
}

std::string hint_at_name(std::string_view name, const OutputColumns& columns) {
  for (const OutputColumn& column : columns) {
    poll_interrupt();
    if (equal_ignoring_case(column.name, name)) {
      return fmt::format("Write {}: names are case-sensitive.", quote(column.name));
    }
  }
  return {};
}

std::string origin_text(const OutputColumn& column) {
  if (column.origin == Origin::kSource) return expression::spell_column(column.source_name);
  if (column.expression != nullptr) return canonical_text(*column.expression);
  return column.origin == Origin::kConstant ? "NULL" : "(by rule)";
}

}  // namespace route_router::merge
