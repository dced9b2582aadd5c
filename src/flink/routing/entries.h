#include "flink/routing/respell.h"
