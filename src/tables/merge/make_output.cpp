// Runs a table's transforms on its columns (TransformParser.generateProjectionColumns).
#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "flink/schema/type.h"
#include "tables/merge/computed_column.h"
#include "tables/merge/output.h"

namespace route_router::merge {
namespace {

using pipeline::Expression;

// No table's own column is named like this.
bool looks_like_metadata(std::string_view name) {
  return name.size() > 4 && name.starts_with("__") && name.ends_with("__");
}

bool uses_column(const Expression& expression, std::string_view name) {
  bool found = false;
  for_each_part(expression, [&](const Expression& part) {
    found = found || (part.kind == Expression::Kind::kColumn && part.text == name);
  });
  return found;
}

// The columns that one rule gives.
struct Projection {
  OutputColumns columns = {};
  bool has_unknown_columns = false;
};

// A column of `a` that `b` cannot have, even among the columns that are not known. A computed
// column is taken to be a new one unless it is computed from its own name.
const OutputColumn* find_surplus(const Projection& a, const Projection& b) {
  for (const OutputColumn& column : a.columns) {
    const bool is_new =
        column.expression != nullptr && !uses_column(*column.expression, column.name);
    if (b.columns.find(column.name) == nullptr && (!b.has_unknown_columns || is_new)) {
      return &column;
    }
  }
  return nullptr;
}

class OutputMaker {
 public:
  OutputMaker(Output& output, const pipeline::Transforms& transforms,
              const schema::TypeOptions& options)
      : output_(output),
        transforms_(transforms),
        traits_(transforms.traits()),
        own_(source_columns(output.shape, options)) {}

  void make() {
    make_columns();
    make_key();
    const pipeline::AppliedRules& rules = output_.rules;
    for (const std::uint32_t rule : traits_.runs_every_filter ? rules.matching : rules.for_rows) {
      const auto& filter = transforms_.rules()[rule].filter;
      if (!filter || filter->fault || !output_.is_understood) continue;
      const auto own_projection = projections_.find(rule);
      const OutputColumns* aliases =
          own_projection == projections_.end() ? nullptr : &own_projection->second.columns;
      const Scope scope{own_, traits_.filter_sees_all_aliases ? &output_.columns : aliases,
                        transforms_};
      check(filter->items.front().value, rule, expression::Role::kFilter, scope);
    }
  }

 private:
  void make_columns() {
    const pipeline::RuleList& rules = output_.rules.for_columns;
    for (const std::uint32_t rule : rules) projections_.emplace(rule, project(rule));
    if (!output_.is_understood) return;
    Projection all =
        rules.empty() ? Projection{own_, output_.shape == nullptr} : projections_.at(rules.front());
    if (rules.size() > 1) {
      for (const std::uint32_t rule : std::span(rules).subspan(1)) {
        combine(all, projections_.at(rule), rule);
      }
      trace_origins(all.columns);
    }
    output_.columns = std::move(all.columns);
    output_.has_unknown_columns = all.has_unknown_columns;
  }

  Projection project(std::uint32_t rule) {
    const auto& text = transforms_.rules()[rule].projection;
    if (!text) {
      for (const OutputColumn& column : own_) check_passed(column.name, false, rule, "filter");
      return {own_, output_.shape == nullptr};
    }
    if (text->fault) output_.is_understood = false;
    Projection projection;
    for (const expression::SelectItem& item : text->items) {
      if (item.value.kind == Expression::Kind::kStar) {
        for (const OutputColumn& column : own_) {
          check_passed(column.name, false, rule, "projection");
          projection.columns.put(column);
        }
        projection.has_unknown_columns = output_.shape == nullptr;
      } else {
        if (item.value.kind == Expression::Kind::kColumn) {
          check_passed(item.value.text, item.has_alias, rule, "projection");
        }
        const Scope scope{own_, nullptr, transforms_};
        projection.columns.put(
            column_of(item, check(item.value, rule, expression::Role::kProjection, scope)));
      }
    }
    return projection;
  }

  OutputColumn column_of(const expression::SelectItem& item,
                         const expression::Examination& examined) const {
    const Expression& value = item.value;
    const bool is_bare = value.kind == Expression::Kind::kColumn;
    OutputColumn column{.name = item.name, .type = examined.type};
    if (const OutputColumn* own = is_bare ? own_.find(value.text) : nullptr) {
      column = *own;
      column.name = item.name;
    } else if (is_bare && !transforms_.metadata(value.text)) {
      column.source_name = value.text;
    } else {
      column.expression = &value;
      column.type.nullable = !is_bare && examined.type.nullable;
      column.computes_null = examined.can_be_null;
      trace_expression(column, value);
      if (column.origin == Origin::kComputed) trace_values(column, {own_, nullptr, transforms_});
    }
    if (item.has_alias && !traits_.alias_keeps_type) {
      column.type = column.type.is_text() ? schema::string_type() : column.type.with_nullable(true);
    }
    return column;
  }

