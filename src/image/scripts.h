/* Leads from a position in a script, which a compiler may have written, to the user's own line. */
#pragma once

#include "image/source_text.h"
#include "model/lines.h"

/* Several threads may ask at a time. */
struct ha_scripts {
    struct ha_source_files *files;
    pthread_mutex_t lock;
    HA_VEC(ha_str) maps_in_memory; /* in base64, of scripts that no file has; not yet read */
    HA_VEC(struct ha_script *) all;
    struct ha_text_map index;
    struct ha_arena arena;
};

void ha_scripts_deinit(struct ha_scripts *scripts);
/*
 * Follows the script's source map, if it has one. Empties the line if it has no original, or if
 * what ran is not what the file holds: `start` is where the function must start in its file.
 */
HA_CHECKED ha_error *ha_find_original(struct ha_scripts *scripts, const struct ha_line *start,
                                      struct ha_warnings *warnings, struct ha_line *line);
