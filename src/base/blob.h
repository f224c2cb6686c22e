/* The whole contents of an input, mapped or in memory. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

#include <sys/stat.h>

struct ha_blob {
    const uint8_t *data;
    size_t size;
    char *name;         /* the path as given, or "standard input"; for messages */
    bool cut_off;       /* the compressed stream ended early; the contents are what it held */
    struct stat status; /* of the file that was opened; zero for memory */
    enum { HA_BLOB_BORROWED, HA_BLOB_HEAP, HA_BLOB_MAPPED } storage;
};

#define HA_AUTO_BLOB HA_SCOPED(ha_blob_deinit)

void ha_blob_deinit(struct ha_blob *blob);

/* For a path that the user gave: may be a pipe or "-". */
HA_CHECKED ha_error *ha_blob_open_given(const char *path, struct ha_blob *blob);
/* For a path named inside an input: refuses anything but a regular file, without opening it. */
HA_CHECKED ha_error *ha_blob_open_file(const char *path, struct ha_blob *blob);
/* The contents of an open file or pipe, which stays the caller's. Also reads files in /proc. */
HA_CHECKED ha_error *ha_blob_open_fd(int fd, const char *name, struct ha_blob *blob);
/* Bytes that stay the caller's and must outlive the blob. */
HA_CHECKED ha_error *ha_blob_borrow(const void *data, size_t size, const char *name,
                                    struct ha_blob *blob);

/* Moves the contents out of `blob`, leaving it empty. */
static inline struct ha_blob ha_blob_take(struct ha_blob *blob)
{
    struct ha_blob taken = *blob;
    *blob = (struct ha_blob){0};
    return taken;
}

static inline struct ha_cursor ha_blob_cursor(const struct ha_blob *blob)
{
    return ha_cursor_of(blob->data, blob->size);
}

static inline ha_str ha_blob_str(const struct ha_blob *blob)
{
    return (ha_str){(const char *)blob->data, blob->size};
}

/* Collects a stream of unknown length: in memory while it is small, then in a nameless file. */
struct ha_spool {
    struct ha_buffer memory;
    int fd;
    uint64_t size;
};

#define HA_SPOOL_INIT ((struct ha_spool){.fd = -1})

void ha_spool_deinit(struct ha_spool *spool);
HA_CHECKED ha_error *ha_spool_add(struct ha_spool *spool, const void *data, size_t size);
/* Makes what was collected a blob. The spool still needs ha_spool_deinit(). */
HA_CHECKED ha_error *ha_spool_finish(struct ha_spool *spool, const char *name,
                                     struct ha_blob *blob);
