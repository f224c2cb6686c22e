/* Finds where x86 functions end, in code that has neither symbols nor unwind entries. */
#pragma once

#include "base/cursor.h"
#include "model/arch.h"

/* The size of the function that `code` starts with. In doubt, it goes on into the next. */
size_t ha_x86_measure_function(enum ha_arch arch, struct ha_cursor code, uint64_t address);

/* Whether usual instructions lead to a return, a jump or a call. A table's bytes seldom do. */
bool ha_x86_starts_as_code(enum ha_arch arch, struct ha_cursor code);
