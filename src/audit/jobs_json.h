#include "audit/job.h"
