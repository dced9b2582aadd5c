#include "audit/checks/all.h"
