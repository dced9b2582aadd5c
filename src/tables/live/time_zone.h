#include "tables/live/server_state.h"
