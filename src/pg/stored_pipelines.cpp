#include <algorithm>
#include <optional>
#include <string_view>

#include "base/text.h"
// PostgreSQL's headers come last.
#include "pg/call.h"
#include "pg/stored_pipelines.h"
#include "pg/this_database.h"

extern "C" {
#include <access/genam.h>
#include <access/relation.h>
#include <catalog/namespace.h>
#include <catalog/pg_database.h>
#include <catalog/pg_namespace.h>
#include <commands/event_trigger.h>
#include <commands/trigger.h>
#include <executor/spi.h>
#include <utils/acl.h>
#include <utils/datum.h>
#include <utils/lsyscache.h>
#include <utils/rel.h>
#include <utils/syscache.h>
}

namespace route_router::pg {
namespace {

using Level = StoredPipeline::Level;

constexpr char kSchema[] = "route_router";
constexpr char kGuardTrigger[] = "route_router_guard";
constexpr char kRowTrigger[] = "check_pipeline";

// Each takes the name of the database's owner, or of the extension's schema.
constexpr char kCreateSchema[] = "CREATE SCHEMA route_router AUTHORIZATION {0}";
// A job or a publication that takes all tables takes this one too, and needs its key and old rows.
constexpr char kCreateTable[] = R"sql(
CREATE TABLE route_router.pipelines (
  name text PRIMARY KEY,
  rules jsonb NOT NULL,
  level text NOT NULL CHECK (level IN ('off', 'warn', 'refuse')),
  ignored_codes text[] NOT NULL);
ALTER TABLE route_router.pipelines REPLICA IDENTITY FULL, OWNER TO {0};
REVOKE ALL ON route_router.pipelines FROM PUBLIC;
GRANT USAGE ON SCHEMA route_router TO {0})sql";
constexpr char kCreateRowTrigger[] = R"sql(
CREATE TRIGGER check_pipeline BEFORE INSERT OR UPDATE ON route_router.pipelines
FOR EACH ROW EXECUTE FUNCTION {0}._route_check_pipeline();
ALTER TRIGGER check_pipeline ON route_router.pipelines DEPENDS ON EXTENSION route_router)sql";
constexpr char kCreateEventTrigger[] =
    "CREATE EVENT TRIGGER route_router_guard ON ddl_command_start EXECUTE FUNCTION "
    "{0}._route_watch()";

constexpr char kStore[] = R"sql(
INSERT INTO route_router.pipelines (name, rules, level, ignored_codes) VALUES ($1, $2, $3, $4)
ON CONFLICT (name) DO UPDATE SET rules = $2, level = $3, ignored_codes = $4)sql";

// One cell, by its column's name. Throws Error if there is no such value.
Datum cell_of(HeapTuple row, TupleDesc columns, const char* name, Oid type) {
  const int number = SPI_fnumber(columns, name);
  bool is_null = true;
  const Datum cell = pg_call([&] {
    if (number <= 0 || SPI_gettypeid(columns, number) != type) return Datum{0};
    const Datum value = SPI_getbinval(row, columns, number, &is_null);
    return is_null ? value : PointerGetDatum(PG_DETOAST_DATUM_COPY(value));
  });
  if (!is_null) return cell;
  throw Error(
      ErrorKind::kInvalidValue,
      fmt::format("a row of route_router.pipelines has no {} of the right type", quote(name)));
}

Level level_named(std::string_view name) {
  if (name == "off") return Level::kOff;
  if (name == "warn") return Level::kWarn;
  if (name == "refuse") return Level::kRefuse;
  throw Error(ErrorKind::kInvalidValue, "unknown level " + quote(name), "Use off, warn or refuse.");
}

// Throws Error for what must not be stored, and gives the level.
Level check_pipeline(Datum rules, Datum level, Datum ignored_codes) {
  for (const std::string_view name : read_text_array(ignored_codes)) {
    if (Code::find(name)) continue;
    throw Error(ErrorKind::kInvalidValue,
                fmt::format("unknown code {} in ignored_codes", quote(name)),
                "The view route_finding_codes lists the codes.");
  }
  const CompiledPipeline compiled(rules);
  if (compiled.pipeline.refusal) throw Error(*compiled.pipeline.refusal);
  return level_named(read_text(level));
}

