/* The libraries that hotasm has a recorded program load. */
#pragma once

#include "base/error.h"

/* The absolute path of their folder, which the caller frees; NULL if it is not installed. */
char *ha_find_helpers(void);
