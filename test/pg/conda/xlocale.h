// conda-forge's PostgreSQL 18 was configured against a C library that still had this header.
#pragma once

#include <locale.h>
