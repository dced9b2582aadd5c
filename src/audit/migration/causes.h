#include "audit/migration/change.h"
