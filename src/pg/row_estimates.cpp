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

template <typename T>
T* item(const List* list, int index) {
  return static_cast<T*>(list_nth(list, index));
}

// How many rows go into each value of an aggregate of this query.
Estimate rows_per_group(const PlannerInfo* root) {
  Estimate rows;
  const auto consider = [&](const RelOptInfo* rel) {
    if (rel != nullptr && bms_is_subset(root->all_baserels, rel->relids)) rows = rel->rows;
  };
  for (int n = 1; n < root->simple_rel_array_size; ++n) consider(root->simple_rel_array[n]);
  for (int n = 0; n < list_length(root->join_rel_list); ++n) {
    consider(item<RelOptInfo>(root->join_rel_list, n));
  }
  if (!rows || root->parse->groupClause == NIL) return rows;
  const List* grouped = root->upper_rels[UPPERREL_GROUP_AGG];
  const Path* path = grouped == NIL ? nullptr : item<RelOptInfo>(grouped, 0)->cheapest_total_path;
  return path == nullptr ? Estimate() : *rows / std::max(path->rows, 1.0);
}

Estimate count_elements(PlannerInfo* root, Node* array);

Estimate count_in_column(PlannerInfo* subquery, int column) {
  if (subquery == nullptr || subquery->parse->setOperations != nullptr) return {};
  const TargetEntry* target = get_tle_by_resno(subquery->parse->targetList, column);
  if (target == nullptr) return {};
  return count_elements(subquery, reinterpret_cast<Node*>(target->expr));
}

Estimate count_in_subplan(const PlannerInfo* root, const SubPlan* subplan) {
  const int index = subplan->plan_id - 1;
  if (subplan->subLinkType == ARRAY_SUBLINK) {
    return item<Plan>(root->glob->subplans, index)->plan_rows;
  }
  if (subplan->subLinkType != EXPR_SUBLINK) return {};
  return count_in_column(item<PlannerInfo>(root->glob->subroots, index), 1);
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

Estimate count_elements(PlannerInfo* root, Node* array) {
  check_stack_depth();
  switch (nodeTag(array)) {
    case T_Const: {
      if (castNode(Const, array)->constisnull) return 0;
      const ArrayType* value = DatumGetArrayTypeP(castNode(Const, array)->constvalue);
      return ArrayGetNItems(ARR_NDIM(value), ARR_DIMS(value));
    }
    case T_ArrayExpr:
      if (castNode(ArrayExpr, array)->multidims) return {};
      return list_length(castNode(ArrayExpr, array)->elements);
    case T_ArrayCoerceExpr:
      return count_elements(root, reinterpret_cast<Node*>(castNode(ArrayCoerceExpr, array)->arg));
    case T_RelabelType:
      return count_elements(root, reinterpret_cast<Node*>(castNode(RelabelType, array)->arg));
    case T_OpExpr: {
      const OpExpr* both = castNode(OpExpr, array);
      if (both->opfuncid != F_ARRAY_CAT) return {};
      const Estimate left = count_elements(root, item<Node>(both->args, 0));
      const Estimate right = count_elements(root, item<Node>(both->args, 1));
      return left && right ? *left + *right : Estimate();
    }
    case T_Aggref:
      if (castNode(Aggref, array)->aggfnoid != F_ARRAY_AGG_ANYNONARRAY) return {};
      return rows_per_group(root);
    case T_SubPlan:
      return count_in_subplan(root, castNode(SubPlan, array));
    case T_Param:
      return count_in_parameter(root, castNode(Param, array));
    case T_Var: {
      const Var* column = castNode(Var, array);
      const auto number = static_cast<int>(column->varno);
      if (column->varlevelsup != 0 || number <= 0 || number >= root->simple_rel_array_size)
        return {};
      const RelOptInfo* rel = root->simple_rel_array[number];
      return rel == nullptr ? Estimate() : count_in_column(rel->subroot, column->varattno);
    }
    default:
      return {};
  }
}

// The statistics of pg_class would not do: they count indexes too, and lag behind a restore.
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
  for (std::size_t at = 0; (at = file.find("CREATE TABLE", at)) != file.npos; ++at) ++count;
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
