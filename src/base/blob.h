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
/* The first `size` bytes of an open file, which must not be 0. */
HA_CHECKED ha_error *ha_blob_map(int fd, size_t size, const char *name, struct ha_blob *blob);
HA_CHECKED ha_error *ha_blob_copy(const void *data, size_t size, const char *name,
                                  struct ha_blob *blob);
/* Bytes that stay the caller's and must outlive the blob. */
HA_CHECKED ha_error *ha_blob_borrow(const void *data, size_t size, const char *name,
                                    struct ha_blob *blob);

/*
 * Fails if the file at `path` is the one that had this status, and has since been cut or written
 * over, so that a mapping of it may have given a mixture. One that has only grown passes.
 */
HA_CHECKED ha_error *ha_check_unchanged(const char *path, const struct stat *status);

static inline bool ha_is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static inline int ha_compare_times(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? HA_ORDER(a.tv_sec, b.tv_sec) : HA_ORDER(a.tv_nsec, b.tv_nsec);
}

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
