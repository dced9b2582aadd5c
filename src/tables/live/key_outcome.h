#include "tables/live/key_comparison.h"
