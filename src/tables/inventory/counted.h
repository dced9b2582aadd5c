#include "tables/inventory/inventory.h"
