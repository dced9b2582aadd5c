#include "output/excerpt.h"
