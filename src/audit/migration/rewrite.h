#include "audit/rewrite/rewrite.h"
