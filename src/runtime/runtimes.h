/* The table of runtimes, and the questions that are put to all of them. */
#pragma once

#include "runtime/runtime.h"

/* Ends with NULL. */
extern const struct ha_runtime *const ha_runtimes[];

/* The runtime that the mapped file at `path` belongs to, or NULL. */
const struct ha_runtime *ha_runtime_of_file(const char *path);
/* The first runtime that has files of this name as its assemblies, or NULL. */
const struct ha_runtime *ha_runtime_of_assembly(ha_str path);

/* Sets the symbol's name from a runtime's text, and what else that holds: runtime, tier, object. */
HA_CHECKED ha_error *ha_name_jit_symbol(struct ha_arena *arena, ha_str text,
                                        struct ha_symbol *symbol);
/* Sets the runtime and the flags of JIT code that has its names from a listing or a capture. */
void ha_find_runtime(struct ha_symbol *symbol);

/* These look at a name alone, so they also serve listings that do not tell their runtime. */
bool ha_is_runtime_helper(ha_str name);
bool ha_is_runtime_throw(ha_str name);
bool ha_is_runtime_pattern(ha_str name);
bool ha_precedes_runtime_counter(ha_str start);
