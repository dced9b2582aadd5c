#include "base/yaml/file.h"
