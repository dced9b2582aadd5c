#include "flink/pipeline/blocks.h"
