#include "tables/inventory/family.h"
