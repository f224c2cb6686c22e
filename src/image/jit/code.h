/* What the readers of jitdump files and perf maps share: the state behind a JIT image's view. */
#pragma once

#include "image/jit.h"
#include "image/source_text.h"

/* The code from `offset` to the next entry came from this line. */
struct ha_jit_line {
    uint64_t offset;
    const char *file;
    uint32_t line;
};

struct ha_jit_line_table {
    const struct ha_jit_line *lines;
    size_t count;
};

struct ha_jit_code {
    struct ha_image *image;
    HA_VEC(struct ha_jit_line_table) line_tables; /* a symbol's `section` counts them from 1 */
    struct ha_map symbol_of_load;                 /* by the dump's code index */
    struct ha_map lines_of_address; /* indexes of `waiting_lines`, by the address of the code */
    HA_VEC(uint64_t) waiting_lines; /* where in the dump their records are */
    struct ha_source_files sources;
};

/* The script that V8 names for the symbol; empty for the code of other runtimes. */
ha_str ha_jit_script_of(const struct ha_symbol *symbol);
