#include "regex/parser.h"