  void trace_expression(OutputColumn& column, const Expression& value) const {
    column.origin = Origin::kConstant;
    const auto is_at_least = [&](Origin origin) {
      if (column.origin != Origin::kComputed) column.origin = origin;
    };
    for_each_part(value, [&](const Expression& part) {
      if (part.kind == Expression::Kind::kColumn) {
        const OutputColumn* own = own_.find(part.text);
        const auto metadata = own == nullptr ? transforms_.metadata(part.text) : std::nullopt;
        is_at_least(metadata && metadata <= pipeline::Metadata::kTable ? Origin::kName
                                                                       : Origin::kComputed);
        column.generated = column.generated || (own != nullptr && own->generated);
        if (own != nullptr && !own->sequence.empty()) column.sequence = own->sequence;
      } else if (part.kind == Expression::Kind::kCast || part.kind == Expression::Kind::kTyped ||
                 (part.kind == Expression::Kind::kCall && part.text != "||" &&
                  part.text != "CONCAT")) {
        is_at_least(Origin::kComputed);
      }
    });
  }

  // Adds the columns of one more rule that matches the table.
  void combine(Projection& all, const Projection& next, std::uint32_t rule) {
    const auto refuse = [&](std::string_view column, const std::string& how) {
      output_.faults.push_back(
          {OutputFault::Kind::kRefused, rule, "projection", std::string(column),
           fmt::format("differs from that of transform {} in {}, and this version wants the rules "
                       "of one table to agree",
                       output_.rules.for_columns[0] + 1, how),
           "Give both the same columns, or make their source-table patterns exclude each other."});
    };
    const bool unites = traits_.several_rules == SeveralRules::kAllUnited;
    if (!unites) {
      const OutputColumn* surplus = find_surplus(all, next);
      if (surplus == nullptr) surplus = find_surplus(next, all);
      if (surplus != nullptr) return refuse(surplus->name, "the column " + quote(surplus->name));
      if (!all.has_unknown_columns && !next.has_unknown_columns &&
          !std::ranges::equal(all.columns, next.columns, {}, &OutputColumn::name,
                              &OutputColumn::name)) {
        return refuse("", "the order of the columns");
      }
    }
    all.has_unknown_columns = all.has_unknown_columns || next.has_unknown_columns;
    for (OutputColumn column : next.columns) {
      if (const OutputColumn* earlier = all.columns.find(column.name)) {
        const auto type = unites || traits_.several_rules == SeveralRules::kAllWidened
                              ? merge_types(earlier->type, column.type, transforms_.version())
                              : merge_types_strictly(earlier->type, column.type);
        if (!type) return refuse(column.name, "the type of " + quote(column.name));
        column = *earlier;
        column.type = *type;
      }
      all.columns.put(std::move(column));
    }
  }

  // A row gets its values from the one rule that takes it, which may lack some of the columns.
  void trace_origins(OutputColumns& columns) const {
    for (const OutputColumn& merged : OutputColumns(columns)) {
      std::optional<OutputColumn> traced;
      for (const std::uint32_t rule : output_.rules.for_rows) {
        poll_interrupt();
        const auto projection = projections_.find(rule);
        if (projection == projections_.end()) continue;
        const OutputColumn* given =
            Scope{own_, &projection->second.columns, transforms_}.find(merged.name);
        const OutputColumn column = given != nullptr ? *given
                                    : merged.origin == Origin::kSource && output_.shape == nullptr
                                        ? merged
                                        : OutputColumn{merged.name, {}, Origin::kConstant};
        if (!traced) traced = column;
        if (origin_text(*traced) != origin_text(column)) {
          traced = OutputColumn{.name = merged.name, .origin = Origin::kComputed};
        }
      }
      if (!traced) continue;
      traced->type = merged.type;
      columns.put(std::move(*traced));
    }
  }

