#include "audit/fix/file_edits.h"
