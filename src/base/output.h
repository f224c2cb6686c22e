/* Where bytes go: a caller's function, or a file that appears whole or not at all. */
#pragma once

#include <sys/stat.h>

#include "base/buffer.h"

struct ha_sink {
    int (*write)(void *context, const void *data, size_t size); /* gives 0 or an errno value */
    void *context;
    const char *name; /* for messages */
};

/* Writes the buffer's contents and empties it. Fails if the buffer ran out of memory. */
HA_CHECKED ha_error *ha_sink_flush(const struct ha_sink *sink, struct ha_buffer *buffer);

enum ha_output_way {
    HA_OUTPUT_DIRECT,   /* a pipe, a device, or a file that one of our descriptors has open */
    HA_OUTPUT_RENAMED,  /* written beside the target, and then given its name */
    HA_OUTPUT_IN_PLACE, /* copied into a target whose owner, links or attributes would be lost */
};

enum ha_readers { HA_FOR_ANYONE = 0666, HA_FOR_OWNER = 0600 };

/* A file that changes only once its new contents are whole. */
struct ha_output {
    int fd;
    char *path; /* with its symbolic links followed */
    enum ha_output_way way;
    enum ha_readers readers;
    char *temporary;     /* its name meanwhile, if it has one */
    struct ha_sink sink; /* points at this structure, which therefore must not move */
};

#define HA_OUTPUT_INIT ((struct ha_output){.fd = -1})
#define HA_AUTO_OUTPUT HA_SCOPED(ha_output_deinit)

HA_CHECKED ha_error *ha_output_open(struct ha_output *output, const char *path,
                                    enum ha_readers readers);
/* Puts the file in the target's place. */
HA_CHECKED ha_error *ha_output_commit(struct ha_output *output);
/* Removes the temporary file unless it was committed. */
void ha_output_deinit(struct ha_output *output);

/*
 * The descriptor that `path` stands for, or standard output or error if it is that file; else -1.
 */
int ha_own_descriptor(const char *path, const struct stat *file);
/* Gives 0 or an errno value. */
int ha_write_all(int fd, const void *data, size_t size);
/* $TMPDIR if files can be made there, else /tmp. */
const char *ha_temporary_folder(void);
/* An empty file without a name, which goes away when it is closed. */
HA_CHECKED ha_error *ha_open_scratch_file(int *fd);
