#include "flink/sinks/kafka.h"
