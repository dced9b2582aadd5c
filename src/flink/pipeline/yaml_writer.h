#include "flink/pipeline/yaml.h"
