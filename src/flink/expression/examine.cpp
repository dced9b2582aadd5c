#include "flink/expression/examine.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "flink/expression/functions.h"
#include "flink/expression/gates.h"
#include "flink/expression/words.h"

namespace route_router::expression {
namespace {

using schema::Root;
using schema::Type;
using enum Expression::Kind;

// More would bury the first, which is often the cause of the rest.
constexpr std::ptrdiff_t kMostProblemsOfAKind = 5;

std::string_view first_column_of(const Expression& expression) {
  std::string_view name;
  for_each_part(expression, [&](const Expression& part) {
    if (name.empty() && part.kind == kColumn) name = part.text;
  });
  return name;
}

// Of a decimal that Java computes.
bool has_open_size(const Type& type) {
  return type.root == Root::kDecimal && (type.scale < 0 || type.size == 0);
}

std::string spell_cast(const Expression& expression, const Type& type) {
  const std::string name = has_open_size(type) ? "DECIMAL(19, 6)" : name_of(type);
  return fmt::format("CAST({} AS {})", shown(expression), type.is_text() ? "VARCHAR" : name);
}

void check_function(const Expression& call, Context& context) {
  const Language& language = context.language;
  const std::string name = call.kind == kCast ? "CAST" : call.text;
  const auto leave_unchecked = [&](std::string_view what, std::string hint) {
    context.report(
        Problem::Kind::kNotChecked, call,
        fmt::format("calls {}, {}, so what depends on it was not checked", quote(name), what),
        std::move(hint));
  };
  const Function* function = find_function(name, context.release);
  if (language.user_functions.contains(name)) {
    leave_unchecked("a user-defined function",
                    "Try the transform on a few rows, NULLs among them.");
  } else if (function != nullptr) {
    if (function->is_modelled()) return;
    leave_unchecked("whose types are not known here", "Try the transform on a few rows.");
  } else if (language.may_have_more_functions) {
    leave_unchecked("which is not built in", "Give the whole pipeline file, with its functions.");
  } else {
    const char* why =
        is_in_some_release(name) ? "this version lacks" : "is no function of Flink CDC";
    context.fail(call, fmt::format("calls {}, which {}", quote(name), why), hint_at_function(name));
  }
}

// What the names alone show, whatever the types are.
void check_names(const Expression& expression, Context& context) {
  std::set<std::string_view> used;
  const Expression* metadata = nullptr;
  for_each_part(expression, [&](const Expression& part) {
    if (part.is_sign()) {
      context.fail(part,
                   fmt::format("has a sign before {}, which only a number may have",
                               shown(part.operands[0])),
                   part.text == "-" ? "Multiply by -1." : "Leave it out.");
    } else if (part.kind == kCall || part.kind == kCast) {
      check_function(part, context);
    }
    if (part.kind == kCast && context.traits.has_cast &&
        (!part.type.is_known() || (part.text == "STRING" && context.role == Role::kProjection))) {
      context.fail(
          part, fmt::format("casts to {}, which Flink CDC cannot do", quote(part.text)),
          "Cast to VARCHAR, BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL "
          "or TIMESTAMP. TO_DATE makes a date from text.");
    }
    if (part.kind != kColumn) return;
    if (auto problem = examine_passed_column(part.text, true, context.traits)) {
      context.fail(part, std::move(problem->reason), "Rename it in the table.");
    }
    if (part.text.starts_with("__")) {
      metadata = &part;
    } else if (metadata != nullptr && !used.contains(part.text) &&
               !context.traits.keeps_metadata_apart &&
               (context.role == Role::kProjection || !context.traits.passes_each_column_once)) {
      const Type type = context.columns(part.text).type;
      context.report(
          type.is_known() && !type.is_text() ? Problem::Kind::kFails : Problem::Kind::kDiffers,
          part,
          fmt::format("uses {} before {} in one expression, and this version swaps their values",
                      metadata->text, quote(part.text)),
          "Name the columns before the metadata, or give the metadata a column of its own.");
    }
    used.insert(part.text);
  });
}

void list_parameters(const Expression& part, Role role, std::multiset<std::string_view>& names) {
  poll_interrupt();
  if (part.kind == kColumn) names.insert(part.text);
  const bool is_case = part.is_call("CASE");
  const bool skips_last = is_case || (part.is_call("COALESCE") && role == Role::kProjection);
  for (std::size_t at = 0; at + (skips_last ? 1 : 0) < part.operands.size();
       at += is_case ? 2 : 1) {
    list_parameters(part.operands[at], role, names);
  }
}

void check_parameters(const Expression& expression, Context& context) {
  std::multiset<std::string_view> names;
  list_parameters(expression, context.role, names);
  for_each_part(expression, [&](const Expression& part) {
    if (part.kind != kColumn || part.text.starts_with("__")) return;
    const auto first = names.lower_bound(part.text);
    if (first == names.end() || *first != part.text) {
      context.fail(part,
                   fmt::format("uses the column {} as a value of CASE or COALESCE, where this "
                               "version does not find it",
                               quote(part.text)),
                   "Write IF.");
    } else if (std::next(first) != names.end() && *std::next(first) == part.text) {
      context.fail(part,
                   fmt::format("uses the column {} twice in one expression, which does not compile",
                               quote(part.text)),
                   "Use it once, as with IN or BETWEEN.");
    }
  });
}

// As DataTypeConverter gives it to the column.
Type column_type(const Expression& expression, Context& context) {
  const Type& type = expression.type;
  if (type.root == Root::kDecimal && type.scale > type.size) {
    context.fail(expression,
                 fmt::format("gives {} a scale of {}, and a computed decimal has at most {} digits",
                             shown(expression), type.scale, type.size),
                 "Cast it to a DECIMAL with a smaller scale.");
    return {};
  }
  if (expression.is_null() ||
      (expression.is_call("IF") && expression.operands.size() == 3 &&
       expression.operands[1].is_null() && expression.operands[2].type.is_known())) {
    context.fail(expression, has(expression, "which has no type but NULL"),
                 "Write CAST(NULL AS VARCHAR), or with another type.");
  }
  const bool is_nullable = type.nullable || !expression.is_call("IFNULL");
  return (type.is_text() ? schema::string_type() : type).with_nullable(is_nullable);
}

Examination pass_gates(Expression expression, Context context) {
  const bool is_lone = expression.is_call("COALESCE") && expression.operands.size() == 1;
  const Expression& inner = is_lone ? expression.operands.front() : expression;
  if (context.role == Role::kProjection && inner.kind == kColumn) {
    const Column column = context.columns(inner.text);
    const bool keeps_type = !is_lone || context.traits.sees_column_sizes;
    return {keeps_type ? column.type : Type{}, column.can_be_null, {}, {}};
  }
  if (context.role == Role::kFilter && !context.traits.runs_constant_filter &&
      first_column_of(expression).empty()) {
    const bool is_true = expression.text == "TRUE" ||
                         (expression.is_call("=") && canonical_text(expression.operands[0]) ==
                                                         canonical_text(expression.operands[1]));
    if (!is_true) {
      context.warn(expression, "names no column, so this version ignores it",
                   "Name a column, as in id IS NULL.");
    }
    return std::move(context.result);
  }
  check_names(expression, context);
  if (!context.traits.passes_each_column_once) check_parameters(expression, context);
  validate(expression, context);
  if (context.role == Role::kProjection) context.result.type = column_type(expression, context);
  run_as_java(expression, context);
  // What is odd within a part that fails is most often the same mistake.
  const std::vector<Problem> all = context.result.problems;
  std::erase_if(context.result.problems, [&](const Problem& odd) {
    return odd.is_odd() && std::ranges::any_of(all, [&](const Problem& each) {
             return each.kind == Problem::Kind::kFails && contains(each.part, odd.part);
           });
  });
  return std::move(context.result);
}

}  // namespace

void Context::report(Problem::Kind kind, const Expression& part, std::string reason,
                     std::string hint, std::string_view column) {
  if (kind == Problem::Kind::kOneResult || kind == Problem::Kind::kDiffers) {
    note_quirk(part, "differs from SQL");
  }
  std::vector<Problem>& problems = result.problems;
  if (std::ranges::count(problems, kind, &Problem::kind) >= kMostProblemsOfAKind) return;
  Problem problem{kind, shown(part), std::string(column.empty() ? first_column_of(part) : column),
                  std::move(reason), std::move(hint)};
  const bool is_new = std::ranges::none_of(problems, [&](const Problem& earlier) {
    return earlier.kind == kind &&
           (earlier.reason == problem.reason ||
            (kind == Problem::Kind::kFails && earlier.part == problem.part) ||
            (kind == Problem::Kind::kFailsOnNull && earlier.column == problem.column));
  });
  if (is_new) problems.push_back(std::move(problem));
}

void Context::note_quirk(const Expression& part, std::string_view way) {
  result.quirks.emplace(shown(part), way);
}

const Function* find_modelled_function(const Expression& call, const Language& language) {
  if (call.is_sign() || language.user_functions.contains(call.text)) return nullptr;
  const Function* function = find_function(call.text, language.version->release);
  return function != nullptr && function->is_modelled() ? function : nullptr;
}

std::string shown_with_type(const Expression& expression, const Type& type) {
  if (!type.is_known()) return shown(expression);
  return fmt::format("{} ({})", shown(expression), has_open_size(type) ? "DECIMAL" : name_of(type));
}

std::string hint_at_cast(const Expression& expression, const Type& type) {
  return fmt::format("Write {}.", spell_cast(expression, type));
}

std::string hint_at_type(const Expression& expression, const Type& from, const Type& to,
                         const Traits& traits) {
  const std::string text = shown(expression);
  const bool is_text = (from.is_text() && !expression.text.empty()) || expression.kind == kString ||
                       expression.kind == kTyped;
  const auto write = [&](const std::string& spelling) {
    return fmt::format("Write {} for {}.", spelling, text);
  };
  const std::string string = expression.kind == kTyped ? "'...'" : text;
  if (to.root == Root::kBoolean && (text == "0" || text == "1")) {
    return write(text == "0" ? "FALSE" : "TRUE") +
           " Flink CDC reads MySQL's tinyint(1) as BOOLEAN.";
  }
  if (is_text && to.root == Root::kDate) return write("TO_DATE(" + string + ")");
  if (is_text && to.root == Root::kTimestamp) {
    return write("TO_TIMESTAMP(" + string + ")") + " Its text is like '2024-12-31 23:59:59'.";
  }
  if (!traits.has_cast) return "Give both sides one type. This version has no CAST.";
  if (to.root == Root::kTimestampLtz && (is_text || from.is_timestamp())) {
    return "Cast the TIMESTAMP_LTZ with CAST(... AS TIMESTAMP)" +
           std::string(is_text ? ", and write TO_TIMESTAMP(" + string + ")." : ".");
  }
  const bool casts = to.is_text()        ? from.root <= Root::kVarChar
                     : to.is_timestamp() ? from.is_timestamp()
                                         : to.root <= Root::kDouble && from.root <= Root::kVarChar;
  return casts ? write(spell_cast(expression, to))
               : fmt::format("Convert {} with CAST, DATE_FORMAT, TO_DATE or TO_TIMESTAMP.", text);
}

std::optional<Problem> examine_passed_column(std::string_view name, bool has_alias,
                                             const Traits& traits) {
  if (traits.renames_columns || !(has_alias || traits.compiles_passed_columns) ||
      is_java_name(name)) {
    return std::nullopt;
  }
  return Problem{Problem::Kind::kFails,
                 spell_column(name),
                 std::string(name),
                 fmt::format("has the column {}, whose name does not compile in Java", quote(name)),
                 "Leave the column out, or rename it in the table. It works from 3.4.",
                 "3.4"};
}

Type type_of(const Expression& expression, const Columns& columns, const Language& language) {
  if (expression.kind == kColumn) return columns(expression.text).type;
  Context context{Role::kProjection, columns, language};
  Expression typed = expression;
  validate(typed, context);
  return column_type(typed, context);
}

Examination examine(const Expression& expression, Role role, const Columns& columns,
                    const Language& language) {
  Examination found = pass_gates(expression, {role, columns, language});
  if (found.problems.empty()) return found;
  const auto is_open = [](const Problem& problem) {
    return problem.kind != Problem::Kind::kNotChecked && !problem.mended_in;
  };
  Language later = language;
  while (std::ranges::any_of(found.problems, is_open) &&
         (later.version = next_version(*later.version)) != nullptr) {
    const std::vector<Problem> left = pass_gates(expression, {role, columns, later}).problems;
    if (std::ranges::count(left, Problem::Kind::kFails, &Problem::kind) > 0) continue;
    for (Problem& problem : found.problems) {
      if (is_open(problem) && std::ranges::count(left, problem.part, &Problem::part) == 0) {
        problem.mended_in = later.version->release;
        problem.hint += fmt::format("{}It works from {}.", problem.hint.empty() ? "" : " ",
                                    later.version->release.name);
      }
    }
  }
  return found;
}

}  // namespace route_router::expression