Oid owner_in(SysCacheIdentifier catalog, Oid object, AttrNumber column) {
  return pg_call([=] { return GetSysCacheOid1(catalog, column, ObjectIdGetDatum(object)); });
}

Oid database_owner() { return owner_in(DATABASEOID, MyDatabaseId, Anum_pg_database_datdba); }

std::string in_sql(const char* name) {
  return pg_call([name] { return quote_identifier(name); });
}

std::string extension_schema(const Call& call) {
  return in_sql(
      pg_call([&] { return get_namespace_name(get_func_namespace(call.fcinfo->flinfo->fn_oid)); }));
}

// With a search path that holds nothing of a user's. `values` are the arguments of route_guard.
void execute(const std::string& sql, Datum* values = nullptr) {
  ThisDatabase().in_snapshot([&] {
    pg_call([&] {
      Oid types[] = {TEXTOID, JSONBOID, TEXTOID, TEXTARRAYOID};
      SPI_connect();
      SPI_execute_with_args(sql.c_str(), values != nullptr ? 4 : 0, types, values, nullptr, false,
                            0);
      SPI_finish();
    });
  });
}

void deny(const char* message, const char* hint) {
  tell_client(ERROR, ERRCODE_INSUFFICIENT_PRIVILEGE, message, hint);
}

// Whoever owns the table, or its schema, can stop everybody's DDL.
void check_is_trusted(Oid owner) {
  const Oid trusted = database_owner();
  if (pg_call([=] { return has_privs_of_role(owner, trusted); })) return;
  deny("the schema route_router, or its table, belongs to another role than the database's owner",
       "Look at what they hold, and then give them to the database's owner.");
}

Oid create_table_if_absent(const Call& call) {
  const std::string owner =
      in_sql(pg_call([id = database_owner()] { return GetUserNameFromId(id, false); }));
  const auto schema = [] { return pg_call([] { return get_namespace_oid(kSchema, true); }); };
  if (schema() == InvalidOid) execute(fmt::format(kCreateSchema, owner));
  check_is_trusted(owner_in(NAMESPACEOID, schema(), Anum_pg_namespace_nspowner));
  if (pipelines_table() == InvalidOid) execute(fmt::format(kCreateTable, owner));
  const Oid table = pipelines_table();
  check_is_trusted(owner_in(RELOID, table, Anum_pg_class_relowner));
  if (pg_call([table] { return get_trigger_oid(table, kRowTrigger, true); }) == InvalidOid) {
    execute(fmt::format(kCreateRowTrigger, extension_schema(call)));
  }
  return table;
}

void create_event_trigger_if_absent(const Call& call) {
  if (pg_call([] { return get_event_trigger_oid(kGuardTrigger, true); }) != InvalidOid) return;
  if (!pg_call([] { return superuser(); })) {
    deny("only a superuser can start the guard in this database, as it takes an event trigger",
         "Have a superuser call route_guard once with the level warn or refuse.");
  }
  execute(fmt::format(kCreateEventTrigger, extension_schema(call)));
}

}  // namespace

bool is_guard_on() {
  return pg_call([] {
    HeapTuple row = SearchSysCacheCopy1(EVENTTRIGGERNAME, CStringGetDatum(kGuardTrigger));
    return row != nullptr &&
           reinterpret_cast<Form_pg_event_trigger>(GETSTRUCT(row))->evtenabled != TRIGGER_DISABLED;
  });
}

Oid pipelines_table() {
  return pg_call([] { return get_relname_relid("pipelines", get_namespace_oid(kSchema, true)); });
}

bool may_read_pipelines(Oid table) {
  return pg_call([table] { return pg_class_aclcheck(table, GetUserId(), ACL_SELECT); }) ==
         ACLCHECK_OK;
}

