#include "tables/merge/sink.h"
