/* Where the pieces of a JIT-compiled function came from. */
#pragma once

#include "model/reference.h"

/* The code from `offset` to the next entry. */
struct ha_line {
    uint64_t offset;
    uint32_t column;         /* from 1; 0 if unknown */
    struct ha_source source; /* without text; zero for code that has no position */
};

struct ha_line_table {
    const struct ha_line *lines; /* in order of offset; the last one at an offset counts */
    size_t count;
    const char *problem; /* why lines are missing, and the remedy; or NULL */
    /* Where a relative file name is looked for; ends with NULL. Without it, that is no file. */
    const char *const *folders;
    bool is_of_runtime; /* its own library, whose source nobody is expected to have */
    /* Of a script, which may have been generated: where the runtime says that the function starts.
     */
    struct ha_line start;
};
