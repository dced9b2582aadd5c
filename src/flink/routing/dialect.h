#include "flink/routing/table_pattern.h"
