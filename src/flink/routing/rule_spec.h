#include "flink/routing/rule.h"
