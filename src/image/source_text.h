/* The text of source files, each read once. Several threads may ask at a time. */
#pragma once

#include "base/blob.h"
#include "base/map.h"
#include "base/warnings.h"
#include "model/options.h"
#include "model/reference.h"

#include <pthread.h>

struct ha_source_files {
    const ha_options *options; /* for its source maps and symfs; may be NULL */
    const char *binary;        /* for messages */
    const char *build_id;      /* of the binary, to fetch its source by; or NULL */
    struct timespec built;     /* when the binary was written; zero if unknown */
    pthread_mutex_t lock;
    HA_VEC(struct ha_source_file *) files;
    struct ha_text_map index;
    struct ha_arena arena;
};

#define HA_SOURCE_FILES_INIT ((struct ha_source_files){.lock = PTHREAD_MUTEX_INITIALIZER})

void ha_source_files_deinit(struct ha_source_files *files);
/* Sets `source->text` from its file and line, or warns why it cannot. */
HA_CHECKED ha_error *ha_source_files_add_text(struct ha_source_files *files, struct ha_arena *arena,
                                              struct ha_warnings *warnings,
                                              struct ha_source *source);
/* The same, where a relative name is looked for in each of `folders`, which ends with NULL. */
HA_CHECKED ha_error *ha_source_files_add_text_from(struct ha_source_files *files,
                                                   const char *const *folders,
                                                   struct ha_arena *arena,
                                                   struct ha_warnings *warnings,
                                                   struct ha_source *source);
/* All of a file, for as long as `files` lives; without data if it cannot be read. */
HA_CHECKED ha_error *ha_source_files_read(struct ha_source_files *files, const char *path,
                                          ha_str *text);
/* The first line of the text, without its end and cut to a length that can be shown. */
ha_str ha_shown_line(ha_str text);
