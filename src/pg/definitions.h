// A text[] of ids or a jsonb[] of definitions, as an inventory.
#pragma once

#include "tables/inventory/inventory.h"
// PostgreSQL's headers come last.
#include "pg/postgres_api.h"

namespace route_router::pg {

inventory::Inventory read_tables(Datum array);

// NULL elements are left out. Throws Error, which names the element.
inventory::Inventory read_definitions(Datum array);

}  // namespace route_router::pg
