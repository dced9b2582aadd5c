#include "audit/estate/reconciliation.h"
