#include "audit/findings/finding.h"