  void make_key() {
    const pipeline::AppliedRules& rules = output_.rules;
    if (rules.for_key) {
      output_.key = transforms_.rules()[*rules.for_key].primary_keys;
    } else if (output_.shape != nullptr) {
      const schema::Shape& shape = *output_.shape;
      output_.key = shape.unique_key.empty() ? shape.primary_key : shape.unique_key;
    }
    if (!output_.key || !output_.is_understood) return;
    for (const std::string& name : *output_.key) {
      if (const OutputColumn* found = output_.columns.find(name)) {
        if (rules.for_columns.empty() || !traits_.makes_key_not_null) continue;
        OutputColumn column = *found;
        column.type.nullable = false;
        output_.columns.put(std::move(column));
      } else if (rules.for_key) {
        miss_key_column(name, *rules.for_key);
      } else if (!rules.for_columns.empty()) {
        output_.faults.push_back({OutputFault::Kind::kMissingKeyColumn, rules.for_columns.front(),
                                  "projection", name, "leaves out the key column " + quote(name),
                                  "Keep it under that name, or name another key in primary-keys."});
      }
    }
  }

  void miss_key_column(const std::string& name, std::uint32_t rule) {
    const bool is_quoted = name.find_first_of("`'\"") != std::string::npos;
    const bool is_metadata = looks_like_metadata(name);
    if (output_.has_unknown_columns && !is_quoted && !is_metadata && !name.empty()) return;
    std::string hint = is_quoted ? "Write the names without quotes: Flink CDC removes none."
                                 : hint_at_name(name, output_.columns);
    if (hint.empty()) hint = "Add it to the projection. A key takes the names that follow AS.";
    output_.faults.push_back(
        {OutputFault::Kind::kMissingKeyColumn, rule, "primary-keys", name,
         fmt::format("names {}, which is not among the columns delivered", quote(name)),
         std::move(hint)});
  }

  void add_problem(expression::Problem problem, std::uint32_t rule, std::string_view key) {
    if (problem.kind != expression::Problem::Kind::kFails) {
      return output_.doubts.push_back({rule, key, std::move(problem)});
    }
    output_.faults.push_back({OutputFault::Kind::kRefused, rule, key, std::move(problem.column),
                              std::move(problem.reason), std::move(problem.hint),
                              std::move(problem.part)});
  }

  void check_passed(std::string_view name, bool has_alias, std::uint32_t rule,
                    std::string_view key) {
    if (auto problem =
            expression::examine_passed_column(name, has_alias, transforms_.version().expression)) {
      add_problem(std::move(*problem), rule, key);
    }
  }

  expression::Examination check(const Expression& value, std::uint32_t rule, expression::Role role,
                                const Scope& scope) {
    const bool is_filter = role == expression::Role::kFilter;
    const std::string_view key = is_filter ? "filter" : "projection";
    std::set<std::string_view> missed;
    for_each_part(value, [&](const Expression& part) {
      const std::string& name = part.text;
      if (part.kind != Expression::Kind::kColumn || scope.find(name) != nullptr ||
          transforms_.metadata(name) || (output_.shape == nullptr && !looks_like_metadata(name)) ||
          !missed.insert(name).second) {
        return;
      }
      output_.faults.push_back({OutputFault::Kind::kMissingColumn, rule, key, name,
                                fmt::format("uses {}, which is no column", quote(name)),
                                hint_for(name)});
    });
    expression::Examination examined =
        examine(value, role, std::cref(scope), transforms_.language());
    for (expression::Problem& problem : examined.problems) {
      add_problem(std::move(problem), rule, key);
    }
    if (std::ranges::binary_search(output_.rules.for_rows, rule)) {
      (is_filter ? output_.row_quirks : output_.value_quirks).merge(examined.quirks);
    }
    return examined;
  }

  std::string hint_for(std::string_view missing) const {
    if (looks_like_metadata(missing)) {
      return "The parts of an id are __namespace_name__, __schema_name__ and __table_name__. A "
             "MySQL database is the schema.";
    }
    if (output_.columns.find(missing) != nullptr) {
      return "On this version a filter does not see another transform's columns. Repeat the "
             "expression.";
    }
    const std::string hint = hint_at_name(missing, own_);
    return hint.empty() ? "Add the column to the table, or give the table a transform of its own."
                        : hint;
  }

  Output& output_;
  const pipeline::Transforms& transforms_;
  const Version::Transform& traits_;
  const OutputColumns own_;
  std::map<std::uint32_t, Projection> projections_;  // by rule
};

}  // namespace

Output make_output(const schema::Shape* shape, pipeline::RuleList matching,
                   const pipeline::Transforms& transforms, const schema::TypeOptions& options) {
  Output output{shape, transforms.apply(std::move(matching))};
  OutputMaker(output, transforms, options).make();
  return output;
}

}  // namespace route_router::merge
