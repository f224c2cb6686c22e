/* The image of one process's JIT code. The readers of dumps and maps fill it. */
#pragma once

#include "image/source_text.h"
#include "model/image.h"
#include "model/options.h"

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

/* What is behind the image's view. */
struct ha_jit_code {
    struct ha_image *image;
    HA_VEC(struct ha_jit_line_table) line_tables; /* a symbol's `section` counts them from 1 */
    struct ha_map symbol_of_load;                 /* by the dump's code index */
    struct ha_map lines_of_address; /* indexes of `waiting_lines`, by the address of the code */
    HA_VEC(uint64_t) waiting_lines; /* where in the dump their records are */
    struct ha_source_files sources;
};

/* An empty image whose view names the starts and insides of its own symbols. */
HA_CHECKED struct ha_image *ha_jit_image_create(const char *path, uint32_t pid);
/* Lets it find source files by the options' source maps. They must outlive it. */
void ha_jit_image_use_options(struct ha_image *image, const ha_options *options);
