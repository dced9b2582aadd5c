#include "flink/pipeline/transforms.h"
