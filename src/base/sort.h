#include "base/text_pool.h"
