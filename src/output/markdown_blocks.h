#include "output/markdown.h"
