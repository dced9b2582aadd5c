// The functions that read this database's tables.
#include "live/catalog.h"
#include "pg/this_database.h"
#include "schema/definition_json.h"
// PostgreSQL's headers come last.
#include "pg/call.h"

namespace route_router::pg {

// NULL for an index, a sequence or a table that is gone, as PostgreSQL's own functions give.
SQL_FUNCTION(route_definition) {
  ThisDatabase database;
  const auto definition = live::read_definition(database, DatumGetObjectId(call.datum(0)));
  call.fcinfo->isnull = !definition;
  return definition ? json_datum(schema::to_value(*definition)) : 0;
}

}  // namespace route_router::pg
