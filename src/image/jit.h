/* jitdump files and perf maps, as the image of one process's JIT code. */
#pragma once

#include "model/image.h"
#include "model/options.h"

bool ha_jitdump_recognise(struct ha_cursor bytes);
bool ha_perf_map_recognise(ha_str text);

/* An empty image whose view names the starts and insides of its own symbols. */
HA_CHECKED struct ha_image *ha_jit_image_create(const char *path, uint32_t pid);
/* Lets it find source files by the options' source maps. They must outlive it. */
void ha_jit_image_use_options(struct ha_image *image, const ha_options *options);

/* Sets the symbol's name from a runtime's text, and its tier, object and signature if that holds
 * them. */
HA_CHECKED ha_error *ha_jit_name_symbol(struct ha_arena *arena, ha_str text,
                                        struct ha_symbol *symbol);

/* How far a file that may still be growing has been read. Zero is its start. */
struct ha_jit_progress {
    uint64_t offset;
    bool cut_off; /* what follows `offset` is not a whole record or line */
};

/*
 * Add a symbol for each whole record or line from `progress` on, with its name made readable and
 * its tier split off, and index the image. `file` is the whole file so far; what is needed of it is
 * copied. Messages do not name the file. A map adds nothing that a dump has given: read that first.
 */
HA_CHECKED ha_error *ha_jitdump_read(struct ha_image *image, struct ha_cursor file,
                                     struct ha_jit_progress *progress,
                                     struct ha_warnings *warnings);
HA_CHECKED ha_error *ha_perf_map_read(struct ha_image *image, ha_str file,
                                      struct ha_jit_progress *progress,
                                      struct ha_warnings *warnings);
