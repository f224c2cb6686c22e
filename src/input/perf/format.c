#include "input/perf/format.h"

#include <sys/mman.h>
#include <unistd.h>

bool ha_perf_skip_message(struct ha_cursor *records)
{
    ha_str text = {(const char *)records->next, records->left};
    for (size_t i = 0; i < HA_MIN(text.size, HA_PERF_RECORD_HEADER_BYTES); i++) {
        if ((text.data[i] < ' ' || text.data[i] > '~') && text.data[i] != '\n')
            return false;
    }
    ha_str_cut(&text, '\n');
    ha_skip(records, records->left - text.size);
    return true;
}

void ha_perf_chunk_release(const struct ha_perf_chunk *chunk)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), lead = (uintptr_t)chunk->records.next % page;
    if (chunk->mapped)
        madvise((void *)(chunk->records.next - lead), (lead + chunk->records.left) / page * page,
                MADV_DONTNEED);
}
