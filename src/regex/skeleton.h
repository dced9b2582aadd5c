#include "regex/literal_index.h"
