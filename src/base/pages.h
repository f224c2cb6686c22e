/* Advice to the kernel about large allocations. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

/* Filling fresh memory costs mostly page faults, which huge pages avoid. */
static inline void ha_prefer_huge_pages(void *memory, size_t size)
{
    const size_t huge_page = 2 << 20, lead = -(uintptr_t)memory % huge_page;
    if (size > lead + huge_page)
        madvise((char *)memory + lead, size - lead, MADV_HUGEPAGE);
}
