#include "flink/pipeline/rule_set.h"