// If this throws, the transaction fails, and that closes the table.
std::vector<StoredPipeline> read_pipelines(Oid table, Snapshot snapshot) {
  Relation relation = pg_call([table] { return relation_open(table, AccessShareLock); });
  TupleDesc columns =
      pg_call([&] { return CreateTupleDescCopyConstr(RelationGetDescr(relation)); });
  std::vector<HeapTuple> rows;
  if (relation->rd_rel->relkind == RELKIND_RELATION) {
    SysScanDesc scan = pg_call(
        [&] { return systable_beginscan(relation, InvalidOid, false, snapshot, 0, nullptr); });
    while (HeapTuple row = pg_call([scan] { return heap_copytuple(systable_getnext(scan)); }))
      rows.push_back(row);
    pg_call([scan] { systable_endscan(scan); });
  }
  // The lock stays, for the values that are stored out of line.
  pg_call([relation] { relation_close(relation, NoLock); });

  std::vector<StoredPipeline> pipelines;
  for (HeapTuple row : rows) {
    StoredPipeline& stored = pipelines.emplace_back(
        StoredPipeline{std::string(read_text(cell_of(row, columns, "name", TEXTOID))),
                       cell_of(row, columns, "rules", JSONBOID),
                       level_named(read_text(cell_of(row, columns, "level", TEXTOID))),
                       {}});
    for (const std::string_view name :
         read_text_array(cell_of(row, columns, "ignored_codes", TEXTARRAYOID))) {
      if (const std::optional<Code> code = Code::find(name)) stored.ignored.insert(*code);
    }
  }
  std::ranges::sort(pipelines, {}, &StoredPipeline::name);
  return pipelines;
}

SQL_FUNCTION(route_guard) {
  Datum values[] = {call.datum(0), call.datum(1), text_datum(ascii_lower(trim(call.text(2)))),
                    call.datum(3)};
  if (!pg_call([owner = database_owner()] { return has_privs_of_role(GetUserId(), owner); })) {
    deny("only the database's owner may store a pipeline",
         "Call route_guard as that role, or as a superuser.");
  }
  const Level level = check_pipeline(values[1], values[2], values[3]);
  const Oid owner = owner_in(RELOID, create_table_if_absent(call), Anum_pg_class_relowner);
  if (level != Level::kOff) create_event_trigger_if_absent(call);

  // If the statement fails, the end of its transaction restores the role.
  Oid caller = InvalidOid;
  int context = 0;
  GetUserIdAndSecContext(&caller, &context);
  SetUserIdAndSecContext(owner,
                         context | SECURITY_LOCAL_USERID_CHANGE | SECURITY_RESTRICTED_OPERATION);
  execute(kStore, values);
  SetUserIdAndSecContext(caller, context);
  return 0;
}

// The row trigger, for the owner's own INSERT and UPDATE.
SQL_FUNCTION(route_check_pipeline) {
  if (!CALLED_AS_TRIGGER(call.fcinfo)) throw std::logic_error("not called as a trigger");
  const auto& trigger = *reinterpret_cast<TriggerData*>(call.fcinfo->context);
  if (!TRIGGER_FIRED_FOR_ROW(trigger.tg_event) ||
      RelationGetRelid(trigger.tg_relation) != pipelines_table()) {
    throw Error(ErrorKind::kInvalidValue,
                "this trigger is only for the rows of route_router.pipelines");
  }
  HeapTuple row =
      TRIGGER_FIRED_BY_UPDATE(trigger.tg_event) ? trigger.tg_newtuple : trigger.tg_trigtuple;
  TupleDesc columns = RelationGetDescr(trigger.tg_relation);
  const Level level = check_pipeline(cell_of(row, columns, "rules", JSONBOID),
                                     cell_of(row, columns, "level", TEXTOID),
                                     cell_of(row, columns, "ignored_codes", TEXTARRAYOID));
  if (level != Level::kOff) create_event_trigger_if_absent(call);
  return PointerGetDatum(row);
}

}  // namespace route_router::pg
