#include "flink/schema/definition.h"
