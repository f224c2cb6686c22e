/* The image of one process's JIT code. The readers of dumps and maps fill it. */
#pragma once

#include "image/scripts.h"
#include "model/image.h"
#include "model/options.h"

/* What is behind the image's view. */
struct ha_jit_code {
    struct ha_image *image;
    struct ha_map symbol_of_load;   /* by the dump's code index */
    struct ha_map lines_of_address; /* indexes of `waiting_lines`, by the address of the code */
    HA_VEC(struct ha_buffer) waiting_lines; /* a dump's records, until their code comes */
    struct ha_source_files sources;
    struct ha_scripts scripts;
};

/* An empty image whose view names the starts and insides of its own symbols. */
HA_CHECKED struct ha_image *ha_jit_image_create(const char *path, uint32_t pid,
                                                const ha_options *options);
/* Gives variants to the versions of each function that was compiled more than once in one tier. */
HA_CHECKED ha_error *ha_number_versions(struct ha_image *image);
