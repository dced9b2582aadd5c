#include "base/sqltext/tokenizer.h"
