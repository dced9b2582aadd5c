#include "flink/automaton/search.h"
