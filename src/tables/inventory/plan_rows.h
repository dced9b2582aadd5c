#include "tables/inventory/routed_tables.h"
