#include "sampler/backlog.h"

#include <sys/mman.h>

enum { BLOCK_BYTES = 64 << 10 }; /* no record is larger */

ha_error *ha_backlog_init(struct ha_backlog *backlog, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    NEED(memory != MAP_FAILED);
    madvise(memory, size, MADV_NOHUGEPAGE);
    backlog->memory = memory;
    backlog->block_count = size / BLOCK_BYTES;
    NEED(backlog->blocks = calloc(backlog->block_count, sizeof *backlog->blocks));
    return NULL;
}

void ha_backlog_deinit(struct ha_backlog *backlog)
{
    if (backlog->memory)
        munmap(backlog->memory, backlog->block_count * BLOCK_BYTES);
    free(backlog->blocks);
}

struct ha_block_of_records *ha_backlog_claim(struct ha_backlog *backlog)
{
    for (size_t i = 0; i < backlog->block_count; i++) {
        struct ha_block_of_records *block = &backlog->blocks[i];
        if (!block->is_used && !atomic_exchange(&block->is_used, true)) {
            block->records = (struct ha_buffer){backlog->memory + i * BLOCK_BYTES, 0, BLOCK_BYTES};
            return block;
        }
    }
    return NULL;
}

void ha_backlog_add(struct ha_backlog *backlog, struct ha_block_of_records *block)
{
    block->next = backlog->added;
    while (!atomic_compare_exchange_weak(&backlog->added, &block->next, block))
        continue;
}

struct ha_block_of_records *ha_backlog_next(struct ha_backlog *backlog)
{
    struct ha_block_of_records *block =
        backlog->ordered ? NULL : atomic_exchange(&backlog->added, NULL);
    for (struct ha_block_of_records *older; block; block = older) {
        older = block->next;
        block->next = backlog->ordered;
        backlog->ordered = block;
    }
    block = backlog->ordered;
    backlog->ordered = block ? block->next : NULL;
    return block;
}
