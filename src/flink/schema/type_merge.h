#include "flink/schema/type.h"
