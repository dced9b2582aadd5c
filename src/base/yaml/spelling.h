#include "base/yaml/scalar.h"
