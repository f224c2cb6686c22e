/* jitdump files and perf maps, read into the image of one process's JIT code. */
#pragma once

#include "image/jit.h"
#include "input/loader.h"

bool ha_jitdump_recognise(struct ha_cursor bytes);
bool ha_perf_map_recognise(struct ha_cursor bytes);

ha_input_reader ha_load_jitdump, ha_load_perf_map;

/* How far a file that may still be growing has been read. Zero is its start. */
struct ha_jit_progress {
    uint64_t offset;
    bool cut_off;   /* what follows `offset` is not a whole record or line */
    bool has_times; /* a dump's can be compared with those of samples */
};

/*
 * Add a symbol for each whole record or line from `progress` on, with its name made readable and
 * its tier split off, and index the image. `rest` is the file from that offset on; what is needed
 * of it is copied. Messages do not name the file. A map adds nothing that a dump has given: read
 * that first.
 */
HA_CHECKED ha_error *ha_jitdump_read(struct ha_image *image, struct ha_cursor rest,
                                     struct ha_jit_progress *progress,
                                     struct ha_warnings *warnings);
HA_CHECKED ha_error *ha_perf_map_read(struct ha_image *image, ha_str rest,
                                      struct ha_jit_progress *progress,
                                      struct ha_warnings *warnings);
