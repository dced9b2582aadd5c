#include "base/keys.h"
