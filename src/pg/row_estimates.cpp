// Planner support: how many rows a set-returning function will give for its arguments. Where that
// cannot be known, the planner keeps the function's ROWS.
//
// Nothing here throws or has a destructor, so it may call PostgreSQL directly.
#include <algorithm>
#include <optional>
#include <string_view>

// PostgreSQL's headers come last.
#include "pg/postgres_api.h"

extern "C" {
#include <access/genam.h>
#include <access/table.h>
#include <catalog/pg_class.h>
#include <catalog/pg_proc.h>
#include <nodes/nodeFuncs.h>
#include <nodes/pathnodes.h>
#include <nodes/supportnodes.h>
#include <optimizer/optimizer.h>
#include <parser/parsetree.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
#include <utils/syscache.h>
}

namespace route_router::pg {
namespace {

using Estimate = std::optional<double>;

// A function's ROWS is its estimate for so many tables.
constexpr double kNominalTables = 10000;
// Up to here, every function is taken to give a row for each table.
constexpr double kFewTables = 10;

// Null past the end. The planner's lists of subplans can also hold nulls.
template <typename T>
T* item(const List* list, int index) {
  return index >= 0 && index < list_length(list) ? static_cast<T*>(list_nth(list, index)) : nullptr;
}

// How many rows the query's FROM and WHERE give.
Estimate count_input_rows(const PlannerInfo* query) {
  Estimate rows;
  const auto consider = [&](const RelOptInfo* rel) {
    if (rel != nullptr && bms_is_subset(query->all_baserels, rel->relids)) rows = rel->rows;
  };
  for (int n = 1; n < query->simple_rel_array_size; ++n) consider(query->simple_rel_array[n]);
  for (int n = 0; n < list_length(query->join_rel_list); ++n) {
    consider(item<RelOptInfo>(query->join_rel_list, n));
  }
  return rows;
}

Estimate count_elements(const PlannerInfo* root, const void* array);

// `subquery` is null if it has not been planned yet, or the column is a table's.
Estimate count_in_column(const PlannerInfo* subquery, int column) {
  if (subquery == nullptr || subquery->parse->setOperations != nullptr) return {};
  const TargetEntry* target = get_tle_by_resno(subquery->parse->targetList, column);
  return target == nullptr ? Estimate() : count_elements(subquery, target->expr);
}

Estimate count_in_subplan(const PlannerInfo* root, const SubPlan* subplan) {
  const int index = subplan->plan_id - 1;
  if (subplan->subLinkType == EXPR_SUBLINK) {
    return count_in_column(item<PlannerInfo>(root->glob->subroots, index), 1);
  }
  const Plan* plan = item<Plan>(root->glob->subplans, index);
  return subplan->subLinkType == ARRAY_SUBLINK && plan != nullptr ? plan->plan_rows : Estimate();
}

// A subquery that refers to nothing around it has become a parameter.
Estimate count_in_parameter(const PlannerInfo* root, const Param* parameter) {
  for (; root != nullptr && parameter->paramkind == PARAM_EXEC; root = root->parent_root) {
    for (int n = 0; n < list_length(root->init_plans); ++n) {
      const auto* subplan = item<SubPlan>(root->init_plans, n);
      if (list_member_int(subplan->setParam, parameter->paramid)) {
        return count_in_subplan(root, subplan);
      }
    }
  }
  return {};
}

// `array` is an expression of the query `root`.
Estimate count_elements(const PlannerInfo* root, const void* array) {
  check_stack_depth();
  switch (nodeTag(array)) {
    case T_Const: {
      const auto* constant = static_cast<const Const*>(array);
      if (constant->constisnull) return 0;
      if (!type_is_array_domain(constant->consttype)) return {};
      const ArrayType* value = DatumGetArrayTypeP(constant->constvalue);
      return ArrayGetNItems(ARR_NDIM(value), ARR_DIMS(value));
    }
    case T_ArrayExpr: {
      const auto* list = static_cast<const ArrayExpr*>(array);
      return list->multidims ? Estimate() : list_length(list->elements);
    }
    case T_ArrayCoerceExpr:
      return count_elements(root, static_cast<const ArrayCoerceExpr*>(array)->arg);
    case T_CoalesceExpr:
      return count_elements(root, linitial(static_cast<const CoalesceExpr*>(array)->args));
    case T_Aggref:
      if (static_cast<const Aggref*>(array)->aggfnoid != F_ARRAY_AGG_ANYNONARRAY) return {};
      return root->parse->groupClause == NIL ? count_input_rows(root) : Estimate();
    case T_SubPlan:
      return count_in_subplan(root, static_cast<const SubPlan*>(array));
    case T_Param:
      return count_in_parameter(root, static_cast<const Param*>(array));
    case T_Var: {
      const auto* column = static_cast<const Var*>(array);
      const auto number = static_cast<int>(column->varno);
      const bool is_own =
          column->varlevelsup == 0 && number > 0 && number < root->simple_rel_array_size;
      const RelOptInfo* rel = is_own ? root->simple_rel_array[number] : nullptr;
      return rel == nullptr ? Estimate() : count_in_column(rel->subroot, column->varattno);
    }
    default:
      return {};
  }
}

// The statistics of pg_class would not do: they count indexes too, and lag behind a restore. The
// scan costs about a hundredth of what the function then spends on reading the same catalog.
double count_own_tables() {
  double count = 0;
  Relation classes = table_open(RelationRelationId, AccessShareLock);
  SysScanDesc scan = systable_beginscan(classes, InvalidOid, false, nullptr, 0, nullptr);
  while (HeapTuple tuple = systable_getnext(scan)) {
    CHECK_FOR_INTERRUPTS();
    const auto* row = reinterpret_cast<Form_pg_class>(GETSTRUCT(tuple));
    if (row->oid >= FirstNormalObjectId && row->relpersistence != RELPERSISTENCE_TEMP &&
        (row->relkind == RELKIND_RELATION || row->relkind == RELKIND_FOREIGN_TABLE)) {
      ++count;
    }
  }
  systable_endscan(scan);
  table_close(classes, AccessShareLock);
  return count;
}

// The first argument of this type, if it is a constant and not NULL.
const Const* constant_argument(PlannerInfo* root, const FuncExpr* call, Oid type) {
  for (int n = 0; n < list_length(call->args); ++n) {
    if (exprType(item<Node>(call->args, n)) != type) continue;
    Node* value = estimate_expression_value(root, item<Node>(call->args, n));
    return IsA(value, Const) && !castNode(Const, value)->constisnull ? castNode(Const, value)
                                                                     : nullptr;
  }
  return nullptr;
}

// A dump has a CREATE TABLE for each table, and a list has a line.
Estimate count_in_content(const Const* content) {
  if (content == nullptr) return {};
  const text* value = DatumGetTextPP(content->constvalue);
  const std::string_view file(VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value));
  double count = 0;
  for (std::size_t at = 0; (at = file.find("CREATE TABLE", at)) != file.npos; ++at, ++count) {
    CHECK_FOR_INTERRUPTS();
  }
  return count > 0 ? count : static_cast<double>(std::ranges::count(file, '\n') + 1);
}

// Only the functions that read this database are not immutable. Of several arrays, the longest
// counts.
Estimate count_tables(PlannerInfo* root, const FuncExpr* call) {
  if (func_volatile(call->funcid) != PROVOLATILE_IMMUTABLE) return count_own_tables();
  Estimate most;
  for (int n = 0; n < list_length(call->args); ++n) {
    Node* argument = item<Node>(call->args, n);
    if (!type_is_array(exprType(argument))) continue;
    const Estimate count = count_elements(root, estimate_expression_value(root, argument));
    if (!count) return {};
    most = std::max(most, count);
  }
  return most ? most : count_in_content(constant_argument(root, call, TEXTOID));
}

Estimate rows_by_tables(PlannerInfo* root, const FuncExpr* call) {
  const Estimate tables = count_tables(root, call);
  HeapTuple function = tables ? SearchSysCache1(PROCOID, ObjectIdGetDatum(call->funcid)) : nullptr;
  if (function == nullptr) return {};
  const double rows = reinterpret_cast<Form_pg_proc>(GETSTRUCT(function))->prorows;
  ReleaseSysCache(function);
  return std::max(*tables * rows / kNominalTables, std::min(*tables, kFewTables));
}

// The argument is a list of rules, a pipeline with such a list, or one rule.
Estimate rows_by_rules(PlannerInfo* root, const FuncExpr* call) {
  const Const* argument = constant_argument(root, call, JSONBOID);
  if (argument == nullptr) return {};
  JsonbContainer* rules = &DatumGetJsonbP(argument->constvalue)->root;
  if (JsonContainerIsObject(rules)) {
    constexpr std::string_view kKey = "route";
    const JsonbValue* route =
        getKeyJsonValueFromContainer(rules, kKey.data(), kKey.size(), nullptr);
    if (route != nullptr && route->type == jbvBinary) rules = route->val.binary.data;
  }
  return JsonContainerIsArray(rules) ? JsonContainerSize(rules) : 1;
}

Datum answer(FunctionCallInfo fcinfo, Estimate (*estimate)(PlannerInfo*, const FuncExpr*)) {
  auto* node = reinterpret_cast<Node*>(PG_GETARG_POINTER(0));
  if (!IsA(node, SupportRequestRows)) PG_RETURN_POINTER(nullptr);
  SupportRequestRows* request = castNode(SupportRequestRows, node);
  if (request->root == nullptr || !is_funcclause(request->node)) PG_RETURN_POINTER(nullptr);
  const Estimate rows = estimate(request->root, castNode(FuncExpr, request->node));
  request->rows = clamp_row_est(rows.value_or(0));
  PG_RETURN_POINTER(rows ? request : nullptr);
}

}  // namespace

extern "C" {
PG_FUNCTION_INFO_V1(route_rows_by_tables);
Datum route_rows_by_tables(PG_FUNCTION_ARGS) { return answer(fcinfo, rows_by_tables); }

PG_FUNCTION_INFO_V1(route_rows_by_rules);
Datum route_rows_by_rules(PG_FUNCTION_ARGS) { return answer(fcinfo, rows_by_rules); }
}

}  // namespace route_router::pg
