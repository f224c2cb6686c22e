#include "base/spool.h"

#include "base/output.h"
#include "base/warnings.h"

#include <errno.h>

enum { SMALL_BYTES = 16 << 20, MOST_MEMORY_BYTES = 1 << 30 };

void ha_spool_deinit(struct ha_spool *spool)
{
    ha_buffer_deinit(&spool->memory);
    ha_close_at(&spool->fd);
    *spool = HA_SPOOL_INIT;
}

static ha_error *no_room(void)
{
    return ha_fail_errno(ENOSPC, "cannot write to %s, and more than %d MiB is not kept in memory",
                         ha_temporary_folder(), MOST_MEMORY_BYTES >> 20);
}

/* Also gives the file's room back, which the program that is recorded may need. */
static bool move_to_memory(struct ha_spool *spool)
{
    struct ha_buffer whole = {0};
    size_t in_file = spool->size - spool->memory.size;
    if (spool->size > MOST_MEMORY_BYTES || !ha_buffer_reserve(&whole, spool->size) ||
        (in_file && pread(spool->fd, whole.data, in_file, 0) != (ssize_t)in_file)) {
        ha_buffer_deinit(&whole);
        return false;
    }
    whole.size = in_file;
    ha_put_str(&whole, ha_buffer_str(&spool->memory));
    uint64_t size = spool->size;
    ha_spool_deinit(spool);
    *spool = (struct ha_spool){whole, -1, size, true};
    return true;
}

static ha_error *spill(struct ha_spool *spool)
{
    if (spool->fd < 0)
        TRY(ha_warn_instead(NULL, ha_open_scratch_file(&spool->fd)));
    bool is_written = ha_write_all(spool->fd, spool->memory.data, spool->memory.size) == 0;
    if (!is_written && move_to_memory(spool))
        return NULL;
    spool->size -= is_written ? 0 : spool->memory.size;
    spool->memory.size = 0;
    return is_written ? NULL : no_room();
}

ha_error *ha_spool_add(struct ha_spool *spool, const void *data, size_t size)
{
    if (spool->has_no_file && spool->size + size > MOST_MEMORY_BYTES)
        return no_room();
    NEED(ha_buffer_reserve(&spool->memory, size));
    ha_put_bytes(&spool->memory, data, size);
    spool->size += size;
    return !spool->has_no_file && spool->memory.size > SMALL_BYTES ? spill(spool) : NULL;
}

ha_error *ha_spool_finish(struct ha_spool *spool, const char *name, struct ha_blob *blob)
{
    if (spool->fd >= 0)
        TRY(spill(spool));
    if (spool->fd >= 0 && spool->size)
        return ha_blob_map(spool->fd, spool->size, name, blob);
    TRY(ha_blob_borrow(spool->memory.data, spool->memory.size, name, blob));
    if (blob->size) {
        blob->storage = HA_BLOB_HEAP;
        spool->memory = (struct ha_buffer){0};
    }
    return NULL;
}
