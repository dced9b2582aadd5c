#include "regex/automaton/nfa.h"
