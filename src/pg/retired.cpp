// Private C functions that only released scripts name. PostgreSQL looks a symbol up when it
// restores a function, so each must stay exported.
#include "base/error.h"
// PostgreSQL's headers come last.
#include "pg/call.h"

namespace route_router::pg {
namespace {

[[noreturn]] void ask_for_update() {
  throw Error(
      ErrorKind::kUnsupported,
      "this function needs an update of the extension: run ALTER EXTENSION route_router UPDATE");
}

}  // namespace

#define RETIRED(name) \
  SQL_FUNCTION(name) { static_cast<void>(call), ask_for_update(); }

// 0.1.0
RETIRED(route_family_key)
RETIRED(route_inventory_facts)
RETIRED(route_inventory_file)
RETIRED(route_largest_families)
RETIRED(route_links)
RETIRED(route_md_block)
RETIRED(route_md_code)
RETIRED(route_md_prose)
RETIRED(route_mermaid_label)
RETIRED(route_move_destinations)
RETIRED(route_pipeline_facts)
RETIRED(route_pipeline_file)
RETIRED(route_plan_destinations)
RETIRED(route_schedule)
RETIRED(route_shared_deliveries)
RETIRED(route_widen_family)

}  // namespace route_router::pg
