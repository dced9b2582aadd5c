#include "flink/connectors/sinks.h"
