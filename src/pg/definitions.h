// A jsonb[] of definitions, as the functions that audit them take it.
#pragma once

#include "inventory/inventory.h"
// PostgreSQL's headers come last.
#include "pg/postgres_api.h"

namespace route_router::pg {

// NULL elements are left out. Throws Error, which names the element.
inventory::Inventory read_definitions(Datum array);

}  // namespace route_router::pg
