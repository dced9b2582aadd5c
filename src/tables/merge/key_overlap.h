#include "tables/merge/sink_key.h"
