/* Where bytes go: a caller's function, or a file that appears whole or not at all. */
#pragma once

#include "base/buffer.h"

struct ha_sink {
    int (*write)(void *context, const void *data, size_t size); /* gives 0 or an errno value */
    void *context;
    const char *name; /* for messages */
};

/* Writes the buffer's contents and empties it. Fails if the buffer ran out of memory. */
HA_CHECKED ha_error *ha_sink_flush(const struct ha_sink *sink, struct ha_buffer *buffer);

/*
 * A file that is written beside its target and then takes its place. A target that exists and is
 * not a regular file, such as a pipe or /dev/null, is written directly.
 */
struct ha_output {
    int fd;
    char *path;
    bool replaces;
    char *temporary;     /* its name meanwhile, if it has one */
    struct ha_sink sink; /* points at this structure, which therefore must not move */
};

#define HA_OUTPUT_INIT ((struct ha_output){.fd = -1})
#define HA_AUTO_OUTPUT HA_SCOPED(ha_output_deinit)

HA_CHECKED ha_error *ha_output_open(struct ha_output *output, const char *path);
/* Puts the file in the target's place. */
HA_CHECKED ha_error *ha_output_commit(struct ha_output *output);
/* Removes the temporary file unless it was committed. */
void ha_output_deinit(struct ha_output *output);

/* Gives 0 or an errno value. */
int ha_write_all(int fd, const void *data, size_t size);
/* $TMPDIR if files can be made there, else /tmp. */
const char *ha_temporary_folder(void);
/* An empty file without a name, which goes away when it is closed. */
HA_CHECKED ha_error *ha_open_scratch_file(int *fd);
