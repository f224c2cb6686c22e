/* Collects a stream of unknown length. */
#pragma once

#include "base/blob.h"

/* In memory while it is small, then in a nameless file, and in memory again if that has no room. */
struct ha_spool {
    struct ha_buffer memory; /* what follows the file's part */
    int fd;
    uint64_t size;
    bool has_no_file;
};

#define HA_SPOOL_INIT ((struct ha_spool){.fd = -1})

void ha_spool_deinit(struct ha_spool *spool);
/* After a failure it holds the additions up to some point, each whole, and can be finished. */
HA_CHECKED ha_error *ha_spool_add(struct ha_spool *spool, const void *data, size_t size);
/* Makes what was collected a blob. The spool still needs ha_spool_deinit(). */
HA_CHECKED ha_error *ha_spool_finish(struct ha_spool *spool, const char *name,
                                     struct ha_blob *blob);
