#include "flink/automaton/outline.h"
