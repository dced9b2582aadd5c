#include "flink/automaton/leak.h"
