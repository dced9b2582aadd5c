#include "flink/connectors/options.h"
