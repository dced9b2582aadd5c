#include "audit/findings/baseline.h"
